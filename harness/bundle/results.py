"""What `results.json` holds. All of it is derived from the rows, the ratings and the provenance."""

from typing import Literal

from harness.bundle.origins import AudioOrigin
from harness.records import Record, omitted_if_none

AVERAGE = "average"

Status = Literal["complete", "incomplete", "shard"]


class Cell(Record):
    system: str
    against: str | None = omitted_if_none()  # For a preference: the system at 0, where `system` is at 100.
    set: str | None = omitted_if_none()
    language: str
    metric: str
    value: float | None  # With takes, their mean.
    low: float | None = None
    high: float | None = None
    interval_over: list[str] | None = omitted_if_none()
    no_interval: str | None = omitted_if_none()
    takes: list[float] | None = omitted_if_none()  # The total of each take that has one, if there are several takes.
    deviation: float | None = omitted_if_none()  # Their sample standard deviation.
    scored: int
    excluded: int
    declared: int = 0  # Of the excluded.
    copies: int = 0  # Of the scored.
    value_with_excluded: float | None = omitted_if_none()  # Only if every declared row has a score.
    without_languages: list[str] | None = omitted_if_none()  # For an average: the list's that have no score.
    like_for_like: float | None = omitted_if_none()  # The average over the languages that every system has.
    details: dict[str, float] = {}


class Coverage(Record):
    """In rows, of which there is one for each system, take and utterance."""

    rows: int
    declared: int  # Left out of some metric, and only by the manifest.
    undeclared: int
    copies: int

    @property
    def left_out(self) -> int:
        return self.declared + self.undeclared


class Standing(Record):
    """What one set's numbers can be compared with."""

    set: str | None
    known_list: str | None  # The title of a recognised list.
    departures: list[str]  # From the protocol's official models and settings.
    coverage: Coverage
    merged_bundles: int | None = omitted_if_none()  # How many were added together to make this one.
    audio: list[AudioOrigin] | None = omitted_if_none()  # One for each system, if any has a generation record.
    comparable: bool  # The official scorer, on every row of the list.
    fingerprint: str


class Results(Record):
    format: Literal[2, 3]
    status: Status
    comparable: bool
    departures: list[str]
    fingerprint: str
    sets: list[Standing]
    cells: list[Cell]
    flags: dict[str, int]  # The number of rows with each.

    def standing_of(self, set_name: str | None) -> Standing:
        return next(standing for standing in self.sets if standing.set == set_name)
