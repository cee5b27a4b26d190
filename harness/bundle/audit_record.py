"""What an audit found."""

from typing import Literal

from harness.bundle.archive import Files
from harness.bundle.contents import AUDIT
from harness.bundle.findings import Failure, Finding, FromLaterVersion
from harness.bundle.parsing import Parser
from harness.bundle.provenance import ContainerRecord, HarnessRecord
from harness.records import Record, Sha256, omitted_if_none

Outcome = Literal["passed", "failed", "inconclusive", "stopped early"]


class AuditedList(Record):
    set: str | None
    file: str
    named_by: Literal["the auditor", "the bundle"]
    sha256: Sha256
    rows: int
    known_list: str | None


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


class AuditRecord(Record):
    format: Literal[1, 2, 3]  # Format 1 lacks the fields that have a default.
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
    rows: int  # Of the systems that were audited.
    rescored: int
    chance_to_find_one_percent: float
    tolerances: dict[str, float]
    input_faults: list[str]
    unchecked: list[str] = []
    differing: list[RowFinding]
    inconclusive: list[RowFinding] = []
    near_ties: list[RowFinding]
    totals: list[SampleTotal]

    @property
    def summary(self) -> list[str]:
        lines = [f"An audit of bundle {self.bundle_id}: {self.outcome}, {self.rescored} of {self.rows} rows re-scored."]
        for each in self.lists:
            what = f"{each.known_list or 'not a recognised list'}, {each.rows:,} rows, SHA-256 {each.sha256}"
            lines.append(f"List: {each.file}, named by {each.named_by} ({what}).")
        if self.skipped_systems:
            lines.append(f"These systems were not audited: {', '.join(self.skipped_systems)}.")
        return lines

    @property
    def outcome_follows(self) -> bool:
        """Whether the outcome is the one that the record's own findings give."""
        if self.input_faults or self.differing:
            return self.outcome == "failed"
        if self.inconclusive or self.unchecked:
            return self.outcome == "inconclusive"
        return self.outcome == "stopped early" or (self.outcome == "passed" and self.rescored > 0)


def read_audit_record(files: Files) -> tuple[AuditRecord, list[Finding]]:
    """Raises `CheckFailed` for a malformed record."""
    parser = Parser(files)
    record = parser.record(AuditRecord, AUDIT)
    findings: list[Finding] = [*parser.unknown_fields]
    findings += [FromLaterVersion(f"the file {name}") for name in sorted(files) if name != AUDIT]
    if not record.outcome_follows:
        findings.append(Failure(f"{AUDIT}: its outcome does not follow from its findings"))
    return record, findings
