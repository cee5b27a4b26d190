"""The commands that say what a bundle's numbers mean."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from harness.cli import options as o
from harness.errors import CheckFailed

commands = Typer()


@commands.command(epilog="Example: speech-harness claims lemas results")
def claims(
    manifest: o.Manifest,
    bundle: Annotated[Path | None, Argument(metavar="[BUNDLE]", help="Without one, only the arithmetic.")] = None,
    as_json: o.Json = False,
) -> None:
    """Give a verdict on each published number."""
    from harness.cli.analysis_views import show_claims
    from harness.workflows import analysing

    report = analysing.claims(manifest, bundle)
    show_claims(report, as_json)
    raise Exit(0 if report.passed else CheckFailed.exit_code)


@commands.command(epilog="Example: speech-harness compare results:baseline results:ours")
def compare(
    a: Annotated[str, Argument(metavar="A", help="BUNDLE or BUNDLE:SYSTEM.")],
    b: Annotated[str, Argument(metavar="B", help="BUNDLE or BUNDLE:SYSTEM.")],
    as_json: o.Json = False,
) -> None:
    """Say what differs, and whether a gap is real."""
    from harness.cli.analysis_views import show_comparison
    from harness.workflows import analysing

    show_comparison(analysing.compare(a, b), as_json)


@commands.command(epilog="Example: speech-harness explain results --claim 1.83")
def explain(
    bundle: o.Bundle,
    claim: Annotated[float | None, Option("--claim", metavar="WER", help="A published WER, in percent.")] = None,
    language: Annotated[str | None, Option("--language", metavar="en", help="One language, not the average.")] = None,
    as_json: o.Json = False,
) -> None:
    """Show WER in other tools' dialects, and its causes."""
    from harness.cli.analysis_views import show_explanation
    from harness.workflows import analysing

    show_explanation(analysing.explain(bundle, claim, language), as_json)


@commands.command(epilog="Example: speech-harness export results --format latex")
def export(
    bundle: o.Bundle,
    form: Annotated[
        str,
        Option("--format", metavar="FORMAT", help="zip, markdown, latex, csv, rows-csv, methods, html or seed-tts."),
    ],
    out: Annotated[Path | None, Option("--out", metavar="PATH", help="Else stdout, or beside the bundle.")] = None,
    data: o.Data = None,
    force: o.Force = False,
    as_json: o.Json = False,
) -> None:
    """Write a bundle as one zip, a table or a page."""
    from harness.cli.terminal import say_json, say_outcome
    from harness.workflows import exporting

    result = exporting.export(bundle, form, out, data=data, force=force)
    if isinstance(result, Path):
        say_outcome(as_json, {"path": result}, f"Wrote {result}.")
    elif as_json:
        say_json({"text": result})
    else:
        print(result, end="")
