"""What `audit --regenerate` found: how a bundle's scores compare with those of the auditor's fresh audio."""

from typing import Literal

from pydantic import JsonValue

from harness.bundle.generation import Driver, Effect
from harness.records import Record

GapFinding = Literal["better than the system", "no gap shown", "too few rows"]


def is_a_gap(gap: float, margin: float, p_value: float, level: float) -> bool:
    """The one rule by which a total fails."""
    is_beyond_chance = p_value <= level
    is_beyond_margin = gap > margin
    return is_beyond_chance and is_beyond_margin


class GapTest(Record):
    """One total, over the drawn rows that have a score on both sides. As in every file, WER is a fraction."""

    set: str | None
    language: str
    metric: str
    rows: int  # Of the list. One that was drawn in several takes counts once.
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

    @property
    def shows_a_gap(self) -> bool:
        return self.finding == "better than the system" or is_a_gap(self.gap, self.margin, self.p_value, self.level)


class DescribedSystem(Record):
    """With what is private hidden, as in a generation record."""

    driver: Driver
    system: str | None
    options: dict[str, JsonValue]
    streamed: bool


class RegeneratedSet(Record):
    set: str | None
    recorded: DescribedSystem | None  # None: the bundle has no generation record for this set.
    unlike_the_record: list[str]  # Each is an innocent cause that a gap could have.
    left_out: int  # Rows that the bundle excludes from a metric. No test covers those scores.
    replayed: int  # Rows that were also generated with their recorded seeds.
    identical: int  # Of those, the ones with the recorded samples.


class Regeneration(Record):
    system: str  # The bundle's name for it.
    supplied: DescribedSystem  # The auditor's. The verdict is about this system, and no other.
    effects: dict[str, Effect]
    fresh_seed: int  # Each drawn row's seed follows from it, as in `generate --seed`.
    sets: list[RegeneratedSet]
    tests: list[GapTest]

    @property
    def gaps(self) -> list[GapTest]:
        return [test for test in self.tests if test.shows_a_gap]

    @property
    def fails(self) -> bool:
        """A gap is held against the bundle only where the auditor ran the system as the bundle records."""
        as_recorded = {each.set for each in self.sets if each.recorded is not None and not each.unlike_the_record}
        return any(test.set in as_recorded for test in self.gaps)

    @property
    def shows_no_gap(self) -> bool:
        """Replayed seeds play no part, since an author can record the seed that won."""
        every_test_could_fail = all(test.finding != "too few rows" for test in self.tests)
        return bool(self.tests) and every_test_could_fail and not self.gaps
