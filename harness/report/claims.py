"""Claims and their verdicts, as tables and sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from harness.analysis.arithmetic import AverageCheck
from harness.analysis.claims import ClaimVerdict
from harness.metrics import SCALES
from harness.report.results import exclusion_notes, interval_text
from harness.report.table import Table


def verdict_tables(verdicts: Sequence[ClaimVerdict]) -> Iterator[Table]:
    """One for each source and metric. A verdict's numbers refer to `reason_lines`."""
    numbers = {reason: number for number, reason in enumerate(_reasons(verdicts), 1)}
    groups: dict[tuple[str | None, str], list[list[str]]] = defaultdict(list)
    for verdict in verdicts:
        claim, cell = verdict.claim, verdict.cell
        ours = [SCALES[claim.metric].shown(cell.value if cell else None)]
        ours += (
            [interval_text(cell) * (cell.low is not None), str(cell.scored), str(cell.excluded)]
            if cell
            else ["", "", ""]
        )
        why = f" [{', '.join(str(numbers[reason]) for reason in verdict.reasons)}]" if verdict.reasons else ""
        groups[claim.source, claim.metric].append(
            [claim.system, claim.language, claim.value, *ours, verdict.verdict + why]
        )
    header = ["System", "Language", "Published", "Ours", "95% interval", "Scored", "Excluded", "Verdict"]
    for (source, metric), rows in groups.items():
        cells = (v.cell for v in verdicts if v.cell and (v.claim.source, v.claim.metric) == (source, metric))
        title = f"{SCALES[metric].heading}{f', {source}' if source else ''}"
        yield Table(title, header, rows, list(exclusion_notes(cells))).without_empty_columns()


def _reasons(verdicts: Sequence[ClaimVerdict]) -> list[str]:
    return list(dict.fromkeys(reason for verdict in verdicts for reason in verdict.reasons))


def reason_lines(verdicts: Sequence[ClaimVerdict]) -> list[str]:
    counts = Counter(verdict.verdict for verdict in verdicts)
    return [
        *(f"[{number}] {reason}" for number, reason in enumerate(_reasons(verdicts), 1)),
        f"Of {len(verdicts)} claims: {', '.join(f'{count} {verdict}' for verdict, count in counts.items())}.",
    ]


def average_table(checks: Sequence[AverageCheck]) -> Table:
    header = ["System", "Metric", "Printed average", "Mean of its rows", "Rows", "Follows", "Like for like"]
    rows = [
        [
            check.system,
            SCALES[check.metric].heading,
            check.printed,
            check.mean_of_rows,
            str(check.languages),
            "yes" if check.follows else "no",
            f"{check.like_for_like} (without {', '.join(check.left_out)})" if check.like_for_like else "",
        ]
        for check in checks
    ]
    return Table("The published table's own arithmetic", header, rows).without_empty_columns()


def average_findings(checks: Sequence[AverageCheck]) -> list[str]:
    findings = [
        f"The printed {SCALES[check.metric].label} average of {check.system}, {check.printed}, does not follow from "
        f"its {check.languages} rows, whose mean is {check.mean_of_rows}."
        for check in checks
        if not check.follows
    ]
    return findings + ["Rounding does not explain this; the authors may have averaged in another way."] * bool(findings)
