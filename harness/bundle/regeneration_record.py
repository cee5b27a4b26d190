"""What `audit --regenerate` found: how a bundle's scores compare with those of the auditor's fresh audio."""

from typing import Literal

from harness.records import Record

GapFinding = Literal["better than the system", "no gap shown", "too few rows"]


class GapTest(Record):
    """One total, over the drawn rows that have a score on both sides. As in every file, WER is a fraction."""

    set: str | None
    language: str
    metric: str
    rows: int
    rows_that_differ: int
    recorded: float
    regenerated: float
    gap: float  # Positive where the bundle is better than the fresh audio.
    low: float | None  # The gap's 95% interval.
    high: float | None
    p_value: float  # One-sided: the chance of so large a gap if both sides came from one system.
    level: float  # The largest p-value that is beyond chance, given the number of totals that were tested.
    margin: float
    could_miss: float | None  # A gap of this size is caught about 95% of the time. None if no row differs.
    finding: GapFinding
