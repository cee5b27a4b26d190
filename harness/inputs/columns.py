"""`--columns`: which column of a user's file holds what."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from harness.bundle.names import visible
from harness.errors import BadInput

Columns = Mapping[str, str]
"""Our name for each column, with the file's."""

_MOST_NAMES_SHOWN = 40
_LONGEST_NAME_SHOWN = 60


def column_name(written: str) -> str:
    """The form in which names are compared: `Prompt Text`, `prompt-text` and `prompt_text` are one column."""
    return re.sub(r"[\s-]+", "_", written.strip().lower())


def parse_columns(written: str | Columns) -> dict[str, str]:
    """Reads `id=A,text=B`, or the same as a mapping. An empty name on the right means that no column holds it."""
    if isinstance(written, str):
        pairs = [part.split("=", 1) for part in written.split(",") if part.strip()]
    else:
        pairs = [[str(ours), str(theirs)] for ours, theirs in written.items()]
    columns: dict[str, str] = {}
    for pair in pairs:
        if len(pair) != 2:
            raise BadInput(f"--columns: {pair[0].strip()!r} has no =. Write it as in id=utt,text=sentence.")
        ours = column_name(pair[0])
        if ours in columns:
            raise BadInput(f"--columns names {ours} twice. Give it one column.")
        columns[ours] = column_name(pair[1])
    return columns


def are_positions(columns: Columns) -> bool:
    """Whether the columns are given by number, from 1, as those of a file with no header must be."""
    return any(columns.values()) and all(name.isdecimal() for name in columns.values() if name)


def shown_names(names: Iterable[str]) -> str:
    every = [visible(name[:_LONGEST_NAME_SHOWN]) for name in names if name]
    more = f" and {len(every) - _MOST_NAMES_SHOWN} more" if len(every) > _MOST_NAMES_SHOWN else ""
    return ", ".join(every[:_MOST_NAMES_SHOWN]) + more


def require_columns(path: Path, wanted: Iterable[str], present: Collection[str]) -> None:
    for name in wanted:
        if name and name not in present:
            raise BadInput(f"{path} has no column {name}, which --columns names. It has: {shown_names(present)}.")
