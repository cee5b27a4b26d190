"""The record of what produced a bundle's rows, and of the rules by which they add up."""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple, TypeVar

from pydantic import Field

from harness.bundle.pins import ModelRecord
from harness.bundle.rows import Row
from harness.records import Record, Sha256, Words, omitted_if_none

BUNDLE_FORMAT: Literal[3] = 3
LARGEST_SCORE = 1e12
LONGEST_LABEL = 1024

OwnMetricName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
TakeLabel = Annotated[str, Field(pattern=r"^[^/]+$", max_length=LONGEST_LABEL)]  # A name, and never a path.
T = TypeVar("T")


class Ratio(Record):
    """A row's score is the sum of these counts over that one."""

    terms: list[str]
    weight: str


class Scale(Record):
    """How a metric's rows add up, and how its numbers read."""

    label: str
    unit: str = ""  # With `%`, files hold a fraction and people see percent.
    decimals: Annotated[int, Field(ge=0, le=9)] = 3
    better: Literal["lower", "higher"] | None = None
    largest: Annotated[float, Field(le=LARGEST_SCORE)] = LARGEST_SCORE  # No true score is further from 0.
    total: str = "mean/1"
    ratio: Ratio | None = None
    details: str | None = None
    from_transcript: str | None = None  # The rule that gives a row's score from its text and transcript.

    @property
    def title(self) -> str:
        """The label as it is shown. DNSMOS has four scores, and released bundles do not say which in the label."""
        return "DNSMOS P.808" if self.label == "DNSMOS" else self.label

    @property
    def heading(self) -> str:
        return f"{self.title} {self.unit}".strip()

    def scaled(self, value: float) -> float:
        return value * 100 if self.unit == "%" else value

    def shown(self, value: float | None, decimals: int | None = None) -> str:
        if value is None:
            return "n/a"
        if decimals is None:
            decimals = self.decimals
        return f"{self.scaled(value):.{decimals}f}"


class LanguageRules(Record):
    recogniser: str  # A role.
    unit: Literal["word", "character"]
    text_rules: str
    simplified: bool = False  # Whether transcripts are converted to Simplified Chinese.
    aligner: str | None = None  # A role, where the built-in aligner knows the language.


class Shard(NamedTuple):
    number: int  # From 1.
    of: int

    def share_of(self, whole: Sequence[T]) -> Sequence[T]:
        return whole[self.number - 1 :: self.of]


class LicenceNote(Record):
    covers: Words
    licence: Words
    note: str = ""


class HarnessRecord(Record):
    version: str
    commit: str | None
    code_sha256: Sha256


class ContainerRecord(Record):
    image_id: str
    image_id_source: Literal["declared by the launcher"] = "declared by the launcher"


class MergedFrom(Record):
    """A bundle that `merge` added to others, and what it brought."""

    bundle_id: Sha256
    systems: list[str]
    sets: list[str | None]
    metrics: list[str]


class RunRecord(Record):
    """One process's part, as the author's machine reported it. A merged bundle has one for each shard."""

    shard: Shard | None
    merged_from: MergedFrom | None = omitted_if_none()
    finished: str
    harness: HarnessRecord
    python: str
    system: str
    container: ContainerRecord | None
    devices: list[str]
    precision: str  # Each arithmetic that gave a row.
    guards: list[dict[str, str | int | float | bool]] | None = omitted_if_none()  # Only format 1 has these.
    seeds: dict[str, int | str]
    rows: int
    rows_from_cache: int
    packages: dict[str, str]


class NeighbouringAudio(Record):
    """A file of another shard, as this shard's machine had it."""

    system: str
    take: Annotated[int, Field(ge=1)]
    id: str
    samples_sha256: Sha256


class SetRecord(Record):
    name: str | None  # None in a manifest without `sets`.
    sha256: Sha256  # Of the list's file.
    rows: Annotated[int, Field(gt=0, lt=2**32)]
    recognised_as: str | None  # A key of tables/lists.yaml.
    metrics: Annotated[list[str], Field(min_length=1)]
    takes: dict[str, Annotated[int, Field(gt=0)]]  # By system.
    take_labels: dict[str, list[TakeLabel]] | None = omitted_if_none()  # By system, where its takes have names.
    neighbouring_audio: list[NeighbouringAudio] | None = omitted_if_none()  # In a shard, for `merge` to compare.


class ImportRecord(Record):
    """The file of another tool that the transcripts came from."""

    tool: Annotated[str, Field(pattern=r"^[\w.-]{1,40}$")]
    sha256: Sha256
    scores: list[OwnMetricName] | None = omitted_if_none()  # The metrics whose scores were copied from it.


class PluginRecord(Record):
    """The author's own code for one metric. It is never imported because a bundle names it."""

    name: Annotated[str, Field(pattern=r"^[\w.+-]{1,80}$")]  # Of its file or its package, and never a path.
    version: Annotated[str, Field(min_length=1, max_length=80)] | None
    sha256: Sha256  # Of its code, its version and the files that it says that it depends on.


class ExcludedFile(Record):
    system: str
    set: str | None = omitted_if_none()
    id: str
    path: str
    metric: str
    reason: str
    declared: bool


class Provenance(Record):
    format: Literal[2, 3]
    parts: list[str] | None = omitted_if_none()  # The optional parts that a bundle of format 3 uses. See parts.py.
    protocol: str  # With its revision, like every rule here.
    scoring_revision: Annotated[int, Field(ge=1)]
    intervals: str
    settings: dict[str, str]
    our_choices: list[str]  # The settings and roles that the protocol's authors leave open.
    languages: dict[str, LanguageRules]
    scales: dict[str, Scale]  # By metric, and for the preference if there are ratings.
    models: dict[str, ModelRecord]  # By role.
    plugins: dict[OwnMetricName, PluginRecord] | None = omitted_if_none()  # By metric.
    imported: ImportRecord | None
    sets: Annotated[list[SetRecord], Field(min_length=1)]
    inputs_pinned: bool
    ratings_files: list[Sha256]
    runs: Annotated[list[RunRecord], Field(min_length=1)]
    excluded_files: list[ExcludedFile]
    licences: list[LicenceNote]  # Notes, which no check rests on.

    @property
    def metrics(self) -> list[str]:
        return [name for name in self.scales if any(name in each.metrics for each in self.sets)]

    @property
    def stated_metrics(self) -> list[str]:
        """Those whose scores are only the author's word."""
        return (self.imported.scores or []) if self.imported else []

    def is_authors_metric(self, name: str) -> bool:
        return name in (self.plugins or ()) or name in self.stated_metrics

    @property
    def merged_bundles(self) -> int:
        """How many bundles were added together to make this one. The shards of one run count as none."""
        return len({run.merged_from.bundle_id for run in self.runs if run.merged_from})

    def set_named(self, name: str | None) -> SetRecord:
        return next(test_set for test_set in self.sets if test_set.name == name)

    @property
    def shard(self) -> Shard | None:
        """Which part of a run this is, unless it is a whole one."""
        return self.runs[0].shard if len(self.runs) == 1 else None


def excluded_files(rows: Sequence[Row]) -> list[ExcludedFile]:
    """An entry for each exclusion of each row. It names the file at fault, or else the generated file."""
    files = []
    for row in rows:
        for metric, why in row.excluded.items():
            kind = why.file if why.file and why.file in row.inputs else "audio"
            files.append(
                ExcludedFile(
                    system=row.system,
                    set=row.set,
                    id=row.id,
                    path=row.inputs[kind].path,
                    metric=metric,
                    reason=why.reason,
                    declared=why.declared,
                )
            )
    return files
