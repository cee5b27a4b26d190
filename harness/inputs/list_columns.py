"""Which of a list's columns holds the ID, the text, the language and each file."""

import posixpath
import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.bundle.rows import LISTED_FILES
from harness.errors import BadInput
from harness.inputs.arrow_lists import EmbeddedClip
from harness.inputs.columns import Columns, require_columns, shown_names
from harness.inputs.list_lines import AUDIO_PATH, Fields

TEXT_COLUMNS = ("id", "text", "language", "source_text", "edit_kind", "edit_instruction")
OUR_COLUMNS = (*TEXT_COLUMNS, "prompt_text", *LISTED_FILES)
ROW_NUMBERS = {"row_from_0": 0, "row_from_1": 1}
"""Given as the ID's column, each names the rows by their place in the list, and starts at this number."""

_RECORDING_NAMES = ("file_name", "audio_filepath", "audio", "path")
"""Where Hugging Face's folders and tables, NeMo and Common Voice keep the recording of a row's text."""

_USUAL_NAMES = {
    "text": ("sentence", "transcription", "transcript"),
    "language": ("language_id", "language_code", "lang", "locale", "language_name"),
    "prompt": ("ref_audio", "context_audio_filepath"),
    "prompt_text": ("ref_text", "context_text"),
}
"""What Hugging Face's datasets, OmniVoice and NeMo call our columns. These are read with no --columns."""

_ENDING = r"_?(wav|audio|speech|file|path)(_?(path|file|filepath))?"
_LIKELY_NAMES = {
    "id": re.compile(r"(\w+_)?(id|name|key)|uttid|utt|utterance|file(_?name)?|wav(_?path)?|audio_?(file|path)"),
    "text": re.compile(r"(?!prompt|ref_|source|context)(\w+_)?(text|sentence|transcript(ion)?)(_\w+)?"),
    "prompt": re.compile(rf"(prompt|ref|speaker|voice){_ENDING}"),
    "source": re.compile(rf"(source|src|original){_ENDING}"),
    "reference": re.compile(rf"(reference|gt|target){_ENDING}|file_name|audio_filepath"),
}
"""These are only ever suggested."""


def likely_columns(ours: str, names: Collection[str]) -> list[str]:
    return [name for name in names if _LIKELY_NAMES[ours].fullmatch(name)]


def require_our_names(given: Columns) -> None:
    for ours in given:
        if ours not in OUR_COLUMNS:
            raise BadInput(f"--columns: a list has no use for {ours}. Name any of: {', '.join(OUR_COLUMNS)}.")


@dataclass(frozen=True)
class ListColumns:
    sources: Mapping[str, Sequence[str]]  # For each of our columns, the file's. A row takes the first that it fills.

    @property
    def used(self) -> set[str]:
        return {name for names in self.sources.values() for name in names}

    @property
    def required(self) -> list[str]:
        """The file's columns of the ID and the text."""
        names = [*self.sources.get("id", ()), *self.sources.get("text", ())]
        return [name for name in names if name not in ROW_NUMBERS]

    @property
    def has_id_and_text(self) -> bool:
        return "id" in self.sources and "text" in self.sources

    def in_our_names(self, rows: Sequence[Fields]) -> list[Fields]:
        renamed = []
        for fields in rows:
            row: Fields = {}
            for ours, names in self.sources.items():
                for name in names:
                    if name in fields and not row.get(ours):
                        row[ours] = fields[name]
            renamed.append(row)
        (id_column,) = self.sources["id"]
        if id_column in ROW_NUMBERS:
            for number, row in enumerate(renamed, ROW_NUMBERS[id_column]):
                row["id"] = str(number)
        elif id_column != "id":
            _name_rows_by_their_files(renamed)
        return renamed


def choose_columns(names: Collection[str], given: Columns, embedded: Collection[str] = ()) -> ListColumns:
    """`given` comes first, then our own names, then other projects'. `embedded` are the columns that hold audio."""
    free = [name for name in names if name not in given.values()]
    sources: dict[str, Sequence[str]] = {}
    for ours in OUR_COLUMNS:
        usual = [name for name in _USUAL_NAMES.get(ours, ()) if name in free]
        if ours in given:
            sources[ours] = [given[ours]] if given[ours] else []
        elif ours == "language":
            sources[ours] = ["language", *usual] if "language" in free else usual
        elif ours in free:
            sources[ours] = [ours]
        elif len(usual) == 1:
            sources[ours] = usual
    recordings = [name for name in _RECORDING_NAMES if name in names]
    if "id" in sources:
        # Beside an ID, a path could as well lead to the generated audio.
        references = [name for name in recordings if name in embedded]
    else:
        sources["id"] = recordings[:1] or [*sources.get("reference", ()), *sources.get("source", ())][:1]
        references = [name for name in recordings if name in embedded] or recordings
    sources.setdefault("reference", [name for name in references if name in free][:1])
    return ListColumns({ours: own for ours, own in sources.items() if own})


def require_id_and_text(path: Path, names: Collection[str], given: Columns, chosen: ListColumns) -> None:
    require_columns(path, [name for name in given.values() if name not in ROW_NUMBERS], names)
    if chosen.has_id_and_text:
        return
    lacking = [ours for ours in ("id", "text") if ours not in chosen.sources]
    suggested = dict(given)
    for ours in lacking:
        suggested[ours] = next(iter(likely_columns(ours, names)), "COLUMN")
    option = shlex.quote(",".join(f"{ours}={theirs}" for ours, theirs in suggested.items()))
    advice = f"Say which to use, as in --columns {option}."
    if suggested.get("id") == "COLUMN":
        advice += " If the audio is named by its row's number, give id=row-from-0 or id=row-from-1."
    raise BadInput(f"{path} has no column for the {' or the '.join(lacking)}. It has: {shown_names(names)}. {advice}")


def _name_rows_by_their_files(rows: Sequence[Fields]) -> None:
    """An ID that is an audio file's path becomes the file's name, with its folders only if names would repeat."""
    for row in rows:
        if isinstance(row.get("id"), EmbeddedClip):
            row["id"] = row["id"].original_path or ""
    by_file = [row for row in rows if isinstance(row.get("id"), str) and AUDIO_PATH.fullmatch(row["id"].strip())]
    paths = [posixpath.normpath(row["id"].strip().replace("\\", "/")).lstrip("/") for row in by_file]
    ids = [posixpath.basename(path) for path in paths]
    if len(set(ids)) < len(set(paths)):
        shared = posixpath.commonpath([posixpath.dirname(path) for path in paths])
        ids = [path.removeprefix(shared).lstrip("/") for path in paths]
    for row, utterance_id in zip(by_file, ids, strict=True):
        row["id"] = utterance_id
