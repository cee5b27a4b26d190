"""A bundle's totals by text length, speaker, kind of failure, or any column of its list."""

import bisect
import math
import posixpath
import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from harness.analysis.metric_names import scale_for
from harness.bundle.contents import Contents
from harness.bundle.failure_kinds import KINDS, kind_of_failure
from harness.bundle.provenance import Provenance, Scale
from harness.bundle.results import Cell
from harness.bundle.rows import Row, RowKey, grouped
from harness.bundle.rules.estimate import Estimate
from harness.bundle.rules.intervals import CURRENT_INTERVALS, INTERVALS
from harness.bundle.rules.tables import WER
from harness.bundle.rules.text import words_of
from harness.bundle.totals import row_cells
from harness.errors import BadInput
from harness.inputs.columns import column_name, shown_names
from harness.records import Record

FAILURE = "failure"
NO_VALUE = "(none)"

_SPEAKER_COLUMNS = ("speaker", "speaker_id", "spk", "spk_id", "client_id")
_RANGES = 4
_MOST_SEPARATE_NUMBERS = 12  # A column with more different numbers than this is cut into ranges.

Grouping = dict[str, list[Row]]
Kinds = dict[RowKey, str | None]


class Group(Record):
    name: str
    utterances: int
    cells: list[Cell]  # One for each system and metric.


class KindCost(Record):
    system: str
    kind: str
    rows: int
    points: float  # Of WER, as a fraction. A system's kinds add up to its WER.
    worst_ids: list[str]


class SharedFailure(Record):
    id: str
    text: str
    kinds: list[str]
    wer: float  # The mean over systems and takes.


class SetBreakdown(Record):
    set: str | None
    scales: dict[str, Scale]
    totals: list[Cell]  # Over all the groups.
    groups: list[Group] = []
    kinds: list[KindCost] = []
    failing_in_every_system: list[SharedFailure] = []


def break_down(contents: Contents, rows: Sequence[Row], by: str, metrics: Sequence[str]) -> list[SetBreakdown]:
    provenance = contents.provenance
    by = column_name(by)
    if by == FAILURE:
        if WER not in provenance.metrics or WER in provenance.stated_metrics:
            raise BadInput("--by failure needs transcripts, and this bundle has none. Score it with --metrics wer.")
        metrics = [WER]
    else:
        grouping = _grouping_for(by, rows, provenance)
    found = []
    for set_name, of_set in grouped(rows, lambda row: row.set).items():
        scored = [name for name in metrics if name in of_set[0].scores or name in of_set[0].excluded]
        if not scored:
            continue
        languages = {row.language for row in of_set}
        scales = {name: scale_for(name, languages, provenance) for name in scored}
        parts: dict[str, object] = {}
        if by == FAILURE:
            kinds = {row.key: kind_of_failure(row, provenance) for row in of_set}
            parts["kinds"] = _costs(of_set, kinds, scales[WER])
            parts["failing_in_every_system"] = _shared_failures(of_set, kinds)
        else:
            parts["groups"] = [
                Group(name=name, utterances=len({row.id for row in members}), cells=_cells(members, scales))
                for name, members in grouping(of_set).items()
            ]
        whole = SetBreakdown(set=set_name, scales=scales, totals=_cells(of_set, scales))
        found.append(whole.model_copy(update=parts))
    return found


def _cells(rows: Sequence[Row], scales: dict[str, Scale]) -> list[Cell]:
    """One for each system and metric. Over several languages it is their average, which is the last of their cells."""
    without_details = {metric: scale.model_copy(update={"details": None}) for metric, scale in scales.items()}
    cells = row_cells(rows, without_details, INTERVALS[CURRENT_INTERVALS])
    return list({(cell.system, cell.metric): cell for cell in cells}.values())


def _grouping_for(by: str, rows: Sequence[Row], provenance: Provenance) -> Callable[[Sequence[Row]], Grouping]:
    """The list's own column comes before a built-in grouping of the same name."""
    columns = dict.fromkeys(name for row in rows for name in row.columns or ())
    own_column = next((name for name in (_SPEAKER_COLUMNS if by == "speaker" else [by]) if name in columns), None)
    if own_column:
        return lambda of_set: _by_column(of_set, own_column)
    if by == "length":
        return lambda of_set: _by_length(of_set, provenance)
    if by == "language":
        return lambda of_set: dict(sorted(grouped(of_set, lambda row: row.language).items()))
    if by == "speaker":
        if not any("prompt" in row.inputs or "source" in row.inputs for row in rows):
            raise BadInput("--by speaker needs a list with prompts or with a column speaker, and this one has neither.")
        return _by_voice
    choices = shown_names(list(dict.fromkeys(["length", "speaker", "language", FAILURE, *columns])))
    raise BadInput(
        f"--by {by}: the bundle has no such column, and keeps none that holds a path. Give one of: {choices}."
    )


