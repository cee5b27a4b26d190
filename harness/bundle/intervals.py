"""95% intervals: a studentised bootstrap over prompts, stratified by language."""

import math
import statistics
from collections.abc import Sequence

import numpy as np

from harness.bundle.estimate import Codes, Estimate, Floats

BOOTSTRAP_SEED = 0
RESAMPLES = 999
LEAST_CLUSTERS = 10

_TAIL = 25  # (RESAMPLES + 1) * 2.5%
_DRAWS_AT_ONCE = 2**16
_NO_SPREAD = 1e-12
# Student's t at 97.5%, for 1 to 30 degrees of freedom. Importing SciPy for it would double the time `verify` takes.
_STUDENT_T = (
    *(12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646, 2.3060, 2.2622, 2.2281, 2.2010, 2.1788, 2.1604, 2.1448),
    *(2.1314, 2.1199, 2.1098, 2.1009, 2.0930, 2.0860, 2.0796, 2.0739, 2.0687, 2.0639, 2.0595, 2.0555, 2.0518, 2.0484),
    *(2.0452, 2.0423),
)

Interval = tuple[float, float]


class NoInterval(Exception):
    """Holds the reason."""

    @property
    def too_few(self) -> bool:
        return str(self).startswith("too few")


def bootstrap_interval(estimate: Estimate) -> Interval:
    """Studentised, because percentile intervals cover too little of scores as skewed as WER."""
    pairs = np.unique(estimate.clusters * (estimate.languages.max() + 1) + estimate.languages)
    clusters, languages = np.divmod(pairs, estimate.languages.max() + 1)
    if np.bincount(languages).min() < LEAST_CLUSTERS:
        raise NoInterval("too few rows")
    pulls = estimate.by_cluster(estimate.pulls)
    strata = [pulls[members] for members in _strata(clusters, languages)]
    error = math.sqrt(sum(len(stratum) * stratum.var(ddof=1) for stratum in strata))
    if error < _NO_SPREAD:
        raise NoInterval("no spread")
    draws = np.random.RandomState(BOOTSTRAP_SEED)  # NumPy keeps this generator's stream the same in every version.
    shifts, variances = np.sum([_resampled(stratum, draws) for stratum in strata], axis=0)
    pivots = np.sort(shifts / np.sqrt(np.maximum(variances, (error * 1e-4) ** 2)))
    low, high = np.clip(estimate.value - error * pivots[[-_TAIL, _TAIL - 1]], *estimate.bounds)
    return float(low), float(high)


def _strata(clusters: Codes, languages: Codes) -> list[Codes]:
    """The clusters of each language. Languages that share prompts are one stratum, or a prompt would be split."""
    groups: list[set[int]] = []
    for language in np.unique(languages):
        members = set(clusters[languages == language].tolist())
        joined = [group for group in groups if not group.isdisjoint(members)]
        groups = [group for group in groups if group.isdisjoint(members)] + [members.union(*joined)]
    return [np.array(sorted(group), np.intp) for group in groups]


def _resampled(pulls: Floats, draws: np.random.RandomState) -> Floats:
    """For each resample, the sum of the pulls and that sum's estimated variance."""
    count, step = len(pulls), max(1, _DRAWS_AT_ONCE // len(pulls))
    moments = []
    for start in range(0, RESAMPLES, step):
        drawn = pulls.take((draws.random_sample((min(step, RESAMPLES - start), count)) * count).astype(np.intp))
        moments.append([drawn.sum(axis=1), np.einsum("ij,ij->i", drawn, drawn)])
    sums, squares = np.concatenate(moments, axis=1)
    return np.array([sums, (count * squares - sums**2) / (count - 1)])


def student_interval(means: Sequence[float]) -> Interval:
    """For the mean of a few listeners' means, where a bootstrap would be far too narrow."""
    if len(means) < 2:
        raise NoInterval("too few listeners")
    if (spread := statistics.stdev(means)) < _NO_SPREAD:
        raise NoInterval("no spread")
    reach = _STUDENT_T[min(len(means) - 1, len(_STUDENT_T)) - 1] * spread / math.sqrt(len(means))
    return statistics.fmean(means) - reach, statistics.fmean(means) + reach
