"""The test list: what each system was asked to say."""

import itertools
import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeGuard

from harness.bundle.names import CONTROL_CHARACTER, clean_id, language_code, why_not_a_language
from harness.bundle.rows import LISTED_FILES, MOST_TEXT_CHARACTERS, RequestedEdit
from harness.bundle.standing import Listed
from harness.errors import BadInput, listing
from harness.inputs.arrow_lists import EmbeddedAudio, EmbeddedClip
from harness.inputs.columns import Columns, parse_columns
from harness.inputs.list_columns import (
    TEXT_COLUMNS,
    ListColumns,
    choose_columns,
    likely_columns,
    require_id_and_text,
    require_our_names,
)
from harness.inputs.list_formats import read_fields
from harness.inputs.list_lines import MOST_ROWS, Fields, LineFault, too_many_rows

_NO_COLUMNS: frozenset[str] = frozenset()
_EDIT_KINDS: dict[str, Literal["del", "ins", "sub"]] = {
    "del": "del",
    "deletion": "del",
    "ins": "ins",
    "insertion": "ins",
    "sub": "sub",
    "substitution": "sub",
}
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Utterance:
    id: str
    text: str
    language: str
    source_text: str | None = None
    edit: RequestedEdit | None = None


@dataclass(frozen=True, slots=True)
class Entry:
    utterance: Utterance
    line: int
    paths: Mapping[str, str]  # By column, as written.
    written_id: str
    prompt_text: str | None = None  # What the prompt says. No score depends on it.
    other_columns: Mapping[str, str] = field(default_factory=dict)  # Those that we have no name for, such as a speaker.
    embedded: frozenset[str] = frozenset()  # The columns whose path starts at `UtteranceList.unpack_audio()`.


@dataclass(frozen=True)
class UtteranceList:
    entries: list[Entry]
    sha256: str
    ignored_columns: list[str]
    embedded_audio: EmbeddedAudio | None = None

    def unpack_audio(self) -> Path:
        """The folder that holds a copy of the audio inside a Parquet or Arrow list."""
        if self.embedded_audio is None:
            raise ValueError("This list has no audio inside it.")
        return self.embedded_audio.unpacked

    @property
    def columns(self) -> set[str]:
        """The optional columns that at least one row fills."""
        paths = {column for entry in self.entries for column in entry.paths}
        edits = {"edit_kind" for entry in self.entries if entry.utterance.edit}
        return paths | edits | {"source_text" for entry in self.entries if entry.utterance.source_text}

    @property
    def listed(self) -> list[Listed]:
        return [
            Listed(e.utterance.id, e.utterance.text, e.utterance.language, e.paths.get("prompt")) for e in self.entries
        ]

    @property
    def renaming_advice(self) -> str:
        """Other projects give these columns other names."""
        advice = ""
        for column in ("prompt", "source", "reference"):
            for name in likely_columns(column, self.ignored_columns):
                if column not in self.columns:
                    advice += f" If the column {name} holds the {column} audio, rename it to {column}"
                    advice += f" or give --columns {column}={name}."
        return advice


def read_list(
    path: Path,
    language: str | None,
    known_languages: Collection[str],
    compose: bool,
    *,
    columns: Columns | None = None,
    list_format: str | None = None,
) -> UtteranceList:
    """Read a list, or refuse it with the line of each fault.

    `language` serves the rows that name none. `columns` gives the file's name for any of our columns. Without
    `list_format`, the layout is told from the file's name and first row.
    """
    given = parse_columns(columns or {})
    require_our_names(given)
    numbered, digest = read_fields(path, given, list_format)
    rows = dict(itertools.islice(numbered, MOST_ROWS + 1))
    if len(rows) > MOST_ROWS:
        raise too_many_rows(path)
    if not rows:
        raise BadInput(f"{path}: the list has no rows.")
    names = list(dict.fromkeys(name for fields in rows.values() for name in fields))
    embedded = {name for fields in rows.values() for name, value in fields.items() if isinstance(value, EmbeddedClip)}
    chosen = choose_columns(names, given, embedded)
    require_id_and_text(path, names, given, chosen)
    unused = sorted(set(names) - chosen.used)

    entries: dict[str, Entry] = {}
    faults: list[str] = []
    for (number, written), fields in zip(rows.items(), chosen.in_our_names(list(rows.values())), strict=True):
        try:
            _require_a_whole_recording(written, chosen)
            utterance = make_utterance(fields, language, known_languages, compose)
            if utterance.id in entries:
                raise ValueError(f"the ID {utterance.id} is already used on line {entries[utterance.id].line}")
            others = {name: str(written[name]).strip() for name in unused if _is_text(written.get(name))}
            entries[utterance.id] = _entry(utterance, number, fields, others)
        except ValueError as cause:
            faults.append(str(LineFault(path, number, str(cause))))
    if faults:
        raise BadInput(faults[0] if len(faults) == 1 else f"The list has {len(faults)} faults:{listing(faults, 20)}")
    audio_columns = {name for kind in LISTED_FILES for name in chosen.sources.get(kind, ()) if name in embedded}
    audio = EmbeddedAudio(path, digest, audio_columns) if audio_columns else None
    return UtteranceList(list(entries.values()), digest, unused, audio)


