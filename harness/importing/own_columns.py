"""`import --columns`: the transcripts or scores in any table, under the names that the user gives."""

import math
import re
import statistics
from collections.abc import Sequence
from pathlib import Path

from harness.bundle.names import clean_id
from harness.bundle.provenance import Scale
from harness.bundle.rules.tables import PREFERENCE, WER, rules_of, stated_scale
from harness.errors import BadInput
from harness.importing.any_table import NO_VALUE, ROWS_KEY, AnyTable, read_any_table
from harness.importing.columns_advice import columns_advice
from harness.importing.result_file import NUMBER, ResultFile, ResultRow, as_name, as_reference_text, as_text
from harness.inputs.columns import Columns, require_columns, shown_names
from harness.inputs.json_rows import Digits
from harness.inputs.list_columns import ROW_NUMBERS
from harness.inputs.list_lines import AUDIO_PATH, Fields

UNKNOWN_TOOL = "another-tool"

_TEXT_COLUMNS = ("id", "text", "transcript", "language", "system", "set", "take")
_METRIC_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_SUMMARY_ROW = re.compile(r"(average|avg|mean|median|std|total|overall|summary)\W*", re.IGNORECASE)
_MOST_LIKELY_RATE = 1.5  # For the median of the rows that have errors. In percent, one wrong word in 60 passes it.


class _ScoreColumn:
    """A column of numbers. Written as `wer%=COLUMN`, it is in percent."""

    def __init__(self, ours: str, column: str) -> None:
        self.metric = ours.removesuffix("%")
        self.column = column
        self.is_percent = ours.endswith("%")
        self.decimals = 0  # The most that a row prints, as a fraction.
        if not _METRIC_NAME.fullmatch(self.metric) or self.metric == PREFERENCE:
            raise BadInput(
                f"--columns: {ours!r} is none of {', '.join(_TEXT_COLUMNS)}, and cannot be the name of a metric. "
                "Name a metric with letters, digits and _."
            )

    def read(self, fields: Fields, has_decimal_commas: bool) -> float | None:
        """None where the row has no value. Raises `ValueError` with the cause."""
        cell = fields.get(self.column, "")
        written = cell.strip() if isinstance(cell, str) else repr(cell)
        if written.lower() in NO_VALUE:
            return None
        digits = written.removesuffix("%").strip()
        if has_decimal_commas:
            digits = digits.replace(",", ".")
        digits = re.sub(r"^(-?)\.", r"\g<1>0.", digits)
        if not re.fullmatch(NUMBER, digits):
            raise ValueError(
                f"{self.column} holds {written[:40]!r}, where the score {self.metric} needs a number. "
                f"The names for other columns are {', '.join(_TEXT_COLUMNS)}"
            )
        is_percent = self.is_percent or written.endswith("%")
        self.decimals = max(self.decimals, len(digits.partition(".")[2]) + (2 if is_percent else 0))
        return float(digits) / 100 if is_percent else float(digits)


def read_own_columns(path: Path, lines: Sequence[str], digest: str, given: Columns) -> ResultFile:
    mapped = {ours: theirs for ours, theirs in given.items() if ours != ROWS_KEY}
    wanted = [theirs for theirs in mapped.values() if theirs and theirs not in ROW_NUMBERS]
    table = read_any_table(path, lines, wanted, given.get(ROWS_KEY))
    if not table.rows:
        raise BadInput(f"{path}: it has no rows.")
    present = table.columns
    require_columns(path, wanted, present)
    by_own_name = {ours: ours for ours in _TEXT_COLUMNS if ours in present and ours not in wanted}
    columns = {ours: theirs for ours, theirs in (by_own_name | mapped).items() if theirs}
    scores = [_ScoreColumn(ours, theirs) for ours, theirs in columns.items() if ours not in _TEXT_COLUMNS]
    _require_enough_columns(path, table, columns, scores)

    found = ResultFile(UNKNOWN_TOOL, digest, text_rules=None, average=None, rules_are_known=False)
    found.has_transcripts = "transcript" in columns
    found.stated_metrics = [score.metric for score in scores if score.metric != WER or not found.has_transcripts]
    _set_summary_rows_aside(table, columns)
    for place, (number, fields) in enumerate(table.rows):
        if columns["id"] in ROW_NUMBERS:
            fields = {**fields, columns["id"]: str(place + ROW_NUMBERS[columns["id"]])}
        try:
            found.rows.append(_row(fields, columns, scores, table.has_decimal_commas))
        except ValueError as cause:
            raise BadInput(f"{path}, {table.place} {number}: {cause}.") from None
    ids = (str(fields.get(columns["id"], "")).strip() for _, fields in table.rows)
    found.names_are_paths = any(AUDIO_PATH.fullmatch(name) or re.match(r"[/\\.]|\w:", name) for name in ids)
    for score in scores:
        _require_a_likely_scale(path, score, found)
        if score.metric == WER:
            found.row_decimals = min(max(score.decimals, 2), 6)  # Past that, a tool may have used 32-bit floats.
    found.notes.append("No total that its author printed was checked. The totals shown are those of its rows.")
    if table.unread:
        found.notes.append(f"These parts of it were not read: {shown_names(table.unread)}.")
    return found


