"""The command line's entry point: every failure ends as a message and an exit code."""

import gc
import io
import sys
from typing import Annotated

from typer import Exit, Option, Typer

from harness import __version__
from harness.cli import generating, importing, reading, scoring, setting_up, trust
from harness.cli.failures import EXPECTED, as_harness_error, keep_interrupts
from harness.cli.help import GroupedCommands

app = Typer(
    cls=GroupedCommands,
    help="Score synthetic speech by published protocols, into bundles that anyone can check.",
    epilog="Example: speech-harness score meta.lst outputs --language en --out results\n\n"
    "Exit codes: 0 done; 1 a check failed; 2 bad usage or input; 3 incomplete; 4 something is out of reach.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for group in (generating, scoring, importing, trust, reading, setting_up):
    app.add_typer(group.commands)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"speech-harness {__version__}")
        raise Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    gc.set_threshold(100_000)  # Rows hold no cycles, and collecting often takes a fifth of `verify`.
    keep_interrupts()
    try:
        app(prog_name="speech-harness")
    except EXPECTED as cause:
        from harness.cli.terminal import warn

        error = as_harness_error(cause)
        warn(f"Error: {error}")
        sys.exit(error.exit_code)
