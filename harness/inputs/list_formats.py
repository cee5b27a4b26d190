"""Tells which layout a test list has, and reads it into numbered rows of named fields."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from harness.errors import BadInput
from harness.files import sha256_file
from harness.inputs import other_lists
from harness.inputs.arrow_lists import arrow_rows, is_arrow_list
from harness.inputs.columns import Columns, are_positions
from harness.inputs.delimited import Header, find_header, first_line_as_header, numbered_header, table_rows
from harness.inputs.json_rows import json_rows
from harness.inputs.list_columns import ROW_NUMBERS, choose_columns, require_id_and_text
from harness.inputs.list_lines import Numbered, filled_lines, read_lines
from harness.inputs.ming_lists import is_ming_header, ming_rows

_ARROW_FORMATS = ("parquet", "arrow")
_TEXT_READERS: dict[str, Callable[[Path, list[str]], Numbered]] = {
    "seed-tts": other_lists.seed_tts_rows,
    "jsonl": json_rows,
    "nemo": json_rows,
    "omnivoice": json_rows,
    "ljspeech": other_lists.ljspeech_rows,
    "zipvoice": other_lists.zipvoice_rows,
    "librispeech-pc": other_lists.librispeech_pc_rows,
    "kaldi": other_lists.kaldi_rows,
    "minimax": other_lists.minimax_rows,
    "ming-edit": ming_rows,
}
LIST_FORMATS = ("table", *_TEXT_READERS, *_ARROW_FORMATS)


def read_fields(path: Path, given: Columns, list_format: str | None) -> tuple[Numbered, str]:
    """The rows under the file's own column names, and the file's hash."""
    if list_format not in (None, *LIST_FORMATS):
        raise BadInput(f"There is no list format {list_format}. The formats are: {', '.join(LIST_FORMATS)}.")
    if list_format in (None, *_ARROW_FORMATS) and is_arrow_list(path):
        return arrow_rows(path), sha256_file(path)
    lines, digest = read_lines(path)
    if not any(line.strip() for line in lines):
        return iter(()), digest
    if list_format in _ARROW_FORMATS:
        raise BadInput(f"{path} is a text file, so its format is not {list_format}.")
    list_format = list_format or _format_of(path, lines, given)
    if list_format == "table":
        return _table(path, lines, given), digest
    return _TEXT_READERS[list_format](path, lines), digest


def _format_of(path: Path, lines: list[str], given: Columns) -> str:
    suffix = path.suffix.lower()
    _, first = next(filled_lines(lines), (0, ""))
    if suffix in (".jsonl", ".ndjson", ".json") or first.lstrip().startswith('{"'):
        return "jsonl"
    if is_ming_header(first) and not given:
        return "ming-edit"
    if are_positions(given) or _header(lines, given):
        return "table"
    if other_format := other_lists.format_of(path, first):
        return other_format
    names_a_column = any(name and name not in ROW_NUMBERS for name in given.values())
    return "table" if names_a_column or suffix in (".csv", ".tsv") else "seed-tts"


def _header(lines: Sequence[str], given: Columns) -> Header | None:
    def is_header(names: Collection[str]) -> bool:
        chosen = choose_columns(names, given)
        return chosen.has_id_and_text and all(name in names for name in chosen.required)

    return find_header(lines, is_header)


def _table(path: Path, lines: list[str], given: Columns) -> Numbered:
    header = numbered_header(lines) if are_positions(given) else _header(lines, given) or first_line_as_header(lines)
    chosen = choose_columns(header.columns, given)
    try:
        require_id_and_text(path, header.columns, given, chosen)
    except BadInput as error:
        raise BadInput(f"{error} If the file has no header, number its columns: --columns id=1,text=2.") from None
    return table_rows(path, lines, header, chosen.required)
