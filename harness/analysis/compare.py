"""Two systems' scores, paired by row, with a verdict for each cell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from harness.analysis.differences import audio_differences, list_differences, recipe_differences, same_task
from harness.analysis.significance import holm, permutation_p_value
from harness.bundle.consistency import nearly_equal
from harness.bundle.contents import Contents
from harness.bundle.estimate import Estimate
from harness.bundle.intervals import NoInterval, bootstrap_interval
from harness.bundle.totals import by_language
from harness.metrics import METRICS
from harness.metrics.metric import Metric
from harness.records import Record
from harness.rows import Row

SIGNIFICANCE = 0.05

_CONTRIBUTORS = 5


@dataclass(frozen=True)
class Side:
    label: str
    system: str
    contents: Contents

    @property
    def rows(self) -> dict[str, Row]:
        return {row.id: row for row in self.contents.rows if row.system == self.system}


class CellDifference(Record):
    language: str
    metric: str
    paired: int
    left_out: int
    excluded_a: int
    excluded_b: int
    a: float | None = None
    b: float | None = None
    difference: float | None = None  # B minus A.
    low: float | None = None
    high: float | None = None
    p_value: float | None = None  # After Holm's correction over the cells.
    verdict: str


class RowPair(Record):
    id: str
    metric: str
    a: float | None
    b: float | None
    contribution: float | None = None  # To the difference over all languages.
    transcript_a: str | None
    transcript_b: str | None


class Comparison(Record):
    a: str
    b: str
    standing_a: str
    standing_b: str
    differs: dict[str, list[str]]  # By kind: audio, list, weights, settings, software.
    cells: list[CellDifference]
    contributors: list[RowPair]
    changed_rows: list[RowPair] | None  # Only for two runs of one system.


def compare_sides(a: Side, b: Side) -> Comparison:
    rows_a, rows_b = a.rows, b.rows
    pairs = {key: (row, rows_b[key]) for key, row in rows_a.items() if key in rows_b and same_task(row, rows_b[key])}
    differs = {
        "audio": list(audio_differences(list(pairs.values()))),
        "list": list(list_differences(rows_a, rows_b, len(pairs))),
        **recipe_differences(a.contents, b.contents),
    }
    metrics = [METRICS[name] for name in a.contents.provenance.metrics if name in b.contents.provenance.metrics]
    refusal = "no verdict: other models or settings" if differs["weights"] or differs["settings"] else None
    cells, contributors = [], []
    groups = by_language(list((rows_b | rows_a).values()))
    for language, rows in groups.items():
        for metric in metrics:
            both = [pairs[row.id] for row in rows if row.id in pairs]
            both = [pair for pair in both if all(row.counts_toward(metric.name) for row in pair)]
            reasons = [
                [
                    own[row.id].excluded[metric.name]
                    for row in rows
                    if row.id in own and metric.name in own[row.id].excluded
                ]
                for own in (rows_a, rows_b)
            ]
            undeclared = any(not why.declared for side in reasons for why in side)
            cell = CellDifference(
                language=language,
                metric=metric.name,
                paired=len(both),
                left_out=len(rows) - len(both),
                excluded_a=len(reasons[0]),
                excluded_b=len(reasons[1]),
                verdict=refusal or ("no verdict: incomplete" if undeclared else "" if both else "no verdict: no pairs"),
            )
            if both:
                cell, change = _measured(cell, both, metric, a, b)
                if language == next(reversed(groups)):
                    contributors += _contributors(both, change, metric)
            cells.append(cell)
    one_system = a.system == b.system or (bool(pairs) and not differs["audio"])
    return Comparison(
        a=a.label,
        b=b.label,
        standing_a=a.contents.results.standing,
        standing_b=b.contents.results.standing,
        differs=differs,
        cells=_with_verdicts(cells),
        contributors=contributors,
        changed_rows=list(_changed_rows(list(pairs.values()), metrics)) if one_system else None,
    )


def _measured(
    cell: CellDifference, pairs: Sequence[tuple[Row, Row]], metric: Metric, a: Side, b: Side
) -> tuple[CellDifference, Estimate]:
    first, second = (
        Estimate.of([pair[index] for pair in pairs], metric, side.contents.provenance.settings)
        for index, side in enumerate((a, b))
    )
    change = second.minus(first)
    figures: dict[str, object] = {"a": first.value, "b": second.value, "difference": change.value}
    try:
        figures["low"], figures["high"] = bootstrap_interval(change)
    except NoInterval as reason:
        if reason.too_few:
            figures["verdict"] = cell.verdict or f"no verdict: {reason}"
    if not cell.verdict and "verdict" not in figures:
        figures["p_value"] = permutation_p_value(change)
    return cell.model_copy(update=figures), change


def _with_verdicts(cells: Sequence[CellDifference]) -> list[CellDifference]:
    corrected = iter(holm([cell.p_value for cell in cells if cell.p_value is not None]))
    judged = []
    for cell in cells:
        if cell.p_value is not None:
            p_value, better = next(corrected), METRICS[cell.metric].better
            rises = (cell.difference or 0) > 0
            winner = f"{'B' if rises == (better == 'higher') else 'A'} is better"
            found = winner if better else f"B is {'higher' if rises else 'lower'}"
            verdict = found if p_value <= SIGNIFICANCE else "no difference shown"
            cell = cell.model_copy(update={"p_value": p_value, "verdict": verdict})
        judged.append(cell)
    return judged


def _pair(a: Row, b: Row, metric: Metric, contribution: float | None = None) -> RowPair:
    heard = (a.transcript, b.transcript) if metric.name == "wer" else (None, None)
    return RowPair(
        id=a.id,
        metric=metric.name,
        a=a.scores.get(metric.name),
        b=b.scores.get(metric.name),
        contribution=contribution,
        transcript_a=heard[0],
        transcript_b=heard[1],
    )


def _contributors(pairs: Sequence[tuple[Row, Row]], change: Estimate, metric: Metric) -> list[RowPair]:
    largest = np.argsort(-np.abs(change.shares), kind="stable")[:_CONTRIBUTORS]
    return [
        _pair(pairs[index][0], pairs[index][1], metric, float(change.shares[index]))
        for index in largest
        if not nearly_equal(pairs[index][0].scores[metric.name], pairs[index][1].scores[metric.name], metric.tolerance)
    ]


def _changed_rows(pairs: Sequence[tuple[Row, Row]], metrics: Sequence[Metric]) -> Iterator[RowPair]:
    for a, b in pairs:
        for metric in metrics:
            same_score = nearly_equal(a.scores.get(metric.name), b.scores.get(metric.name), metric.tolerance)
            if not same_score or (metric.name == "wer" and a.transcript != b.transcript):
                yield _pair(a, b, metric)
