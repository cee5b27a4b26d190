"""How the outcome of `audit` looks in a terminal: the verdict, then what went wrong or was not checked."""

import math
from collections.abc import Iterator, Mapping, Sequence

from harness.bundle.audit_record import AuditRecord, RowFinding, ScreenRecord, TieWorth
from harness.bundle.provenance import Scale
from harness.bundle.regeneration_record import Regeneration
from harness.bundle.rows import row_name
from harness.cli import regeneration_views
from harness.cli.table import Table
from harness.cli.terminal import say, say_json, say_wrapped

_MOST_FINDINGS = 5
_MOST_FINDINGS_IF_VERBOSE = 50


def show_audit(record: AuditRecord, as_json: bool, verbose: bool = False) -> None:
    if as_json:
        say_json(record)
        return
    most = _MOST_FINDINGS_IF_VERBOSE if verbose else _MOST_FINDINGS
    if record.input_faults:
        say("FAILED: your inputs are not those that the bundle records, so nothing was scored.")
        _say_lines(None, record.input_faults, most)
        say("Check --data. If it is right, the bundle does not describe these files.")
    elif record.regeneration:
        _say_regeneration(record, record.regeneration, most, verbose)
    else:
        _say_rescoring(record, most, verbose)
    say_wrapped(*_list_lines(record, verbose), *record.cautions)
    say_wrapped(f"The bundle's own standing: {record.standing}.")
    say(f"Bundle ID: {record.bundle_id}")


def _say_rescoring(record: AuditRecord, most: int, verbose: bool) -> None:
    say_wrapped(_verdict(record))
    _say_findings("Rows that differ", record.differing, most)
    _say_lines("The near-ties favour the author", record.ties_beyond_chance, most)
    _say_findings("Rows that could not be checked", record.inconclusive, most)
    _say_lines("Not checked", record.unchecked, most)
    _say_lines("What this audit finds that the author's run could not", record.reread, most)
    _say_lines("That changes the result, so the audio must be scored again", record.moved_by_rereading, most)
    if verbose:
        _say_findings("Rows excused, as your own model ties with the claimed transcript", record.near_ties, most)
    elif record.near_ties:
        say_wrapped(f"{len(record.near_ties)} row(s) are excused, as your own model ties with the claimed transcript.")
    say_wrapped(*(_worth_text(worth, record.scales[worth.metric]) for worth in record.worth_of_ties))
    if record.totals and (verbose or record.differing):
        say(*_totals_table(record, record.scales).lines())
    say_wrapped(*_extent_lines(record, verbose))


def _verdict(record: AuditRecord) -> str:
    scored = f"{record.rescored:,} of {record.rows:,} rows were scored again"
    if record.outcome == "failed":
        return f"FAILED: the audio does not give what the bundle says. {scored}."
    if record.outcome == "inconclusive":
        return f"Inconclusive: nothing was found false, and some things could not be checked. {scored}."
    if record.outcome == "stopped early":
        return f"Stopped early: {scored}, and no row differed."
    if record.skipped_systems:
        return f"Passed, except {', '.join(record.skipped_systems)}, which this audit skipped. {scored}, and match."
    return f"Passed: your files are those that the bundle records. {scored}, and match."


def _say_regeneration(record: AuditRecord, regeneration: Regeneration, most: int, verbose: bool) -> None:
    say_wrapped(regeneration_views.verdict(record, regeneration))
    table = regeneration_views.gap_table(regeneration, record.scales, verbose)
    if table.rows:
        say(*table.lines())
        say_wrapped(*regeneration_views.table_notes(regeneration, verbose))
    _say_findings("Rows that could not be tested", record.inconclusive, most)
    _say_lines("Not checked", record.unchecked, most)
    say_wrapped(*regeneration_views.system_lines(regeneration))
    say_wrapped(*regeneration_views.extent_lines(record, regeneration))


def _say_findings(title: str, findings: Sequence[RowFinding], most: int) -> None:
    if findings:
        say(f"{title}: {len(findings):,}")
    for finding in findings[:most]:
        say(f"  {row_name(finding.system, finding.set, finding.take, finding.id)}: {'; '.join(finding.differences)}")
        if finding.claimed_transcript != finding.found_transcript:
            say(f"    claimed: {finding.claimed_transcript or ''}", f"    found:   {finding.found_transcript or ''}")
    _say_how_many_more(len(findings), most)


def _say_lines(title: str | None, lines: Sequence[str], most: int) -> None:
    if lines and title:
        say(f"{title}:")
    say(*(f"  {line}" for line in lines[:most]))
    _say_how_many_more(len(lines), most)


def _say_how_many_more(count: int, most: int) -> None:
    if count > most:
        say(f"  ... and {count - most:,} more; --verbose shows up to {_MOST_FINDINGS_IF_VERBOSE}, and --json all")


def _list_lines(record: AuditRecord, verbose: bool) -> list[str]:
    return [each.description(with_hash=verbose) for each in record.lists]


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


def _extent_lines(record: AuditRecord, verbose: bool) -> Iterator[str]:
    """How much was checked, and what that cannot show."""
    if verbose:
        yield f"Seed: {record.seed}. Tolerances: {_tolerances_text(record)}."
    if record.screen:
        yield from _screen_lines(record.screen)
    if record.rescored < record.rows:
        if not record.seed_by_hand:
            chance = math.floor(record.chance_to_find_one_percent * 1000) / 10
            yield f"If 1% of the rows were false, this sample would hold one {chance:g}% of the time."
        yield "A sample cannot rule out a few false rows, and a few can move a mean. --all can."
    if any(each.known_list for each in record.lists):
        yield "The prompts are yours as given: the benchmark's only if you took them from its own release."
    yield "Not checked: whether a system made the audio, and in one try. --regenerate tests that."


def _tolerances_text(record: AuditRecord) -> str:
    parts = []
    for metric, tolerance in record.tolerances.items():
        label = record.scales[metric].label
        parts.append(f"{label} within {tolerance:g}" if tolerance else f"{label} exact")
    return ", ".join(parts) or "none"


def _screen_lines(screen: ScreenRecord) -> Iterator[str]:
    yield (
        f"The small models screened {screen.screened:,} more rows. {screen.suspicious:,} looked too good, "
        f"and {screen.rescored:,} of those were re-scored."
    )
    if screen.weak_languages:
        yield f"The small recogniser is too weak to find hidden failures in: {', '.join(screen.weak_languages)}."
    if "sim" in screen.metrics:
        yield "The screen's power to find false SIM scores of the official speaker model is unmeasured."
