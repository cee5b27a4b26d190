"""Printing. Results go to stdout and the rest to stderr; nothing is cut or read as markup."""

import sys
import textwrap
from collections.abc import Iterable, Sequence

from pydantic_core import to_json

from harness.bundle.names import visible
from harness.cli.table import Table

WIDTH = 100

_MOST_LINES = 50


def say(*lines: str) -> None:
    for line in lines:
        print(visible(line))


def say_wrapped(*sentences: str) -> None:
    """For prose. A path or a hash is never broken, so that it can be copied."""
    for sentence in sentences:
        lines = textwrap.wrap(
            visible(sentence), WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
        )
        say(*lines)


def warn(message: str) -> None:
    print("\n".join(map(visible, message.split("\n"))), file=sys.stderr, flush=True)


def say_json(value: object) -> None:
    print(to_json(value, indent=2, ensure_ascii=True).decode())


def say_some(lines: Sequence[str]) -> None:
    say(*(f"    {line}" for line in lines[:_MOST_LINES]))
    if len(lines) > _MOST_LINES:
        say(f"    ... and {len(lines) - _MOST_LINES} more; --json gives all")


def say_tables(tables: Iterable[Table]) -> None:
    for table in tables:
        if table.rows:
            say(*table.lines(), "")


def say_outcome(as_json: bool, value: object, sentence: str) -> None:
    if as_json:
        say_json(value)
    else:
        say(sentence)
