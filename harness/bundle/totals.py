"""A bundle's results, as a pure function of its rows, ratings and provenance."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

from pydantic import Field

from harness.bundle.estimate import Estimate
from harness.bundle.fingerprint import departures, fingerprint
from harness.bundle.intervals import NoInterval, bootstrap_interval, student_interval
from harness.bundle.provenance import BUNDLE_FORMAT, Provenance
from harness.inputs.ratings import Rating
from harness.metrics import METRICS
from harness.metrics.metric import Metric, Settings
from harness.metrics.preference import PREFERENCE
from harness.records import Record
from harness.rows import Row

AVERAGE = "average"


def _only_if_set() -> Any:
    return Field(default=None, exclude_if=lambda value: value is None)


class Cell(Record):
    system: str
    against: str | None = _only_if_set()  # For a preference: the system at 0, where `system` is at 100.
    language: str
    metric: str
    value: float | None
    low: float | None = None
    high: float | None = None
    no_interval: str | None = _only_if_set()
    scored: int
    excluded: int
    declared: int = 0  # Of the excluded.
    value_with_excluded: float | None = _only_if_set()
    details: dict[str, float] = {}


class Results(Record):
    format: Literal[1]
    status: Literal["complete", "incomplete", "shard"]
    comparable: bool
    departures: list[str]
    fingerprint: str
    cells: list[Cell]
    flags: dict[str, int]  # The number of rows with each.

    @property
    def standing(self) -> str:
        return f"{self.status}, {'comparable' if self.comparable else 'not comparable'}"


def derive_results(rows: Sequence[Row], ratings: Sequence[Rating], provenance: Provenance) -> Results:
    undeclared = any(not why.declared for row in rows for why in row.excluded.values())
    reasons = departures(provenance)
    metrics = [METRICS[name] for name in provenance.metrics]
    return Results(
        format=BUNDLE_FORMAT,
        status="shard" if provenance.is_shard else "incomplete" if undeclared else "complete",
        comparable=not reasons,
        departures=reasons,
        fingerprint=fingerprint(rows, provenance),
        cells=[*row_cells(rows, metrics, provenance.settings), *_preference_cells(ratings, rows)],
        flags=dict(sorted(Counter(flag for row in rows for flag in row.flags).items())),
    )


def by_system(rows: Iterable[Row]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.system].append(row)
    return dict(groups)


def by_language(rows: Sequence[Row]) -> dict[str, Sequence[Row]]:
    """With more than one language, `average` follows them and holds every row."""
    groups = defaultdict(list)
    for row in rows:
        groups[row.language].append(row)
    return {**dict(sorted(groups.items())), **({AVERAGE: rows} if len(groups) > 1 else {})}


def row_cells(rows: Sequence[Row], metrics: Sequence[Metric], settings: Settings) -> Iterator[Cell]:
    for system, own in by_system(rows).items():
        for language, group in by_language(own).items():
            for metric in metrics:
                yield _cell(system, language, group, metric, settings)


def total_of(rows: Iterable[Row], metric: Metric, settings: Settings) -> float | None:
    counted = [row for row in rows if row.counts_toward(metric.name)]
    return Estimate.of(counted, metric, settings).value if counted else None


def _cell(system: str, language: str, rows: Sequence[Row], metric: Metric, settings: Settings) -> Cell:
    name = metric.name
    counted = [row for row in rows if row.counts_toward(name)]
    with_score = [row for row in rows if name in row.scores]
    declared = sum(row.excluded[name].declared for row in rows if name in row.excluded)
    figures: dict[str, Any] = {"value": None}
    if counted:
        estimate = Estimate.of(counted, metric, settings)
        details = metric.details([row.scores[name] for row in counted], [row.counts.get(name, {}) for row in counted])
        if language == AVERAGE:
            details["languages"] = int(estimate.languages.max()) + 1
        figures = {"value": estimate.value, "details": details}
        try:
            figures["low"], figures["high"] = bootstrap_interval(estimate)
        except NoInterval as reason:
            figures["no_interval"] = str(reason)
    if declared and with_score:
        figures["value_with_excluded"] = Estimate.of(with_score, metric, settings).value
    counts = {"scored": len(counted), "excluded": len(rows) - len(counted), "declared": declared}
    return Cell(system=system, language=language, metric=name, **counts, **figures)


def _preference_cells(ratings: Sequence[Rating], rows: Sequence[Row]) -> Iterator[Cell]:
    for a, b in dict.fromkeys((rating.a, rating.b) for rating in ratings):
        for language, listed in by_language([row for row in rows if row.system == b]).items():
            given = [r for r in ratings if (r.a, r.b) == (a, b) and language in (r.language, AVERAGE)]
            means = _listener_means(given)
            figures: dict[str, Any] = {"value": None}
            if given:
                figures = {
                    "value": statistics.fmean(means),
                    "details": {"listeners": len(means), "ratings": len(given)},
                }
                try:
                    low, high = student_interval(means)
                    figures |= {"low": max(low, 0.0), "high": min(high, 100.0)}
                except NoInterval as reason:
                    figures["no_interval"] = str(reason)
            rated = len({rating.id for rating in given})
            counts = {"scored": rated, "excluded": len(listed) - rated}
            yield Cell(system=b, against=a, language=language, metric=PREFERENCE.name, **counts, **figures)


def _listener_means(ratings: Sequence[Rating]) -> list[float]:
    """Each listener counts once, however many clips they rated; within a listener, so does each language."""
    given: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for rating in ratings:
        given[rating.listener][rating.language].append(rating.preference)
    return [statistics.fmean(map(statistics.fmean, languages.values())) for languages in given.values()]
