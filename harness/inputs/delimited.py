"""Text files with a row on each line and a delimiter between cells, as programs and spreadsheets write them."""

import csv
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.inputs.columns import column_name
from harness.inputs.list_lines import LineFault, Numbered, filled_lines

DELIMITERS = ",;\t|"

_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')
_MOST_LINES_ABOVE_HEADER = 20
_MOST_LINES_IN_A_ROW = 100


@dataclass(frozen=True)
class Header:
    line: int  # From 1. It is 0 for a file with no header, whose columns are named by their numbers.
    delimiter: str
    columns: list[str]


def _names(line: str, delimiter: str) -> list[str]:
    return [column_name(cell.strip().strip('"')) for cell in line.split(delimiter)]


def find_header(lines: Sequence[str], is_header: Callable[[Collection[str]], bool]) -> Header | None:
    """The first line whose cells are the wanted names. A title may stand above it."""
    for number, line in enumerate(lines[:_MOST_LINES_ABOVE_HEADER], 1):
        for delimiter in DELIMITERS:
            is_part_of_a_text = delimiter != "|" and "|" in line
            if not is_part_of_a_text and is_header(_names(line, delimiter)):
                return Header(number, delimiter, _names(line, delimiter))
    return None


def first_line_as_header(lines: Sequence[str]) -> Header:
    """For a file whose header is not recognised, so that its columns can be shown."""
    number, line = next(filled_lines(lines), (1, ""))
    delimiter = _likeliest_delimiter(line)
    return Header(number, delimiter, _names(line, delimiter))


def numbered_header(lines: Sequence[str]) -> Header:
    _, line = next(filled_lines(lines), (1, ""))
    delimiter = _likeliest_delimiter(line)
    try:
        count = len(_cells(line, delimiter))
    except csv.Error:
        count = len(line.split(delimiter))
    return Header(0, delimiter, [str(number) for number in range(1, count + 1)])


def _likeliest_delimiter(line: str) -> str:
    """Texts hold commas and semicolons, but hardly ever tabs or bars."""
    for delimiter in "\t|":
        if delimiter in line:
            return delimiter
    unquoted = _QUOTED_CELL.sub("", line)
    return max(",;", key=unquoted.count)


def _unquoted(cell: str) -> str:
    match = _QUOTED_CELL.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter in ",;":
        return next(csv.reader([line.strip()], delimiter=delimiter, strict=True, skipinitialspace=True), [])
    # Most programs write these with no quoting, so a cell may begin with a quotation mark.
    return [_unquoted(cell.strip()) for cell in line.split(delimiter)]


def _rows_of_cells(path: Path, lines: Sequence[str], header: Header) -> Iterator[tuple[int, list[str]]]:
    """A quoted cell may span lines, unless one of them could be a row that a stray quotation mark would swallow."""
    index = header.line
    while index < len(lines):
        number = index + 1
        row = lines[index]
        index += 1
        while True:
            try:
                cells = _cells(row, header.delimiter)
                break
            except csv.Error as error:
                can_go_on = index < len(lines) and index - number < _MOST_LINES_IN_A_ROW and row.count('"') % 2 == 1
                if not can_go_on or lines[index].count(header.delimiter) >= len(header.columns) - 1:
                    cause = f"its quotation marks do not pair up ({error})"
                    raise LineFault(path, number, f"{cause}. Keep a row on one line and double inner quotes") from None
                row += f" {lines[index]}"
                index += 1
        if any(cell.strip() for cell in cells):
            yield number, cells


def table_rows(path: Path, lines: Sequence[str], header: Header, required: Collection[str]) -> Numbered:
    """Each row's cells by column. A line above the header that fills the `required` columns is refused."""
    named = [column for column in header.columns if column]
    if len(set(named)) < len(named):
        raise LineFault(path, header.line, "a column appears twice")
    _require_no_row_above(path, lines, header, required)
    width = header.columns.index(named[-1]) + 1
    for number, cells in _rows_of_cells(path, lines, header):
        if len(cells) < width or any(cell.strip() for cell in cells[width:]):
            if header.delimiter in ",;":
                advice = f"put a text with {header.delimiter} in quotes"
            else:
                advice = f"take {header.delimiter!r} out of texts"
            cause = f"{len(cells)} cell(s) under a {'header' if header.line else 'first row'} of {width}"
            raise LineFault(path, number, f"{cause}. Keep a row on one line, and {advice}")
        fields = {column: cell for column, cell in zip(header.columns, cells, strict=False) if column}
        repeats_the_header = header.line and all(column_name(fields[column]) == column for column in required)
        if not repeats_the_header:  # As files that were joined with `cat` do.
            yield number, fields


def _require_no_row_above(path: Path, lines: Sequence[str], header: Header, required: Collection[str]) -> None:
    for number in range(1, header.line):
        cells = dict(zip(header.columns, lines[number - 1].split(header.delimiter), strict=False))
        if all(cells.get(column, "").strip(' "') for column in required):
            cause = f"this could be a row, but the header is on line {header.line}. Put the header first"
            raise LineFault(path, number, cause)


def plain_rows(lines: Sequence[str], delimiter: str) -> list[tuple[int, list[str]]]:
    """The cells of a layout that has no quoting of its own, without the quoting that a spreadsheet may have added."""
    rows = []
    for number, line in filled_lines(lines):
        is_empty = not line.strip(f'{delimiter}" \t')
        is_excels_hint = line.strip() == f"sep={delimiter}"
        if not (is_empty or is_excels_hint):
            rows.append((number, [cell.strip() for cell in line.split(delimiter)]))
    if not _is_quoted_by_a_spreadsheet([cells for _, cells in rows], delimiter):
        return rows
    return [(number, [_unquoted(cell).strip() for cell in cells]) for number, cells in rows]


def _is_quoted_by_a_spreadsheet(rows: Sequence[Sequence[str]], delimiter: str) -> bool:
    """Texts have quotation marks of their own, so this is decided for the whole file and never for one cell."""
    with_marks = [cell for cells in rows for cell in cells if '"' in cell]
    if not with_marks or not all(_QUOTED_CELL.fullmatch(cell) for cell in with_marks):
        return False
    doubles_inner_marks = any('""' in cell for cell in with_marks)
    quotes_ids = all(cells[0].startswith('"') for cells in rows)
    # Excel quotes each cell that has a comma, even where tabs are between the cells.
    with_commas = [cell for cells in rows for cell in cells if "," in cell]
    quotes_commas = delimiter == "\t" and with_commas == with_marks
    return doubles_inner_marks or quotes_ids or quotes_commas
