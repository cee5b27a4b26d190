"""The test list: what each system was asked to say."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from harness.bundle.names import CONTROL_CHARACTER, clean_id, language_code
from harness.bundle.rows import LISTED_FILES, MOST_TEXT_CHARACTERS
from harness.bundle.rules.tables import PROTOCOLS, latest_revisions
from harness.bundle.standing import Listed
from harness.errors import BadInput, listing
from harness.inputs.list_formats import read_fields
from harness.inputs.list_lines import MOST_ROWS, Fields, LineFault, read_lines, too_many_rows

_TEXT_COLUMNS = ("id", "text", "language", "source_text")
_UNUSED_COLUMNS = ("prompt_text",)
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_OTHER_NAMES = {
    "prompt": re.compile(r"(prompt|ref|speaker|voice)_?(wav|audio|speech|file|path)(_?(path|file))?"),
    "source": re.compile(r"(source|src|original)_?(wav|audio|speech|file|path)(_?(path|file))?"),
    "reference": re.compile(r"(reference|gt|target)_?(wav|audio|speech|file|path)(_?(path|file))?"),
}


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
    paths: Mapping[str, str]  # By column, as written.
    written_id: str
    prompt_text: str | None = None  # What the prompt says. No score depends on it.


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

    @property
    def listed(self) -> list[Listed]:
        return [
            Listed(e.utterance.id, e.utterance.text, e.utterance.language, e.paths.get("prompt")) for e in self.entries
        ]

    @property
    def renaming_advice(self) -> str:
        """Other projects give these columns other names."""
        advice = ""
        for column, pattern in _OTHER_NAMES.items():
            for name in self.ignored_columns:
                if pattern.fullmatch(name) and column not in self.columns:
                    advice += f" If the column {name} holds the {column} audio, rename it to {column}."
        return advice


def read_list(path: Path, language: str | None, known_languages: Collection[str], compose: bool) -> UtteranceList:
    """Read a list, or refuse it with the line of each fault. `language` serves rows that name none."""
    lines, digest = read_lines(path)
    entries: dict[str, Entry] = {}
    columns: set[str] = set()
    faults: list[str] = []
    try:
        for number, fields in read_fields(path, lines):
            columns.update(fields)
            try:
                utterance = make_utterance(fields, language, known_languages, compose)
                if utterance.id in entries:
                    raise ValueError(f"the ID {utterance.id} is already used on line {entries[utterance.id].line}")
                written_id = fields["id"].strip().replace("\\", "/")
                prompt_text = _checked("prompt_text", fields.get("prompt_text", "")) or None
                entries[utterance.id] = Entry(utterance, number, _paths(fields), written_id, prompt_text)
            except ValueError as cause:
                faults.append(str(LineFault(path, number, str(cause))))
            if len(entries) + len(faults) > MOST_ROWS:
                raise too_many_rows(path)
    except LineFault as fault:
        faults.append(str(fault))
    if faults:
        raise BadInput(faults[0] if len(faults) == 1 else f"The list has {len(faults)} faults:{listing(faults, 20)}")
    if not entries:
        raise BadInput(f"{path}: the list has no rows.")
    ignored = sorted(columns - {*_TEXT_COLUMNS, *LISTED_FILES, *_UNUSED_COLUMNS})
    return UtteranceList(list(entries.values()), digest, ignored)


def make_utterance(fields: Fields, language: str | None, known_languages: Collection[str], compose: bool) -> Utterance:
    """Raises `ValueError` with the cause."""
    values = {column: _checked(column, fields[column]) for column in _TEXT_COLUMNS if column in fields}
    if "text" not in values or not values.get("id"):
        raise ValueError("a row needs an id and a text")
    utterance_id = clean_id(values["id"])
    if {"", ".", ".."} & set(utterance_id.split("/")) or CONTROL_CHARACTER.search(utterance_id):
        raise ValueError(f"the ID {values['id']!r} cannot name a file inside a system's folder")
    code = language_code(values.get("language") or language or "")
    if not code:
        raise ValueError("no language. Add a language column, or give --language (`language:` in a manifest)")
    if code not in known_languages:
        others = latest_revisions(name for name, protocol in PROTOCOLS.items() if code in protocol.languages)
        advice = f". These protocols have {code}: {', '.join(others)}" if others else ""
        raise ValueError(f"the protocol has no language {code!r}; it has {', '.join(known_languages)}{advice}")
    if compose:
        values |= {
            name: unicodedata.normalize("NFC", values[name]) for name in ("text", "source_text") if name in values
        }
    return Utterance(utterance_id, values["text"], code, values.get("source_text") or None)


def _paths(fields: Fields) -> dict[str, str]:
    written = {column: _checked(column, fields[column]) for column in LISTED_FILES if column in fields}
    return {column: path.replace("\\", "/") for column, path in written.items() if path}


def _checked(column: str, value: object) -> str:
    if not isinstance(value, str) or _NOT_TEXT.search(value):
        raise ValueError(f"{column} must be plain text")
    if len(value) > MOST_TEXT_CHARACTERS:
        raise ValueError(f"{column} is longer than the limit of {MOST_TEXT_CHARACTERS:,} characters")
    return value.strip()
