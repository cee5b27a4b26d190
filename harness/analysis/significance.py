"""Whether a paired difference is more than chance."""

from collections.abc import Sequence

import numpy as np

from harness.bundle.estimate import Estimate
from harness.bundle.intervals import BOOTSTRAP_SEED

PERMUTATIONS = 9_999

_SIGNS_AT_ONCE = 2**22


def permutation_p_value(change: Estimate) -> float:
    """Two-sided. If the systems are equal, swapping them for all the rows of a prompt changes nothing."""
    shares = change.by_cluster(change.shares)
    shares = shares[shares != 0]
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
