"""The command that makes a bundle from another tool's results."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from harness.cli import options as o
from harness.errors import INCOMPLETE_EXIT_CODE, CheckFailed

commands = Typer()

_FILE_HELP = "From seed-tts-eval, CV3-Eval, F5-TTS, ZipVoice, sglang-omni or vllm-omni; or any table, with --columns."
_EXIT_CODES = {"passed": 0, "failed": CheckFailed.exit_code, "inconclusive": INCOMPLETE_EXIT_CODE}


@commands.command("import", epilog="Example: speech-harness import wav_res_ref_text.wer --language en --out results")
def import_(
    file: Annotated[Path, Argument(metavar="FILE", help=_FILE_HELP)],
    out: o.Out,
    utterances: Annotated[Path | None, Option("--list", metavar="LIST", help="Shows which rows are missing.")] = None,
    language: o.Language = None,
    columns: Annotated[
        str | None,
        Option("--columns", metavar="id=A,text=B,transcript=C", help="For any CSV or JSON file. Also scores: sim=D."),
    ] = None,
    protocol: Annotated[
        str | None, Option("--protocol", metavar="NAME", help="For its languages and text rules.  [default: seed-tts]")
    ] = None,
    text_rules: Annotated[
        str | None, Option("--text-rules", metavar="NAME", help="With --columns: others, such as whisper-english.")
    ] = None,
    name: Annotated[str | None, Option("--name", metavar="NAME", help="The system's.  [default: imported]")] = None,
    force: o.Force = False,
    as_json: o.Json = False,
    verbose: o.Verbose = False,
) -> None:
    """Check another tool's result file, and make it a bundle."""
    from harness.cli.bars import Bars
    from harness.cli.import_views import show_import
    from harness.workflows.importing import import_results

    imported = import_results(
        file,
        out,
        utterances=utterances,
        language=language,
        columns=columns,
        protocol=protocol,
        text_rules=text_rules,
        name=name,
        force=force,
        progress=Bars(),
    )
    show_import(imported, out, as_json, verbose)
    raise Exit(_EXIT_CODES[imported.findings.outcome])
