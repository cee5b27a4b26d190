"""Which of a list's further columns, such as a speaker, go into a bundle's rows for `breakdown`."""

import re
from collections.abc import Sequence

from harness.inputs.utterances import Entry

MOST_COLUMNS = 50
LONGEST_VALUE = 1_000  # Every system and take repeats them, and a bundle's line has a limit.

_PATH = re.compile(
    r"""
      (?:^|[\s=:,;"'(\[]) (?:/[^\s/]+/|/[\w.-]+$|~[\w.-]*/|\.\.?[/\\]|[a-z]:[/\\]|\\\\)  # from the root, a home or here
    | [a-z]://
    | [/\\] [^/\\]* \.[a-z][a-z0-9]{0,7} $                                               # a file in a folder
    | \.(?:wav|flac|mp3|ogg|opus|m4a|textgrid|npy|npz|pt) $
    """,
    re.IGNORECASE | re.VERBOSE,
)


def kept_column_names(entries: Sequence[Entry]) -> list[str]:
    """Not those that hold a path in any row, since a path could name the user."""
    values_by_name: dict[str, set[str]] = {}
    for entry in entries:
        for name, value in entry.other_columns.items():
            if name and value:
                values_by_name.setdefault(name, set()).add(value)
    names = []
    for name, values in values_by_name.items():
        if not any(len(text) > LONGEST_VALUE or _PATH.search(text) for text in (name, *values)):
            names.append(name)
    return names[:MOST_COLUMNS]


def columns_of(entry: Entry, names: Sequence[str]) -> dict[str, str] | None:
    return {name: entry.other_columns[name] for name in names if entry.other_columns.get(name)} or None
