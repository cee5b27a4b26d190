"""A preference from listeners' ratings, with its interval over listeners."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence

from harness.bundle.rows import Rating
from harness.bundle.rules.intervals import Interval
from harness.bundle.rules.student import t_quantile
from harness.bundle.rules.variance import NO_SPREAD, NoInterval, TooFew

PreferenceRule = Callable[[Sequence[Rating]], list[float]]
"""Gives one figure for each listener. The total is the mean of those figures."""


def means_by_listener(ratings: Sequence[Rating]) -> list[dict[str, float]]:
    """For each listener, their mean rating in each language that they rated."""
    given: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for rating in ratings:
        given[rating.listener][rating.language].append(rating.preference)
    means = []
    for by_language in given.values():
        means.append({language: statistics.fmean(values) for language, values in by_language.items()})
    return means


def _listener_pseudo_values(ratings: Sequence[Rating]) -> list[float]:
    """A language's total is the mean of its listeners' means, and the overall total is the mean of the languages.

    With N listeners and L languages, a listener's figure is the total plus N times their influence on it:

        total + N / L * sum over their languages of (their mean - the language's total) / its number of listeners.

    Where everyone rated every language, that is simply the listener's own mean.
    """
    listeners = means_by_listener(ratings)
    means_in_language = defaultdict(list)
    for means in listeners:
        for language, mean in means.items():
            means_in_language[language].append(mean)
    language_totals = {language: statistics.fmean(means) for language, means in means_in_language.items()}
    total = statistics.fmean(language_totals.values())

    figures = []
    for means in listeners:
        influence = 0.0
        for language, mean in means.items():
            influence += (mean - language_totals[language]) / len(means_in_language[language])
        figures.append(total + influence * len(listeners) / len(language_totals))
    return figures


PREFERENCE_RULES: dict[str, PreferenceRule] = {"listener-means/2": _listener_pseudo_values}


def listeners_interval(figures: Sequence[float], quantile: Callable[[int], float] = t_quantile) -> Interval:
    """Student's t interval, mean ± t * s / sqrt(N). With a few listeners, a bootstrap would be far too narrow."""
    if len(figures) < 2:
        raise TooFew("too few listeners")
    deviation = statistics.stdev(figures)
    if deviation < NO_SPREAD:
        raise NoInterval("no spread")
    mean = statistics.fmean(figures)
    half_width = quantile(len(figures) - 1) * deviation / math.sqrt(len(figures))
    return Interval(max(mean - half_width, 0.0), min(mean + half_width, 100.0), ("listeners",))
