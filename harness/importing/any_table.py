"""Finds the rows and the columns of a CSV, JSON or JSON lines file whose layout we do not know."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.errors import BadInput
from harness.importing.result_file import NUMBER
from harness.inputs.columns import column_name, shown_names
from harness.inputs.delimited import find_header, first_line_as_header, numbered_header, table_rows
from harness.inputs.json_rows import RepeatedKey, as_fields, json_lines, parse_json
from harness.inputs.list_lines import Fields, LineFault, filled_lines

KEY_COLUMN = "key"
"""In a JSON object that has a row under each of its keys, this column holds the key."""

ROWS_KEY = "rows"
"""In --columns, this names the list to read in a JSON file that has several."""

NO_VALUE = ("", "nan", "n/a", "na", "none", "null", "-", "inf", "-inf", "infinity", "-infinity")

_CLOSING_LINE = re.compile(rf"[A-Za-z][\w ()-]{{0,40}}\s*[:=]\s*{NUMBER}\s*%?")
_MOST_LEVELS = 4


@dataclass
class AnyTable:
    rows: list[tuple[int, Fields]]
    place: str = "line"  # What the rows' numbers count.
    has_decimal_commas: bool = False
    rows_key: str | None = None  # Where the rows lie in a JSON file that has several lists of them.
    unread: list[str] = field(default_factory=list)  # What the file holds beside its rows.

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for _, fields in self.rows for name in fields))


def whole_json(path: Path, lines: Sequence[str]) -> Any:
    """The file as one JSON value, or None if it is JSON lines or no JSON at all."""
    _, first = next(filled_lines(lines), (0, ""))
    if not first.lstrip().startswith(("{", "[")):
        return None
    try:
        return parse_json("\n".join(lines))
    except RepeatedKey:
        raise BadInput(f"{path}: a key appears twice in one JSON object, so it is not clear which counts.") from None
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            return None
        raise LineFault(path, error.lineno, f"not valid JSON ({error.msg}). Check that the file is whole") from None


def read_any_table(
    path: Path, lines: Sequence[str], wanted: Collection[str] = (), rows_key: str | None = None
) -> AnyTable:
    """`wanted` are columns that the rows have. With none, this finds the likeliest rows, to show their columns."""
    document = whole_json(path, lines)
    if document is not None:
        return _json_table(path, document, wanted, rows_key)
    body = list(lines)
    unread: list[str] = []
    while body and (not body[-1].strip() or _CLOSING_LINE.fullmatch(body[-1].strip())):
        if closing := body.pop().strip():
            unread.insert(0, closing)
    _, first = next(filled_lines(body), (0, ""))
    if first.lstrip().startswith("{"):
        return AnyTable([(number, _flat(fields)) for number, fields in json_lines(path, body)], unread=unread)
    if wanted and all(name.isdecimal() for name in wanted):
        header = numbered_header(body)
    else:
        header = find_header(body, lambda names: bool(wanted) and set(wanted) <= set(names)) or first_line_as_header(
            body
        )
    if not any(header.columns):
        return AnyTable([])
    required = [name for name in wanted if name in header.columns] or [name for name in header.columns if name]
    rows = list(table_rows(path, body, header, required))
    return AnyTable(rows, has_decimal_commas=header.delimiter == ";", unread=unread)


def _flat(fields: Fields, levels: int = _MOST_LEVELS) -> Fields:
    """A member of an inner object is the column `outer.inner`."""
    flat: Fields = {}
    for name, value in fields.items():
        if isinstance(value, dict) and levels:
            flat |= {f"{name}.{column_name(key)}": inner for key, inner in _flat(value, levels - 1).items()}
        elif value is not None:
            flat[name] = value
    return flat


def _lists_of_rows(value: Any, key: str = "", levels: int = _MOST_LEVELS) -> Iterator[tuple[str, list[Any]]]:
    """Every array of objects, and every object of objects, with the keys that lead to it."""
    if isinstance(value, list) and any(isinstance(row, dict) for row in value):
        yield key, value
    elif isinstance(value, dict) and levels:
        for name, inner in value.items():
            yield from _lists_of_rows(inner, f"{key}.{column_name(name)}".lstrip("."), levels - 1)
        if value and all(isinstance(row, dict) for row in value.values()):
            yield key, [{KEY_COLUMN: name} | row for name, row in value.items()]


def _as_table(path: Path, rows: list[Any]) -> AnyTable:
    """An entry that is no object becomes an empty row, which is then refused and not passed over."""
    try:
        fields = [_flat(as_fields(row)) if isinstance(row, dict) else {} for row in rows]
    except RepeatedKey:
        raise BadInput(f"{path}: a row has two keys that differ only in case or spacing.") from None
    return AnyTable(list(enumerate(fields, 1)), place="row")


def _json_table(path: Path, document: Any, wanted: Collection[str], rows_key: str | None) -> AnyTable:
    tables = {key: _as_table(path, rows) for key, rows in _lists_of_rows(document)}
    if rows_key is not None and rows_key not in tables:
        raise BadInput(f"{path} has no rows under {rows_key}. It has some under: {shown_names(tables)}.")
    fitting = [key for key, table in tables.items() if set(wanted) <= set(table.columns)]
    if rows_key is None and wanted and len(fitting) > 1:
        raise BadInput(f"{path} has such rows under {shown_names(fitting)}. Add rows={fitting[0]} to --columns.")
    if rows_key is None and not (wanted and fitting):
        single_row = _as_table(path, [document])
        if not tables or (wanted and set(wanted) <= set(single_row.columns)):
            return single_row
    key = rows_key or max(fitting or tables, key=lambda key: (len(tables[key].rows), "." in key))
    table = tables[key]
    if sum(other.columns == table.columns for other in tables.values()) > 1:
        table.rows_key = key
    if key and isinstance(document, dict):
        table.unread = [name for name in document if column_name(name) != key.partition(".")[0]]
    return table
