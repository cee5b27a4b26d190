"""A folder that `generate` wrote: where its files lie, and its record.

The record is a journal, with one JSON object a line: the settings first, then invocations and rows as they happened.
A later line for a row replaces an earlier one. Each shard keeps a journal of its own.
"""

import json
import re
from pathlib import Path

from pydantic import ValidationError

from harness.bundle.generation import (
    GENERATION_FORMAT,
    SEED_RULES,
    GeneratedRow,
    Generation,
    GenerationSettings,
    Invocation,
)
from harness.bundle.provenance import Shard
from harness.bundle.rows import row_name
from harness.errors import BadInput, NeedsNewerVersion
from harness.files import read_limited
from harness.inputs.data_folder import names_in
from harness.records import faults_of

MOST_JOURNAL_BYTES = 2**30

Line = GenerationSettings | Invocation | GeneratedRow
RowKey = tuple[str | None, int, str]

_JOURNAL_NAME = re.compile(r"generation(\.shard-\d+-of-\d+)?\.jsonl")
_LINE_TYPES: dict[str, type[Line]] = {"settings": GenerationSettings, "invocation": Invocation, "row": GeneratedRow}
_LINE_KINDS = {line_type: kind for kind, line_type in _LINE_TYPES.items()}


def journal_path(folder: Path, shard: Shard | None) -> Path:
    return folder / (f"generation.shard-{shard.number}-of-{shard.of}.jsonl" if shard else "generation.jsonl")


def journals_in(folder: Path) -> list[Path]:
    """Empty for a folder that `generate` did not write."""
    return [folder / name for name in names_in(folder) if _JOURNAL_NAME.fullmatch(name)]


def take_folder(folder: Path, set_name: str | None, take: int) -> Path:
    return folder / (set_name or "") / f"take-{take}"


def audio_path(folder: Path, row: GeneratedRow) -> Path:
    """For a row that failed, the path at which its audio would lie."""
    suffix = row.audio.suffix if row.audio else ".wav"
    return take_folder(folder, row.set, row.take) / f"{row.id}{suffix}"


def journal_line(line: Line) -> bytes:
    fields = {"kind": _LINE_KINDS[type(line)], **line.model_dump(mode="json")}
    return json.dumps(fields, ensure_ascii=False).encode() + b"\n"


def read_generation(folder: Path) -> Generation | None:
    """The record of all the folder's shards, or None if it has none."""
    parts = {}
    for path in journals_in(folder):
        if part := read_journal(path):
            parts[path] = part
    if not parts:
        return None
    first_path, first = next(iter(parts.items()))
    invocations = []
    rows: dict[RowKey, GeneratedRow] = {}
    for path, part in parts.items():
        if part.settings != first.settings:
            raise BadInput(
                f"{path} and {first_path} were made with different settings. Keep each run in its own folder."
            )
        invocations += part.invocations
        for row in part.rows:
            rows[row.key] = _later_of(rows[row.key], row, folder) if row.key in rows else row
    return Generation(settings=first.settings, invocations=invocations, rows=list(rows.values()))


def _later_of(one: GeneratedRow, other: GeneratedRow, folder: Path) -> GeneratedRow:
    """A row that one shard left unfinished may have been taken up under another --shard, which adds to its attempts."""
    earlier, later = sorted([one, other], key=lambda row: len(row.attempts))
    earlier_times = [attempt.seconds for attempt in earlier.attempts]
    later_times = [attempt.seconds for attempt in later.attempts]
    if later_times[: len(earlier_times)] != earlier_times:
        raise BadInput(
            f"{folder}: two of its records made the row {row_name('', *one.key)}. Keep the shards of one run."
        )
    return later


def read_journal(path: Path) -> Generation | None:
    """None if it holds no whole line yet. A last line that was cut off by a kill is passed over."""
    whole_lines = read_limited(path, MOST_JOURNAL_BYTES).split(b"\n")
    if not _is_json(whole_lines[-1]):
        whole_lines.pop()
    lines = [_parse_line(text, path, number) for number, text in enumerate(whole_lines, 1) if text.strip()]
    if not lines:
        return None
    settings = lines[0]
    if not isinstance(settings, GenerationSettings):
        raise BadInput(f"{path}, line 1: expected the settings, as `generate` writes them.")
    if settings.seed_rule not in SEED_RULES:
        raise NeedsNewerVersion(f"{path}: the seed rule {settings.seed_rule} needs a newer version of this tool.")
    invocations = []
    rows = {}
    for line in lines[1:]:
        if isinstance(line, GeneratedRow):
            _require_place_in_folder(line, settings, path)
            rows[line.key] = line
        elif isinstance(line, Invocation):
            invocations.append(line)
        elif line != settings:
            raise BadInput(f"{path} joins runs with different settings. Keep each run in its own folder.")
    return Generation(settings=settings, invocations=invocations, rows=list(rows.values()))


def _is_json(text: bytes) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _parse_line(text: bytes, path: Path, number: int) -> Line:
    try:
        fields = json.loads(text)
        line_type = _LINE_TYPES[fields.pop("kind")]
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
        raise BadInput(f"{path}, line {number}: not a line that `generate` writes. Restore the file.") from None
    written_format = fields.get("format")
    if isinstance(written_format, int) and written_format > GENERATION_FORMAT:
        raise NeedsNewerVersion(f"{path}: generation format {written_format} needs a newer version of this tool.")
    try:
        return line_type.model_validate(fields)
    except ValidationError as error:
        raise BadInput(f"{path}, line {number}: {faults_of(error)[0]}. Restore the file.") from None


def _require_place_in_folder(row: GeneratedRow, settings: GenerationSettings, path: Path) -> None:
    is_in_a_set = any(row.set == each.name for each in settings.sets)
    is_in_a_take = row.take <= settings.takes
    relative_path = f"{row.set or 'list'}/{row.id}"
    stays_inside = not {"", ".", ".."} & set(relative_path.split("/"))
    if not (is_in_a_set and is_in_a_take and stays_inside):
        raise BadInput(f"{path}: the row {row_name('', *row.key)} does not belong to this run. Restore the file.")
