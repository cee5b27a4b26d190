"""Measures how often the 95% interval of a MOS holds the true score, in simulated listening tests."""

import argparse
from dataclasses import dataclass

import numpy as np
from scipy.stats import norm

from harness.bundle.rules.opinion import Vote, opinion_interval
from harness.bundle.rules.variance import NoInterval
from harness.cli.table import Table
from harness.cli.terminal import say_tables

SCALE = range(1, 6)


@dataclass(frozen=True)
class Case:
    listeners: int
    utterances: int
    each: int  # The utterances that one listener rates.
    centre: float = 3.7
    listener_deviation: float = 0.4
    utterance_deviation: float = 0.4
    noise: float = 0.6
    languages: int = 1  # Each with listeners and utterances of its own.

    @property
    def true_score(self) -> float:
        """A rating is a normal value, rounded and held to the scale."""
        deviation = float(np.linalg.norm([self.listener_deviation, self.utterance_deviation, self.noise]))
        return 1 + float(norm.sf(np.arange(1.5, 5), self.centre, deviation).sum())


CASES = [
    Case(20, 40, 40),
    Case(20, 100, 20),
    Case(6, 20, 20),
    Case(8, 8, 8),
    Case(30, 10, 10, listener_deviation=0.1, utterance_deviation=0.6),
    Case(5, 60, 60, listener_deviation=0.7, utterance_deviation=0.1),
    Case(16, 40, 10, centre=4.6),
    Case(16, 40, 10, listener_deviation=0, utterance_deviation=0),
    Case(4, 10, 10, languages=3),
]


def simulated_votes(case: Case, draws: np.random.Generator) -> list[Vote]:
    votes = []
    for language in map(str, range(case.languages)):
        of_utterances = draws.normal(case.centre, case.utterance_deviation, case.utterances)
        for listener in range(case.listeners):
            heard = (listener * case.each + np.arange(case.each)) % case.utterances
            felt = (
                of_utterances[heard] + draws.normal(0, case.listener_deviation) + draws.normal(0, case.noise, case.each)
            )
            for utterance, value in zip(heard, np.clip(np.rint(felt), 1, 5), strict=True):
                votes.append(Vote(f"{language} {listener}", f"{language} {utterance}", language, int(value)))
    return votes


def coverage(case: Case, tests: int) -> float:
    draws = np.random.default_rng(0)
    truth = case.true_score
    covered = 0
    for _ in range(tests):
        try:
            interval = opinion_interval(simulated_votes(case, draws), SCALE)
        except NoInterval:
            continue
        covered += interval.low <= truth <= interval.high
    return covered / tests


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tests", type=int, default=2000)
    tests = parser.parse_args().tests
    lines = [[*map(str, vars(case).values()), f"{coverage(case, tests):.1%}"] for case in CASES]
    header = [name.replace("_", " ") for name in vars(CASES[0])]
    say_tables([Table(f"{tests} simulated tests each", [*header, "coverage"], lines)])


if __name__ == "__main__":
    main()
