"""Student's t distribution. SciPy has it too, but would double what a reviewer installs."""

import math
from functools import cache


def two_sided_tail(t: float, degrees: int) -> float:
    """The chance of a value further from 0 than `t`.

    For whole degrees of freedom it is a finite series (Abramowitz and Stegun, formulas 26.7.3 and 26.7.4).
    """
    angle = math.atan(abs(t) / math.sqrt(degrees))
    is_odd = degrees % 2 == 1
    term = math.cos(angle) if is_odd else 1.0
    series = 0.0
    for power in range(degrees % 2, degrees - 1, 2):
        series += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    inside = math.sin(angle) * series
    if is_odd:
        inside = (angle + inside) * 2 / math.pi
    return max(1 - inside, 0.0)


@cache
def t_quantile(degrees: int) -> float:
    """The value that 95% of the distribution lies within, by bisection."""
    low = 0.0
    high = 16.0  # With one degree of freedom, the answer is 12.7.
    for _ in range(60):
        middle = (low + high) / 2
        if two_sided_tail(middle, degrees) > 0.05:
            low = middle
        else:
            high = middle
    return high
