"""Could the metric have given this row's score and counts? Whatever passes here can be added up."""

import math
from collections.abc import Iterator

from harness.bundle.provenance import LARGEST_SCORE, Provenance, Scale
from harness.bundle.rows import LISTED_FILES, Row
from harness.bundle.rules import tables
from harness.bundle.rules.details import PITCH_MOMENTS, reference_counts
from harness.bundle.rules.estimate import RowCounts, pooled

ROUNDING = 1e-9  # How far the same arithmetic may differ between two machines.

_LEAST_PITCH_DEVIATION = 1e-12  # In Hz. Pitch is tracked in 32 bits, which cannot vary by less.


def score_problems(row: Row, metric: str, provenance: Provenance) -> Iterator[str]:
    scale = provenance.scales[metric]
    score = row.scores[metric]
    counts = row.counts.get(metric, {})
    rules = tables.rules_of(metric)
    role = rules.role_for(provenance.languages[row.language])

    if abs(score) > scale.largest or any(abs(count) > LARGEST_SCORE for count in counts.values()):
        yield f"its {metric} is out of range"
    elif rules.is_out_of_range(score, provenance.models.get(role or "")):
        yield f"its {metric} is {score:g}, which is out of range for that metric"
    elif (not scale.from_transcript and not follows_from_counts(score, counts, scale)) or (
        scale.details in PITCH_MOMENTS and not _has_pitch_counts(row, metric, PITCH_MOMENTS[scale.details])
    ):  # Those have their own check.
        yield f"its {metric} does not follow from its counts"

    if metric not in provenance.stated_metrics:
        for column in rules.columns_under(provenance.settings):
            if column in LISTED_FILES and row.sha256_of(column) is None:
                yield f"it has a {scale.label} and no {column}"


def follows_from_counts(score: float, counts: RowCounts, scale: Scale) -> bool:
    """For a metric that is a ratio of counts. Any other has nothing to follow from."""
    if scale.ratio is None:
        return True
    if any(name not in counts for name in (*scale.ratio.terms, scale.ratio.weight)):
        return False
    numerator, denominator = pooled(score, counts, scale)
    return denominator > 0 and math.isclose(numerator / denominator, score, abs_tol=ROUNDING)


def _has_pitch_counts(row: Row, metric: str, moment: str) -> bool:
    own = row.counts.get(metric, {})
    if own.get(moment) != row.scores[metric] or not _describes_a_pitch_track(own, moment):
        return False
    of_the_reference = reference_counts(row, metric)
    return not of_the_reference or _describes_a_pitch_track(of_the_reference, moment)


def _describes_a_pitch_track(counts: RowCounts, moment: str) -> bool:
    if any(name not in counts for name in ("frames", "mean", "std", moment)):
        return False
    if counts["frames"] < 1 or counts["mean"] < 1:
        return False
    is_steady = counts["std"] == 0
    if is_steady:
        return moment == "std"  # Skew and kurtosis are then undefined.
    return counts["std"] >= _LEAST_PITCH_DEVIATION
