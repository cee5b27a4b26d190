"""Further figures over a cell's rows, which stand beside its total."""

import statistics
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from harness.bundle.rows import Row, grouped
from harness.bundle.rules.estimate import RowCounts

REFERENCE_PREFIX = "reference_"
PITCH_MOMENTS = {"pitch-std/1": "std", "pitch-skew/1": "skew", "pitch-kurtosis/1": "kurtosis"}
"""The moment that each rule for pitch is about."""


def _word_errors(rows: Sequence[Row], metric: str) -> dict[str, float]:
    rates = [row.scores[metric] for row in rows]
    rates_up_to_half = [rate for rate in rates if rate <= 0.5]
    words = sum(row.counts[metric]["words"] for row in rows)
    errors = {}
    for kind in ("substitutions", "deletions", "insertions"):
        errors[kind] = sum(row.counts[metric][kind] for row in rows)

    details = {
        "mean": statistics.fmean(rates),
        "median": statistics.median(rates),
        "pooled": sum(errors.values()) / words,
    }
    for kind, count in errors.items():
        details[kind] = count / words
    details["over_half"] = (len(rates) - len(rates_up_to_half)) / len(rates)
    details["mean_capped"] = statistics.fmean(min(rate, 1.0) for rate in rates)
    if rates_up_to_half:
        details["mean_up_to_half"] = statistics.fmean(rates_up_to_half)
    return details


def shape_of(m2: float, m3: float, m4: float) -> dict[str, float]:
    """The deviation, skewness and excess kurtosis, from central moments. With no spread, only the first is defined."""
    if m2 <= 0:
        return {"std": 0.0}
    return {"std": m2**0.5, "skew": m3 / m2**1.5, "kurtosis": m4 / m2**2 - 3}


def pooled_shape(clips: Sequence[RowCounts]) -> dict[str, float]:
    """The shape of all the clips' frames together.

    Each clip's central moments are moved to the overall mean by the binomial theorem, and averaged over frames.
    """

    def column(name: str) -> np.ndarray:
        return np.array([clip.get(name, 0.0) for clip in clips], np.float64)

    frames = column("frames")
    deviations = column("std")
    shifts = column("mean") - np.average(column("mean"), weights=frames)
    m2 = deviations**2
    m3 = column("skew") * deviations**3
    m4 = (column("kurtosis") + 3) * deviations**4
    return shape_of(
        m2=float(np.average(m2 + shifts**2, weights=frames)),
        m3=float(np.average(m3 + 3 * shifts * m2 + shifts**3, weights=frames)),
        m4=float(np.average(m4 + 4 * shifts * m3 + 6 * shifts**2 * m2 + shifts**4, weights=frames)),
    )


def reference_counts(row: Row, metric: str) -> RowCounts:
    """The counts of the row's reference recording, without their prefix. Empty if it has none."""
    counts = {}
    for name, count in row.counts.get(metric, {}).items():
        if name.startswith(REFERENCE_PREFIX):
            counts[name.removeprefix(REFERENCE_PREFIX)] = count
    return counts


def _pitch(moment: str, rows: Sequence[Row], metric: str) -> dict[str, float]:
    """The ground truth is averaged as a system is: within each language, and then over languages."""
    details = {"pooled": pooled_shape([row.counts[metric] for row in rows])[moment]}
    with_reference = [row for row in rows if reference_counts(row, metric)]
    if with_reference:
        language_means = []
        for in_language in grouped(with_reference, lambda row: row.language).values():
            language_means.append(statistics.fmean(reference_counts(row, metric)[moment] for row in in_language))
        details["ground_truth"] = statistics.fmean(language_means)
        references = [reference_counts(row, metric) for row in with_reference]
        details["ground_truth_pooled"] = pooled_shape(references)[moment]
    return details


DETAILS: dict[str, Callable[[Sequence[Row], str], dict[str, float]]] = {
    "word-errors/1": _word_errors,
    **{rule: partial(_pitch, moment) for rule, moment in PITCH_MOMENTS.items()},
}
