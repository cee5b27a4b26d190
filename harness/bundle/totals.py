"""A bundle's cells, as a pure function of its rows, its ratings and the rules that it records."""

import statistics
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from harness.bundle.manifest import ExclusionIndex
from harness.bundle.provenance import Scale
from harness.bundle.results import AVERAGE, Cell
from harness.bundle.rows import Rating, Row, grouped
from harness.bundle.rules.copies import is_copy
from harness.bundle.rules.details import DETAILS
from harness.bundle.rules.estimate import Estimate
from harness.bundle.rules.intervals import Interval, IntervalRule
from harness.bundle.rules.preference import PreferenceRule, listeners_interval
from harness.bundle.rules.tables import PREFERENCE
from harness.bundle.rules.variance import NoInterval

ListenersInterval = Callable[[Sequence[float]], Interval]


def by_language(rows: Sequence[Row]) -> dict[str, Sequence[Row]]:
    """The rows of each language in alphabetical order. If there are several, `average` follows and holds every row."""
    groups: dict[str, Sequence[Row]] = dict(sorted(grouped(rows, lambda row: row.language).items()))
    if len(groups) > 1:
        groups[AVERAGE] = rows
    return groups


def total_of(rows: Sequence[Row], metric: str, scale: Scale) -> float | None:
    counted = [row for row in rows if row.counts_toward(metric)]
    return Estimate.of(counted, metric, scale).value if counted else None


def row_cells(rows: Sequence[Row], scales: Mapping[str, Scale], interval_rule: IntervalRule) -> list[Cell]:
    """A cell for each set, system, language and metric, in that order."""
    cells = []
    for in_set in grouped(rows, lambda row: row.set).values():
        metrics = [name for name in scales if name in in_set[0].scores or name in in_set[0].excluded]
        systems = list(grouped(in_set, lambda row: row.system).values())
        shared_languages = {metric: _shared_languages_if_uneven(systems, metric) for metric in metrics}
        for of_system in systems:
            for language, group in by_language(of_system).items():
                for metric in metrics:
                    cell = _row_cell(group, language, metric, scales[metric], interval_rule)
                    if language == AVERAGE:
                        cell = _as_an_average(cell, group, scales[metric], shared_languages[metric])
                    cells.append(cell)
    return cells


def _row_cell(rows: Sequence[Row], language: str, metric: str, scale: Scale, interval_rule: IntervalRule) -> Cell:
    counted = [row for row in rows if row.counts_toward(metric)]
    declared = [row for row in rows if metric in row.excluded and row.excluded[metric].declared]
    value_with_excluded = None
    if declared and all(metric in row.scores for row in declared):
        value_with_excluded = Estimate.of([*counted, *declared], metric, scale).value
    cell = Cell(
        system=rows[0].system,
        set=rows[0].set,
        language=language,
        metric=metric,
        value=None,
        scored=len(counted),
        excluded=len(rows) - len(counted),
        declared=len(declared),
        copies=sum(is_copy(row) for row in counted),
        value_with_excluded=value_with_excluded,
    )
    if not counted:
        return cell

    estimate = Estimate.of(counted, metric, scale)
    has_takes = any(row.take > 1 for row in rows)
    figures = {
        "value": estimate.value,
        "takes": estimate.by_take if has_takes else None,
        "deviation": statistics.stdev(estimate.by_take) if len(estimate.by_take) > 1 else None,
        "details": DETAILS[scale.details](counted, metric) if scale.details else {},
    }
    return _with_interval(_with_figures(cell, figures), lambda: interval_rule(estimate))


def _with_figures(cell: Cell, figures: Mapping[str, object]) -> Cell:
    return Cell.model_validate({**dict(cell), **figures})


def _with_interval(cell: Cell, find_interval: Callable[[], Interval]) -> Cell:
    try:
        interval = find_interval()
    except NoInterval as reason:
        return _with_figures(cell, {"no_interval": str(reason)})
    return _with_figures(cell, {"low": interval.low, "high": interval.high, "interval_over": list(interval.over)})


def _languages_with_a_score(rows: Sequence[Row], metric: str) -> set[str]:
    return {row.language for row in rows if row.counts_toward(metric)}


def _shared_languages_if_uneven(systems: Sequence[Sequence[Row]], metric: str) -> set[str]:
    """The languages in which every system has a score. Empty if the systems all have the same ones."""
    scored_languages = [_languages_with_a_score(rows, metric) for rows in systems]
    if all(languages == scored_languages[0] for languages in scored_languages):
        return set()
    return set.intersection(*scored_languages)


def _as_an_average(cell: Cell, rows: Sequence[Row], scale: Scale, shared_languages: set[str]) -> Cell:
    """Averages over different languages do not compare, so it says which it lacks and gives one that does."""
    lacking = {row.language for row in rows} - _languages_with_a_score(rows, cell.metric)
    in_shared_languages = [row for row in rows if row.language in shared_languages]
    like_for_like = total_of(in_shared_languages, cell.metric, scale)
    return _with_figures(cell, {"without_languages": sorted(lacking) or None, "like_for_like": like_for_like})


def preference_cells(
    ratings: Sequence[Rating],
    rows: Sequence[Row],
    exclusions: ExclusionIndex,
    rule: PreferenceRule,
    interval_rule: ListenersInterval = listeners_interval,
) -> list[Cell]:
    """A cell for each set, pair of systems and language. An utterance that either system excludes is left out."""
    cells = []
    for (set_name, a, b), of_pair in grouped(ratings, lambda rating: (rating.set, rating.a, rating.b)).items():
        utterances = [row for row in rows if (row.set, row.system, row.take) == (set_name, b, 1)]
        for language, listed in by_language(utterances).items():
            declared_ids = set()
            for row in listed:
                if any(exclusions.reason_for(system, row.set, row.language, row.id, PREFERENCE) for system in (a, b)):
                    declared_ids.add(row.id)
            given = [rating for rating in of_pair if language in (rating.language, AVERAGE)]
            unrated = Cell(
                system=b,
                against=a,
                set=set_name,
                language=language,
                metric=PREFERENCE,
                value=None,
                scored=0,
                excluded=len(listed),
                declared=len(declared_ids),
            )
            cells.append(_with_ratings(unrated, given, listed, declared_ids, rule, interval_rule))
    return cells


def _with_ratings(
    cell: Cell,
    given: Sequence[Rating],
    listed: Sequence[Row],
    declared_ids: set[str],
    rule: PreferenceRule,
    interval_rule: ListenersInterval,
) -> Cell:
    if declared_ids and declared_ids.issubset(rating.id for rating in given):
        cell = _with_figures(cell, {"value_with_excluded": statistics.fmean(rule(given))})
    counted = [rating for rating in given if rating.id not in declared_ids]
    if not counted:
        return cell

    rated = len({rating.id for rating in counted})
    by_listener = rule(counted)
    answers_of = Counter(rating.listener for rating in counted)
    partial_listeners = sum(answers < rated for answers in answers_of.values())
    unrated_languages = {row.language for row in listed} - {rating.language for rating in counted}
    figures = {
        "value": statistics.fmean(by_listener),
        "scored": rated,
        "excluded": len(listed) - rated,
        "without_languages": sorted(unrated_languages) or None,
        "details": {"listeners": len(answers_of), "ratings": len(counted), "partial_listeners": partial_listeners},
    }
    return _with_interval(_with_figures(cell, figures), lambda: interval_rule(by_listener))
