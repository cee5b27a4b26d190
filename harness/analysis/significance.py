"""Whether a paired difference is more than chance."""

import math
from collections.abc import Sequence

import numpy as np

from harness.bundle.rules.estimate import Estimate, Floats
from harness.bundle.rules.intervals import BOOTSTRAP_SEED
from harness.bundle.rules.student import two_sided_tail
from harness.bundle.rules.variance import NO_SPREAD, clusters_of, variance_components

PERMUTATIONS = 9_999

_SIGNS_AT_ONCE = 2**22


def paired_difference(a: Estimate, b: Estimate) -> Estimate:
    """B minus A: both sides' rows, with A's counting against."""
    return Estimate(
        value=b.value - a.value,
        by_take=[],
        take_effects=b.take_effects + a.take_effects,
        bounds=(b.bounds[0] - a.bounds[1], b.bounds[1] - a.bounds[0]),
        weights=np.concatenate([b.weights, -a.weights]),
        shares=np.concatenate([b.shares, -a.shares]),
        influences=np.concatenate([b.influences, -a.influences]),
        ids=b.ids + a.ids,
        prompts=b.prompts + a.prompts,
        texts=b.texts + a.texts,
        languages=b.languages + a.languages,
    )


def p_value(change: Estimate) -> float:
    """Two-sided, and the larger of two tests'. Raises `TooFew`.

    The t-test weighs prompts, texts and takes together, but trusts a gap that only a few rows make. Swaps do not.
    """
    return max(_t_test(change), swap_test(_shares_by_cluster(change)))


def is_significant(change: Estimate, level: float) -> bool:
    """Whether both tests reject at this level, which may lie below the least p that random swaps can show.

    Hoeffding's inequality bounds the swap test's p by 2 exp(-T^2 / (2 sum(s^2))), for clusters' shares s with sum T.
    """
    if _t_test(change) > level:
        return False
    shares = _shares_by_cluster(change)
    sum_of_squares = float((shares**2).sum())
    if sum_of_squares > NO_SPREAD**2 and 2 * math.exp(-(float(shares.sum()) ** 2) / (2 * sum_of_squares)) <= level:
        return True
    return swap_test(shares) <= level


def _shares_by_cluster(change: Estimate) -> Floats:
    fewer, _ = clusters_of(change).fewer_then_more
    return np.bincount(fewer, change.shares).astype(np.float64)


def _t_test(change: Estimate) -> float:
    components = variance_components(change)
    if components.standard_error < NO_SPREAD:
        return 0.0
    return two_sided_tail(change.value / components.standard_error, components.degrees_of_freedom)


def swap_test(shares: Floats) -> float:
    """If the systems are equal, swapping them for all the rows of a cluster changes nothing."""
    shares = shares[np.abs(shares) > NO_SPREAD]
    total, draws = float(shares.sum()), np.random.RandomState(BOOTSTRAP_SEED)
    slack = 1e-5 * float(np.abs(shares).sum())  # Ties must count as ties, though the sums are rounded.
    step, as_large = max(1, _SIGNS_AT_ONCE // max(1, len(shares))), 0
    for start in range(0, PERMUTATIONS, step):
        count = min(step, PERMUTATIONS - start)
        bits = np.frombuffer(draws.bytes(count * len(shares) // 8 + 1), np.uint8)
        swapped = np.unpackbits(bits, count=count * len(shares)).reshape(count, len(shares)).astype(np.float32)
        as_large += int((np.abs(total - 2 * (swapped @ shares.astype(np.float32))) >= abs(total) - slack).sum())
    return (as_large + 1) / (PERMUTATIONS + 1)


def holm(p_values: Sequence[float]) -> list[float]:
    corrected, so_far = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[index] = so_far = min(1.0, max(so_far, (len(p_values) - rank) * p_values[index]))
    return corrected
