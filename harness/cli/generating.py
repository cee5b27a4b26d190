"""The command that makes a system's audio."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from harness.cli import options as o
from harness.cli import system_options as s
from harness.errors import INCOMPLETE_EXIT_CODE

commands = Typer()


@commands.command(
    epilog="Example: speech-harness generate seed-tts --data seedtts_testset --python my_model.py:speak --out runs/ours"
)
def generate(
    manifest_or_list: Annotated[
        str, Argument(metavar="MANIFEST|LIST", help="A manifest, the name of one that ships, or a list.")
    ],
    out: Annotated[Path, Option("--out", metavar="DIR", help="The folder to fill. If it is partly filled, resume.")],
    data: o.Data = None,
    sets: o.Sets = None,
    language: o.Language = None,
    columns: o.Columns = None,
    list_format: o.ListFormat = None,
    server: s.Server = None,
    command: s.Command = None,
    batch_command: s.BatchCommand = None,
    python: s.Python = None,
    option: s.Options = None,
    interpreter: s.Interpreter = None,
    batch_layout: s.BatchLayout = None,
    stream: s.Stream = False,
    sample_rate: s.SampleRate = None,
    concurrency: s.Concurrency = 1,
    timeout: s.Timeout = 600,
    takes: Annotated[int, Option("--takes", metavar="N", help="Speak each row N times, with different seeds.")] = 1,
    seed: Annotated[int, Option("--seed", metavar="N", help="Each row's seed follows from this one.")] = 0,
    shard: Annotated[str | None, Option("--shard", metavar="I/N", help="Speak every Nth row.")] = None,
    no_probe: Annotated[bool, Option("--no-probe", help="Send no warm-up, and no test of seed and prompt.")] = False,
    as_json: o.Json = False,
) -> None:
    """Make a system's audio for a test set, and record how."""
    from harness.installation import require_whole_install

    require_whole_install()  # Before the imports, which a light install cannot make.
    from harness.cli.bars import Bars
    from harness.cli.generating_views import show_generated
    from harness.workflows import generating

    generated = generating.generate(
        manifest_or_list,
        out,
        data=data,
        sets=sets,
        language=language,
        columns=columns,
        list_format=list_format,
        server=server,
        command=command,
        batch_command=batch_command,
        python=python,
        options=option or (),
        interpreter=interpreter,
        batch_layout=batch_layout,
        stream=stream,
        sample_rate=sample_rate,
        concurrency=concurrency,
        timeout=timeout,
        takes=takes,
        seed=seed,
        shard=shard,
        probe=not no_probe,
        progress=Bars(),
    )
    show_generated(generated, as_json)
    raise Exit(0 if generated.is_complete else INCOMPLETE_EXIT_CODE)
