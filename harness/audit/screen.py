"""Chooses the rows whose claims look too good beside what the small models make of the same audio.

A few hidden failures can move a total, and a random sample seldom holds them. The screen only chooses rows for the
recorded model to score, and never fails one. This module is pure.
"""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from harness.bundle.rows import Row, RowKey, grouped
from harness.bundle.rules import tables
from harness.bundle.rules.estimate import Floats

MOST_SUSPECTS = 300

_SUSPICIOUS = 2.0  # In robust standard deviations.
_LEAST_WER_SPREAD = 0.1  # One word in a short sentence, which the small model often mishears.
_LEAST_SIM_SPREAD = 0.02
_LEAST_ROWS_FOR_A_NORM = 10
_TOO_WEAK = 0.35  # The small model's usual excess of WER, above which half a lost sentence no longer stands out.


class Screened(NamedTuple):
    claimed: Row
    by_small_models: Row


def suspects(rows: Sequence[Screened], same_model_for: Collection[str] = ()) -> list[Row]:
    """All the suspicious rows as the bundle has them, the most suspicious first.

    For the metrics in `same_model_for`, the small model is the recorded one, so any difference is suspicious.
    """
    suspicion: dict[RowKey, float] = {}
    for metric, measure in ((tables.WER, _wer_suspicion), ("sim", _sim_suspicion)):
        for group in _comparable_groups(rows, metric):
            claimed = np.array([row.claimed.scores[metric] for row in group])
            screened = np.array([row.by_small_models.scores[metric] for row in group])
            levels = measure(claimed, screened)
            if metric in same_model_for:
                differs = np.abs(claimed - screened) > tables.rules_of(metric).tolerance
                levels = np.where(differs, np.maximum(levels, 0) + _SUSPICIOUS + 1, 0)
            for row, level in zip(group, levels.tolist(), strict=True):
                suspicion[row.claimed.key] = max(level, suspicion.get(row.claimed.key, 0.0))
        for row in rows:
            if metric in row.claimed.scores and metric in row.by_small_models.excluded:
                suspicion[row.claimed.key] = math.inf  # The bundle scores a file that the small model cannot.
    suspicious = [row.claimed for row in rows if suspicion.get(row.claimed.key, 0.0) > _SUSPICIOUS]
    return sorted(suspicious, key=lambda row: -suspicion[row.key])


def _comparable_groups(rows: Sequence[Screened], metric: str) -> list[list[Screened]]:
    """The small models are weaker on some languages, sets and systems than on others, so each has its own norm."""
    both_scored = [row for row in rows if metric in row.claimed.scores and metric in row.by_small_models.scores]
    return list(grouped(both_scored, lambda row: (row.claimed.system, row.claimed.set, row.claimed.language)).values())


def _wer_suspicion(claimed: Floats, screened: Floats) -> Floats:
    """How unusual the small model's excess of errors is. Past 100% its errors are mostly its own runaways."""
    excess = np.minimum(screened, 1) - np.minimum(claimed, 1)
    if len(excess) < _LEAST_ROWS_FOR_A_NORM:
        return np.asarray(excess / _LEAST_WER_SPREAD, np.float64)
    return _standardised(excess, _LEAST_WER_SPREAD)


def _sim_suspicion(claimed: Floats, screened: Floats) -> Floats:
    """Two speaker models have different scales, so each is measured against its own median and spread."""
    difference = _standardised(claimed, _LEAST_SIM_SPREAD) - _standardised(screened, _LEAST_SIM_SPREAD)
    return difference / math.sqrt(2)  # The deviation of that difference if the two models were unrelated.


def _standardised(values: Floats, least_spread: float) -> Floats:
    """By the median and the median absolute deviation, which the outliers that are sought do not move."""
    median = float(np.median(values))
    spread = 1.4826 * float(np.median(np.abs(values - median)))  # This equals the deviation of a normal distribution.
    return (values - median) / max(spread, least_spread)


def weak_languages(rows: Sequence[Screened]) -> list[str]:
    """Those in which the small recogniser mishears so much of ordinary speech that a failure does not stand out."""
    weak = set()
    for group in _comparable_groups(rows, tables.WER):
        excess = [row.by_small_models.scores[tables.WER] - row.claimed.scores[tables.WER] for row in group]
        if len(group) >= _LEAST_ROWS_FOR_A_NORM and np.median(excess) > _TOO_WEAK:
            weak.add(group[0].claimed.language)
    return sorted(weak)
