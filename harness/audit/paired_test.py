"""Whether a bundle's scores are better than its system gives.

Each drawn row has two scores: the bundle's, and that of fresh audio for the same text and prompt. If the author kept
the first try, both are draws from one distribution, so each difference is as likely to be negative as positive. That
holds however hard the row is and whatever prompt it shares, so flipping the differences' signs gives an exact test.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from harness.bundle.regeneration_record import GapFinding, GapTest, is_a_gap
from harness.bundle.rules.estimate import Floats
from harness.bundle.rules.student import t_quantile

FALSE_ALARM_RATE = 0.005
"""The most often that an honest bundle fails, over all the totals of one audit."""

POWER = 0.95

_FLIPS_AT_ONCE = 1_000
_ENOUGH_AS_LARGE = 50
_ROUNDING = 1e-9


@dataclass(frozen=True)
class PairedTotal:
    """Each array holds the drawn rows' shares of the total, which add up to it."""

    set: str | None
    language: str
    metric: str
    lower_is_better: bool
    margin: float
    recorded: Floats
    regenerated: Floats


def judge_totals(totals: Sequence[PairedTotal], seed: int) -> list[GapTest]:
    """The totals share the false-alarm rate equally (Bonferroni)."""
    flips = np.random.default_rng(seed)
    return [_judge(total, FALSE_ALARM_RATE / len(totals), flips) for total in totals]


def _judge(total: PairedTotal, level: float, flips: np.random.Generator) -> GapTest:
    advantages = total.regenerated - total.recorded if total.lower_is_better else total.recorded - total.regenerated
    rows = len(advantages)
    differences = advantages[np.abs(advantages) > _ROUNDING / rows]
    gap = float(differences.sum())
    p_value = sign_flip_p_value(differences, level, flips)

    has_spread = rows > 1 and len(differences) > 0
    standard_error = float(advantages.std(ddof=1)) * math.sqrt(rows) if has_spread else 0.0
    half_width = t_quantile(rows - 1) * standard_error if has_spread else None

    could_ever_fail = rows >= _fewest_rows_to_fail(level)
    # A few replaced rows cannot reach the level, however large their gap. That must not read as a pass.
    too_few_differ = len(differences) < _fewest_rows_to_fail(level)
    seems_a_gap = half_width is not None and gap > max(total.margin, half_width)
    finding: GapFinding = "no gap shown"
    if is_a_gap(gap, total.margin, p_value, level):
        finding = "better than the system"
    elif (len(differences) and not could_ever_fail) or (seems_a_gap and too_few_differ):
        finding = "too few rows"
    return GapTest(
        set=total.set,
        language=total.language,
        metric=total.metric,
        rows=rows,
        rows_that_differ=len(differences),
        recorded=float(total.recorded.sum()),
        regenerated=float(total.regenerated.sum()),
        gap=gap,
        low=None if half_width is None else gap - half_width,
        high=None if half_width is None else gap + half_width,
        p_value=p_value,
        level=level,
        margin=total.margin,
        could_miss=_gap_that_is_caught(differences, level, total.margin) if has_spread and could_ever_fail else None,
        finding=finding,
    )


def sign_flip_p_value(differences: Floats, level: float, flips: np.random.Generator) -> float:
    """The share of random signs that give a sum as large. It stops early once that share is plainly not small."""
    rounding = _ROUNDING * float(np.abs(differences).sum())
    most_flips = math.ceil(_ENOUGH_AS_LARGE / level)
    done = 0
    as_large = 0
    while done < most_flips and as_large < _ENOUGH_AS_LARGE:
        is_flipped = flips.random((_FLIPS_AT_ONCE, len(differences))) < 0.5
        # The sum is as large as before exactly when the flipped differences add up to nothing or less.
        as_large += int((is_flipped @ differences <= rounding).sum())
        done += _FLIPS_AT_ONCE
    return (as_large + 1) / (done + 1)


def _fewest_rows_to_fail(level: float) -> int:
    """Even if n rows all favour the bundle, the p-value is 2^-n."""
    return math.ceil(-math.log2(level))


def _gap_that_is_caught(differences: Floats, level: float, margin: float) -> float:
    """The larger of two estimates, from the spread of the differences that were seen."""
    z_level = NormalDist().inv_cdf(1 - level)
    z_power = NormalDist().inv_cdf(POWER)
    # With many differences their sum is normal, and a gap must pass the threshold by z_power standard errors.
    standard_error = math.sqrt(float(np.square(differences).sum()))
    if_many_differ = max(z_level * standard_error, margin) + z_power * standard_error
    # With few, enough rows must favour the bundle. Their number is a Poisson count, whose root has a deviation of 1/2.
    rows_needed = (math.sqrt(_fewest_rows_to_fail(level)) + z_power / 2) ** 2
    if_few_differ = rows_needed * float(np.abs(differences).mean())
    return max(if_many_differ, if_few_differ)
