"""Two systems' scores, paired by utterance, with a verdict for each cell."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from harness.analysis import differences
from harness.analysis.copies import count_copies, has_too_many_copies
from harness.analysis.differences import SetPair, Side, Takes
from harness.analysis.gate import GateFinding
from harness.analysis.metric_names import scale_for
from harness.analysis.significance import holm, p_value, paired_difference
from harness.bundle.checks.results import nearly_equal
from harness.bundle.provenance import Scale
from harness.bundle.results import Results
from harness.bundle.rows import Row
from harness.bundle.rules.estimate import Estimate
from harness.bundle.rules.intervals import CURRENT_INTERVALS, INTERVALS
from harness.bundle.rules.tables import rules_of
from harness.bundle.rules.variance import NoInterval, TooFew
from harness.bundle.totals import by_language
from harness.records import Record, omitted_if_none

SIGNIFICANCE = 0.05
NO_DIFFERENCE = "no difference shown"

_CONTRIBUTORS = 5


class CellDifference(Record):
    set: str | None = omitted_if_none()
    language: str
    metric: str
    heading: str  # The metric's, which is CER where characters are counted.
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
    notes: list[str] = []


class RowPair(Record):
    set: str | None = omitted_if_none()
    id: str
    metric: str
    a: float | None  # With takes, their mean.
    b: float | None
    contribution: float | None = None  # To the difference over all languages.
    transcript_a: str | None
    transcript_b: str | None


class Comparison(Record):
    a: str
    b: str
    standing_a: list[str]
    standing_b: list[str]
    results_a: Results  # Each bundle's, without their cells.
    results_b: Results
    scales: dict[str, Scale]
    differs: dict[str, list[str]]  # By kind: audio, list, weights, settings, software, generation.
    cells: list[CellDifference]
    contributors: list[RowPair]
    changed_rows: list[RowPair] | None  # Only for two runs of one system.
    gate: list[GateFinding] | None = None  # Only with margins.

    @property
    def passed(self) -> bool:
        return all(finding.holds for finding in self.gate or ())


@dataclass(frozen=True)
class _Cell:
    """The utterances of one language, or of all, under one metric."""

    sides: tuple[Side, Side]
    pair: SetPair
    language: str
    metric: str
    ids: list[str]

    def rows(self, ids: Sequence[str] | None = None) -> tuple[list[Row], list[Row]]:
        a, b = ([row for key in ids or self.ids for row in own.get(key, [])] for own in (self.pair.a, self.pair.b))
        return a, b

    @property
    def counted(self) -> list[str]:
        """The paired utterances whose every row counts toward its side's total."""
        paired = {key: self.pair.paired[key] for key in self.ids if key in self.pair.paired}
        return [key for key, (a, b) in paired.items() if all(row.counts_toward(self.metric) for row in (*a, *b))]

    @property
    def heading(self) -> str:
        provenance = self.sides[0].contents.provenance
        languages = {row.language for row in self.rows()[0]}
        return scale_for(self.metric, languages, provenance).heading

    def estimates(self, both: tuple[list[Row], list[Row]]) -> tuple[Estimate, Estimate]:
        a, b = (
            Estimate.of(rows, self.metric, side.contents.provenance.scales[self.metric])
            for rows, side in zip(both, self.sides, strict=True)
        )
        return a, b


def compare_sides(a: Side, b: Side, standings: tuple[list[str], list[str]]) -> Comparison:
    pairs = differences.pair_sets(a, b)
    differs = {
        "audio": list(differences.audio_differences(pairs)),
        "list": list(differences.list_differences(a, b, pairs)),
        **differences.recipe_differences(a, b),
    }
    cells, contributors, changed = [], [], list[RowPair]()
    for pair in pairs:
        metrics = [name for name in a.metrics_in(pair.name) if name in b.metrics_in(pair.name_in_b)]
        groups = by_language([takes[0] for takes in (pair.b | pair.a).values()])
        for language, rows in groups.items():
            for metric in metrics:
                cell = _Cell((a, b), pair, language, metric, [row.id for row in rows])
                cells.append(_measured(cell))
                if language == next(reversed(groups)):
                    contributors += _contributors(cell)
        changed += _changed_rows(pair, metrics, a)
    is_one_system = a.system == b.system or (any(pair.paired for pair in pairs) and not differs["audio"])
    scales = a.contents.provenance.scales
    return Comparison(
        a=a.label,
        b=b.label,
        standing_a=standings[0],
        standing_b=standings[1],
        results_a=a.contents.results.model_copy(update={"cells": []}),
        results_b=b.contents.results.model_copy(update={"cells": []}),
        scales=scales,
        differs=differs,
        cells=_with_verdicts(cells, scales),
        contributors=contributors,
        changed_rows=changed if is_one_system else None,
    )


