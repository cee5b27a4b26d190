"""What differs between two systems' runs, and whether the difference in their scores is more than chance."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from harness.bundle.consistency import nearly_equal
from harness.bundle.contents import Contents
from harness.bundle.estimate import Estimate
from harness.bundle.fingerprint import listed_as, model_label
from harness.bundle.intervals import BOOTSTRAP_SEED, NoInterval, bootstrap_interval
from harness.bundle.totals import by_language
from harness.metrics import METRICS
from harness.metrics.metric import Metric
from harness.records import Record
from harness.rows import Row

PERMUTATIONS = 9_999
SIGNIFICANCE = 0.05

_CONTRIBUTORS = 5
_SIGNS_AT_ONCE = 2**22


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
    pairs = {key: (row, rows_b[key]) for key, row in rows_a.items() if key in rows_b and _same_task(row, rows_b[key])}
    differs = {
        "audio": list(_audio_differences(list(pairs.values()))),
        "list": list(_list_differences(rows_a, rows_b, len(pairs))),
        **_recipe_differences(a.contents, b.contents),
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


def _same_task(a: Row, b: Row) -> bool:
    """A file that only one run's metrics needed does not make the lists differ."""
    shared = (a.inputs.keys() & b.inputs.keys()) - {"audio", "audio_alignment"}
    return listed_as(a)[:4] == listed_as(b)[:4] and all(a.sha256_of(s) == b.sha256_of(s) for s in {"prompt", *shared})


def _audio_differences(pairs: Sequence[tuple[Row, Row]]) -> Iterator[str]:
    if changed := sum(a.sha256_of("audio") != b.sha256_of("audio") for a, b in pairs):
        yield f"{changed} of {len(pairs)} generated files differ"


def _list_differences(a: Mapping[str, Row], b: Mapping[str, Row], paired: int) -> Iterator[str]:
    for name, own, other in (("A", a, b), ("B", b, a)):
        if only := [key for key in own if key not in other]:
            yield f"{len(only)} row(s) only in {name}, such as {only[0]}"
    if unlike := len(a.keys() & b.keys()) - paired:
        yield f"{unlike} row(s) have the same ID and another text, language or prompt"


def _recipe_differences(a: Contents, b: Contents) -> dict[str, list[str]]:
    def facts(contents: Contents) -> dict[str, dict[str, str]]:
        provenance, run = contents.provenance, contents.provenance.runs[0]
        return {
            "weights": {role: model_label(model) for role, model in provenance.models.items()},
            "settings": {"protocol": provenance.protocol, **provenance.settings},
            "software": {
                "harness code": run.harness.code_sha256[:12],
                "Python": run.python,
                "device": ", ".join(run.devices),
                "precision": run.precision,
                "container": "yes" if run.container else "no",
                **run.packages,
            },
        }

    ours, theirs = facts(a), facts(b)
    return {
        kind: [f"{k}: {v} against {theirs[kind][k]}" for k, v in ours[kind].items() if theirs[kind].get(k, v) != v]
        for kind in ours
    }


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


def permutation_p_value(change: Estimate) -> float:
    """Two-sided. If the systems are equal, swapping them for all the rows of a prompt changes nothing."""
    shares = change.by_cluster(change.shares)
    shares = shares[shares != 0]
    total, draws = float(shares.sum()), np.random.RandomState(BOOTSTRAP_SEED)
    slack = 1e-5 * float(np.abs(shares).sum())  # Ties must count as ties, though the sums are rounded.
    step, as_large = max(1, _SIGNS_AT_ONCE // max(1, len(shares))), 0
    for start in range(0, PERMUTATIONS, step):
        count = min(step, PERMUTATIONS - start)
        bits = np.frombuffer(draws.bytes(count * len(shares) // 8 + 1), np.uint8)
        swapped = np.unpackbits(bits, count=count * len(shares)).reshape(count, len(shares)).astype(np.float32)
        as_large += int((np.abs(total - 2 * (swapped @ shares.astype(np.float32))) >= abs(total) - slack).sum())
    return (as_large + 1) / (PERMUTATIONS + 1)


def holm(p_values: Sequence[float]) -> list[float]:
    corrected, so_far = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[index] = so_far = min(1.0, max(so_far, (len(p_values) - rank) * p_values[index]))
    return corrected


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
