"""A bundle's cells, as a pure function of its rows and ratings and the rules that it records."""

import statistics
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from harness.bundle.manifest import ExclusionIndex
from harness.bundle.provenance import Scale
from harness.bundle.results import AVERAGE, Cell
from harness.bundle.rows import Rating, Row, grouped
from harness.bundle.rules.copies import COPY_FLAGS
from harness.bundle.rules.details import DETAILS
from harness.bundle.rules.estimate import Estimate
from harness.bundle.rules.intervals import Interval, NoInterval
from harness.bundle.rules.preference import listeners_interval
from harness.bundle.rules.tables import PREFERENCE

IntervalRule = Callable[[Estimate], Interval]


def by_language(rows: Sequence[Row]) -> dict[str, Sequence[Row]]:
    """With more than one language, `average` follows them and holds every row."""
    groups: dict[str, Sequence[Row]] = dict(sorted(grouped(rows, lambda row: row.language).items()))
    if len(groups) > 1:
        groups[AVERAGE] = rows
    return groups


def total_of(rows: Sequence[Row], metric: str, scale: Scale) -> float | None:
    counted = [row for row in rows if row.counts_toward(metric)]
    return Estimate.of(counted, metric, scale).value if counted else None


def row_cells(rows: Sequence[Row], scales: Mapping[str, Scale], interval_rule: IntervalRule) -> list[Cell]:
    """A cell for each set, system, language and metric."""
    cells = []
    for in_set in grouped(rows, lambda row: row.set).values():
        systems = grouped(in_set, lambda row: row.system)
        metrics = [name for name in scales if name in in_set[0].scores or name in in_set[0].excluded]
        uneven = {metric: _shared_languages_if_uneven(systems, metric) for metric in metrics}
        for own in systems.values():
            for language, group in by_language(own).items():
                for metric in metrics:
                    figures = _figures(group, metric, scales[metric], interval_rule)
                    if language == AVERAGE:
                        figures |= _marks_of_an_average(group, metric, scales[metric], uneven[metric])
                    cells.append(
                        Cell(system=own[0].system, set=own[0].set, language=language, metric=metric, **figures)
                    )
    return cells


def _figures(rows: Sequence[Row], metric: str, scale: Scale, interval_rule: IntervalRule) -> dict[str, Any]:
    counted = [row for row in rows if row.counts_toward(metric)]
    declared = [row for row in rows if metric in row.excluded and row.excluded[metric].declared]
    figures: dict[str, Any] = {
        "value": None,
        "scored": len(counted),
        "excluded": len(rows) - len(counted),
        "declared": len(declared),
        "copies": sum(not COPY_FLAGS.isdisjoint(row.flags) for row in counted),
    }
    if declared and all(metric in row.scores for row in declared):
        figures["value_with_excluded"] = Estimate.of([*counted, *declared], metric, scale).value
    if counted:
        estimate = Estimate.of(counted, metric, scale)
        figures["value"] = estimate.value
        figures |= _interval_figures(lambda: interval_rule(estimate))
        if any(row.take > 1 for row in rows):
            figures["takes"] = estimate.by_take
            figures["deviation"] = statistics.stdev(estimate.by_take) if len(estimate.by_take) > 1 else None
        if scale.details:
            figures["details"] = DETAILS[scale.details](counted, metric)
    return figures


def _interval_figures(interval_of: Callable[[], Interval]) -> dict[str, Any]:
    try:
        interval = interval_of()
    except NoInterval as reason:
        return {"no_interval": str(reason)}
    return {"low": interval.low, "high": interval.high, "interval_over": list(interval.over)}


def _languages_with_a_score(rows: Sequence[Row], metric: str) -> set[str]:
    return {row.language for row in rows if row.counts_toward(metric)}


def _shared_languages_if_uneven(systems: Mapping[str, Sequence[Row]], metric: str) -> set[str]:
    each = [_languages_with_a_score(own, metric) for own in systems.values()]
    return set.intersection(*each) if any(languages != each[0] for languages in each) else set()


def _marks_of_an_average(rows: Sequence[Row], metric: str, scale: Scale, shared: set[str]) -> dict[str, Any]:
    lacking = {row.language for row in rows} - _languages_with_a_score(rows, metric)
    return {
        "without_languages": sorted(lacking) or None,
        "like_for_like": total_of([row for row in rows if row.language in shared], metric, scale),
    }


def preference_cells(
    ratings: Sequence[Rating],
    rows: Sequence[Row],
    exclusions: ExclusionIndex,
    rule: Callable[[Sequence[Rating]], list[float]],
    interval_rule: Callable[[Sequence[float]], Interval] = listeners_interval,
) -> list[Cell]:
    """A cell for each set, pair of systems and language. A row that either system excludes is left out."""
    cells = []
    for set_name, a, b in dict.fromkeys((rating.set, rating.a, rating.b) for rating in ratings):
        of_pair = [rating for rating in ratings if (rating.set, rating.a, rating.b) == (set_name, a, b)]
        utterances = [row for row in rows if (row.set, row.system, row.take) == (set_name, b, 1)]
        for language, listed in by_language(utterances).items():
            declared = set()
            for row in listed:
                if any(exclusions.reason_for(system, row.set, row.language, row.id, PREFERENCE) for system in (a, b)):
                    declared.add(row.id)
            given = [rating for rating in of_pair if language in (rating.language, AVERAGE)]
            figures = _preference_figures(given, listed, declared, rule, interval_rule)
            cells.append(Cell(system=b, against=a, set=set_name, language=language, metric=PREFERENCE, **figures))
    return cells


def _preference_figures(
    given: Sequence[Rating],
    listed: Sequence[Row],
    declared: set[str],
    rule: Callable[[Sequence[Rating]], list[float]],
    interval_rule: Callable[[Sequence[float]], Interval],
) -> dict[str, Any]:
    counted = [rating for rating in given if rating.id not in declared]
    rated = len({rating.id for rating in counted})
    figures: dict[str, Any] = {"value": None, "scored": rated, "excluded": len(listed) - rated}
    figures["declared"] = len(declared)
    if declared and declared <= {rating.id for rating in given}:
        figures["value_with_excluded"] = statistics.fmean(rule(given))
    if counted:
        by_listener = rule(counted)
        answers = Counter(rating.listener for rating in counted)
        partial = sum(count < rated for count in answers.values())
        lacking = {row.language for row in listed} - {rating.language for rating in counted}
        figures["value"] = statistics.fmean(by_listener)
        figures["details"] = {"listeners": len(answers), "ratings": len(counted), "partial_listeners": partial}
        figures["without_languages"] = sorted(lacking) or None
        figures |= _interval_figures(lambda: interval_rule(by_listener))
    return figures
