"""How the outcome of `audit` looks in a terminal."""

import math
from collections.abc import Iterator, Mapping, Sequence

from harness.bundle.audit_record import AuditRecord, RowFinding, ScreenRecord, TieWorth
from harness.bundle.provenance import Scale
from harness.bundle.regeneration_record import Regeneration
from harness.bundle.rows import row_name
from harness.cli import regeneration_views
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
    scales = record.scales
    if as_json:
        say_json(record)
        return
    say(f"Bundle ID: {record.bundle_id} ({record.standing})", *record.summary[1:])
    if record.input_faults:
        say("Your inputs are not those that the bundle records, so nothing was re-scored:")
        say_some(record.input_faults)
        say("FAILED. Check --data; if it is right, the bundle does not describe these files.")
        return
    say("No input of yours differs from what the bundle records.")
    _say_lines("Not checked", record.unchecked)
    if record.regeneration:
        _say_regeneration(record, record.regeneration)
        return
    _say_lines("What this audit finds that the author's run could not", record.reread)
    _say_lines("That changes the result, so the audio must be scored again", record.moved_by_rereading)
    say("")
    _say_findings("Rows that differ", record.differing)
    _say_findings("Rows that are inconclusive", record.inconclusive)
    _say_findings("Rows excused, as your own model ties with the claimed transcript", record.near_ties)
    say(*(_worth_text(worth, scales[worth.metric]) for worth in record.worth_of_ties))
    _say_lines("The near-ties favour the author", record.ties_beyond_chance)
    say_tables([_totals_table(record, scales)])
    say(*_extent_lines(record, scales))
    if record.outcome == "passed" and record.skipped_systems:
        say(f"Passed, except {', '.join(record.skipped_systems)}, which this audit skipped.")
    else:
        say(_LAST_LINES[record.outcome])


def _say_regeneration(record: AuditRecord, regeneration: Regeneration) -> None:
    say(*regeneration_views.system_lines(regeneration), "")
    _say_findings("Rows that could not be tested", record.inconclusive)
    say_tables([regeneration_views.gap_table(regeneration, record.scales)])
    say(*regeneration_views.extent_lines(record, regeneration), regeneration_views.verdict(record, regeneration))


def _say_lines(title: str, lines: Sequence[str]) -> None:
    if lines:
        say(f"{title}:")
        say_some(lines)


def _worth_text(worth: TieWorth, scale: Scale) -> str:
    whose = f"{worth.system} in {worth.set}" if worth.set else worth.system
    direction = "lower" if worth.points >= 0 else "raise"
    return f"These {worth.ties} tie(s) {direction} the {scale.label} of {whose} by {abs(worth.points):.3f} points."


def _totals_table(record: AuditRecord, scales: Mapping[str, Scale]) -> Table:
    rows = []
    for total in record.totals:
        scale = scales[total.metric]
        claimed = [scale.shown(total.claimed), str(total.claimed_excluded)]
        found = [scale.shown(total.found), str(total.found_excluded)]
        rows.append([total.system, total.set or "", scale.heading, str(total.rows), *claimed, *found])
    header = ["System", "Set", "Metric", "Rows", "Claimed", "Excluded", "Found", "Excluded"]
    return Table("Totals over the random sample" if record.rescored < record.rows else "Totals", header, rows)


def _extent_lines(record: AuditRecord, scales: Mapping[str, Scale]) -> Iterator[str]:
    """How much was checked, and what that cannot show."""
    tolerances = []
    for metric, tolerance in record.tolerances.items():
        tolerances.append(
            f"{scales[metric].label} within {tolerance:g}" if tolerance else f"{scales[metric].label} exact"
        )
    if tolerances:
        yield f"Tolerances: {', '.join(tolerances)}."
    yield f"Re-scored {record.rescored} of {record.rows} rows (seed {record.seed})."
    if record.rescored < record.rows and not record.seed_by_hand:
        chance = math.floor(record.chance_to_find_one_percent * 1000) / 10
        yield f"If 1% of the rows were false, this sample would hold one {chance:g}% of the time."
    if record.screen:
        yield from _screen_lines(record.screen)
    if record.rescored < record.rows:
        yield "A sample cannot rule out a few false rows, and a few can move a mean. --all can."
    if any(each.known_list for each in record.lists):
        yield "The prompts are yours as given. They are the benchmark's only if you took them from its own release."
    yield "This cannot show that a system made the audio, or made it in one try. --regenerate tests that."


def _screen_lines(screen: ScreenRecord) -> Iterator[str]:
    yield (
        f"The small models screened {screen.screened:,} more rows. "
        f"The claims of {screen.suspicious:,} looked too good, "
        f"and {screen.rescored:,} of those were re-scored, the worst first."
    )
    if screen.weak_languages:
        yield f"The small recogniser is too weak to find hidden failures in: {', '.join(screen.weak_languages)}."
    if "sim" in screen.metrics:
        yield "The screen's power to find false SIM scores of the official speaker model is unmeasured."
