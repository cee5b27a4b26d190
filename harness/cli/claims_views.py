"""How claims and their verdicts look in a terminal."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from harness.analysis.arithmetic import AverageCheck
from harness.analysis.claims import ClaimVerdict
from harness.bundle.provenance import Scale
from harness.bundle.summary import cell_note
from harness.cli.result_views import interval_text
from harness.cli.table import Table
from harness.cli.terminal import say, say_json, say_tables
from harness.report.paper_table import cell_name
from harness.workflows.analysing import ClaimsReport

_HEADER = ["System", "Against", "Set", "Language", "Printed", "Bundle", "95% interval", "Scored", "Excluded", "Verdict"]


def show_claims(report: ClaimsReport, as_json: bool) -> None:
    if as_json:
        return say_json(report)
    if report.verdicts is not None:
        reasons = dict.fromkeys(reason for verdict in report.verdicts for reason in verdict.reasons)
        numbers = {reason: number for number, reason in enumerate(reasons, 1)}
        counts = Counter(verdict.verdict for verdict in report.verdicts)
        say_tables(_verdict_tables(report.verdicts, numbers, report.scales))
        say(*(f"[{number}] {reason}" for reason, number in numbers.items()), *report.standing)
        say(f"Of {len(report.verdicts)} claims: {', '.join(f'{count} {name}' for name, count in counts.items())}.", "")
    elif not report.averages:
        say(f"None of the {len(report.claims)} claims is an average of others. Give a bundle to check them against.")
    say_tables([_average_table(report.averages, report.scales)])
    return say(*_average_findings(report.averages, report.scales))


def _verdict_tables(
    verdicts: Sequence[ClaimVerdict], numbers: dict[str, int], scales: Mapping[str, Scale]
) -> Iterator[Table]:
    """One for each source and metric."""
    groups: dict[tuple[str | None, str], list[ClaimVerdict]] = defaultdict(list)
    for verdict in verdicts:
        groups[verdict.claim.source, verdict.claim.metric].append(verdict)
    for (source, metric), own in groups.items():
        scale, rows, notes = scales[metric], [], []
        for verdict in own:
            claim, cell = verdict.claim, verdict.cell
            ours = ["n/a", "", "", ""]
            if cell:
                ours = [scale.shown(cell.value), interval_text(cell, scale), str(cell.scored), str(cell.excluded)]
                if note := cell_note(cell, scale):
                    notes.append(f"{cell_name(cell, scale)}: {note}.")
            why = f" [{', '.join(str(numbers[reason]) for reason in verdict.reasons)}]" if verdict.reasons else ""
            where = [
                claim.system,
                (cell.against if cell else claim.against) or "",
                claim.set or "",
                claim.language or "",
            ]
            rows.append([*where, claim.value, *ours, verdict.verdict + why])
        yield Table(f"{scale.heading}{f', {source}' if source else ''}", _HEADER, rows, notes)


def _average_table(checks: Sequence[AverageCheck], scales: Mapping[str, Scale]) -> Table:
    header = ["System", "Metric", "Printed average", "Mean of its rows", "Rows", "Follows", "Like for like"]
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
    return Table("The published table's own arithmetic", header, rows)


def _average_findings(checks: Sequence[AverageCheck], scales: Mapping[str, Scale]) -> list[str]:
    findings = [
        f"The printed {scales[check.metric].label} average of {check.system}, {check.printed}, does not follow from "
        f"its {check.languages} rows, whose mean is {check.mean_of_rows}."
        for check in checks
        if not check.follows
    ]
    if findings:
        findings.append("Rounding does not explain this; the authors may have averaged in another way.")
    return findings