def _entry(utterance: Utterance, line: int, fields: Fields, other_columns: Mapping[str, str]) -> Entry:
    paths = {}
    embedded = _NO_COLUMNS
    for kind in LISTED_FILES:
        if kind not in fields:
            continue
        cell = fields[kind]
        if isinstance(cell, EmbeddedClip):
            paths[kind] = cell.name
            embedded = embedded | {kind}
        elif path := _checked(kind, cell):
            paths[kind] = path.replace("\\", "/")
    written_id = fields["id"].strip().replace("\\", "/")
    prompt_text = _checked("prompt_text", fields.get("prompt_text", "")) or None
    return Entry(utterance, line, paths, written_id, prompt_text, other_columns, embedded)


def _require_a_whole_recording(written: Fields, chosen: ListColumns) -> None:
    """A row of NeMo's may stand for a part of a long recording, which must not be taken for the whole."""
    if not str(written.get("offset", "")).strip("0."):
        return
    uses_the_recording = any("audio_filepath" in chosen.sources.get(kind, ()) for kind in LISTED_FILES)
    if uses_the_recording:
        raise ValueError(
            "its offset names a part of a recording, and only whole files are read. Cut the recordings into clips, "
            "or leave them out with --columns id=COLUMN,reference="
        )


def make_utterance(fields: Fields, language: str | None, known_languages: Collection[str], compose: bool) -> Utterance:
    """Raises `ValueError` with the cause."""
    values = {column: _checked(column, fields[column]) for column in TEXT_COLUMNS if column in fields}
    if "text" not in values:
        raise ValueError("a row needs an id and a text")
    if not values.get("id"):
        raise ValueError("the row has no id. To name every row by its place, give --columns id=row-from-0")
    utterance_id = clean_id(values["id"])
    if {"", ".", ".."} & set(utterance_id.split("/")) or CONTROL_CHARACTER.search(utterance_id):
        raise ValueError(f"the ID {values['id']!r} cannot name a file inside a system's folder")
    code = language_code(values.get("language") or language or "")
    if not code:
        raise ValueError("no language. Add a language column, or give --language (`language:` in a manifest)")
    if code not in known_languages:
        raise ValueError(why_not_a_language(code, known_languages))
    if compose:
        values |= {
            name: unicodedata.normalize("NFC", values[name]) for name in ("text", "source_text") if name in values
        }
    return Utterance(utterance_id, values["text"], code, values.get("source_text") or None, _requested_edit(values))


def _requested_edit(values: Mapping[str, str]) -> RequestedEdit | None:
    if not values.get("edit_kind"):
        return None
    kind = _EDIT_KINDS.get(values["edit_kind"].lower())
    if kind is None:
        raise ValueError(f"edit_kind is {values['edit_kind']!r}; give del, ins or sub")
    return RequestedEdit(kind=kind, instruction=values.get("edit_instruction") or None)


def _is_text(value: object) -> TypeGuard[str]:
    return isinstance(value, str) and not _NOT_TEXT.search(value)


def _checked(column: str, value: object) -> str:
    if not _is_text(value):
        raise ValueError(f"{column} must be plain text")
    if len(value) > MOST_TEXT_CHARACTERS:
        raise ValueError(f"{column} is longer than the limit of {MOST_TEXT_CHARACTERS:,} characters")
    return str(value).strip()
