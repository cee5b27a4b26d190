"""The record of a bundle's listening tests: how each was designed, and what each listener answered."""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from harness.bundle.provenance import Provenance, Scale
from harness.files import sha256_json
from harness.records import Record, Sha256, omitted_if_none

TestKind = Literal["preference", "mos", "cmos", "smos"]
Value = Annotated[int, Field(ge=-100, le=100, strict=True)]
Count = Annotated[int, Field(ge=0, lt=2**32)]

OPINION_RULE = "listeners-and-utterances/1"
MOST_QUESTION_CHARACTERS = 500


class KindOfTest(NamedTuple):
    values: range
    compares_two: bool

    def from_the_other_side(self, value: int) -> int:
        """The same answer about a pair whose two clips have changed places."""
        return self.values[0] + self.values[-1] - value


KINDS: dict[TestKind, KindOfTest] = {
    "preference": KindOfTest(range(101), compares_two=True),
    "mos": KindOfTest(range(1, 6), compares_two=False),
    "cmos": KindOfTest(range(-3, 4), compares_two=True),
    "smos": KindOfTest(range(1, 6), compares_two=False),
}

OPINION_SCALES: dict[str, Scale] = {
    "mos": Scale(label="MOS", decimals=2, better="higher", largest=5, total=OPINION_RULE),
    "cmos": Scale(label="CMOS", decimals=2, largest=3, total=OPINION_RULE),
    "smos": Scale(label="SMOS", decimals=2, better="higher", largest=5, total=OPINION_RULE),
}
"""The preference is not among them. Its ratings are in a file of their own, and have their own rule."""

OPINION_NOT_MEASURED = (
    "A score from a listening test is what these listeners said of these clips. It does not compare with one from "
    "another test, and nothing in a bundle can show who listened."
)


def is_opinion(metric: str, provenance: Provenance) -> bool:
    """A plug-in or an imported file may give rows a score of the same name, which is no listening test."""
    return metric in OPINION_SCALES and metric not in provenance.metrics


class AttentionCheck(Record):
    """A trial whose answer is known."""

    method: Literal["instruction", "noise", "same-clip"]
    accepted: Annotated[list[Value], Field(min_length=1)]


class DrawnRows(Record):
    set: str | None
    language: str
    rows: Count


class Levelling(Record):
    lufs: int
    clips: Count
    quieter: Count  # Those that stay below the target, since they would otherwise clip or are silent.


class Design(Record):
    """All that is fixed when a test is made. Each listener's file repeats it."""

    kind: TestKind
    question: Annotated[str, Field(max_length=MOST_QUESTION_CHARACTERS)]
    seed: Annotated[int, Field(gt=-(2**53), lt=2**53)]  # The page's JavaScript has to repeat it exactly.
    drawn: list[DrawnRows]
    trials: Count
    trials_sha256: Sha256
    per_listener: Count  # Without the attention checks.
    links: Count
    levelling: Levelling | None
    checks: list[AttentionCheck]
    most_failed_checks: Count  # A listener who fails more is dropped.

    @property
    def id(self) -> str:
        return sha256_json(self.model_dump(mode="json"))

    @property
    def series(self) -> str:
        """The same for a test that was made again in the same way, after a system or a missing clip was added."""
        kept = self.model_dump(
            mode="json", include={"kind", "question", "seed", "drawn", "checks", "most_failed_checks"}
        )
        return sha256_json([kept, self.levelling and self.levelling.lufs])


class CheckAnswer(Record):
    """One that the listener never reached is absent."""

    number: Count  # Its place in the design's checks, from 0.
    value: Value | None  # None: the listener passed it over, which counts as failing it.


class Opinion(Record):
    set: str | None = omitted_if_none()
    id: str
    language: str
    system: str
    against: str | None = omitted_if_none()  # In CMOS. Above 0, `system` was the better.
    value: Value


class Listener(Record):
    file: Sha256
    link: Count
    checks: list[CheckAnswer]
    opinions: list[Opinion]  # Also those of a listener who is dropped. Empty in a preference test.


class ListeningTest(Record):
    design: Design
    listeners: Annotated[list[Listener], Field(min_length=1)]

    def failed_checks(self, listener: Listener) -> int:
        return sum(answer.value not in self.design.checks[answer.number].accepted for answer in listener.checks)

    def is_dropped(self, listener: Listener) -> bool:
        return self.failed_checks(listener) > self.design.most_failed_checks


class ListeningFile(Record):
    tests: Annotated[list[ListeningTest], Field(min_length=1)]


def scales_of(tests: Sequence[ListeningTest]) -> dict[str, Scale]:
    kinds = {test.design.kind for test in tests}
    return {kind: scale for kind, scale in OPINION_SCALES.items() if kind in kinds}
