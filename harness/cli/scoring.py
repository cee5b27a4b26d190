"""The commands that make a bundle, or get ready to."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from harness.cli import options as o
from harness.errors import INCOMPLETE_EXIT_CODE, CheckFailed

if TYPE_CHECKING:
    from harness.publishing.bundles import Bundle

commands = Typer()


def _finish(bundle: "Bundle", out: Path, as_json: bool, verbose: bool) -> None:
    from harness.cli.views import show_bundle

    show_bundle(bundle, out, as_json, verbose)
    raise Exit(INCOMPLETE_EXIT_CODE if bundle.results.status == "incomplete" else 0)


@commands.command(epilog="Example: speech-harness run paper.yaml --out results")
def run(
    manifest: o.Manifest,
    out: o.Out,
    data: o.Data = None,
    system: o.Systems = None,
    sets: o.Sets = None,
    columns: o.Columns = None,
    models: o.Models = "official",
    metrics: o.Metrics = None,
    model: o.Model = None,
    plugin: o.Plugin = None,
    device: o.Device = "auto",
    precision: o.Precision = "auto",
    shard: o.Shard = None,
    ray: o.Ray = None,
    no_cache: o.NoCache = False,
    container: o.Container = False,
    force: o.Force = False,
    verbose: o.Verbose = False,
    as_json: o.Json = False,
) -> None:
    """Score a manifest's systems and write a bundle."""
    from harness.cli.bars import Bars
    from harness.workflows import running

    bundle = running.run(
        manifest,
        out,
        data=data,
        systems=system or (),
        sets=sets,
        columns=columns,
        models=models,
        metrics=metrics,
        model=model or (),
        plugins=plugin or (),
        device=device,
        precision=precision,
        cache=not no_cache,
        shard=shard,
        ray=ray,
        container=container,
        force=force,
        progress=Bars(),
    )
    _finish(bundle, out, as_json, verbose)


@commands.command(epilog="Example: speech-harness score meta.lst outputs --language en --out results")
def score(
    utterances: Annotated[Path, Argument(metavar="LIST", help="A Seed-TTS meta.lst, JSONL, CSV, Parquet or other.")],
    audio: Annotated[Path, Argument(metavar="AUDIO_DIR", help="Holds ID.wav for each row, or is from `generate`.")],
    out: o.Out,
    language: o.Language = None,
    protocol: Annotated[
        str, Option("--protocol", metavar="NAME", help="Such as seed-tts, cv3 or general.")
    ] = "seed-tts",
    name: Annotated[str | None, Option("--name", metavar="NAME", help="The system's.  [default: system]")] = None,
    data: o.Data = None,
    columns: o.Columns = None,
    list_format: o.ListFormat = None,
    models: o.Models = "official",
    metrics: o.Metrics = None,
    model: o.Model = None,
    plugin: o.Plugin = None,
    device: o.Device = "auto",
    precision: o.Precision = "auto",
    shard: o.Shard = None,
    ray: o.Ray = None,
    no_cache: o.NoCache = False,
    force: o.Force = False,
    verbose: o.Verbose = False,
    as_json: o.Json = False,
) -> None:
    """Score one folder of audio, with no manifest."""
    from harness.cli.bars import Bars
    from harness.workflows import running

    bundle = running.score(
        utterances,
        audio,
        out,
        language=language,
        protocol=protocol,
        name=name,
        data=data,
        columns=columns,
        list_format=list_format,
        models=models,
        metrics=metrics,
        model=model or (),
        plugins=plugin or (),
        device=device,
        precision=precision,
        cache=not no_cache,
        shard=shard,
        ray=ray,
        force=force,
        progress=Bars(),
    )
    _finish(bundle, out, as_json, verbose)


@commands.command(epilog="Example: speech-harness check paper.yaml")
def check(
    manifest: o.Manifest,
    data: o.Data = None,
    system: o.Systems = None,
    sets: o.Sets = None,
    columns: o.Columns = None,
    models: o.Models = "official",
    metrics: o.Metrics = None,
    model: o.Model = None,
    plugin: o.Plugin = None,
    as_json: o.Json = False,
) -> None:
    """List every problem with the inputs; loads no model."""
    from harness.cli.bars import Bars
    from harness.cli.views import show_check
    from harness.workflows import checking

    found = checking.check(
        manifest,
        data=data,
        systems=system or (),
        sets=sets,
        columns=columns,
        models=models,
        metrics=metrics,
        model=model or (),
        plugins=plugin or (),
        progress=Bars(),
    )
    show_check(found, as_json)
    raise Exit(CheckFailed.exit_code if found.mismatches else INCOMPLETE_EXIT_CODE if found.problems else 0)


@commands.command(epilog="Example: speech-harness pin paper.yaml")
def pin(manifest: o.Manifest, data: o.Data = None, as_json: o.Json = False) -> None:
    """Write the checksums of a manifest's inputs."""
    from harness.cli.bars import Bars
    from harness.cli.views import show_pinned
    from harness.workflows import checking

    show_pinned(checking.pin(manifest, data=data, progress=Bars()), as_json)


@commands.command(epilog="Example: speech-harness merge part-1 part-2 --out results")
def merge(
    shards: Annotated[list[Path], Argument(metavar="BUNDLE", help="Shards, or whole bundles.")],
    out: o.Out,
    force: o.Force = False,
    verbose: o.Verbose = False,
    as_json: o.Json = False,
) -> None:
    """Join shards, or add systems, sets or metrics to a result."""
    from harness.cli.bars import Bars
    from harness.workflows import merging

    _finish(merging.merge(shards, out, force=force, progress=Bars()), out, as_json, verbose)
