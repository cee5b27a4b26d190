"""Dynamic time warping, a row at a time, so that memory grows only with the length."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def warping_cost(cost_rows: Iterable[Floats], diagonal_weight: float) -> float:
    """The cheapest path from the first cell, counted once, to the last. Steps right and down weigh 1."""
    rows = iter(cost_rows)
    totals = np.cumsum(next(rows))
    for costs in rows:
        entering = totals + costs
        entering[1:] = np.minimum(entering[1:], totals[:-1] + diagonal_weight * costs[1:])
        # Entering the row at k and walking right to j costs entering[k] + walked[j] - walked[k].
        walked = np.cumsum(costs)
        totals = np.minimum.accumulate(entering - walked) + walked
    return max(float(totals[-1]), 0.0)


def symmetric_distance(x: Floats, y: Floats) -> float:
    """dtw-python's default distance (`symmetric2`), before it is divided by the two lengths."""
    return warping_cost((np.abs(y - value) for value in x), diagonal_weight=2)
