"""Rows are the facts of a run: one for each system and utterance."""

from collections import Counter
from collections.abc import Sequence

from pydantic import Field

from harness.records import Record, Sha256

DUPLICATE_FLAG = "duplicate-audio"


class RowInput(Record):
    path: str
    sha256: Sha256 | None  # None: the file is missing or cannot be read


class Exclusion(Record):
    reason: str
    declared: bool


class Row(Record):
    system: str
    id: str
    language: str
    text: str
    source_text: str | None = Field(default=None, exclude_if=lambda text: text is None)
    transcript: str | None
    inputs: dict[str, RowInput]
    scores: dict[str, float]  # A declared exclusion keeps its score here, where one can be computed.
    counts: dict[str, dict[str, int | float]]  # By metric: what pooled totals need.
    flags: tuple[str, ...]
    excluded: dict[str, Exclusion]

    def counts_toward(self, metric: str) -> bool:
        return metric in self.scores and metric not in self.excluded

    def sha256_of(self, kind: str) -> str | None:
        return self.inputs[kind].sha256 if kind in self.inputs else None


def slot_at_fault(reason: str) -> str:
    """A reason that concerns one file ends in its kind, as `missing-prompt` does."""
    return reason.rpartition("-")[2]


def flag_duplicates(rows: Sequence[Row]) -> list[Row]:
    """Flag each row whose generated file has the same bytes as another row's."""
    uses = Counter(row.sha256_of("audio") for row in rows)
    return [
        row.model_copy(update={"flags": tuple(sorted({*row.flags, DUPLICATE_FLAG}))})
        if (digest := row.sha256_of("audio")) and uses[digest] > 1
        else row
        for row in rows
    ]
