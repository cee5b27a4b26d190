"""Printing. Results go to stdout and the rest to stderr; nothing is cut, wrapped or read as markup."""

import sys
from collections.abc import Iterable

from pydantic_core import to_json
from rich.cells import cell_len

from harness.report.table import Table, visible


def say(*lines: str) -> None:
    for line in lines:
        print(visible(line))


def warn(message: str) -> None:
    print("\n".join(map(visible, message.split("\n"))), file=sys.stderr, flush=True)


def say_json(value: object) -> None:
    print(to_json(value, indent=2, ensure_ascii=True).decode())


def say_tables(tables: Iterable[Table]) -> None:
    for table in (table for table in tables if table.rows):
        lines = [[visible(cell) for cell in line] for line in (table.header, *table.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        numeric = table.numeric
        say(table.title)
        for line in lines:
            gaps = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
            say("  ".join(g + c if right else c + g for c, g, right in zip(line, gaps, numeric, strict=True)).rstrip())
        say(*table.notes, "")


def say_outcome(as_json: bool, value: object, sentence: str) -> None:
    if as_json:
        say_json(value)
    else:
        say(sentence)
