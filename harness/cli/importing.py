"""The command that makes a bundle from another tool's results."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from harness.cli import options as o
from harness.errors import INCOMPLETE_EXIT_CODE, CheckFailed

commands = Typer()


@commands.command("import", epilog="Example: speech-harness import wav_res_ref_text.wer --language en --out results")
def import_(
    file: Annotated[Path, Argument(metavar="FILE", help="From seed-tts-eval, CV3-Eval, F5-TTS or sglang-omni.")],
    out: o.Out,
    utterances: Annotated[Path | None, Option("--list", metavar="LIST", help="Shows which rows are missing.")] = None,
    language: o.Language = None,
    name: Annotated[str | None, Option("--name", metavar="NAME", help="The system's.  [default: imported]")] = None,
    force: o.Force = False,
    as_json: o.Json = False,
) -> None:
    """Check another tool's result file, and make it a bundle."""
    from harness.cli.bars import Bars
    from harness.cli.import_views import show_import
    from harness.workflows.importing import import_results

    imported = import_results(
        file, out, utterances=utterances, language=language, name=name, force=force, progress=Bars()
    )
    show_import(imported, out, as_json)
    if imported.findings.has_mismatch and not imported.findings.missing:
        raise Exit(CheckFailed.exit_code)
    raise Exit(INCOMPLETE_EXIT_CODE if imported.bundle.results.status == "incomplete" else 0)
