"""What an audit found."""

from typing import Literal

from harness.bundle.archive import Files
from harness.bundle.contents import AUDIT
from harness.bundle.findings import Failure, Finding, FromLaterVersion
from harness.bundle.parsing import Parser
from harness.bundle.provenance import ContainerRecord, HarnessRecord, Scale
from harness.bundle.regeneration_record import Regeneration
from harness.records import Record, Sha256, omitted_if_none

Outcome = Literal["passed", "failed", "inconclusive", "stopped early"]


class AuditedList(Record):
    set: str | None
    file: str
    named_by: Literal["the auditor", "the bundle"]
    sha256: Sha256
    rows: int
    known_list: str | None

    def description(self, with_hash: bool) -> str:
        what = f"{self.known_list or 'not a recognised list'}, {self.rows:,} rows"
        if with_hash:
            what += f", SHA-256 {self.sha256}"
        return f"List: {self.file}, named by {self.named_by} ({what})."


class RowFinding(Record):
    system: str
    set: str | None = omitted_if_none()
    take: int = 1
    id: str
    differences: list[str]
    claimed_transcript: str | None
    found_transcript: str | None


class SampleTotal(Record):
    system: str
    set: str | None = omitted_if_none()
    metric: str
    rows: int
    claimed: float | None
    found: float | None
    claimed_excluded: int
    found_excluded: int


class TieWorth(Record):
    """How far one of the bundle's totals would move with the auditor's side of each excused near-tie."""

    system: str
    set: str | None = omitted_if_none()
    metric: str
    ties: int
    points: float  # In the table's units. Above 0, the ties flatter the system.


class ScreenRecord(Record):
    """What the small models did with the rows that the random sample left."""

    models: dict[str, str]
    metrics: list[str]
    screened: int
    suspicious: int
    rescored: int  # Of the suspicious rows, by the recorded models.
    weak_languages: list[str]  # Where a failure would not stand out from the small recogniser's own errors.


class AuditRecord(Record):
    format: Literal[1, 2, 3]  # The earlier formats lack some of the fields that have a default.
    bundle_id: Sha256
    fingerprint: str
    standing: str  # The audited bundle's own.
    outcome: Outcome
    finished: str
    harness: HarnessRecord
    container: ContainerRecord | None
    devices: list[str]
    models: dict[str, str] = {}
    lists: list[AuditedList] = []
    skipped_systems: list[str] = []
    seed: int
    seed_by_hand: bool | None = None  # None: the record does not say.
    rows: int  # Of the systems that were audited.
    rescored: int  # Of the random sample.
    chance_to_find_one_percent: float
    screen: ScreenRecord | None = None
    scales: dict[str, Scale] = {}  # Of the metrics that were scored again.
    tolerances: dict[str, float]
    input_faults: list[str]
    unchecked: list[str] = []
    reread: list[str] = []  # What today's rules, or the auditor's decoder, find that the author's run could not.
    moved_by_rereading: list[str] = []  # What that changes in the standing or the totals.
    differing: list[RowFinding]
    inconclusive: list[RowFinding] = []
    near_ties: list[RowFinding]
    worth_of_ties: list[TieWorth] = []
    ties_beyond_chance: list[str] = []
    totals: list[SampleTotal]
    regeneration: Regeneration | None = omitted_if_none()  # With it, `rescored` counts rows of fresh audio.

    @property
    def due_outcome(self) -> Outcome:
        """The outcome that the record's own findings give. Only the auditor knows whether the audit was stopped."""
        if self.input_faults or self.differing or self.ties_beyond_chance:
            return "failed"
        if self.regeneration and not self.regeneration.shows_no_gap:
            return "failed" if self.regeneration.fails else "inconclusive"
        if self.inconclusive or self.unchecked or self.moved_by_rereading:
            return "inconclusive"
        if self.outcome == "stopped early" or self.rescored < 1:
            return "stopped early"
        return "passed"

    @property
    def summary(self) -> list[str]:
        lines = [f"An audit of bundle {self.bundle_id}: {self.outcome}, {self.rescored} of {self.rows} rows re-scored."]
        if self.regeneration:
            lines = [
                f"An audit of bundle {self.bundle_id}: {self.outcome}. {self.rescored} of the {self.rows} rows of "
                f"{self.regeneration.system} were generated again by the auditor's own system, and scored. "
                "The author's audio was not checked."
            ]
        lines += [each.description(with_hash=True) for each in self.lists]
        if self.skipped_systems:
            lines.append(f"These systems were not audited: {', '.join(self.skipped_systems)}.")
        return lines + self.cautions

    @property
    def cautions(self) -> list[str]:
        """What makes the sample less than random."""
        lines = []
        if self.regeneration and self.seed_by_hand:
            lines.append(f"The seed, {self.seed}, was chosen by hand, so whoever chose it could know the fresh audio.")
        elif self.rescored < self.rows and self.seed_by_hand:
            lines.append(
                f"The seed, {self.seed}, was chosen by hand, so whoever chose it could know the sample's rows."
            )
        if self.rescored < self.rows and self.seed_by_hand is None:
            lines.append("The record does not say whether its seed was drawn at random or chosen by hand.")
        return lines


def read_audit_record(files: Files) -> tuple[AuditRecord, list[Finding]]:
    """Raises `CheckFailed` for a malformed record."""
    parser = Parser(files)
    record = parser.record(AuditRecord, AUDIT)
    findings: list[Finding] = [*parser.unknown_fields]
    findings += [FromLaterVersion(f"the file {name}") for name in sorted(files) if name != AUDIT]
    # A later field may hold a finding of its own, but none can turn a finding that we know into a pass.
    is_explained_by_a_later_field = bool(findings) and record.outcome != "passed"
    if record.outcome != record.due_outcome and not is_explained_by_a_later_field:
        findings.append(Failure(f"{AUDIT}: its outcome does not follow from its findings"))
    return record, findings
