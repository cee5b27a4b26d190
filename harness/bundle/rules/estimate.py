"""A total over rows, and each row's influence on it.

Each row i has a numerator y_i and a denominator x_i: its score and 1 for a mean, or its errors and its words for a
pooled rate. Rows are grouped by take and language, and each group g has the ratio estimate

    R_g = sum(y_i) / X_g,  where X_g = sum(x_i).

A take's total is the unweighted mean of its L groups, and the result is the mean of the T takes' totals. To first
order, the result's error is the sum of the rows' influences

    u_i = (y_i - R_g * x_i) / (X_g * L * T),

which is the usual linearisation of a ratio estimator (Cochran, Sampling Techniques, 1977, chapter 6).
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from harness.bundle.provenance import Scale
from harness.bundle.rows import Row

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
RowCounts = Mapping[str, float]


def _mean(score: float, counts: RowCounts, scale: Scale) -> tuple[float, float]:
    return score, 1.0


def pooled(score: float, counts: RowCounts, scale: Scale) -> tuple[float, float]:
    if scale.ratio is None:
        return score, 1.0
    numerator = sum(counts[name] for name in scale.ratio.terms)
    return numerator, counts[scale.ratio.weight]


AVERAGES: dict[str, Callable[[float, RowCounts, Scale], tuple[float, float]]] = {"mean/1": _mean, "pooled/1": pooled}
"""Each rule gives a row's numerator and denominator."""


class TakeEffect(NamedTuple):
    """The variance that whole takes add to a total, beyond the variance of their single rows."""

    variance: float
    degrees_of_freedom: int


@dataclass(frozen=True)
class Estimate:
    value: float
    by_take: list[float]
    take_effects: list[TakeEffect]
    bounds: tuple[float, float]  # The lowest and the highest row. No weighting takes the value outside them.
    # The other fields have an entry for each row.
    weights: Floats  # How much the row's score counts in the value. They add up to 1.
    shares: Floats  # The row's weight times its score. They add up to the value.
    influences: Floats  # The u_i above. They add up to 0.
    ids: list[str]
    prompts: list[str]
    texts: list[str]
    languages: list[str]

    @classmethod
    def of(cls, rows: Sequence[Row], metric: str, scale: Scale) -> Self:
        average = AVERAGES[scale.total]
        fractions = np.array([average(row.scores[metric], row.counts.get(metric, {}), scale) for row in rows])
        numerators = fractions[:, 0]
        denominators = fractions[:, 1]
        row_scores = numerators / denominators

        ids = [row.id for row in rows]
        take_of_row = codes([row.take for row in rows])
        group_of_row = codes([(row.take, row.language) for row in rows])
        group_denominators = np.bincount(group_of_row, denominators)
        group_ratios = np.bincount(group_of_row, numerators) / group_denominators

        take_count = take_of_row.max() + 1
        take_totals = np.empty(take_count)
        languages_in_take = np.empty(take_count)
        for take in range(take_count):
            groups = np.unique(group_of_row[take_of_row == take])
            take_totals[take] = group_ratios[groups].mean()
            languages_in_take[take] = len(groups)

        # X_g * L * T in the formula above.
        divisors = group_denominators[group_of_row] * languages_in_take[take_of_row] * take_count
        residuals = numerators - group_ratios[group_of_row] * denominators
        influences = residuals / divisors
        return cls(
            value=float(take_totals.mean()),
            by_take=take_totals.tolist(),
            take_effects=_take_effects(take_totals, influences, codes(ids)),
            bounds=(float(row_scores.min()), float(row_scores.max())),
            weights=denominators / divisors,
            shares=numerators / divisors,
            influences=influences,
            ids=ids,
            prompts=[voice_of(row) for row in rows],
            texts=[row.text for row in rows],
            languages=[row.language for row in rows],
        )


def voice_of(row: Row) -> str:
    """Rows that were given the same voice are correlated. A row that was given none stands alone."""
    return row.sound_of("prompt") or row.sound_of("source") or f"row {row.id}"


def _take_effects(take_totals: Floats, influences: Floats, utterance_of_row: Codes) -> list[TakeEffect]:
    """The between-take variance component, as in a one-way random-effects analysis of variance:

        max(0, s^2(take totals) / T - W / 2),

    where W is the part of the first term that single rows explain, which resampling utterances already covers.
    The textbook estimate subtracts all of W. A few takes often agree by chance, and intervals then cover too little.
    """
    take_count = len(take_totals)
    if take_count == 1:
        return []
    variance_of_the_mean = take_totals.var(ddof=1) / take_count
    utterance_means = np.bincount(utterance_of_row, influences) / np.bincount(utterance_of_row)
    within_utterances = influences - utterance_means[utterance_of_row]
    from_single_rows = (within_utterances**2).sum() * take_count / (take_count - 1)
    variance = max(float(variance_of_the_mean - from_single_rows / 2), 0.0)
    return [TakeEffect(variance, take_count - 1)]


def codes(keys: Sequence[Hashable]) -> Codes:
    """Numbers the distinct keys from 0 in sorted order, so that the order of the rows does not matter."""
    distinct: set[Any] = set(keys)
    numbers = {key: number for number, key in enumerate(sorted(distinct))}
    return np.array([numbers[key] for key in keys], np.intp)
