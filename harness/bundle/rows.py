"""The facts of a run: a row for each system, take and utterance, and the listeners' ratings."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Annotated, Literal, TypeVar

from pydantic import Field, StringConstraints

from harness.records import Record, Sha256, omitted_if_none

MOST_TEXT_CHARACTERS = 20_000
LISTED_FILES = ("prompt", "source", "reference", "alignment")
"""The kinds of file that a list names. A system gives `audio`, and perhaps its TextGrid, `audio_alignment`."""

Recording = Literal["reference", "source"]
Preference = Annotated[int, Field(ge=0, le=100, strict=True)]
Code = Annotated[str, StringConstraints(pattern=r"^[a-z0-9_-]{1,60}$")]
RowKey = tuple[str, str | None, int, str]  # The system, the set, the take and the ID.
Key = TypeVar("Key", bound=Hashable)
Member = TypeVar("Member")


class RowInput(Record):
    path: str
    sha256: Sha256 | None  # None: the file is missing or cannot be read.
    samples_sha256: Sha256 | None = omitted_if_none()  # The same for the same sound in another lossless format.
    rate: int | None = omitted_if_none()
    seconds: float | None = omitted_if_none()

    @property
    def sound(self) -> str | None:
        """Identifies what the file sounds like. Format 1 recorded only the hash of its bytes."""
        return self.samples_sha256 or self.sha256


class Exclusion(Record):
    reason: str  # The author's words if it is declared, and otherwise a code such as `missing-prompt`.
    declared: bool
    file: Code | None = omitted_if_none()  # The kind of file at fault.


class RequestedEdit(Record):
    """What the list says of an edit, beyond the texts before and after it."""

    kind: Literal["del", "ins", "sub"]
    instruction: Annotated[str, Field(max_length=MOST_TEXT_CHARACTERS)] | None = omitted_if_none()  # If it is judged.


class Row(Record):
    system: str
    set: str | None = None
    take: Annotated[int, Field(ge=1)] = 1
    id: str
    language: str
    text: str
    source_text: str | None = omitted_if_none()
    columns: dict[str, str] | None = omitted_if_none()  # The list's further columns, such as a speaker.
    edit: RequestedEdit | None = omitted_if_none()
    recording: Recording | None = omitted_if_none()  # The system is this recording of the list's own.
    transcript: str | None
    inputs: dict[Code, RowInput]
    scores: dict[str, float]  # A declared exclusion keeps its score here, where one can be computed.
    counts: dict[str, dict[str, int | float]]  # By metric: what pooled totals need.
    flags: tuple[Code, ...]
    excluded: dict[str, Exclusion]

    @property
    def key(self) -> RowKey:
        return self.system, self.set, self.take, self.id

    @property
    def name(self) -> str:
        return row_name(*self.key)

    @property
    def spoken_text(self) -> str:
        """What the audio should say."""
        return (self.source_text or "") if self.recording == "source" else self.text

    def counts_toward(self, metric: str) -> bool:
        return metric in self.scores and metric not in self.excluded

    def sha256_of(self, kind: str) -> str | None:
        return self.inputs[kind].sha256 if kind in self.inputs else None

    def sound_of(self, kind: str) -> str | None:
        return self.inputs[kind].sound if kind in self.inputs else None


class Rating(Record):
    listener: str  # A pseudonym.
    set: str | None = None
    id: str
    language: str
    a: str
    b: str
    preference: Preference  # 0 strongly prefers system `a`, 100 system `b`.


def row_name(system: str, set_name: str | None, take: int, utterance_id: str) -> str:
    parts = [system, set_name, f"take-{take}" if take > 1 else None, utterance_id]
    return "/".join(part for part in parts if part)


def grouped(rows: Iterable[Member], key: Callable[[Member], Key]) -> dict[Key, list[Member]]:
    """In the order in which the keys first appear."""
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)
