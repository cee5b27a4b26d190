"""How often intervals cover the truth, and how often equal systems are called different, on made-up scores."""

import argparse
from dataclasses import dataclass

import numpy as np

from harness.analysis.significance import p_value, paired_difference
from harness.bundle.provenance import Scale
from harness.bundle.rows import Row, RowInput
from harness.bundle.rules.estimate import Codes, Estimate, Floats
from harness.bundle.rules.intervals import CURRENT_INTERVALS, INTERVALS

TRUTH = 0.03

_EFFECT_SHAPE = 2  # Of a gamma distribution with a mean of 1.
_TAKE_DEVIATION = 0.15


@dataclass(frozen=True)
class Design:
    """By utterance."""

    prompts: Codes
    texts: Codes
    languages: Codes
    takes: int = 1
    take_deviation: float = 0.0

    def rows(self) -> list[Row]:
        rows = []
        for take in range(1, self.takes + 1):
            for number, (prompt, text, language) in enumerate(
                zip(self.prompts, self.texts, self.languages, strict=True)
            ):
                listed = {"id": str(number), "text": str(text), "language": str(language)}
                inputs = {"prompt": RowInput(path="", sha256=f"{prompt:064x}")}
                empty = {"transcript": None, "scores": {}, "counts": {}, "flags": (), "excluded": {}}
                rows.append(Row(system="", take=take, inputs=inputs, **listed, **empty))
        return rows

    def scores(self, draws: np.random.Generator) -> Floats:
        """Like WER: mostly 0, with a long tail, and worse for some prompts and some texts by as much."""
        hardness = np.ones(len(self.prompts))
        for clusters in (self.prompts, self.texts):
            if clusters.max() > 0:
                hardness *= draws.gamma(_EFFECT_SHAPE, 1 / _EFFECT_SHAPE, clusters.max() + 1)[clusters]
        hardness = np.outer(draws.normal(1, self.take_deviation, self.takes), hardness).ravel()
        return hardness * (draws.random(len(hardness)) < 0.3) * draws.exponential(TRUTH / 0.3, len(hardness))


_ROWS = np.arange(1000)
DESIGNS = {
    "crossed: 100 prompts by 10 texts": Design(_ROWS // 10, _ROWS % 10, 0 * _ROWS),
    "crossed: 20 prompts by 50 texts in 5 languages": Design(_ROWS // 50, _ROWS % 50, _ROWS % 5),
    "nested: 100 prompts with 10 texts each": Design(_ROWS // 10, _ROWS, 0 * _ROWS),
    "nested, in 3 languages": Design(_ROWS // 5, _ROWS, np.searchsorted([200, 500], _ROWS, "right")),
    "one voice, 1,000 texts": Design(0 * _ROWS, _ROWS, 0 * _ROWS),
    "3 takes that differ row by row": Design(_ROWS[:300] // 2, _ROWS[:300], 0 * _ROWS[:300], 3),
    "3 takes that also differ as wholes": Design(_ROWS[:300] // 2, _ROWS[:300], 0 * _ROWS[:300], 3, _TAKE_DEVIATION),
}


def simulate(design: Design, trials: int, factor: float = 1.0) -> tuple[float, float]:
    """The share of intervals that cover the truth, and of pairs told apart when B's scores are `factor` times A's."""
    draws, rows = np.random.default_rng(0), design.rows()

    def estimate(times: float) -> Estimate:
        for row, score in zip(rows, (times * design.scores(draws)).tolist(), strict=True):
            row.scores["made up"] = score
        return Estimate.of(rows, "made up", Scale(label="Made up"))

    covered = different = 0
    for _ in range(trials):
        a, b = estimate(1), estimate(factor)
        interval = INTERVALS[CURRENT_INTERVALS](a)
        covered += interval.low <= TRUTH <= interval.high
        different += p_value(paired_difference(a, b)) <= 0.05
    return covered / trials, different / trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    trials = parser.parse_args().trials
    for name, design in DESIGNS.items():
        covered, different = simulate(design, trials)
        print(f"{name}: {covered:.1%} covered, {different:.1%} false alarms", flush=True)


if __name__ == "__main__":
    main()
