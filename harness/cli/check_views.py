"""How the outcomes of `verify` and `audit` look in a terminal."""

import math
from collections.abc import Sequence

from harness.analysis.audit import AuditRecord, RowFinding
from harness.cli.terminal import say, say_json, say_tables
from harness.metrics import METRICS
from harness.report.table import Table
from harness.workflows.verifying import Verification

_MOST_LINES = 50


def _say_some(lines: Sequence[str]) -> None:
    say(*(f"    {line}" for line in lines[:_MOST_LINES]))
    if len(lines) > _MOST_LINES:
        say(f"    ... and {len(lines) - _MOST_LINES} more; --json gives all")


def show_verification(verification: Verification, as_json: bool) -> None:
    if as_json:
        return say_json(verification)
    for check in verification.checks:
        say(f"{'FAILED' if check.faults else check.outcome:<12} {check.name:<12} {check.about}")
        _say_some(check.faults)
    if not verification.passed:
        return say("", "FAILED. Do not rely on this bundle; ask its author for the original.")
    say("", f"Bundle ID: {verification.bundle_id}", f"Contents: {verification.summary}")
    if vouching := ", ".join(signer.name for signer in verification.trusted):
        return say(f"Passed, and signed with the key(s) that you gave: {vouching}. A signature does not make it true.")
    return say("Passed: it is intact and adds up. Nothing here shows who made it.")


def _say_findings(title: str, findings: Sequence[RowFinding]) -> None:
    if findings:
        say(f"{title}: {len(findings)}")
    for finding in findings[:_MOST_LINES]:
        say(f"  {finding.system}/{finding.id}: {'; '.join(finding.differences)}")
        if finding.claimed_transcript is not None or finding.found_transcript is not None:
            say(f"    claimed: {finding.claimed_transcript or ''}", f"    found:   {finding.found_transcript or ''}")
    if len(findings) > _MOST_LINES:
        say(f"  ... and {len(findings) - _MOST_LINES} more; --json gives all")


def show_audit(record: AuditRecord, as_json: bool) -> None:
    if as_json:
        return say_json(record)
    say(f"Bundle ID: {record.bundle_id} ({record.standing})")
    if record.input_faults:
        say("Your inputs are not those that the bundle records, so nothing was re-scored:")
        _say_some(record.input_faults)
        return say("FAILED. Check --data; if it is right, the bundle does not describe these files.")
    say("Every input has the hash that the bundle records.", "")
    _say_findings("Rows that differ", record.differing)
    _say_findings("Rows excused, as your own model ties with the claimed transcript", record.near_ties)
    header = ["System", "Metric", "Rows", "Claimed", "Excluded", "Found", "Excluded"]
    rows = [
        [
            *(total.system, (metric := METRICS[total.metric]).heading, str(total.rows)),
            *(
                metric.shown(total.claimed),
                str(total.claimed_excluded),
                metric.shown(total.found),
                str(total.found_excluded),
            ),
        ]
        for total in record.totals
    ]
    say_tables([Table("Totals over the re-scored rows", header, rows)])
    tolerances = (
        f"{METRICS[name].label} {f'within {bound:g}' if bound else 'exact'}"
        for name, bound in record.tolerances.items()
    )
    say(
        f"Tolerances: {', '.join(tolerances)}.",
        f"Re-scored {record.rescored} of {record.rows} rows (seed {record.seed}).",
    )
    if record.rescored < record.rows:
        chance = math.floor(record.chance_to_find_one_percent * 1000) / 10
        say(f"If 1% of the rows were false, this sample would hold one {chance:g}% of the time.")
        say("A sample cannot rule out a few false rows, and a few can move a mean. --all can.")
    say("No audit can show that a system made this audio, or that it was not picked from several tries.")
    return say(
        {"passed": "Passed.", "failed": "FAILED.", "stopped early": "Stopped early; no row differed."}[record.outcome]
    )
