"""Rows in JSON: an object on each line, or an array of objects."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness.inputs.columns import column_name
from harness.inputs.list_lines import Fields, LineFault, Numbered, filled_lines


class Digits(str):
    """A JSON number as it is written, so that the ID `1.10` and a total's decimals are kept."""


class RepeatedKey(ValueError):
    """A person would read one of its values, and a program the other."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise RepeatedKey
    return members


_DECODER = json.JSONDecoder(parse_int=Digits, parse_float=Digits, parse_constant=Digits, object_pairs_hook=_object)


def parse_json(text: str) -> Any:
    """Raises `json.JSONDecodeError` or `RepeatedKey`."""
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise json.JSONDecodeError("nested too deeply", text, 0) from None


def as_fields(members: dict[str, Any]) -> Fields:
    """By column name, and without the nulls. Raises `RepeatedKey`."""
    fields = _object([(column_name(key), value) for key, value in members.items()])
    return {column: value for column, value in fields.items() if value is not None}


def json_lines(path: Path, lines: Sequence[str]) -> Numbered:
    for number, line in filled_lines(lines):
        try:
            members = parse_json(line)
            fields = as_fields(members) if isinstance(members, dict) else None
        except RepeatedKey:
            raise LineFault(path, number, "a key appears twice") from None
        except json.JSONDecodeError:
            fields = None
        if fields is None:
            raise LineFault(path, number, 'expected one JSON object a line, such as {"id": "u1", "text": "Hello."}')
        yield number, fields


def json_rows(path: Path, lines: Sequence[str]) -> Numbered:
    """The rows of an array are numbered by their place in it."""
    _, first = next(filled_lines(lines), (0, ""))
    if first.lstrip().startswith("["):
        try:
            document = parse_json("\n".join(lines))
            if all(isinstance(members, dict) for members in document):
                return enumerate([as_fields(members) for members in document], 1)
        except RepeatedKey:
            raise LineFault(path, 1, "in the array that starts here, a key appears twice in one object") from None
        except json.JSONDecodeError as error:
            cause = f"expected one JSON object a line, or one array of objects ({error.msg})"
            raise LineFault(path, error.lineno, cause) from None
    return json_lines(path, lines)
