"""The test list: what each system was asked to say."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from harness.errors import BadInput, listing
from harness.files import decode_text, read_limited, sha256_bytes, split_lines
from harness.inputs.languages import language_code
from harness.inputs.list_formats import Fields, LineFault, read_fields

MOST_LIST_BYTES = 256 * 2**20
MOST_ROWS = 1_000_000
MOST_TEXT_CHARACTERS = 20_000
AUDIO_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg")
PATH_COLUMNS = ("prompt", "source", "reference", "alignment")

_TEXT_COLUMNS = ("id", "text", "language", "source_text")
_UNUSED_COLUMNS = ("prompt_text",)
_AUDIO_SUFFIX = re.compile(f"({'|'.join(map(re.escape, AUDIO_SUFFIXES))})$", re.IGNORECASE)
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Utterance:
    id: str
    text: str
    language: str
    source_text: str | None = None


@dataclass(frozen=True, slots=True)
class Entry:
    utterance: Utterance
    line: int
    paths: Mapping[str, str]  # By column, as written: relative to the list, or absolute.


@dataclass(frozen=True)
class UtteranceList:
    entries: list[Entry]
    sha256: str
    ignored_columns: list[str]

    @property
    def columns(self) -> set[str]:
        """The optional columns that at least one row fills."""
        paths = {column for entry in self.entries for column in entry.paths}
        return paths | {"source_text" for entry in self.entries if entry.utterance.source_text}


def clean_id(written: str) -> str:
    return unicodedata.normalize("NFC", _AUDIO_SUFFIX.sub("", written.strip().replace("\\", "/")))


def read_list(path: Path, language: str | None, known_languages: Collection[str], compose: bool) -> UtteranceList:
    """Read a list, or refuse it with the line of each fault. `language` serves rows that name none."""
    data = read_limited(path, MOST_LIST_BYTES)
    if data.count(b"\n") > 2 * MOST_ROWS:  # Before splitting, which would take far more memory than the file.
        raise _too_many_rows(path)
    entries: dict[str, Entry] = {}
    columns: set[str] = set()
    faults: list[str] = []
    # Files joined with `cat` have a byte-order mark in the middle too.
    lines = [line.removeprefix("\ufeff") for line in split_lines(decode_text(data, path))]
    try:
        for number, fields in read_fields(path, lines):
            columns.update(fields)
            try:
                entry = Entry(make_utterance(fields, language, known_languages, compose), number, _paths(fields))
                if (first := entries.setdefault(entry.utterance.id, entry)) is not entry:
                    raise ValueError(f"the ID {entry.utterance.id} is already used on line {first.line}")
            except ValueError as cause:
                faults.append(str(LineFault(path, number, str(cause))))
            if len(entries) + len(faults) > MOST_ROWS:
                raise _too_many_rows(path)
    except LineFault as fault:
        faults.append(str(fault))
    if faults:
        raise BadInput(faults[0] if len(faults) == 1 else f"The list has {len(faults)} faults:{listing(faults, 20)}")
    if not entries:
        raise BadInput(f"{path}: the list has no rows.")
    ignored = sorted(columns - {*_TEXT_COLUMNS, *PATH_COLUMNS, *_UNUSED_COLUMNS})
    return UtteranceList(list(entries.values()), sha256_bytes(data), ignored)


def _too_many_rows(path: Path) -> BadInput:
    return BadInput(f"{path}: more than the limit of {MOST_ROWS:,} rows. Split the list.")


def make_utterance(fields: Fields, language: str | None, known_languages: Collection[str], compose: bool) -> Utterance:
    """Raises `ValueError` with the cause."""
    values = {column: _checked(column, fields[column]) for column in _TEXT_COLUMNS if column in fields}
    if "text" not in values or not values.get("id"):
        raise ValueError("a row needs an id and a text")
    utterance_id = clean_id(values["id"])
    if {"", ".", ".."} & set(utterance_id.split("/")) or not utterance_id.isprintable():
        raise ValueError(f"the ID {values['id']!r} cannot name a file inside a system's folder")
    code = language_code(values.get("language") or language or "")
    if not code:
        raise ValueError("no language. Add a language column, or give --language (`language:` in a manifest)")
    if code not in known_languages:
        raise ValueError(f"the protocol has no language {code!r}; it has {', '.join(known_languages)}")
    if compose:
        values |= {
            name: unicodedata.normalize("NFC", values[name]) for name in ("text", "source_text") if name in values
        }
    return Utterance(utterance_id, values["text"], code, values.get("source_text") or None)


def _paths(fields: Fields) -> dict[str, str]:
    written = {column: _checked(column, fields[column]) for column in PATH_COLUMNS if column in fields}
    return {column: path.replace("\\", "/") for column, path in written.items() if path}


def _checked(column: str, value: object) -> str:
    if not isinstance(value, str) or _NOT_TEXT.search(value):
        raise ValueError(f"{column} must be plain text")
    if len(value) > MOST_TEXT_CHARACTERS:
        raise ValueError(f"{column} is longer than the limit of {MOST_TEXT_CHARACTERS:,} characters")
    return value.strip()
