"""The variance of a total whose rows are clustered by prompt and by text, and stratified by language.

A cluster's influence U is the sum of its rows' influences. A stratum of n clusters adds n * s^2(U) to the variance,
which is the cluster-robust estimate. Prompts and texts are crossed, so their variances are combined as

    V = V(prompts) + V(texts) - V(prompt and text pairs),

after Cameron, Gelbach and Miller, Robust Inference with Multiway Clustering, 2011. Here the factor with more
clusters can add to the other's variance, and never subtracts from it.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from harness.bundle.rules.estimate import Codes, Estimate, Floats, TakeEffect, codes

LEAST_CLUSTERS = 10
NO_SPREAD = 1e-12  # A standard error below this is rounding.

_MOST_DEGREES = 200  # More would move the t quantile by under 1%.


class NoInterval(Exception):
    """Its message is the reason, which a cell records."""


class TooFew(NoInterval):
    pass


class Clusters(NamedTuple):
    """Each row's cluster, in three ways."""

    prompts: Codes
    texts: Codes
    pairs: Codes
    drawn_at_random: tuple[str, ...]  # Which of "prompts" and "texts" are numerous enough in every language.

    @property
    def fewer_then_more(self) -> tuple[Codes, Codes]:
        """The prompts and the texts, with the factor that has fewer clusters first."""
        if len(np.unique(self.texts)) < len(np.unique(self.prompts)):
            return self.texts, self.prompts
        return self.prompts, self.texts


@dataclass(frozen=True)
class VarianceComponents:
    """The independent parts of a total's variance."""

    strata: list[Floats]  # For each stratum, its clusters' influences.
    take_effects: list[TakeEffect]
    drawn_at_random: tuple[str, ...]

    @property
    def standard_error(self) -> float:
        between_takes = sum(effect.variance for effect in self.take_effects)
        return math.sqrt(_variance_of(self.strata) + between_takes)

    @property
    def degrees_of_freedom(self) -> int:
        """By Satterthwaite's approximation (1946): (sum of V_k)^2 / sum(V_k^2 / df_k), rounded down."""
        denominator = 0.0
        for influences in self.strata:
            denominator += _variance_of([influences]) ** 2 / (len(influences) - 1)
        for effect in self.take_effects:
            denominator += effect.variance**2 / effect.degrees_of_freedom
        degrees = int(self.standard_error**4 / denominator + 1e-6)  # 8.9999999 is 9 with a rounding error.
        return min(max(1, degrees), _MOST_DEGREES)


def variance_components(estimate: Estimate) -> VarianceComponents:
    """Raises `TooFew`."""
    clusters = clusters_of(estimate)
    languages = codes(estimate.languages)
    fewer, more = clusters.fewer_then_more
    strata = stratified(estimate.influences, fewer, languages)
    further_strata = stratified(estimate.influences, more, languages)
    pair_strata = stratified(estimate.influences, clusters.pairs, languages)

    added_variance = _variance_of(further_strata) - _variance_of(pair_strata)
    if added_variance > NO_SPREAD**2:
        # Scaled down so that resampling these strata gives just the added variance.
        shrinkage = math.sqrt(added_variance / _variance_of(further_strata))
        strata += [influences * shrinkage for influences in further_strata]

    drawn_at_random = clusters.drawn_at_random
    if estimate.take_effects:
        drawn_at_random = (*drawn_at_random, "takes")
    return VarianceComponents(strata, estimate.take_effects, drawn_at_random)


def clusters_of(estimate: Estimate) -> Clusters:
    """Fewer than ten prompts say too little about all other prompts, so they are taken as given. So are texts."""
    languages = codes(estimate.languages)
    prompts = codes(estimate.prompts)
    texts = codes(estimate.texts)
    pairs = codes(list(zip(estimate.prompts, estimate.texts, strict=True)))

    has_enough_prompts = clusters_in_each_language(prompts, languages) >= LEAST_CLUSTERS
    has_enough_texts = clusters_in_each_language(texts, languages) >= LEAST_CLUSTERS
    if not (has_enough_prompts | has_enough_texts).all():
        raise TooFew("too few rows")

    drawn_at_random = []
    if has_enough_prompts.all():
        drawn_at_random.append("prompts")
    if has_enough_texts.all():
        drawn_at_random.append("texts")
    return Clusters(
        prompts=_or_else_pairs(prompts, has_enough_prompts[languages], pairs),
        texts=_or_else_pairs(texts, has_enough_texts[languages], pairs),
        pairs=pairs,
        drawn_at_random=tuple(drawn_at_random),
    )


def _or_else_pairs(clusters: Codes, row_keeps_its_cluster: np.ndarray, pairs: Codes) -> Codes:
    """A factor that is taken as given ties no rows together, so its rows are clustered only by their pair."""
    first_unused_code = clusters.max() + 1
    return np.where(row_keeps_its_cluster, clusters, first_unused_code + pairs)


def clusters_in_each_language(clusters: Codes, languages: Codes) -> Codes:
    counts = []
    for language in range(languages.max() + 1):
        counts.append(len(np.unique(clusters[languages == language])))
    return np.array(counts, np.intp)


def stratified(influences: Floats, clusters: Codes, languages: Codes) -> list[Floats]:
    """The clusters' influences, by language. Languages that share a cluster are one stratum, so that none is split."""
    strata: list[set[int]] = []
    for language in np.unique(languages):
        members = set(clusters[languages == language].tolist())
        overlapping = [stratum for stratum in strata if not stratum.isdisjoint(members)]
        strata = [stratum for stratum in strata if stratum.isdisjoint(members)]
        strata.append(members.union(*overlapping))
    cluster_influences = np.bincount(clusters, influences).astype(np.float64)
    return [cluster_influences[sorted(stratum)] for stratum in strata]


def _variance_of(strata: list[Floats]) -> float:
    return float(sum(len(influences) * influences.var(ddof=1) for influences in strata))