def _refusal(cell: _Cell, counted: Sequence[str]) -> str | None:
    rows = cell.rows()
    scorers = [side.scorer(own, cell.metric) for side, own in zip(cell.sides, rows, strict=True)]
    if all(rows) and (scorers[0].protocol, scorers[0].label) != (scorers[1].protocol, scorers[1].label):
        return "other models or settings"
    if any(cell.metric in side.contents.provenance.stated_metrics for side in cell.sides):
        return "the scores are the author's word"
    if any(not row.excluded[cell.metric].declared for own in rows for row in own if cell.metric in row.excluded):
        return "incomplete"
    if any(key not in cell.pair.paired for key in cell.ids):
        return "the lists differ"
    left_out_of_a, left_out_of_b = ({row.id for row in own if cell.metric in row.excluded} for own in rows)
    if left_out_of_a != left_out_of_b:
        return "the sides leave out different rows"
    return None if counted else "no pairs"


def _notes(cell: _Cell) -> Iterator[str]:
    for letter, own in zip("AB", cell.rows(), strict=True):
        counted = [row for row in own if row.counts_toward(cell.metric)]
        if copies := count_copies(own, cell.metric):
            yield f"{copies} of {letter}'s files are copies of the audio that it was given, or of each other"
        if cell.metric == "wdtw" and any("aligned-by-textgrids" in row.flags for row in counted):
            yield f"{letter}'s word times are its author's own"
    a, b = (side.contents for side in cell.sides)
    if a.provenance.imported and b.provenance.imported and a is not b:
        yield "nothing shows that one recogniser made both sides' transcripts"


def _doubt_from_copies(cell: _Cell, difference: float) -> str | None:
    """A side that loses in spite of its copies has still lost."""
    better = cell.sides[0].contents.provenance.scales[cell.metric].better
    rows_a, rows_b = cell.rows()
    if better is None or not difference:
        return None
    letter, ahead = ("B", rows_b) if (difference > 0) == (better == "higher") else ("A", rows_a)
    return f"copies may earn {letter}'s score" if has_too_many_copies(ahead, cell.metric) else None


def _measured(cell: _Cell) -> CellDifference:
    counted = cell.counted
    refusal, notes = _refusal(cell, counted), list(_notes(cell))
    figures: dict[str, float] = {}
    if counted:
        first, second = cell.estimates(cell.rows(counted))
        change = paired_difference(first, second)
        figures = {"a": first.value, "b": second.value, "difference": change.value}
        with suppress(NoInterval):
            figures["low"], figures["high"], _ = INTERVALS[CURRENT_INTERVALS](change)
        refusal = refusal or _doubt_from_copies(cell, change.value)
        if not refusal:
            try:
                figures["p_value"] = p_value(change)
            except TooFew as reason:
                refusal = str(reason)
        if not refusal and len(counted) < len(cell.ids) and figures["p_value"] <= SIGNIFICANCE:
            refusal = _doubt_from_rows_left_out(cell, change, notes)
    excluded_a, excluded_b = (sum(cell.metric in row.excluded for row in own) for own in cell.rows())
    if refusal:
        figures.pop("p_value", None)
    return CellDifference(
        set=cell.pair.name,
        language=cell.language,
        metric=cell.metric,
        heading=cell.heading,
        paired=len(counted),
        left_out=len(cell.ids) - len(counted),
        excluded_a=excluded_a,
        excluded_b=excluded_b,
        verdict=f"no verdict: {refusal}" if refusal else "",
        notes=notes,
        **figures,
    )


def _doubt_from_rows_left_out(cell: _Cell, change: Estimate, notes: list[str]) -> str | None:
    whole = paired_difference(*cell.estimates(with_rows_left_out(*cell.rows(), cell.metric, change)))
    if whole.value * change.value <= 0 or p_value(whole) > SIGNIFICANCE:
        return "the gap may come from the rows that are left out"
    notes.append("the gap is also there with the rows that are left out")
    return None


