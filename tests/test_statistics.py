import itertools

import numpy as np
import pytest
import scipy.stats

from benchmarks.coverage import DESIGNS, simulate
from harness import api
from harness.analysis.significance import holm, swap_test
from harness.bundle.rules.preference import listeners_interval
from harness.bundle.rules.student import t_quantile, two_sided_tail
from tests.support.bundles import made_up, row


@pytest.mark.parametrize("design", DESIGNS)
def test_intervals_cover_the_truth_and_equal_systems_are_rarely_called_different(design):
    covered, false_alarms = simulate(DESIGNS[design], trials=500)
    assert 0.92 <= covered <= 0.985
    assert false_alarms <= 0.07


def test_unequal_systems_are_often_told_apart():
    assert simulate(DESIGNS["nested: 100 prompts with 10 texts each"], trials=100, factor=2)[1] > 0.8


def test_the_p_value_is_that_of_all_swaps():
    values = np.array([0.25, 0.25, -0.25, 0.5, 0, 0.25, 0.75, 0.25])
    exact = np.mean([abs(values @ signs) >= values.sum() for signs in itertools.product((1, -1), repeat=8)])
    assert swap_test(values) == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize("degrees", [1, 2, 3, 10, 31, 200])
def test_students_distribution_is_scipys(degrees):
    assert t_quantile(degrees) == pytest.approx(scipy.stats.t.ppf(0.975, degrees), abs=1e-9)
    assert two_sided_tail(1.7, degrees) == pytest.approx(2 * scipy.stats.t.sf(1.7, degrees), abs=1e-9)


def test_holms_correction():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@pytest.mark.parametrize("listeners", [2, 3, 9, 31, 60])
def test_the_listeners_interval_is_students(listeners):
    means = list(np.random.default_rng(listeners).uniform(49, 52, listeners))
    assert listeners_interval(means)[:2] == pytest.approx(scipy.stats.ttest_1samp(means, 0).confidence_interval())


@pytest.mark.parametrize("shared", ["prompt", "text"])
def test_rows_that_share_a_prompt_or_a_text_widen_the_interval(shared):
    def width(cluster_of):
        apart = [{"prompt": n, "text": f"word{n}"} | {shared: f"word{cluster_of(n)}"} for n in range(400)]
        cell = made_up([row(n, sim=n // 20 / 20, **apart[n]) for n in range(400)]).results.cells[1]
        return cell.high - cell.low

    assert width(lambda n: n // 20) > 4 * width(lambda n: n)


def test_one_voice_over_many_texts_gets_an_interval_and_a_verdict():
    def system(name, every):
        return [row(n, f"a b {n}", "a" if n % every == 0 else None, name, prompt=0) for n in range(1000)]

    bundle = made_up([*system("a", 4), *system("b", 8)])
    cell = bundle.results.cells[0]
    assert (cell.interval_over, cell.low < cell.value < cell.high) == (["texts"], True)
    assert api.compare((bundle, "a"), (bundle, "b")).cells[0].verdict == "B is better"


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
