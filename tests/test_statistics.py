import itertools

import numpy as np
import pytest
import scipy.stats

from harness.analysis.significance import holm, permutation_p_value
from harness.bundle.estimate import Estimate
from harness.bundle.intervals import bootstrap_interval, student_interval
from tests.support.bundles import made_up, row

TRIALS, ROWS = 1000, 500


def estimate(values, clusters, languages):
    weights = 1 / (np.bincount(languages)[languages] * (languages.max() + 1))
    means = np.bincount(languages, values) / np.bincount(languages)
    pulls = (values - means[languages]) * weights
    return Estimate(means.mean(), weights, values * weights, pulls, clusters, languages, (values.min(), values.max()))


def skewed(draws, clusters):
    """Like WER: mostly 0, with a long tail, and worse for some prompts. The mean is 0.03."""
    hardness = draws.gamma(2, 0.5, clusters.max() + 1)[clusters]
    return hardness * (draws.random(len(clusters)) < 0.3) * draws.exponential(0.1, len(clusters))


DESIGNS = {
    "100 prompts": (np.arange(ROWS) // 5, np.zeros(ROWS, int)),
    "50 prompts": (np.arange(ROWS) // 10, np.zeros(ROWS, int)),
    "languages with prompts of their own": (
        np.arange(ROWS) // 5,
        np.searchsorted([100, 250], np.arange(ROWS), "right"),
    ),
    "languages that share prompts": (np.arange(ROWS) // 10, np.arange(ROWS) % 5),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_intervals_cover_the_truth(design):
    draws, (clusters, languages) = np.random.default_rng(0), DESIGNS[design]
    intervals = (bootstrap_interval(estimate(skewed(draws, clusters), clusters, languages)) for _ in range(TRIALS))
    assert 0.93 <= sum(low <= 0.03 <= high for low, high in intervals) / TRIALS <= 0.97


def test_equal_systems_are_rarely_called_different_and_unequal_ones_often():
    draws, (clusters, languages) = np.random.default_rng(0), DESIGNS["100 prompts"]

    def share_found(factor, trials):
        sides = (
            [estimate(scale * skewed(draws, clusters), clusters, languages) for scale in (1, factor)]
            for _ in range(trials)
        )
        return sum(permutation_p_value(b.minus(a)) <= 0.05 for a, b in sides) / trials

    assert share_found(1, TRIALS) <= 0.06
    assert share_found(2, 100) > 0.8


def test_the_p_value_is_that_of_all_swaps():
    values = np.array([0.25, 0.25, -0.25, 0.5, 0, 0.25, 0.75, 0.25])
    exact = np.mean([abs(values @ signs) >= values.sum() for signs in itertools.product((1, -1), repeat=8)])
    assert permutation_p_value(estimate(values, np.arange(8), np.zeros(8, int))) == pytest.approx(exact, abs=0.01)


def test_holms_correction():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@pytest.mark.parametrize("listeners", range(2, 32))
def test_the_listeners_interval_is_students(listeners):
    means = list(np.random.default_rng(listeners).uniform(0, 100, listeners))
    assert student_interval(means) == pytest.approx(scipy.stats.ttest_1samp(means, 0).confidence_interval(), abs=0.01)


def test_rows_become_the_estimate_that_the_simulations_use():
    from harness.metrics import METRICS

    values, (clusters, languages) = (
        np.random.default_rng(0).random(ROWS),
        DESIGNS["languages with prompts of their own"],
    )
    rows = [row(n, sim=values[n], prompt=clusters[n], language=("de", "en", "fr")[languages[n]]) for n in range(ROWS)]
    found, expected = Estimate.of(rows, METRICS["sim"], {}), estimate(values, clusters, languages)
    assert (found.value, *found.pulls) == pytest.approx((expected.value, *expected.pulls))
    assert len(set(zip(found.clusters, clusters, strict=True))) == len(set(found.clusters)) == 100


def test_rows_that_share_a_prompt_widen_the_interval():
    def width(prompt_of):
        cell = made_up([row(n, sim=n // 20 / 20, prompt=prompt_of(n)) for n in range(400)]).results.cells[1]
        return cell.high - cell.low

    assert width(lambda n: n // 20) > 4 * width(lambda n: n)


def test_the_mean_and_the_pooled_rate_are_both_given():
    rows = [row(0, "a b", "a x"), row(1, "a " * 18)]
    cell = made_up(rows).results.cells[0]
    assert (cell.value, cell.details["pooled"], cell.details["substitutions"]) == (0.25, 0.05, 0.05)
    assert (cell.low, cell.no_interval) == (None, "too few rows")
    assert made_up(rows, settings={"wer.average": "pooled"}).value("wer") == 0.05


def test_outliers_stay_in_the_mean_and_are_counted():
    cell = made_up([row(n, heard="" if n < 5 else None) for n in range(100)]).results.cells[0]
    assert (cell.value, cell.details["median"], cell.details["over_half"], cell.details["deletions"]) == (
        0.05,
        0,
        0.05,
        0.05,
    )
    assert 0 <= cell.low < 0.05 < cell.high


def test_the_average_weighs_languages_and_its_detail_weighs_rows():
    rows = [row(n, heard="" if n == 0 else None, language="de" if n < 10 else "en") for n in range(100)]
    average = made_up(rows).results.cells[-2]
    assert (average.language, average.value, average.details["mean"]) == ("average", 0.05, 0.01)
