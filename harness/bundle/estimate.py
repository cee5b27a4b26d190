"""A total over rows, and each row's pull on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from harness.metrics.metric import Metric, Settings
from harness.rows import Row

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]


@dataclass(frozen=True)
class Estimate:
    """A ratio of sums within each language, and the unweighted mean of those."""

    value: float
    weights: Floats  # By row: how much its score counts in the value. They add up to 1.
    shares: Floats  # By row; they add up to the value.
    pulls: Floats  # By row: how the value moves if the row counts once more. They add up to 0.
    clusters: Codes  # By row; rows that share a prompt have one number.
    languages: Codes
    bounds: tuple[float, float]  # No weighting of the rows takes the value outside these.

    @classmethod
    def of(cls, rows: Sequence[Row], metric: Metric, settings: Settings) -> Self:
        name = metric.name
        terms, weights = np.array(
            [metric.ratio(row.scores[name], row.counts.get(name, {}), settings) for row in rows]
        ).T
        languages = _codes([row.language for row in rows])
        totals = np.bincount(languages, weights)
        by_language = np.bincount(languages, terms) / totals
        scale = totals[languages] * len(totals)
        return cls(
            value=float(by_language.mean()),
            weights=weights / scale,
            shares=terms / scale,
            pulls=(terms - by_language[languages] * weights) / scale,
            clusters=_codes([row.sha256_of("prompt") or f"row {row.id}" for row in rows]),
            languages=languages,
            bounds=(float((terms / weights).min()), float((terms / weights).max())),
        )

    def by_cluster(self, values: Floats) -> Floats:
        return np.bincount(self.clusters, values).astype(np.float64)

    def minus(self, other: "Estimate") -> "Estimate":
        """The paired difference; both must be over the same rows of a list, in the same order."""
        bounds = (self.bounds[0] - other.bounds[1], self.bounds[1] - other.bounds[0])
        shares, pulls = self.shares - other.shares, self.pulls - other.pulls
        return replace(self, value=self.value - other.value, shares=shares, pulls=pulls, bounds=bounds)


def _codes(names: Sequence[str]) -> Codes:
    numbers = {name: number for number, name in enumerate(sorted(set(names)))}
    return np.array([numbers[name] for name in names], np.intp)
