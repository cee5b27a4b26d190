"""How rankings and breakdowns look in a terminal."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.analysis.breakdown import FAILURE, Group, SetBreakdown
from harness.analysis.ranking import Board, notes_on, verdict_of
from harness.bundle.failure_kinds import KINDS
from harness.bundle.provenance import Scale
from harness.bundle.results import AVERAGE, Cell
from harness.bundle.rows import grouped
from harness.bundle.rules.tables import WER
from harness.bundle.summary import COPIES_MARK, LEFT_OUT_MARK, cell_marks
from harness.cli.sentences import doubts_about, interval_of, rows_scored
from harness.cli.table import Table
from harness.cli.terminal import say, say_json, say_tables, say_wrapped
from harness.workflows.ranking import Breakdown, Ranking

_MOST_GROUPS = 12
_MOST_SHARED_FAILURES = 5
_LONGEST_TEXT = 60


def _figure(cell: Cell | None, scale: Scale) -> str:
    return "" if cell is None else scale.shown(cell.value) + cell_marks(cell)


def _meanings_of_marks(cells: Sequence[Cell]) -> list[str]:
    meanings = {LEFT_OUT_MARK: "leaves out rows", COPIES_MARK: "counts files that are copies of other files"}
    marks = "".join(cell_marks(cell) for cell in cells)
    return [f"{mark} {meaning}." for mark, meaning in meanings.items() if mark in marks]


def show_ranking(ranking: Ranking, page: Path | None, shows_signers: bool, as_json: bool) -> None:
    if as_json:
        say_json(ranking)
        return
    for number, board in enumerate(ranking.boards):
        if number:
            say("")
        say_wrapped(f"{board.title}: {verdict_of(board)}")
        if board.ranked:
            say(*_ranked_table(board, shows_signers).lines())
        cells = [cell for each in board.ranked for cell in (each.cell, *each.other_cells) if cell]
        say_wrapped(*notes_on(board), *_meanings_of_marks(cells), *_apart_lines(board, shows_signers))
    if page is not None:
        say(f"Leaderboard: {page}")


def _ranked_table(board: Board, shows_signers: bool) -> Table:
    (_, scale), *others = board.scales.items()
    header = ["Rank", "System", scale.heading, "95% interval", "Rows", *(other.heading for _, other in others)]
    rows = []
    for system in board.ranked:
        mark = "*" if system.is_tied_with_best and board.pairs and not board.untested_because else ""
        other_cells = {cell.metric: cell for cell in system.other_cells}
        row = [mark + str(system.rank), system.name, _figure(system.cell, scale), interval_of(system.cell, scale)]
        row += [rows_scored(system.cell), *(_figure(other_cells.get(metric), other) for metric, other in others)]
        rows.append([*row, ", ".join(system.signers) or "none of your keys" if shows_signers else ""])
    return Table("", [*header, "Signed by"], rows)


def _apart_lines(board: Board, shows_signers: bool) -> Iterator[str]:
    scale = next(iter(board.scales.values()))
    for system in board.apart:
        facts = [f"{scale.heading} {scale.shown(system.cell.value)}"] if system.cell else []
        if shows_signers and system.signers:
            facts.append(f"signed by {', '.join(system.signers)}")
        name = f"{system.name} ({'; '.join(facts)})" if facts else system.name
        yield f"Not ranked: {name}, since {system.apart_because}."


def show_breakdown(breakdown: Breakdown, as_json: bool, verbose: bool) -> None:
    if as_json:
        say_json(breakdown)
        return
    for of_set in breakdown.sets:
        if breakdown.by == FAILURE:
            _say_failures(of_set, verbose)
        else:
            _say_groups(of_set, breakdown.by, verbose)
    if breakdown.by == FAILURE:
        found = {cost.kind for of_set in breakdown.sets for cost in of_set.kinds}
        if verbose:
            say_wrapped(*(f"{kind}: {meaning}." for kind, meaning in KINDS.items() if kind in found))
        say("The kinds are guessed from transcripts, durations and flags. Listen before you trust one.")
    say_wrapped(*doubts_about(breakdown.standing))


def _worst_groups(groups: Sequence[Group], metric: str, scale: Scale) -> list[Group]:
    def badness(group: Group) -> float:
        values = [cell.value for cell in group.cells if cell.metric == metric and cell.value is not None]
        if not values:
            return float("inf")
        return (-1 if scale.better == "higher" else 1) * sum(values) / len(values)

    return sorted(groups, key=badness, reverse=True)[:_MOST_GROUPS]


def _say_groups(of_set: SetBreakdown, by: str, verbose: bool) -> None:
    has_several_systems = len({cell.system for cell in of_set.totals}) > 1
    for metric, scale in of_set.scales.items():
        title = f"{scale.heading} by {by}{f', in {of_set.set}' if of_set.set else ''}"
        groups = of_set.groups
        if len(groups) > _MOST_GROUPS and not verbose:
            title += f": the worst {_MOST_GROUPS} of {len(groups):,} (--verbose gives all)"
            groups = _worst_groups(groups, metric, scale)
        named = [(group.name, cell) for group in groups for cell in group.cells]
        named = [
            (name, cell)
            for name, cell in (*named, *(("(all)", cell) for cell in of_set.totals))
            if cell.metric == metric
        ]
        rows = []
        for name, cell in named:
            system = cell.system if has_several_systems else ""
            rows.append([name, system, _figure(cell, scale), interval_of(cell, scale), rows_scored(cell)])
        notes = _meanings_of_marks([cell for _, cell in named])
        if any(cell.language == AVERAGE for _, cell in named):
            notes.append("Each figure is the mean over the languages in its group; --language picks one.")
        if any(cell.no_interval == "too few rows" for _, cell in named):
            notes.append("An interval needs ten different prompts or texts.")
        say_tables([Table(title, [by.capitalize(), "System", scale.heading, "95% interval", "Rows"], rows, notes)])


def _say_failures(of_set: SetBreakdown, verbose: bool) -> None:
    scale = of_set.scales[WER]
    costs = grouped(of_set.kinds, lambda cost: cost.system)
    rows = []
    for total in of_set.totals:
        system = total.system if len(of_set.totals) > 1 else ""
        for cost in costs.get(total.system, ()):
            rows.append([system, cost.kind, scale.shown(cost.points), f"{cost.rows:,}", cost.worst_ids[0]])
        rows.append([system, "(all rows)", _figure(total, scale), rows_scored(total), ""])
    title = f"Points of {scale.heading} from each kind of failure{f', in {of_set.set}' if of_set.set else ''}"
    header = ["System", "Kind", "Points", "Rows", "Worst row"]
    say_tables([Table(title, header, rows, _meanings_of_marks(of_set.totals))])

    shared = of_set.failing_in_every_system
    if shared:
        shown = shared if verbose else shared[:_MOST_SHARED_FAILURES]
        the_worst = f" The worst {len(shown)}:" if len(shown) < len(shared) else ""
        say(f"{len(shared):,} text(s) fail in every system, so the text or the recogniser may be why.{the_worst}")
        for failure in shown:
            is_cut = len(failure.text) > _LONGEST_TEXT and not verbose
            text = f"{failure.text[:_LONGEST_TEXT]}..." if is_cut else failure.text
            say_wrapped(f"  {failure.id} ({scale.shown(failure.wer, 1)}%; {', '.join(failure.kinds)}): {text}")
        say("")
    elif len(of_set.totals) > 1:
        say("No text fails in every system.", "")
