"""A preference from listeners' ratings, with its interval over listeners."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence

from harness.bundle.rows import Rating
from harness.bundle.rules.intervals import NO_SPREAD, Interval, NoInterval, TooFew
from harness.bundle.rules.student import t_quantile


def means_by_listener(ratings: Sequence[Rating]) -> list[dict[str, float]]:
    """Each listener's mean in each language that they rated."""
    given: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for rating in ratings:
        given[rating.listener][rating.language].append(rating.preference)
    return [{language: statistics.fmean(own[language]) for language in own} for own in given.values()]


def _languages_alike(ratings: Sequence[Rating]) -> list[float]:
    """The total is the mean of the languages, and a language's is the mean of its listeners.

    A listener's figure is the total plus their pull on it. For one who rated every language, as all did, that is
    their own mean. One who rated a single language moves only that language.
    """
    listeners = means_by_listener(ratings)
    by_language = defaultdict(list)
    for means in listeners:
        for language, mean in means.items():
            by_language[language].append(mean)
    totals = {language: statistics.fmean(means) for language, means in by_language.items()}
    figures = []
    for means in listeners:
        pull = sum((mean - totals[language]) / len(by_language[language]) for language, mean in means.items())
        figures.append(statistics.fmean(totals.values()) + pull * len(listeners) / len(totals))
    return figures


PREFERENCE_RULES: dict[str, Callable[[Sequence[Rating]], list[float]]] = {"listener-means/2": _languages_alike}
"""Each gives a figure for each listener. Their mean is the total."""


def listeners_interval(figures: Sequence[float], quantile: Callable[[int], float] = t_quantile) -> Interval:
    """Student's, since with a few listeners a bootstrap would be far too narrow."""
    if len(figures) < 2:
        raise TooFew("too few listeners")
    spread = statistics.stdev(figures)
    if spread < NO_SPREAD:
        raise NoInterval("no spread")
    mean, reach = statistics.fmean(figures), quantile(len(figures) - 1) * spread / math.sqrt(len(figures))
    return Interval(max(mean - reach, 0.0), min(mean + reach, 100.0), ("listeners",))
