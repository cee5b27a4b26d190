"""95% intervals by the studentised bootstrap, also called the bootstrap-t.

Each resample draws clusters with replacement within each stratum, and gives the pivot

    t* = (resampled total - total) / resampled standard error.

The interval is [total - SE * t*(97.5%), total - SE * t*(2.5%)] (Efron and Tibshirani, An Introduction to the
Bootstrap, 1993, section 12.5). A percentile interval would cover too little for scores as skewed as WER.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from harness.bundle.rules.estimate import Estimate, Floats, TakeEffect
from harness.bundle.rules.student import t_quantile
from harness.bundle.rules.variance import NO_SPREAD, NoInterval, VarianceComponents, variance_components

BOOTSTRAP_SEED = 0
RESAMPLES = 999

_PIVOTS_IN_A_TAIL = 25  # (RESAMPLES + 1) * 2.5%
_DRAWS_AT_ONCE = 2**16  # This bounds the memory, and does not change the draws.


class Interval(NamedTuple):
    low: float
    high: float
    over: tuple[str, ...]  # What it treats as drawn at random. It holds for everything else as it is.


class _Resamples(NamedTuple):
    """What one component of the variance gives in each resample."""

    shifts: Floats  # Of the total.
    variances: Floats  # As that resample would estimate them.


def bootstrap(estimate: Estimate, components: VarianceComponents) -> Interval:
    standard_error = components.standard_error
    if standard_error < NO_SPREAD:
        raise NoInterval("no spread")

    generator = np.random.RandomState(BOOTSTRAP_SEED)  # NumPy keeps this generator's stream the same in every version.
    parts = [_resample_clusters(influences, generator) for influences in components.strata]
    parts += [_simulate_takes(effect, generator) for effect in components.take_effects]
    shifts = np.sum([part.shifts for part in parts], axis=0)
    variances = np.sum([part.variances for part in parts], axis=0)

    least_variance = (standard_error * 1e-4) ** 2  # A resample of equal clusters has none.
    pivots = np.sort(shifts / np.sqrt(np.maximum(variances, least_variance)))
    low = estimate.value - standard_error * pivots[-_PIVOTS_IN_A_TAIL]
    high = estimate.value - standard_error * pivots[_PIVOTS_IN_A_TAIL - 1]
    return Interval(_within_bounds(low, estimate), _within_bounds(high, estimate), components.drawn_at_random)


def _within_bounds(end: float, estimate: Estimate) -> float:
    return float(np.clip(end, *estimate.bounds))


def _resample_clusters(influences: Floats, generator: np.random.RandomState) -> _Resamples:
    """The shift is the sum of the n drawn influences, and its variance is n * s^2 of them."""
    count = len(influences)
    resamples_at_once = max(1, _DRAWS_AT_ONCE // count)
    sums = np.empty(RESAMPLES)
    sums_of_squares = np.empty(RESAMPLES)
    for start in range(0, RESAMPLES, resamples_at_once):
        stop = min(start + resamples_at_once, RESAMPLES)
        chosen = (generator.random_sample((stop - start, count)) * count).astype(np.intp)
        drawn = influences.take(chosen)
        sums[start:stop] = drawn.sum(axis=1)
        sums_of_squares[start:stop] = np.einsum("ij,ij->i", drawn, drawn)
    return _Resamples(shifts=sums, variances=(count * sums_of_squares - sums**2) / (count - 1))


def _simulate_takes(effect: TakeEffect, generator: np.random.RandomState) -> _Resamples:
    """Takes are too few to resample. Their shift is drawn as normal, and its estimated variance as chi-squared."""
    shifts = generator.normal(0, math.sqrt(effect.variance), RESAMPLES)
    chi_squared = generator.chisquare(effect.degrees_of_freedom, RESAMPLES)
    return _Resamples(shifts, effect.variance * chi_squared / effect.degrees_of_freedom)


def _over_prompts_and_texts(estimate: Estimate) -> Interval:
    """Never narrower than Student's t interval: with as few as ten texts, the bootstrap alone covers too little."""
    components = variance_components(estimate)
    resampled = bootstrap(estimate, components)
    half_width = t_quantile(components.degrees_of_freedom) * components.standard_error
    low = min(resampled.low, estimate.value - half_width)
    high = max(resampled.high, estimate.value + half_width)
    return Interval(_within_bounds(low, estimate), _within_bounds(high, estimate), components.drawn_at_random)


IntervalRule = Callable[[Estimate], Interval]

CURRENT_INTERVALS = "prompts-and-texts/1"
INTERVALS: dict[str, IntervalRule] = {CURRENT_INTERVALS: _over_prompts_and_texts}
"""Each rule raises `NoInterval` where it can give none."""
