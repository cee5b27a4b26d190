"""The commands that get models, data and the image ready."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from harness.cli import options as o

commands = Typer()
model_commands = Typer(help="List, fetch and verify the pinned weights.", no_args_is_help=True)
commands.add_typer(model_commands, name="models", epilog="Example: speech-harness models fetch small")

_NAMES_HELP = "Pins, or `official` or `small` for those that WER and SIM need."
From = Annotated[Path | None, Option("--from", metavar="DIR", help="Take the files from this folder.")]


@model_commands.command("list", epilog="Example: speech-harness models list")
def list_(as_json: o.Json = False) -> None:
    """Show the pins, and which are in the store."""
    from harness.cli.views import show_models
    from harness.workflows.model_store import list_models

    show_models(list_models(), as_json)


@model_commands.command(epilog="Example: speech-harness models fetch whisper-large-v3 --from downloads")
def fetch(
    names: Annotated[list[str] | None, Argument(metavar="NAME", help=_NAMES_HELP)] = None,
    folder: From = None,
    as_json: o.Json = False,
) -> None:
    """Fetch or repair models. With no name: the official ones, or those found in --from."""
    from harness.cli.bars import Bars
    from harness.cli.terminal import say_outcome
    from harness.workflows.model_store import fetch_models

    fetched = fetch_models(names or (), folder, Bars())
    say_outcome(as_json, {"models": fetched}, f"In the store and verified: {', '.join(fetched)}.")


@model_commands.command(epilog="Example: speech-harness models verify")
def verify(
    names: Annotated[list[str] | None, Argument(metavar="NAME", help=_NAMES_HELP)] = None, as_json: o.Json = False
) -> None:
    """Hash stored models against their pins."""
    from harness.cli.bars import Bars
    from harness.cli.terminal import say_outcome
    from harness.workflows.model_store import verify_models

    whole = verify_models(names or (), Bars())
    say_outcome(
        as_json, {"models": whole}, f"Verified: {', '.join(whole)}." if whole else "The store has no whole model."
    )


@commands.command(epilog="Example: speech-harness image lemas --models small")
def image(
    manifest: Annotated[str, Argument(metavar="MANIFEST", help="A manifest, or a bundle that is to be audited.")],
    data: o.Data = None,
    models: o.Models = "official",
    metrics: o.Metrics = None,
    model: o.Model = None,
    base: Annotated[
        str | None,
        Option("--base", metavar="IMAGE", envvar="SPEECH_HARNESS_BASE", help="A Debian image with Python 3.11."),
    ] = None,
    force: o.Force = False,
    as_json: o.Json = False,
) -> None:
    """Build the container image for a manifest."""
    from harness.cli.bars import Bars
    from harness.cli.terminal import say_outcome
    from harness.workflows import images

    tag = images.image(
        manifest, data=data, models=models, metrics=metrics, model=model or (), base=base, force=force, progress=Bars()
    )
    say_outcome(as_json, {"image": tag}, tag)


@commands.command(epilog="Example: speech-harness prepare lemas --from LEMAS-Dataset-eval --out data")
def prepare(
    benchmark: Annotated[str, Argument(metavar="BENCHMARK", help="lemas, lemas-demo or lemas-edit.")],
    out: Annotated[Path, Option("--out", metavar="DIR", help="The data folder to fill.")],
    folder: From = None,
    seed: o.Seed = 0,
    rows: Annotated[int | None, Option("--rows", metavar="N", help="For lemas: a balanced part of the list.")] = None,
    system: Annotated[
        str | None, Option("--system", metavar="NAME", help="For lemas: the paper's system that you will generate.")
    ] = None,
    as_json: o.Json = False,
) -> None:
    """Build a LEMAS test list and gather its audio."""
    from harness.cli.bars import Bars
    from harness.cli.terminal import say_outcome
    from harness.inputs.lemas_manifests import REPRODUCTION
    from harness.workflows import preparing

    path = preparing.prepare(benchmark, out, folder=folder, seed=seed, rows=rows, system=system, progress=Bars())
    has_own_manifest = rows is not None or system is not None
    manifest = out / REPRODUCTION if has_own_manifest else f"{benchmark} and --data {out}"
    say_outcome(as_json, {"list": path}, f"Wrote {path}. Score it with the manifest {manifest}.")


@commands.command(epilog="Example: speech-harness listen paper.yaml --test mos --sample 40 --out listening-test")
def listen(
    manifest: o.Manifest,
    out: Annotated[
        Path, Option("--out", metavar="DIR", help="The folder to give to listeners, or to put on a web host.")
    ],
    test: Annotated[str, Option("--test", metavar="preference|mos|cmos|smos", help="What to ask.")] = "preference",
    question: Annotated[str | None, Option("--question", metavar="TEXT", help="Your own wording.")] = None,
    data: o.Data = None,
    system: o.Systems = None,
    sets: o.Sets = None,
    sample: Annotated[
        int | None, Option("--sample", metavar="N", help="Rows to draw from each set.  [default: all]")
    ] = None,
    per_listener: Annotated[
        int | None,
        Option("--per-listener", metavar="N", help="Trials for each listener.  [default: 15 minutes' worth]"),
    ] = None,
    ratings_per_trial: Annotated[
        int, Option("--ratings-per-trial", metavar="N", help="Write enough links for this many.")
    ] = 8,
    checks: Annotated[
        int | None, Option("--checks", metavar="N", help="Attention checks in MOS, CMOS and SMOS.  [default: 2]")
    ] = None,
    most_failed: Annotated[
        int, Option("--most-failed", metavar="N", help="Drop a listener who fails more checks.")
    ] = 0,
    no_level: Annotated[bool, Option("--no-level", help="Leave each clip's loudness as it is.")] = False,
    seed: o.Seed = 0,
    as_json: o.Json = False,
) -> None:
    """Write a blind listening test."""
    from harness.cli.bars import Bars
    from harness.cli.terminal import say_outcome
    from harness.workflows import listening

    page = listening.listen(
        manifest,
        out,
        test=test,
        question=question,
        data=data,
        systems=system or (),
        sets=sets,
        sample=sample,
        per_listener=per_listener,
        ratings_per_trial=ratings_per_trial,
        checks=checks,
        most_failed=most_failed,
        level=not no_level,
        seed=seed,
        progress=Bars(),
    )
    advice = "Name the files that listeners save under `ratings:` in the manifest."
    say_outcome(as_json, {"page": page}, f"Wrote {page}. {advice}")
