"""A total over rows, and each row's pull on it."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from harness.bundle.provenance import Scale
from harness.bundle.rows import Row

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Counts = Mapping[str, float]


def _mean(value: float, counts: Counts, scale: Scale) -> tuple[float, float]:
    return value, 1.0


def pooled(value: float, counts: Counts, scale: Scale) -> tuple[float, float]:
    if scale.ratio is None:
        return value, 1.0
    return sum(counts[name] for name in scale.ratio.terms), counts[scale.ratio.weight]


AVERAGES: dict[str, Callable[[float, Counts, Scale], tuple[float, float]]] = {"mean/1": _mean, "pooled/1": pooled}
"""Each gives a row's term and weight. A total is the sum of the terms over the sum of the weights."""


class TakeEffect(NamedTuple):
    """What a whole take's luck adds to a total's variance, beyond that of its single rows."""

    variance: float
    degrees: int


@dataclass(frozen=True)
class Estimate:
    """A total for each language and take; then the unweighted mean over languages, and over takes."""

    value: float
    by_take: list[float]
    take_effects: list[TakeEffect]
    bounds: tuple[float, float]  # No weighting of the rows takes the value outside these.
    # The rest go by row.
    weights: Floats  # How much its score counts in the value. They add up to 1.
    shares: Floats  # They add up to the value.
    pulls: Floats  # How the value moves if the row counts once more. They add up to 0.
    ids: list[str]
    prompts: list[str]
    texts: list[str]
    languages: list[str]

    @classmethod
    def of(cls, rows: Sequence[Row], metric: str, scale: Scale) -> Self:
        average = AVERAGES[scale.total]
        terms, weights = np.array([average(row.scores[metric], row.counts.get(metric, {}), scale) for row in rows]).T
        ids, takes = [row.id for row in rows], codes([row.take for row in rows])
        groups = codes([(row.take, row.language) for row in rows])
        group_weights = np.bincount(groups, weights)
        group_totals = np.bincount(groups, terms) / group_weights
        by_take = [group_totals[np.unique(groups[takes == take])] for take in range(takes.max() + 1)]
        languages_in_take = np.array([len(totals) for totals in by_take])
        divisors = group_weights[groups] * languages_in_take[takes] * len(by_take)
        pulls = (terms - group_totals[groups] * weights) / divisors
        take_totals = np.array([totals.mean() for totals in by_take])
        return cls(
            value=float(take_totals.mean()),
            by_take=take_totals.tolist(),
            take_effects=_take_effects(take_totals, pulls, codes(ids)),
            bounds=(float((terms / weights).min()), float((terms / weights).max())),
            weights=weights / divisors,
            shares=terms / divisors,
            pulls=pulls,
            ids=ids,
            prompts=[row.sound_of("prompt") or row.sound_of("source") or f"row {row.id}" for row in rows],
            texts=[row.text for row in rows],
            languages=[row.language for row in rows],
        )


def _take_effects(take_totals: Floats, pulls: Floats, utterances: Codes) -> list[TakeEffect]:
    """Takes also differ by the luck of single rows, which resampling utterances covers.

    Only half of that is taken off here: a few takes often agree by chance, and the interval would cover too little.
    """
    takes = len(take_totals)
    if takes == 1:
        return []
    utterance_means = np.bincount(utterances, pulls) / np.bincount(utterances)
    from_single_rows = ((pulls - utterance_means[utterances]) ** 2).sum() * takes / (takes - 1)
    return [TakeEffect(max(float(take_totals.var(ddof=1) / takes - from_single_rows / 2), 0.0), takes - 1)]


def codes(keys: Sequence[Hashable]) -> Codes:
    """Equal keys get equal numbers, from 0, whatever the order of the rows."""
    distinct: set[Any] = set(keys)
    numbers = {key: number for number, key in enumerate(sorted(distinct))}
    return np.array([numbers[key] for key in keys], np.intp)
