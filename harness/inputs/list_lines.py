"""A list's lines, and what every layout is read into."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from harness.errors import BadInput
from harness.files import decode_text, read_limited, sha256_bytes, split_lines

MOST_LIST_BYTES = 256 * 2**20
MOST_ROWS = 1_000_000
AUDIO_PATH = re.compile(r".+\.(wav|flac|mp3|ogg|opus|m4a|aiff?)", re.IGNORECASE)

Fields = dict[str, Any]  # By column. Values are text, except in JSON, Parquet and Arrow files.
Numbered = Iterator[tuple[int, Fields]]


class LineFault(BadInput):
    def __init__(self, path: Path, number: int, cause: str) -> None:
        place = "row" if path.suffix.lower() in (".parquet", ".arrow") else "line"
        super().__init__(f"{path}, {place} {number}: {cause}.")


def filled_lines(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, each with its number."""
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip())


def too_many_rows(path: Path) -> BadInput:
    return BadInput(f"{path}: more than the limit of {MOST_ROWS:,} rows. Split the list.")


def read_lines(path: Path) -> tuple[list[str], str]:
    """With the file's hash."""
    data = read_limited(path, MOST_LIST_BYTES)
    if data.count(b"\n") > 2 * MOST_ROWS:  # Before splitting, which would take far more memory than the file.
        raise too_many_rows(path)
    # Files joined with `cat` have a byte-order mark in the middle too.
    return [line.removeprefix("\ufeff") for line in split_lines(decode_text(data, path))], sha256_bytes(data)