def with_rows_left_out(
    a: Sequence[Row], b: Sequence[Row], metric: str, change: Estimate
) -> tuple[list[Row], list[Row]]:
    """Both sides' rows, each with a score.

    Leaving one side's bad rows out of both would make a gap, so the gap has to be there with them too.
    """
    scored = sorted((row for row in (*a, *b) if metric in row.scores), key=lambda row: row.scores[metric])
    lowest, highest = scored[0], scored[-1]
    for_a, for_b = (highest, lowest) if change.value > 0 else (lowest, highest)
    return _filled(a, for_a, metric), _filled(b, for_b, metric)


def _filled(rows: Sequence[Row], stand_in: Row, metric: str) -> list[Row]:
    """A row with no score takes that of the row which most goes against the gap."""
    borrowed = {"scores": stand_in.scores, "counts": stand_in.counts}
    return [row if metric in row.scores else row.model_copy(update=borrowed) for row in rows]


def _with_verdicts(cells: Sequence[CellDifference], scales: dict[str, Scale]) -> list[CellDifference]:
    corrected = iter(holm([cell.p_value for cell in cells if cell.p_value is not None]))
    judged = []
    for cell in cells:
        if cell.p_value is not None:
            verdict, notes = _verdict(cell, chance := next(corrected), scales[cell.metric])
            cell = cell.model_copy(update={"p_value": chance, "verdict": verdict, "notes": cell.notes + notes})
        judged.append(cell)
    return judged


def _verdict(cell: CellDifference, corrected: float, scale: Scale) -> tuple[str, list[str]]:
    if 0 < abs(cell.difference or 0) <= rules_of(cell.metric).least_gap:
        return NO_DIFFERENCE, ["two honest runs on the same audio can differ by this much"]
    spans_zero = cell.low is not None and cell.high is not None and cell.low <= 0 <= cell.high
    if corrected <= SIGNIFICANCE and not spans_zero:
        rises = (cell.difference or 0) > 0
        if scale.better is None:
            return f"B is {'higher' if rises else 'lower'}", []
        return f"{'B' if rises == (scale.better == 'higher') else 'A'} is better", []
    if spans_zero or cell.low is None:
        return NO_DIFFERENCE, ["p is small, but the interval holds 0"] if corrected <= SIGNIFICANCE else []
    if (cell.p_value or 0) <= SIGNIFICANCE:
        return NO_DIFFERENCE, ["the interval is for this cell alone; among this many cells, chance could give it"]
    return NO_DIFFERENCE, ["the interval leaves out 0, but too few rows differ to rule out chance"]


def _mean_score(takes: Takes, metric: str) -> float | None:
    scores = [row.scores[metric] for row in takes if metric in row.scores]
    return sum(scores) / len(scores) if scores else None


def _row_pair(pair: SetPair, key: str, metric: str, scale: Scale, contribution: float | None = None) -> RowPair:
    a, b = pair.paired[key]
    return RowPair(
        set=pair.name,
        id=key,
        metric=metric,
        a=_mean_score(a, metric),
        b=_mean_score(b, metric),
        contribution=contribution,
        transcript_a=a[0].transcript if scale.from_transcript else None,
        transcript_b=b[0].transcript if scale.from_transcript else None,
    )


def _contributors(cell: _Cell) -> list[RowPair]:
    if not (counted := cell.counted):
        return []
    change, shares = paired_difference(*cell.estimates(cell.rows(counted))), defaultdict[str, float](float)
    for key, share in zip(change.ids, change.shares.tolist(), strict=True):
        shares[key] += share
    scale = cell.sides[0].contents.provenance.scales[cell.metric]
    largest = sorted(shares, key=lambda key: -abs(shares[key]))[:_CONTRIBUTORS]
    pairs = (_row_pair(cell.pair, key, cell.metric, scale, shares[key]) for key in largest)
    return [pair for pair in pairs if not nearly_equal(pair.a, pair.b, rules_of(cell.metric).tolerance)]


def _changed_rows(pair: SetPair, metrics: Sequence[str], side: Side) -> Iterator[RowPair]:
    for key, (a, b) in pair.paired.items():
        for metric in metrics:
            scale = side.contents.provenance.scales[metric]
            is_same = nearly_equal(_mean_score(a, metric), _mean_score(b, metric), rules_of(metric).tolerance)
            if not is_same or (scale.from_transcript and a[0].transcript != b[0].transcript):
                yield _row_pair(pair, key, metric, scale)
