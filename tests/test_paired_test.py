"""The test behind `audit --regenerate`, on real Piper scores and on cases with known answers."""

import itertools

import numpy as np
import pytest

from benchmarks.regeneration import Case, simulate
from harness.audit.paired_test import PairedTotal, judge_totals, sign_flip_p_value


def judged(recorded, regenerated, margin=0.002, lower_is_better=True, among=1):
    shares = [np.array(scores, float) / len(scores) for scores in (recorded, regenerated)]
    return judge_totals([PairedTotal(None, "en", "wer", lower_is_better, margin, *shares)] * among, seed=0)[0]


def test_best_of_four_is_caught_and_honest_audio_is_not():
    assert simulate(Case(best_of=4), audits=100)[0] >= 0.99
    assert simulate(Case(best_of=1, totals=3), audits=1000)[0] <= 0.01


def test_a_gap_of_the_size_that_could_be_missed_is_mostly_caught():
    caught, gap, could_miss = simulate(Case(best_of=4, share_picked=0.6), audits=100)
    assert gap == pytest.approx(could_miss, rel=0.1)
    assert 0.88 <= caught < 1


def test_the_p_value_is_that_of_trying_every_sign():
    differences = np.array([0.3, 0.1, 0.1, 0.2, -0.1, 0.25, 0.1, 0.4, -0.2, 0.1, 0.3, 0.1])
    sums = np.array(list(itertools.product([1, -1], repeat=12))) @ differences
    exact = np.mean(sums >= differences.sum() - 1e-12)
    estimates = [sign_flip_p_value(differences, 0.005, np.random.default_rng(seed)) for seed in range(20)]
    assert np.mean(estimates) == pytest.approx(exact, rel=0.1)


def test_a_gap_fails_only_beyond_both_chance_and_the_margin():
    assert judged([0.1] * 50, [0.11] * 50).finding == "better than the system"
    assert judged([0.1] * 50, [0.11] * 50, margin=0.02).finding == "no gap shown"
    assert judged([0.1] * 50, [0.1] * 49 + [30]).finding == "no gap shown"


def test_only_a_bundle_that_is_better_fails():
    assert judged([0.7] * 50, [0.6] * 50).finding == "no gap shown"
    test = judged([0.7] * 50, [0.6] * 50, lower_is_better=False)
    assert (test.finding, test.gap) == ("better than the system", pytest.approx(0.1))


def test_a_sample_that_could_never_fail_does_not_pass():
    assert judged([0] * 7, [1] * 7).finding == "too few rows"
    assert judged([0] * 9, [1] * 9).finding == "better than the system"
    assert judged([0] * 9, [1] * 9, among=4).finding == "too few rows"
    same = judged([0.1] * 3, [0.1] * 3)
    assert (same.finding, same.rows_that_differ, same.could_miss, same.low) == ("no gap shown", 0, None, None)


def test_seven_replaced_failures_do_not_pass():
    test = judged([0.0] * 12, [1.0] * 7 + [0.0] * 5)
    assert (test.finding, test.rows_that_differ) == ("too few rows", 7)
    assert judged([0.0] * 12, [1.0] * 10 + [0.0] * 2).finding == "better than the system"
