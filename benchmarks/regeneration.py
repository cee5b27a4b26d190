"""Measures how often `audit --regenerate` catches picked audio, and fails honest audio, by resampling real scores."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness.audit.paired_test import PairedTotal, judge_totals
from harness.bundle.regeneration_record import GapTest
from harness.cli.table import Table
from harness.cli.terminal import say_tables

SCORES = Path(__file__).parents[1] / "tests" / "known_answers" / "piper-tries.json"
MARGIN = 0.002


@dataclass(frozen=True)
class Case:
    best_of: int  # 1 is an honest author.
    rows: int = 300
    totals: int = 1  # The author picks in the first alone.
    share_picked: float = 1.0


def simulated_audit(tries: np.ndarray, case: Case, draws: np.random.Generator) -> list[GapTest]:
    """Texts are drawn with replacement. The auditor's try is never one that the author chose from."""
    totals = []
    for number in range(case.totals):
        shuffled = draws.permuted(tries[draws.integers(len(tries), size=case.rows)], axis=1)
        is_picked = (draws.random(case.rows) < case.share_picked) & (number == 0)
        recorded = np.where(is_picked, shuffled[:, : case.best_of].min(axis=1), shuffled[:, 0])
        totals.append(PairedTotal(None, "en", "wer", True, MARGIN, recorded / case.rows, shuffled[:, -1] / case.rows))
    return judge_totals(totals, int(draws.integers(2**31)))


def simulate(case: Case, audits: int) -> tuple[float, float, float]:
    """The share of audits that fail; and for the first total, the mean gap and the mean gap that could be missed."""
    tries = np.array(json.loads(SCORES.read_text())["wer"])
    draws = np.random.default_rng(0)
    results = [simulated_audit(tries, case, draws) for _ in range(audits)]
    failed = [any(test.finding == "better than the system" for test in tests) for tests in results]
    gaps = [tests[0].gap for tests in results]
    could_miss = [tests[0].could_miss for tests in results if tests[0].could_miss is not None]
    return float(np.mean(failed)), float(np.mean(gaps)), float(np.mean(could_miss))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--audits", type=int, default=2000)
    audits = parser.parse_args().audits
    cases = [Case(1), Case(1, totals=6), Case(1, rows=30, totals=22), Case(4), Case(4, totals=6), Case(4, rows=100)]
    cases += [Case(2), Case(4, share_picked=0.75), Case(4, share_picked=0.5)]
    lines = []
    for case in cases:
        failed, gap, could_miss = simulate(case, audits)
        design = [str(case.best_of), f"{case.share_picked:.0%}", str(case.rows), str(case.totals)]
        lines.append([*design, f"{failed:.2%}", f"{100 * gap:.2f}", f"{100 * could_miss:.2f}"])
    header = ["Best of", "In this share of rows", "Rows a total", "Totals", "Audits that fail", "Gap", "Could miss"]
    say_tables([Table(f"{audits} audits each; WER points", header, lines)])


if __name__ == "__main__":
    main()
