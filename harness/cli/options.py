"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Manifest = Annotated[str, Argument(metavar="MANIFEST", help="A manifest's path, or the name of one that ships.")]
Bundle = Annotated[Path, Argument(metavar="BUNDLE", help="A bundle's folder or zip.")]
Out = Annotated[Path, Option("--out", metavar="BUNDLE", help="The folder to write.")]
Data = Annotated[Path | None, Option("--data", metavar="DIR", help="The folder that the paths are relative to.")]
Systems = Annotated[
    list[str] | None,
    Option(
        "--system",
        metavar="NAME=FOLDER",
        help=(
            "Replaces the manifest's: a folder; a pattern with {set}, {id} and *; @reference; or @source. "
            "Repeat a name for each take, and write NAME=SET=FOLDER for one set's folder. "
            "A pattern with {system}, given alone, makes a system of each folder."
        ),
    ),
]
Found = Annotated[
    list[str] | None,
    Option("--system", metavar="NAME[=FOLDER]", help="Only this system, and where its audio is; repeatable."),
]
Sets = Annotated[str | None, Option("--sets", "--set", metavar="en,zh", help="Only these of the manifest's sets.")]
Columns = Annotated[
    str | None, Option("--columns", metavar="id=A,text=B,prompt=C", help="What the list calls our columns.")
]
ListFormat = Annotated[
    str | None, Option("--list-format", metavar="NAME", help="The list's layout, where its name and rows do not tell.")
]
Language = Annotated[str | None, Option("--language", metavar="en", help="For rows that name none.")]
Models = Annotated[str, Option("--models", metavar="official|small", help="Small models are not comparable.")]
Metrics = Annotated[
    str | None, Option("--metrics", "--metric", metavar="wer,sim", help="In place of the protocol's metrics.")
]
Model = Annotated[
    list[str] | None,
    Option("--model", metavar="ROLE=NAME[@PATH]", help="Another pin, your own weights for it, or asr=hf:OWNER/NAME."),
]
Plugin = Annotated[
    list[str] | None,
    Option("--plugin", metavar="FILE.py", help="A file of your own metrics, or an installed one's name; repeatable."),
]
Device = Annotated[str, Option("--device", metavar="DEVICE", help="auto, cpu, cuda, or several: cuda:0,cuda:1.")]
Precision = Annotated[
    str, Option("--precision", metavar="auto|fp32", help="auto: split products, on a GPU where they pay and agree.")
]
Shard = Annotated[str | None, Option("--shard", metavar="I/N", help="Score every Nth row; `merge` joins the shards.")]
Ray = Annotated[str | None, Option("--ray", metavar="ADDRESS", help="Run the models on this Ray cluster.")]
NoCache = Annotated[bool, Option("--no-cache", help="Neither read nor keep model outputs.")]
Container = Annotated[bool, Option("--container", help="Run in the image that `image` built.")]
Force = Annotated[bool, Option("--force", help="Replace what is there.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Verbose = Annotated[bool, Option("--verbose", help="Print every detail.")]
Seed = Annotated[int, Option("--seed", metavar="N", help="The same seed gives the same draw.")]
