"""How claims and their verdicts look in a terminal."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from harness.analysis.arithmetic import AverageCheck
from harness.analysis.claims import ClaimVerdict
from harness.analysis.claims_report import ClaimsReport
from harness.bundle.provenance import Scale
from harness.bundle.rows import grouped
from harness.bundle.summary import cell_note
from harness.cli.printed_table import show_printed_tables
from harness.cli.sentences import doubts_about, interval_of, rows_scored
from harness.cli.table import Table
from harness.cli.terminal import say, say_json, say_wrapped
from harness.report.paper_table import cell_name

_HEADER = ["System", "Against", "Set", "Language", "Printed", "Bundle", "95% interval", "Rows", "Verdict"]
_MOST_CLAIMS = 8
_MOST_REASONS = 4


def show_claims(report: ClaimsReport, as_json: bool, verbose: bool = False, as_table: bool = False) -> None:
    if as_json:
        say_json(report)
        return
    if as_table and report.verdicts:
        say_wrapped(*_average_findings(report.averages, report.scales), _answer(report, report.verdicts))
        show_printed_tables(report)
        return
    if report.verdicts is not None:
        _say_verdicts(report, report.verdicts, verbose)
    elif not report.averages:
        say_wrapped(f"Nothing was checked: none of the {len(report.claims)} claims is an average of others.")
        say("To check them against a bundle, give it as the second argument.")
    elif report.passed:
        say(f"All {len(report.averages)} printed average(s) follow from their rows.")
    say_wrapped(*_average_findings(report.averages, report.scales))
    if report.averages and (verbose or report.verdicts is None):
        say("", *_average_table(report.averages, report.scales).lines())


def _answer(report: ClaimsReport, verdicts: Sequence[ClaimVerdict]) -> str:
    counts = Counter(verdict.verdict for verdict in verdicts)
    if not verdicts:
        return "Nothing was checked: there are no claims about this bundle's systems."
    if report.question == "holds" and len(verdicts) == 1:
        return _answer_to_one(verdicts[0], report.scales[verdicts[0].claim.metric])
    if report.question == "holds":
        differing = counts["differs"]
        return (
            f"No: {differing} of {len(verdicts)} claims differ from the bundle."
            if differing
            else (f"Yes: each of the {len(verdicts)} claims matches the bundle.")
        )
    tally = f"Of {len(verdicts)} claims: {', '.join(f'{count} {name}' for name, count in counts.items())}."
    return (
        f"The bundle can neither confirm nor refute these numbers. {tally}"
        if set(counts) == {"not comparable"}
        else tally
    )


def _answer_to_one(verdict: ClaimVerdict, scale: Scale) -> str:
    claim, cell = verdict.claim, verdict.cell
    where = ", ".join(dict.fromkeys(filter(None, [claim.system, claim.set, cell.language if cell else claim.language])))
    claimed = f"{scale.title} {claim.value} for {where}"
    decimals = max(scale.decimals, len(claim.value.partition(".")[2]))
    found = f", which has {scale.shown(cell.value, decimals)}" if cell and cell.value is not None else ""
    if verdict.verdict == "differs":
        return f"No: {claimed} differs from the bundle{found}."
    return f"Yes: {claimed} matches the bundle{found}."


def _say_verdicts(report: ClaimsReport, verdicts: Sequence[ClaimVerdict], verbose: bool) -> None:
    say_wrapped(_answer(report, verdicts))
    shown = list(verdicts)
    if len(verdicts) > _MOST_CLAIMS and not verbose:
        shown = [verdict for verdict in verdicts if verdict.verdict == "differs"][:_MOST_CLAIMS]
    reasons = Counter(reason for verdict in verdicts for reason in verdict.reasons)
    numbers = {reason: number for number, (reason, _) in enumerate(reasons.most_common(), 1)}
    if len(verdicts) == 1 and report.question == "holds" and not verbose:
        say_wrapped(*(f"Note: {reason}." for reason in reasons), *_cell_notes(verdicts, report.scales))
    else:
        for table in _verdict_tables(shown, numbers, report.scales):
            say("", *table.lines())
        referred_to = {reason for verdict in shown for reason in verdict.reasons}
        listed = [reason for reason in numbers if verbose or numbers[reason] <= _MOST_REASONS or reason in referred_to]
        say_wrapped(*(f"[{numbers[reason]}] {reason}" for reason in listed), *_cell_notes(shown, report.scales))
        if len(shown) < len(verdicts):
            say("--verbose shows each claim beside the bundle's number.")
    if verbose:
        say(*report.standing)
    elif report.results is not None and report.question == "holds":
        say_wrapped(*doubts_about(report.results))
    if not any(verdict.verdict != "not comparable" for verdict in verdicts):
        say("To ask only whether the bundle holds a number:")
        say(f"  speech-harness claims BUNDLE --claim {shlex.quote(report.example or '')}")


def _cell_notes(verdicts: Sequence[ClaimVerdict], scales: Mapping[str, Scale]) -> list[str]:
    notes = []
    for verdict in verdicts:
        scale = scales[verdict.claim.metric]
        if verdict.cell and (note := cell_note(verdict.cell, scale)):
            notes.append(f"{cell_name(verdict.cell, scale)}: {note}.")
    return list(dict.fromkeys(notes))


def _verdict_tables(
    verdicts: Sequence[ClaimVerdict], numbers: dict[str, int], scales: Mapping[str, Scale]
) -> Iterator[Table]:
    """One for each source and metric."""
    groups = grouped(verdicts, lambda verdict: (verdict.claim.source, verdict.claim.metric))
    for (source, metric), own in groups.items():
        scale = scales[metric]
        rows = []
        for verdict in own:
            claim, cell = verdict.claim, verdict.cell
            against = cell.against if cell else claim.against
            row = [claim.system, against or "", claim.set or "", claim.language or "", claim.value]
            row += [scale.shown(cell.value) if cell else "n/a", interval_of(cell, scale), rows_scored(cell)]
            why = ", ".join(str(numbers[reason]) for reason in verdict.reasons)
            rows.append([*row, f"{verdict.verdict} [{why}]" if why else verdict.verdict])
        yield Table(f"{scale.heading}, {source}" if source else scale.heading, _HEADER, rows)


def _average_table(checks: Sequence[AverageCheck], scales: Mapping[str, Scale]) -> Table:
    header = ["System", "Metric", "Printed", "Rows give", "Rows", "Follows", "In shared languages"]
    rows = [
        [
            check.system,
            scales[check.metric].heading,
            check.printed,
            check.mean_of_rows,
            str(check.languages),
            "yes" if check.follows else "no",
            f"{check.like_for_like} (without {', '.join(check.left_out)})" if check.like_for_like else "",
        ]
        for check in checks
    ]
    return Table("Each printed average, against the mean of its own rows", header, rows)


def _average_findings(checks: Sequence[AverageCheck], scales: Mapping[str, Scale]) -> list[str]:
    findings = [
        f"The printed {scales[check.metric].title} average of {check.system}, {check.printed}, does not follow from "
        f"its {check.languages} rows, whose mean is {check.mean_of_rows}."
        for check in checks
        if not check.follows
    ]
    if findings:
        findings.append("Rounding does not explain this; the authors may have averaged in another way.")
    return findings
