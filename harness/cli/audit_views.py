"""How the outcome of `audit` looks in a terminal."""

import math
from collections.abc import Sequence

from harness.bundle.audit_record import AuditRecord, RowFinding
from harness.bundle.rows import row_name
from harness.bundle.rules.tables import METRIC_RULES
from harness.cli.table import Table
from harness.cli.terminal import say, say_json, say_some, say_tables

_MOST_LINES = 50
_LAST_LINES = {
    "passed": "Passed.",
    "failed": "FAILED.",
    "inconclusive": "Inconclusive: nothing was found false, and some things could not be checked.",
    "stopped early": "Stopped early; no row differed.",
}


def _say_findings(title: str, findings: Sequence[RowFinding]) -> None:
    if findings:
        say(f"{title}: {len(findings)}")
    for finding in findings[:_MOST_LINES]:
        say(f"  {row_name(finding.system, finding.set, finding.take, finding.id)}: {'; '.join(finding.differences)}")
        if finding.claimed_transcript is not None or finding.found_transcript is not None:
            say(f"    claimed: {finding.claimed_transcript or ''}", f"    found:   {finding.found_transcript or ''}")
    if len(findings) > _MOST_LINES:
        say(f"  ... and {len(findings) - _MOST_LINES} more; --json gives all")


def show_audit(record: AuditRecord, as_json: bool) -> None:
    if as_json:
        return say_json(record)
    say(f"Bundle ID: {record.bundle_id} ({record.standing})", *record.summary[1:])
    if record.input_faults:
        say("Your inputs are not those that the bundle records, so nothing was re-scored:")
        say_some(record.input_faults)
        return say("FAILED. Check --data; if it is right, the bundle does not describe these files.")
    say("No input of yours differs from what the bundle records.", *record.unchecked, "")
    _say_findings("Rows that differ", record.differing)
    _say_findings("Rows that are inconclusive", record.inconclusive)
    _say_findings("Rows excused, as your own model ties with the claimed transcript", record.near_ties)
    rows = []
    for total in record.totals:
        scale = METRIC_RULES[total.metric].scale
        claimed, found = (
            [scale.shown(total.claimed), str(total.claimed_excluded)],
            [scale.shown(total.found), str(total.found_excluded)],
        )
        rows.append([total.system, total.set or "", scale.heading, str(total.rows), *claimed, *found])
    header = ["System", "Set", "Metric", "Rows", "Claimed", "Excluded", "Found", "Excluded"]
    say_tables([Table("Totals over the re-scored rows", header, rows)])
    tolerances = (
        f"{METRIC_RULES[name].scale.label} {f'within {bound:g}' if bound else 'exact'}"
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
    if any(each.known_list for each in record.lists):
        say("The prompts are yours as given. They are the benchmark's only if you took them from its own release.")
    say("No audit can show that a system made this audio, or that it was not picked from several tries.")
    if record.outcome == "passed" and record.skipped_systems:
        return say(f"Passed, except {', '.join(record.skipped_systems)}, which this audit skipped.")
    return say(_LAST_LINES[record.outcome])
