"""95% intervals: a studentised bootstrap over prompts, texts and takes, stratified by language."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from harness.bundle.rules.estimate import Codes, Estimate, Floats, TakeEffect, codes
from harness.bundle.rules.student import t_quantile

BOOTSTRAP_SEED = 0
RESAMPLES = 999
LEAST_CLUSTERS = 10
NO_SPREAD = 1e-12

_TAIL = 25  # (RESAMPLES + 1) * 2.5%
_DRAWS_AT_ONCE = 2**16
_MOST_DEGREES = 200  # More would move the quantile by under 1%.


class Interval(NamedTuple):
    low: float
    high: float
    over: tuple[str, ...]  # What it treats as drawn at random; it holds for the rest as they are.


class NoInterval(Exception):
    """Holds the reason."""


class TooFew(NoInterval):
    pass


@dataclass(frozen=True)
class Spread:
    """The independent parts of a total's variance."""

    strata: list[Floats]  # In each, the pulls of clusters of rows that stand or fall together.
    take_effects: list[TakeEffect]
    over: tuple[str, ...]

    @property
    def error(self) -> float:
        return math.sqrt(variance_of(self.strata) + sum(effect.variance for effect in self.take_effects))

    @property
    def degrees(self) -> int:
        """Of freedom, by Satterthwaite's approximation."""
        parts = [(variance_of([pulls]), len(pulls) - 1) for pulls in self.strata] + self.take_effects
        degrees = self.error**4 / sum(variance**2 / degrees for variance, degrees in parts)
        return min(max(1, int(degrees + 1e-6)), _MOST_DEGREES)


def variance_of(strata: list[Floats]) -> float:
    return float(sum(len(pulls) * pulls.var(ddof=1) for pulls in strata))


def clusters_by_language(clusters: Codes, languages: Codes) -> Codes:
    counts = [len(np.unique(clusters[languages == language])) for language in range(languages.max() + 1)]
    return np.array(counts, np.intp)


def drawn_clusters(estimate: Estimate) -> tuple[Codes, Codes, Codes, tuple[str, ...]]:
    """Each row's prompt, its text, and the pair of the two; and which of the first two count as drawn at random.

    Fewer than ten prompts, or texts, say too little of all others, so a language's are then taken as given.
    """
    languages = codes(estimate.languages)
    pairs = codes(list(zip(estimate.prompts, estimate.texts, strict=True)))
    factors = {"prompts": codes(estimate.prompts), "texts": codes(estimate.texts)}
    enough = {name: clusters_by_language(each, languages) >= LEAST_CLUSTERS for name, each in factors.items()}
    if not (enough["prompts"] | enough["texts"]).all():
        raise TooFew("too few rows")
    for name, clusters in factors.items():
        factors[name] = np.where(enough[name][languages], clusters, clusters.max() + 1 + pairs)
    return factors["prompts"], factors["texts"], pairs, tuple(name for name in factors if enough[name].all())


def spread_of(estimate: Estimate) -> Spread:
    """Prompts and texts both carry the noise of single rows, so the more numerous count only for what they add."""
    prompts, texts, pairs, over = drawn_clusters(estimate)
    languages = codes(estimate.languages)
    fewer, more = sorted((prompts, texts), key=lambda clusters: len(np.unique(clusters)))
    strata = stratified(estimate.pulls, fewer, languages)
    further = stratified(estimate.pulls, more, languages)
    added = variance_of(further) - variance_of(stratified(estimate.pulls, pairs, languages))
    if added > NO_SPREAD**2:
        strata += [pulls * math.sqrt(added / variance_of(further)) for pulls in further]
    return Spread(strata, estimate.take_effects, (*over, "takes") if estimate.take_effects else over)


def stratified(pulls: Floats, clusters: Codes, languages: Codes) -> list[Floats]:
    """The clusters' pulls, by language. Languages that share clusters are one stratum, or a cluster would be split."""
    groups: list[set[int]] = []
    for language in np.unique(languages):
        members = set(clusters[languages == language].tolist())
        joined = [group for group in groups if not group.isdisjoint(members)]
        groups = [group for group in groups if group.isdisjoint(members)]
        groups.append(members.union(*joined))
    sums = np.bincount(clusters, pulls).astype(np.float64)
    return [sums[sorted(group)] for group in groups]


def bootstrap(estimate: Estimate, spread: Spread) -> Interval:
    """Studentised, because percentile intervals cover too little of scores as skewed as WER."""
    if spread.error < NO_SPREAD:
        raise NoInterval("no spread")
    draws = np.random.RandomState(BOOTSTRAP_SEED)  # NumPy keeps this generator's stream the same in every version.
    parts = [_resampled(pulls, draws) for pulls in spread.strata]
    parts += [_redrawn(effect, draws) for effect in spread.take_effects]
    shifts, variances = np.sum(parts, axis=0)
    pivots = np.sort(shifts / np.sqrt(np.maximum(variances, (spread.error * 1e-4) ** 2)))
    low, high = np.clip(estimate.value - spread.error * pivots[[-_TAIL, _TAIL - 1]], *estimate.bounds)
    return Interval(float(low), float(high), spread.over)


def _resampled(pulls: Floats, draws: np.random.RandomState) -> Floats:
    """For each resample, the sum of the pulls and that sum's estimated variance."""
    count, step = len(pulls), max(1, _DRAWS_AT_ONCE // len(pulls))
    moments = []
    for start in range(0, RESAMPLES, step):
        drawn = pulls.take((draws.random_sample((min(step, RESAMPLES - start), count)) * count).astype(np.intp))
        moments.append([drawn.sum(axis=1), np.einsum("ij,ij->i", drawn, drawn)])
    sums, squares = np.concatenate(moments, axis=1)
    return np.array([sums, (count * squares - sums**2) / (count - 1)])


def _redrawn(effect: TakeEffect, draws: np.random.RandomState) -> Floats:
    """The same for takes, which are too few to resample and are drawn from a normal distribution."""
    shifts = draws.normal(0, math.sqrt(effect.variance), RESAMPLES)
    return np.array([shifts, effect.variance * draws.chisquare(effect.degrees, RESAMPLES) / effect.degrees])


def _over_prompts_and_texts(estimate: Estimate) -> Interval:
    """Never narrower than Student's: with as few as ten texts, the bootstrap alone covers too little."""
    spread = spread_of(estimate)
    resampled = bootstrap(estimate, spread)
    reach = t_quantile(spread.degrees) * spread.error
    low = max(min(resampled.low, estimate.value - reach), estimate.bounds[0])
    high = min(max(resampled.high, estimate.value + reach), estimate.bounds[1])
    return Interval(low, high, spread.over)


CURRENT_INTERVALS = "prompts-and-texts/1"
INTERVALS: dict[str, Callable[[Estimate], Interval]] = {CURRENT_INTERVALS: _over_prompts_and_texts}