def _by_length(rows: Sequence[Row], provenance: Provenance) -> Grouping:
    """Words and characters are different units, so each has its own ranges."""
    groups: Grouping = {}
    for unit, members in grouped(rows, lambda row: provenance.languages[row.language].unit).items():
        lengths = {row.id: float(len(words_of(row.text, provenance.languages[row.language]))) for row in members}
        groups |= _in_ranges(members, lengths, f" {unit}s")
    return groups


def _in_ranges(rows: Sequence[Row], values: dict[str, float], suffix: str = "") -> Grouping:
    """Quartiles of the utterances' values, which are by ID. Equal values always share a range."""
    ends = np.quantile(list(values.values()), np.arange(1, _RANGES) / _RANGES, method="lower").tolist()
    groups = {}
    for _, members in sorted(grouped(rows, lambda row: bisect.bisect_left(ends, values[row.id])).items()):
        least = min(values[row.id] for row in members)
        most = max(values[row.id] for row in members)
        name = f"{least:.10g}" if least == most else f"{least:.10g} to {most:.10g}"
        groups[name + suffix] = members
    return groups


def _as_number(written: str) -> float | None:
    try:
        number = float(written)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _by_column(rows: Sequence[Row], column: str) -> Grouping:
    groups = grouped(rows, lambda row: (row.columns or {}).get(column) or NO_VALUE)
    unfilled = {NO_VALUE: groups.pop(NO_VALUE)} if NO_VALUE in groups else {}
    numbers = {name: number for name in groups if (number := _as_number(name)) is not None}
    if len(numbers) < len(groups):
        return dict(sorted(groups.items())) | unfilled
    names_someone = column in _SPEAKER_COLUMNS or column.endswith("id")
    if len(numbers) <= _MOST_SEPARATE_NUMBERS or names_someone:
        return {name: groups[name] for name in sorted(groups, key=numbers.__getitem__)} | unfilled
    values = {row.id: numbers[name] for name, members in groups.items() for row in members}
    return _in_ranges([row for row in rows if row.id in values], values) | unfilled


def _by_voice(rows: Sequence[Row]) -> Grouping:
    """A speaker is a prompt, or for editing a source. It goes by its file's name, or by its path if names repeat."""

    def path_of(row: Row) -> str:
        given = row.inputs.get("prompt") or row.inputs.get("source")
        return given.path if given else NO_VALUE

    by_path = dict(sorted(grouped(rows, path_of).items()))
    by_name = {posixpath.splitext(posixpath.basename(path))[0]: members for path, members in by_path.items()}
    return by_name if len(by_name) == len(by_path) else by_path


def _costs(rows: Sequence[Row], kinds: Kinds, scale: Scale) -> list[KindCost]:
    """Each row's share of the total goes to its kind, and the dearest kind comes first."""
    costs = []
    for system, of_system in grouped(rows, lambda row: row.system).items():
        counted = [row for row in of_system if row.counts_toward(WER)]
        if not counted:
            continue
        shares = defaultdict(list)
        for row, share in zip(counted, Estimate.of(counted, WER, scale).shares.tolist(), strict=True):
            shares[kinds[row.key]].append((share, row.id))
        own = []
        for kind in KINDS:
            if kind in shares:
                worst_first = sorted(shares[kind], key=lambda member: -member[0])
                worst_ids = list(dict.fromkeys(key for _, key in worst_first))[:3]
                points = sum(share for share, _ in worst_first)
                own.append(
                    KindCost(system=system, kind=kind, rows=len(worst_first), points=points, worst_ids=worst_ids)
                )
        costs += sorted(own, key=lambda cost: -cost.points)
    return costs


def _shared_failures(rows: Sequence[Row], kinds: Kinds) -> list[SharedFailure]:
    """The utterances that every system fails in at least half of its takes. The text or the recogniser may be why."""
    if len({row.system for row in rows}) < 2:
        return []
    shared = []
    for key, of_utterance in grouped(rows, lambda row: row.id).items():
        systems = grouped(of_utterance, lambda row: row.system).values()
        if all(2 * sum(kinds[row.key] is not None for row in takes) >= len(takes) for takes in systems):
            found = dict.fromkeys(kind for row in of_utterance if (kind := kinds[row.key]))
            wer = statistics.fmean(row.scores[WER] for row in of_utterance if WER in row.scores)
            shared.append(SharedFailure(id=key, text=of_utterance[0].text, kinds=list(found), wer=wer))
    return sorted(shared, key=lambda failure: -failure.wer)