def _require_enough_columns(path: Path, table: AnyTable, columns: Columns, scores: Sequence[_ScoreColumn]) -> None:
    if len({score.metric for score in scores}) < len(scores):
        raise BadInput("--columns names one metric twice. Give it one column.")
    if "id" not in columns:
        raise BadInput(
            f"--columns must name the ID's column, or give id=row-from-1. {path} has: {shown_names(table.columns)}."
        )
    if "transcript" not in columns and not scores:
        raise BadInput(f"--columns must name a transcript or a score. {columns_advice(table)}")
    if "transcript" in columns and columns["transcript"] == columns.get("text"):
        raise BadInput("--columns names one column as both the text and the transcript, so every WER would be 0.")


def _set_summary_rows_aside(table: AnyTable, columns: Columns) -> None:
    """Spreadsheets end with rows such as `Average`, which would be counted as utterances."""
    while table.rows:
        _, fields = table.rows[-1]
        label = next(iter(fields.values()), "") if columns["id"] in ROW_NUMBERS else fields.get(columns["id"], "")
        name = str(label).strip()
        has_text = str(fields.get(columns.get("text", ""), "")).strip(" -")
        if has_text or not _SUMMARY_ROW.fullmatch(name):
            return
        table.unread.append(f"the row {name}")
        table.rows.pop()


def _row(fields: Fields, columns: Columns, scores: Sequence[_ScoreColumn], has_decimal_commas: bool) -> ResultRow:
    """Raises `ValueError` with the cause."""
    cells = {}
    for ours in _TEXT_COLUMNS:
        if columns.get(ours) in fields:
            cell = fields[columns[ours]]
            read = {"text": as_reference_text, "transcript": as_text, "language": as_text}.get(ours, as_name)
            try:
                cells[ours] = read(str(cell) if isinstance(cell, Digits) else cell)
            except ValueError:
                raise ValueError(f"{columns[ours]} must hold the {ours} as plain text, within the limits") from None
    for ours in ("id", "system", "set", "take"):
        if ours in columns and ours not in cells:
            raise ValueError(f"the row has no {columns[ours]}")
    values = {}
    for score in scores:
        value = score.read(fields, has_decimal_commas)
        if value is not None and math.isfinite(value):
            values[score.metric] = value
    has_transcripts = "transcript" in columns
    return ResultRow(
        name=clean_id(cells["id"]),
        text=cells["text"].strip() if "text" in cells else None,
        transcript=cells.get("transcript"),
        wer=values.pop(WER, None) if has_transcripts else None,
        language=cells.get("language", "").strip() or None,
        system=cells.get("system"),
        set=cells.get("set"),
        take=cells.get("take"),
        failure="it has no transcript" if has_transcripts and "transcript" not in cells else None,
        scores=values,
    )


def _is_possible(value: float, metric: str, scale: Scale) -> bool:
    is_a_negative_rate = scale.unit == "%" and value < 0
    return not (is_a_negative_rate or abs(value) > scale.largest or rules_of(metric).is_out_of_range(value, None))


def _require_a_likely_scale(path: Path, score: _ScoreColumn, found: ResultFile) -> None:
    """Our files hold WER as a fraction and SIM up to 1, and other people's often hold a hundred times that."""
    if score.metric == WER and found.has_transcripts:
        values = [row.wer for row in found.rows if row.wer is not None]
    else:
        values = [row.scores[score.metric] for row in found.rows if score.metric in row.scores]
    scale = stated_scale(score.metric)
    impossible = [value for value in values if not _is_possible(value, score.metric, scale)]
    advice = f"If the column is in percent, write {score.metric}%={score.column} in --columns."
    if impossible:
        raise BadInput(f"{path}: {score.column} holds {impossible[0]:g}, which no {scale.label} can be. {advice}")
    errors = [value for value in values if value]
    is_a_rate = scale.unit == "%" and not score.is_percent
    if is_a_rate and errors and statistics.median(errors) > _MOST_LIKELY_RATE:
        raise BadInput(
            f"{path}: {score.column} is mostly above {_MOST_LIKELY_RATE}, too large for a fraction. {advice}"
        )
