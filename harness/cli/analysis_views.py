"""How comparisons and explanations look in a terminal."""

from collections.abc import Mapping, Sequence

from harness.analysis.compare import CellDifference, Comparison, RowPair
from harness.analysis.explain import SystemExplanation
from harness.bundle.provenance import Scale
from harness.cli.table import Table
from harness.cli.terminal import say, say_json, say_tables
from harness.workflows.analysing import Explanation

_MOST_ROWS = 30
_MOST_DIFFERENCES = 8


def _difference_columns(cell: CellDifference, scale: Scale) -> dict[str, str]:
    return {
        "Set": cell.set or "",
        "Language": cell.language,
        "Metric": scale.heading,
        "A": scale.shown(cell.a),
        "B": scale.shown(cell.b),
        "B - A": scale.shown(cell.difference),
        "95% interval": "" if cell.low is None else f"{scale.shown(cell.low)} to {scale.shown(cell.high)}",
        "p": "" if cell.p_value is None else f"{cell.p_value:.4f}",
        "Paired": str(cell.paired),
        "Left out": str(cell.left_out),
        "Excluded A / B": f"{cell.excluded_a} / {cell.excluded_b}",
        "Verdict": f"{cell.verdict} ({'; '.join(cell.notes)})" if cell.notes else cell.verdict,
    }


def _say_pairs(title: str, pairs: Sequence[RowPair], scales: Mapping[str, Scale]) -> None:
    say(title + (f" (the first {_MOST_ROWS} of {len(pairs)}; --json gives all)" if len(pairs) > _MOST_ROWS else ""))
    for pair in pairs[:_MOST_ROWS]:
        scale, name = scales[pair.metric], f"{pair.set}/{pair.id}" if pair.set else pair.id
        share = "" if pair.contribution is None else f", moving B - A by {scale.shown(pair.contribution)}"
        say(f"  {name}: {scale.heading} {scale.shown(pair.a)} in A, {scale.shown(pair.b)} in B{share}")
        if pair.transcript_a != pair.transcript_b:
            say(f"    A: {pair.transcript_a or ''}", f"    B: {pair.transcript_b or ''}")
    if not pairs:
        say("  none")
    say("")


def show_comparison(comparison: Comparison, as_json: bool) -> None:
    if as_json:
        return say_json(comparison)
    say(f"A: {comparison.a}", *(f"  {line}" for line in comparison.standing_a))
    say(f"B: {comparison.b}", *(f"  {line}" for line in comparison.standing_b), "", "What differs")
    for kind, lines in comparison.differs.items():
        more = f"; and {len(lines) - _MOST_DIFFERENCES} more" if len(lines) > _MOST_DIFFERENCES else ""
        say(f"  {kind}: {'; '.join(lines[:_MOST_DIFFERENCES]) or 'nothing'}{more}")
    say("")
    if cells := [_difference_columns(cell, comparison.scales[cell.metric]) for cell in comparison.cells]:
        say_tables([Table("On the rows that both scored", list(cells[0]), [list(cell.values()) for cell in cells])])
    _say_pairs("Rows that contribute most", comparison.contributors, comparison.scales)
    if comparison.changed_rows is not None:
        _say_pairs("Rows that changed between the two runs", comparison.changed_rows, comparison.scales)
    say("Intervals cover the choice of prompts and of texts where there are ten or more, and a fresh synthesis only")
    say("where there are takes. p is corrected over the cells (Holm).")
    if comparison.gate is not None:
        say("", *(f"{'ok' if finding.holds else 'FAILED':<7} {finding.about}" for finding in comparison.gate))
        say("The gate is passed." if comparison.passed else "The gate FAILED.")
    return None


def show_explanation(explanation: Explanation, as_json: bool) -> None:
    if as_json:
        return say_json(explanation)
    say(*explanation.standing, "")
    for each in explanation.systems:
        _say_system(each, explanation)
    return None


def _say_system(each: SystemExplanation, explanation: Explanation) -> None:
    shown, name = explanation.scale.shown, ", ".join(filter(None, [each.system, each.set, each.language]))
    say(f"{name}: WER {shown(each.official)}% ({each.scored} scored, {each.excluded} excluded)", "")
    dialects = []
    for dialect in each.dialects:
        match = f"approximate: {dialect.approximate_because}" if dialect.approximate_because else "exact"
        dialects.append([dialect.name, shown(dialect.value), match])
    causes = [[cause.name, str(cause.rows), shown(cause.points)] for cause in each.causes]
    say_tables([Table("The same transcripts in other projects' dialects", ["Dialect", "WER %", "Match"], dialects)])
    say_tables([Table("Points of WER from each cause (they can overlap)", ["Cause", "Rows", "Points"], causes)])
    if each.nearest:
        value = shown(next(dialect.value for dialect in each.dialects if dialect.name == each.nearest[0]))
        if each.comes_near:
            say(f"Nearest to the claimed {explanation.claim:g}%, at {value}%: {'; '.join(each.nearest)}.", "")
        else:
            say(f"No dialect comes near the claimed {explanation.claim:g}%: the closest gives {value}%.")
            say("Text rules and averaging do not explain it. Look to the audio, the list or the recogniser.", "")
