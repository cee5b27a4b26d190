"""The layouts of a test list, each read into numbered lines of named fields."""

import csv
import json
import re
from pathlib import Path

from harness.inputs.list_lines import AUDIO_PATH, LineFault, Numbered
from harness.inputs.other_lists import read_other_list

_SEED_TTS_LAYOUTS = {
    2: ("id", "text"),
    3: ("id", "text", "prompt"),
    4: ("id", "prompt_text", "prompt", "text"),
    5: ("id", "prompt_text", "prompt", "text", "reference"),
}
_SEED_TTS_ORDER = "The fields are: id|prompt text|prompt audio|text, or id|text|prompt audio, or id|text"
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')
_MOST_LINES_ABOVE_HEADER = 20


def read_fields(path: Path, lines: list[str]) -> Numbered:
    suffix = path.suffix.lower()
    if suffix in (".jsonl", ".ndjson", ".json"):
        return _json_lines(path, lines)
    if header := _find_header(lines):
        return _table(path, lines, *header)
    if rows := read_other_list(path, lines):
        return rows
    if suffix in (".csv", ".tsv"):
        cause = "no header with the columns id and text, separated by commas, semicolons or tabs"
        raise LineFault(path, 1, f"{cause}; nor a row of ZipVoice's, with four unquoted cells and tabs between")
    return _seed_tts(path, lines)


def _column_name(written: str) -> str:
    return re.sub(r"[\s-]+", "_", written.strip().lower())


def _seed_tts(path: Path, lines: list[str]) -> Numbered:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        cells = [cell.strip() for cell in line.split("|")]
        if len(cells) not in _SEED_TTS_LAYOUTS:
            raise LineFault(path, number, f"{len(cells)} field(s). {_SEED_TTS_ORDER}; a text cannot hold a |")
        fields = dict(zip(_SEED_TTS_LAYOUTS[len(cells)], cells, strict=True))
        for column in ("prompt", "reference"):
            if fields.get(column) and not AUDIO_PATH.fullmatch(fields[column]):
                cause = f"found {fields[column]!r} where an audio path belongs. {_SEED_TTS_ORDER}"
                raise LineFault(path, number, f"{cause}; a text cannot hold a |")
        if re.fullmatch(r"\S+", fields["text"]) and AUDIO_PATH.fullmatch(fields["text"]):
            raise LineFault(path, number, f"found the path {fields['text']} where the text belongs. {_SEED_TTS_ORDER}")
        yield number, fields


def _json_lines(path: Path, lines: list[str]) -> Numbered:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            pairs = json.loads(line, parse_int=str, parse_float=str, object_pairs_hook=tuple)
        except (json.JSONDecodeError, RecursionError):
            pairs = None
        if not isinstance(pairs, tuple):
            raise LineFault(path, number, 'expected one JSON object a line, such as {"id": "u1", "text": "Hello."}')
        fields = {_column_name(key): value for key, value in pairs}
        if len(fields) < len(pairs):
            raise LineFault(path, number, "a key appears twice")
        yield number, {column: value for column, value in fields.items() if value is not None}


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter in ",;":
        return next(csv.reader([line.strip()], delimiter=delimiter, strict=True, skipinitialspace=True), [])
    # Most programs write these with no quoting, so a cell may begin with a quotation mark.
    cells = (cell.strip() for cell in line.split(delimiter))
    return [match[1].replace('""', '"') if (match := _QUOTED_CELL.fullmatch(cell)) else cell for cell in cells]


def _find_header(lines: list[str]) -> tuple[int, str, list[str]] | None:
    for number, line in enumerate(lines[:_MOST_LINES_ABOVE_HEADER], 1):
        for delimiter in ",;\t|":
            columns = [_column_name(cell.strip().strip('"')) for cell in line.split(delimiter)]
            if {"id", "text"} <= set(columns) and (delimiter == "|" or "|" not in line):
                return number, delimiter, columns
    return None


def _table(path: Path, lines: list[str], header_number: int, delimiter: str, columns: list[str]) -> Numbered:
    named = [column for column in columns if column]
    if len(set(named)) < len(named):
        raise LineFault(path, header_number, "a column appears twice")
    for number, line in enumerate(lines[: header_number - 1], 1):
        above = dict(zip(columns, line.split(delimiter), strict=False))
        if above.get("id", "").strip(' "') and above.get("text", "").strip(' "'):
            cause = f"this could be a row, but the header is on line {header_number}. Put the header first"
            raise LineFault(path, number, cause)
    least = columns.index(named[-1]) + 1
    for number, line in enumerate(lines[header_number:], header_number + 1):
        try:
            cells = _cells(line, delimiter)
        except csv.Error as error:
            cause = f"its quotation marks do not pair up ({error}). Keep a row on one line and double inner quotes"
            raise LineFault(path, number, cause) from None
        if not any(cell.strip() for cell in cells):
            continue
        if len(cells) < least or any(cell.strip() for cell in cells[least:]):
            cause = f"{len(cells)} cell(s) under a header of {least}. Keep a row on one line"
            advice = (
                f"put a text with {delimiter} in quotes" if delimiter in ",;" else f"take {delimiter!r} out of texts"
            )
            raise LineFault(path, number, f"{cause}, and {advice}")
        fields = {column: cell for column, cell in zip(columns, cells, strict=False) if column}
        if (_column_name(fields["id"]), _column_name(fields["text"])) != ("id", "text"):  # Joined files repeat it.
            yield number, fields
