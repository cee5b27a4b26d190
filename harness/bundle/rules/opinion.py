"""A mean opinion score, with an interval that covers both the listeners and the utterances.

A language's score is the mean of its ratings, and the total is the mean of the languages. Ratings by one listener
are alike, and so are ratings of one utterance. The two factors are crossed, so as in variance.py

    V = V(listeners) + V(utterances) - V(single ratings),

and never less than either factor alone. The interval is Student's t, with the degrees of freedom of the factor that
has fewer clusters.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harness.bundle.rules.estimate import Codes, Floats, codes
from harness.bundle.rules.intervals import Interval
from harness.bundle.rules.student import t_quantile
from harness.bundle.rules.variance import NO_SPREAD, NoInterval, TooFew, clusters_in_each_language, stratified

_MOST_DEGREES = 200


class Vote(NamedTuple):
    listener: str
    utterance: str
    language: str
    value: int


def mean_opinion(votes: Sequence[Vote]) -> float:
    return _mean_and_influences(votes)[0]


def _mean_and_influences(votes: Sequence[Vote]) -> tuple[float, Floats]:
    values = np.array([vote.value for vote in votes], np.float64)
    languages = codes([vote.language for vote in votes])
    votes_in_language = np.bincount(languages)
    means = np.bincount(languages, values) / votes_in_language
    influences = (values - means[languages]) / (votes_in_language[languages] * len(means))
    return float(means.mean()), influences


def opinion_interval(votes: Sequence[Vote], scale: range) -> Interval:
    """Raises `NoInterval`."""
    mean, influences = _mean_and_influences(votes)
    languages = codes([vote.language for vote in votes])
    listeners = codes([vote.listener for vote in votes])
    utterances = codes([vote.utterance for vote in votes])
    for name, clusters in (("listeners", listeners), ("utterances", utterances)):
        if clusters_in_each_language(clusters, languages).min() < 2:
            raise TooFew(f"too few {name}")

    of_listeners, listener_degrees = _variance_and_degrees(influences, listeners, languages)
    of_utterances, utterance_degrees = _variance_and_degrees(influences, utterances, languages)
    of_single_ratings, _ = _variance_and_degrees(influences, np.arange(len(votes)), languages)
    variance = max(of_listeners + of_utterances - of_single_ratings, of_listeners, of_utterances)
    if math.sqrt(variance) < NO_SPREAD:
        raise NoInterval("no spread")
    half_width = t_quantile(min(listener_degrees, utterance_degrees, _MOST_DEGREES)) * math.sqrt(variance)
    low = max(mean - half_width, scale[0])
    high = min(mean + half_width, scale[-1])
    return Interval(float(low), float(high), ("listeners", "utterances"))


def _variance_and_degrees(influences: Floats, clusters: Codes, languages: Codes) -> tuple[float, int]:
    strata = stratified(influences, clusters, languages)
    variance = sum(len(stratum) * float(stratum.var(ddof=1)) for stratum in strata)
    return variance, sum(len(stratum) - 1 for stratum in strata)
