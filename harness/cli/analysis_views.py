"""How comparisons and explanations look in a terminal."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence

from harness.analysis.compare import CellDifference, Comparison, RowPair
from harness.analysis.explain import SystemExplanation
from harness.bundle.provenance import Scale
from harness.bundle.rows import grouped
from harness.cli.sentences import doubts_about, some_of, why_not_comparable
from harness.cli.table import Table
from harness.cli.terminal import WIDTH, say, say_json, say_tables, say_wrapped
from harness.workflows.analysing import Explanation

_MOST_ROWS = 30
_MOST_DIFFERENCES = 8


def _difference_columns(cell: CellDifference, scale: Scale, verbose: bool) -> dict[str, str]:
    columns = {
        "Set": cell.set or "",
        "Language": cell.language,
        "Metric": cell.heading,
        "A": scale.shown(cell.a),
        "B": scale.shown(cell.b),
        "B - A": scale.shown(cell.difference),
        "95% interval": "" if cell.low is None else f"{scale.shown(cell.low)} to {scale.shown(cell.high)}",
        "p": "" if cell.p_value is None else f"{cell.p_value:.4f}",
        "Pairs": f"{cell.paired:,} of {cell.paired + cell.left_out:,}" if cell.left_out else f"{cell.paired:,}",
    }
    if verbose:
        columns["Excluded A / B"] = f"{cell.excluded_a} / {cell.excluded_b}"
        columns["Verdict"] = cell.verdict
    return columns


def _cells_named(cells: Sequence[CellDifference], comparison: Comparison) -> str:
    """By their metrics alone, where that is enough to tell which are meant."""
    names = []
    for heading, own in grouped(cells, lambda cell: cell.heading.removesuffix(" %")).items():
        of_the_metric = [cell for cell in comparison.cells if cell.heading == own[0].heading]
        places = [" ".join(dict.fromkeys(filter(None, [cell.set, cell.language]))) for cell in own]
        names.append(heading if len(own) == len(of_the_metric) else f"{heading} ({some_of(places)})")
    return ", ".join(names)


def _verdict_sentences(comparison: Comparison) -> Iterator[str]:
    """A finding comes before a verdict that there is none."""
    by_verdict = grouped(comparison.cells, lambda cell: cell.verdict)
    for verdict in sorted(by_verdict, key=lambda verdict: verdict.startswith("no ")):
        yield f"{_cells_named(by_verdict[verdict], comparison)}: {verdict}."
    if not by_verdict:
        yield "No verdict: the two have no set with a metric in common."


def _note_sentences(comparison: Comparison) -> Iterator[str]:
    notes = dict.fromkeys(note for cell in comparison.cells for note in cell.notes)
    for note in notes:
        yield f"{_cells_named([cell for cell in comparison.cells if note in cell.notes], comparison)}: {note}."


def _difference_sentences(comparison: Comparison, verbose: bool) -> Iterator[str]:
    most = _MOST_DIFFERENCES if verbose else 2
    for kind, lines in comparison.differs.items():
        if lines and (verbose or kind != "software"):
            yield from (f"Different {kind}: {line}." for line in lines[:most])
            if len(lines) > most:
                yield f"Different {kind}: {len(lines) - most} more, which --json lists."


def _standing_sentences(comparison: Comparison) -> Iterator[str]:
    reasons_a = why_not_comparable(comparison.results_a)
    reasons_b = why_not_comparable(comparison.results_b)
    if reasons_a and reasons_a == reasons_b:
        yield f"Neither is comparable with published results: {reasons_a}."
        return
    for letter, reasons in (("A", reasons_a), ("B", reasons_b)):
        if reasons:
            yield f"{letter} is not comparable with published results: {reasons}."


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


def show_comparison(comparison: Comparison, as_json: bool, verbose: bool = False) -> None:
    if as_json:
        say_json(comparison)
        return
    if comparison.gate is not None:
        say("The gate is passed." if comparison.passed else "The gate FAILED.")
        shown = [finding for finding in comparison.gate if verbose or not finding.holds]
        say_wrapped(*(f"  {'ok' if finding.holds else 'FAILED'}: {finding.about}" for finding in shown))
    say_wrapped(f"A is {comparison.a}, and B is {comparison.b}.", *_verdict_sentences(comparison))
    if cells := [_difference_columns(cell, comparison.scales[cell.metric], verbose) for cell in comparison.cells]:
        say(*Table("", list(cells[0]), [list(cell.values()) for cell in cells]).lines(), "")
    say_wrapped(*_note_sentences(comparison), *_difference_sentences(comparison, verbose))
    if verbose:
        _say_details(comparison)
        return
    say_wrapped(*_standing_sentences(comparison))
    if comparison.changed_rows:
        changed = len({(pair.set, pair.id) for pair in comparison.changed_rows})
        say(f"{changed:,} row(s) changed between the two runs. --verbose lists them.")
    elif comparison.contributors:
        say("--verbose lists the rows that contribute most to each gap.")


def _say_details(comparison: Comparison) -> None:
    say("", "The standing of A", *(f"  {line}" for line in comparison.standing_a))
    say("The standing of B", *(f"  {line}" for line in comparison.standing_b), "")
    _say_pairs("Rows that contribute most", comparison.contributors, comparison.scales)
    if comparison.changed_rows is not None:
        _say_pairs("Rows that changed between the two runs", comparison.changed_rows, comparison.scales)
    say_wrapped(
        "The table is over the utterances that both scored. Intervals cover the choice of prompts and of texts where "
        "there are ten or more, and a fresh synthesis only where there are takes. Each p is corrected for the number "
        "of rows in the table, by Holm's method."
    )


def show_explanation(explanation: Explanation, as_json: bool, verbose: bool = False) -> None:
    if as_json:
        say_json(explanation)
        return
    for each in explanation.systems:
        _say_system(each, explanation, verbose)
    if verbose:
        say(*explanation.standing)
    else:
        say("A figure marked ~ is approximate, mostly since that tool uses another recogniser. --verbose says why.")
        say_wrapped(*doubts_about(explanation.results))


def _say_system(each: SystemExplanation, explanation: Explanation, verbose: bool) -> None:
    shown = explanation.scale.shown
    name = ", ".join(dict.fromkeys(filter(None, [each.system, each.set, each.language])))
    excluded = f", with {each.excluded:,} more excluded" if each.excluded else ""
    say_wrapped(f"{name}: {each.label} {shown(each.official)}% over {each.scored:,} rows{excluded}.")
    say_wrapped(*_claim_sentences(each, explanation))
    say("")

    causes = [[cause.name, f"{cause.rows:,}", shown(cause.points)] for cause in each.causes if cause.rows or verbose]
    title = f"Points of {each.label} from each cause (they can overlap)"
    say_tables([Table(title, ["Cause", "Rows", "Points"], causes)])
    if each.quirks:
        quirks = [[quirk.metric, quirk.name, f"{quirk.rows:,}", shown(quirk.points)] for quirk in each.quirks]
        say_tables([Table("Points from the benchmark's quirks", ["Metric", "Quirk", "Rows", "Points"], quirks)])
    say_wrapped(*each.notes)

    say(f"{each.label} % of the same transcripts, by other tools' text rules and averaging")
    figures = {}
    for dialect in each.dialects:
        figures[dialect.name] = f"{'~' if dialect.approximate_because else ' '}{shown(dialect.value)}"
    if verbose:
        for dialect in each.dialects:
            why = f"approximate: {dialect.approximate_because}" if dialect.approximate_because else "exact"
            say(f"  {shown(dialect.value):>7}  {dialect.name} ({why})")
    else:
        for figure, names in grouped(figures, figures.__getitem__).items():
            first, *others = textwrap.wrap("; ".join(names), WIDTH - 12)
            say(f"  {figure:>8}  {first}", *(" " * 12 + line for line in others))
    say("")


def _claim_sentences(each: SystemExplanation, explanation: Explanation) -> list[str]:
    if not each.nearest:
        return []
    nearest = next(dialect.value for dialect in each.dialects if dialect.name == each.nearest[0])
    value = explanation.scale.shown(nearest)
    if each.comes_near:
        return [f"Nearest to the claimed {explanation.claim:g}%, at {value}%: {'; '.join(each.nearest)}."]
    return [
        f"No other tool's rules come near the claimed {explanation.claim:g}%: the closest give {value}%.",
        "Text rules and averaging do not explain it. Look to the audio, the list or the recogniser.",
    ]
