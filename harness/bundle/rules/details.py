"""Further figures over a cell's rows, to stand beside its total."""

import statistics
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from harness.bundle.rows import Row, grouped
from harness.bundle.rules.estimate import Counts

REFERENCE_PREFIX = "reference_"


def _word_errors(rows: Sequence[Row], metric: str) -> dict[str, float]:
    rates = [row.scores[metric] for row in rows]
    up_to_half = [rate for rate in rates if rate <= 0.5]
    words = sum(row.counts[metric]["words"] for row in rows)
    errors = {}
    for kind in ("substitutions", "deletions", "insertions"):
        errors[kind] = sum(row.counts[metric][kind] for row in rows)
    return {
        "mean": statistics.fmean(rates),
        "median": statistics.median(rates),
        "pooled": sum(errors.values()) / words,
        **{kind: count / words for kind, count in errors.items()},
        "over_half": (len(rates) - len(up_to_half)) / len(rates),
        "mean_capped": statistics.fmean(min(rate, 1.0) for rate in rates),
        **({"mean_up_to_half": statistics.fmean(up_to_half)} if up_to_half else {}),
    }


def shape_of(m2: float, m3: float, m4: float) -> dict[str, float]:
    """From central moments. Skew and excess kurtosis are absent where there is no spread."""
    if m2 <= 0:
        return {"std": 0.0}
    return {"std": m2**0.5, "skew": m3 / m2**1.5, "kurtosis": m4 / m2**2 - 3}


def pooled_shape(clips: Sequence[Counts]) -> dict[str, float]:
    """The moments of all the clips' frames together, from each clip's own."""
    frames, means, std, skew, kurtosis = (
        np.array([clip.get(name, 0.0) for clip in clips]) for name in ("frames", "mean", "std", "skew", "kurtosis")
    )
    shift = means - np.average(means, weights=frames)
    m2, m3, m4 = std**2, skew * std**3, (kurtosis + 3) * std**4
    about_the_whole = (
        m2 + shift**2,
        m3 + 3 * shift * m2 + shift**3,
        m4 + 4 * shift * m3 + 6 * shift**2 * m2 + shift**4,
    )
    return shape_of(*(float(np.average(moment, weights=frames)) for moment in about_the_whole))


def _reference_counts(row: Row, metric: str) -> Counts:
    counts = row.counts[metric]
    return {name.removeprefix(REFERENCE_PREFIX): counts[name] for name in counts if name.startswith(REFERENCE_PREFIX)}


def _pitch(moment: str, rows: Sequence[Row], metric: str) -> dict[str, float]:
    """The ground truth is averaged as a system is: within each language, and then over languages."""
    details = {"pooled": pooled_shape([row.counts[metric] for row in rows])[moment]}
    recorded = [row for row in rows if _reference_counts(row, metric)]
    if recorded:
        means = []
        for own in grouped(recorded, lambda row: row.language).values():
            means.append(statistics.fmean(_reference_counts(row, metric)[moment] for row in own))
        details["ground_truth"] = statistics.fmean(means)
        details["ground_truth_pooled"] = pooled_shape([_reference_counts(row, metric) for row in recorded])[moment]
    return details


DETAILS: dict[str, Callable[[Sequence[Row], str], dict[str, float]]] = {
    "word-errors/1": _word_errors,
    "pitch-std/1": partial(_pitch, "std"),
    "pitch-skew/1": partial(_pitch, "skew"),
    "pitch-kurtosis/1": partial(_pitch, "kurtosis"),
}
