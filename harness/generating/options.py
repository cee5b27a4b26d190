"""`--option KEY=VALUE`: the settings that are passed on to a system."""

import json
import re
from collections.abc import Mapping

from pydantic import JsonValue

from harness.arguments import Names, as_list
from harness.errors import BadInput

MOST_OPTION_CHARACTERS = 20_000

_KEY = re.compile(r"[A-Za-z_][\w.-]*")


def parse_options(given: Names | Mapping[str, object]) -> dict[str, JsonValue]:
    """A written value is JSON if it reads as JSON, and otherwise text."""
    options = dict(given) if isinstance(given, Mapping) else _written_options(as_list(given))
    for key in options:
        if not (isinstance(key, str) and _KEY.fullmatch(key)):
            raise BadInput(f"--option {key}: a key is a name such as nfe or top_p.")
    try:
        as_json = json.dumps(options, allow_nan=False, ensure_ascii=False).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise BadInput(f"An option must be text, a finite number, or other JSON to be recorded: {error}.") from None
    if len(as_json) > MOST_OPTION_CHARACTERS:
        raise BadInput(f"The options are longer than the limit of {MOST_OPTION_CHARACTERS:,} characters.")
    parsed: dict[str, JsonValue] = json.loads(as_json)
    return parsed


def _written_options(written: list[str]) -> dict[str, object]:
    options: dict[str, object] = {}
    for text in written:
        key, equals, value = text.partition("=")
        if not equals or key in options:
            raise BadInput(f"--option {key}: give each option once, as KEY=VALUE.")
        try:
            options[key] = json.loads(value, parse_constant=str)
        except (ValueError, RecursionError):
            options[key] = value
    return options


def option_text(value: JsonValue) -> str:
    """As it would be written after KEY=."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
