"""How claims, comparisons and explanations look in a terminal."""

from collections.abc import Sequence

from harness.analysis.compare import CellDifference, Comparison, RowPair
from harness.analysis.explain import Explanation
from harness.cli.terminal import say, say_json, say_tables
from harness.metrics import METRICS
from harness.report import claims
from harness.report.table import Table
from harness.workflows.analysing import ClaimsReport

_MOST_ROWS = 30
_MOST_DIFFERENCES = 8


def show_claims(report: ClaimsReport, as_json: bool) -> None:
    if as_json:
        return say_json(report)
    if report.verdicts is not None:
        say_tables(claims.verdict_tables(report.verdicts))
        say(*claims.reason_lines(report.verdicts), "")
    elif not report.averages:
        say(f"None of the {len(report.claims)} claims is an average of others. Give a bundle to check them against.")
    say_tables([claims.average_table(report.averages)])
    return say(*claims.average_findings(report.averages))


def _difference_line(cell: CellDifference) -> list[str]:
    metric = METRICS[cell.metric]
    return [
        *(cell.language, metric.heading, metric.shown(cell.a), metric.shown(cell.b), metric.shown(cell.difference)),
        "" if cell.low is None else f"{metric.shown(cell.low)} to {metric.shown(cell.high)}",
        "" if cell.p_value is None else f"{cell.p_value:.4f}",
        *(str(cell.paired), str(cell.left_out), f"{cell.excluded_a} / {cell.excluded_b}", cell.verdict),
    ]


def _say_pairs(title: str, pairs: Sequence[RowPair]) -> None:
    say(title + (f" (the first {_MOST_ROWS} of {len(pairs)}; --json gives all)" if len(pairs) > _MOST_ROWS else ""))
    for pair in pairs[:_MOST_ROWS]:
        metric = METRICS[pair.metric]
        share = "" if pair.contribution is None else f", moving B - A by {metric.shown(pair.contribution)}"
        say(f"  {pair.id}: {metric.heading} {metric.shown(pair.a)} in A, {metric.shown(pair.b)} in B{share}")
        if pair.transcript_a != pair.transcript_b:
            say(f"    A: {pair.transcript_a or ''}", f"    B: {pair.transcript_b or ''}")
    say(*["  none"] * (not pairs), "")


def show_comparison(comparison: Comparison, as_json: bool) -> None:
    if as_json:
        return say_json(comparison)
    say(
        f"A: {comparison.a} ({comparison.standing_a})",
        f"B: {comparison.b} ({comparison.standing_b})",
        "",
        "What differs",
    )
    for kind, lines in comparison.differs.items():
        more = [f"and {len(lines) - _MOST_DIFFERENCES} more"] * (len(lines) > _MOST_DIFFERENCES)
        say(f"  {kind}: {'; '.join([*lines[:_MOST_DIFFERENCES], *more]) or 'nothing'}")
    say("")
    header = [
        "Language",
        "Metric",
        "A",
        "B",
        "B - A",
        "95% interval",
        "p",
        "Paired",
        "Left out",
        "Excluded A / B",
        "Verdict",
    ]
    lines_by_cell = [_difference_line(cell) for cell in comparison.cells]
    say_tables([Table("On the rows that both scored", header, lines_by_cell).without_empty_columns()])
    _say_pairs("Rows that contribute most", comparison.contributors)
    if comparison.changed_rows is not None:
        _say_pairs("Rows that changed between the two runs", comparison.changed_rows)
    return say("Intervals cover the choice of items, not a fresh synthesis. p is corrected over the cells (Holm).")


def show_explanation(explanation: Explanation, as_json: bool) -> None:
    if as_json:
        return say_json(explanation)
    shown = METRICS["wer"].shown
    for each in explanation.systems:
        counts = f"{each.scored} scored, {each.excluded} excluded"
        say(f"{each.system}, {each.language}: WER {shown(each.official)}% ({counts}; {explanation.standing})", "")
        dialects = [
            [
                d.name,
                shown(d.value),
                f"approximate: differs in {d.approximate_because}" if d.approximate_because else "exact",
            ]
            for d in each.dialects
        ]
        causes = [[cause.name, str(cause.rows), shown(cause.points)] for cause in each.causes]
        say_tables(
            [
                Table("The same transcripts in other projects' dialects", ["Dialect", "WER %", "Match"], dialects),
                Table(
                    "Points of WER that come from each cause (they can overlap)", ["Cause", "Rows", "Points"], causes
                ),
            ]
        )
        if each.nearest:
            value = next(dialect.value for dialect in each.dialects if dialect.name == each.nearest[0])
            say(f"Nearest to the claimed {explanation.claim:g}%, at {shown(value)}%: {'; '.join(each.nearest)}.", "")
    return None
