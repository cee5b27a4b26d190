"""Orders systems by one metric, and marks those that cannot be told from the best. Only like is ranked with like."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from harness.analysis.compare import SIGNIFICANCE, with_rows_left_out
from harness.analysis.copies import count_copies, has_too_many_copies
from harness.analysis.metric_names import scale_for
from harness.analysis.significance import is_significant, paired_difference
from harness.bundle.contents import Contents
from harness.bundle.provenance import Scale
from harness.bundle.results import Cell
from harness.bundle.rows import LISTED_FILES, Row, grouped
from harness.bundle.rules import tables
from harness.bundle.rules.estimate import Estimate
from harness.bundle.rules.variance import TooFew
from harness.bundle.standing import Scorer, scorer_of
from harness.bundle.summary import is_ground_truth
from harness.files import sha256_json
from harness.records import Record


class RankedSystem(Record):
    name: str  # It tells the system from all the others, so it may be its bundle's name.
    system: str
    bundle_id: str
    signers: list[str]  # Of its bundle, and only those whose keys the reader gave.
    cell: Cell | None
    other_cells: list[Cell] = []  # Of its other metrics, where those are scored as the best system's are.
    rank: int | None = None
    is_tied_with_best: bool | None = None  # True for the best itself.
    apart_because: str | None = None
    notes: list[str] = []


class Board(Record):
    """The systems that were scored on one list."""

    set: str | None
    known_list: str | None
    language: str
    utterances: int
    scales: dict[str, Scale]  # The metric that gives the order comes first.
    departures: list[str]  # Of the ranked systems' scorer, from the official one.
    pairs: int  # That the test is corrected for.
    untested_because: str | None
    ranked: list[RankedSystem]
    apart: list[RankedSystem]

    @property
    def title(self) -> str:
        return self.known_list or ", ".join(dict.fromkeys(filter(None, [self.set, self.language])))


@dataclass(frozen=True)
class Source:
    """A bundle, as `rank` was given it."""

    name: str
    bundle_id: str
    contents: Contents
    signers: Sequence[str]


@dataclass(frozen=True)
class _Entrant:
    """One system on one set."""

    name: str
    source: Source
    rows: Sequence[Row]
    cells: Mapping[str, Cell]  # By metric, over all of `rows`.

    @cached_property
    def texts(self) -> str:
        return sha256_json(sorted({(row.id, row.text, row.language, row.source_text or "") for row in self.rows}))

    def scorer(self, metric: str) -> Scorer:
        return scorer_of(self.rows, [metric], self.source.contents.provenance)

    def conditions(self, metric: str) -> dict[str, Hashable]:
        """What two systems must share to be ranked together, each under the reason to give if they do not."""
        scorer = self.scorer(metric)
        settings = tables.with_first_values(self.source.contents.provenance.settings)
        kinds = sorted({"prompt", *tables.rules_of(metric).columns_under(settings)}.intersection(LISTED_FILES))
        return {
            "it was scored with other models or settings": (scorer.protocol, scorer.label),
            "its prompts or other given audio differ": frozenset(
                (row.id, kind, row.sound_of(kind)) for row in self.rows for kind in kinds
            ),
            "it does not leave out the same rows as the ranked systems": frozenset(
                row.id for row in self.rows if metric in row.excluded
            ),
        }

    def estimate(self, metric: str, rows: Sequence[Row] | None = None) -> Estimate:
        counted = [row for row in self.rows if row.counts_toward(metric)] if rows is None else rows
        return Estimate.of(counted, metric, self.source.contents.provenance.scales[metric])

    def listed(self, metric: str, **fields: object) -> RankedSystem:
        identity = {"name": self.name, "system": self.rows[0].system, "bundle_id": self.source.bundle_id}
        known = {"signers": list(self.source.signers), "cell": self.cells.get(metric)}
        return RankedSystem.model_validate(identity | known | fields)


def rank_systems(sources: Sequence[Source], metric: str, set_name: str | None, language: str | None) -> list[Board]:
    """A board for each list. A system that is alone on a list that the others lack is listed apart on the first."""
    by_list = sorted(
        grouped(_entrants(sources, set_name, language), lambda entrant: entrant.texts).values(),
        key=lambda entrants: len(entrants) == 1,
    )
    boards: list[Board] = []
    for entrants in by_list:
        is_a_stray = len(entrants) == 1 and all(entrants[0].source is not other.source for other in by_list[0])
        if is_a_stray:
            stray = entrants[0].listed(metric, apart_because="it was scored on another list")
            boards[0] = boards[0].model_copy(update={"apart": [*boards[0].apart, stray]})
        else:
            boards.append(_board(entrants, metric))
    return boards


def _entrants(sources: Sequence[Source], set_name: str | None, language: str | None) -> list[_Entrant]:
    bundles_with = Counter(system for source in sources for system in source.contents.manifest.systems)
    entrants = []
    for source in sources:
        contents = source.contents
        wanted = [row for row in contents.rows if set_name in (None, row.set) and language in (None, row.language)]
        cells_of = grouped(contents.results.cells, lambda cell: (cell.set, cell.system))
        for (in_set, system), rows in grouped(wanted, lambda row: (row.set, row.system)).items():
            if bundles_with[system] == 1:
                name = system
            elif len(contents.manifest.systems) == 1:
                name = source.name
            else:
                name = f"{source.name}:{system}"
            # The last cell of a metric is the average, if there are several languages.
            cells = {cell.metric: cell for cell in cells_of[in_set, system] if language in (None, cell.language)}
            cells.pop(tables.PREFERENCE, None)
            entrants.append(_Entrant(name, source, rows, cells))
    return entrants


def _copies_note(entrant: _Entrant, metric: str) -> str | None:
    copies = count_copies(entrant.rows, metric)
    return f"{copies:,} of its files copy the audio that it was given, or each other" if copies else None


def _notes_on_entrant(entrant: _Entrant, metric: str) -> list[str]:
    notes = [_copies_note(entrant, metric)]
    with_excluded = entrant.cells[metric].value_with_excluded
    if with_excluded is not None:
        notes.append(
            f"with the excluded rows, {entrant.source.contents.provenance.scales[metric].shown(with_excluded)}"
        )
    return [note for note in notes if note]


def _why_never_ranked(entrant: _Entrant, metric: str) -> str | None:
    contents = entrant.source.contents
    cell = entrant.cells.get(metric)
    if cell is None or cell.value is None:
        return f"it has no {metric} score"
    if is_ground_truth(cell.system, contents):
        return "these are human recordings"
    if metric in contents.provenance.stated_metrics:
        return "its scores are the author's word"
    if contents.provenance.shard:
        return "it is one shard of a run"
    if cell.excluded > cell.declared:
        return f"{cell.excluded - cell.declared:,} of its rows could not be scored"
    if has_too_many_copies(entrant.rows, metric):
        return _copies_note(entrant, metric)
    return None


def _like_and_unlike(entrants: Sequence[_Entrant], metric: str) -> tuple[list[_Entrant], list[RankedSystem]]:
    """One group of like systems is ranked. An entrant must not choose it by excluding a row and adding systems."""
    apart = []
    eligible = []
    for entrant in entrants:
        if reason := _why_never_ranked(entrant, metric):
            apart.append(entrant.listed(metric, apart_because=reason))
        else:
            eligible.append((entrant, entrant.conditions(metric)))
    groups = list(grouped(eligible, lambda member: tuple(member[1].values())).values())
    if not groups:
        return [], apart

    def preference(group: list[tuple[_Entrant, dict[str, Hashable]]]) -> tuple[int, ...]:
        entrant, _ = group[0]
        excluded = entrant.cells[metric].excluded
        compares_on_every_row = len(group) > 1 and not excluded
        bundles = len({member.source.bundle_id for member, _ in group})
        return compares_on_every_row, bundles, len(group), -excluded, -len(entrant.scorer(metric).departures)

    chosen = max(groups, key=preference)
    _, shared = chosen[0]
    for entrant, conditions in eligible:
        if reasons := [reason for reason in conditions if conditions[reason] != shared[reason]]:
            apart.append(entrant.listed(metric, apart_because=reasons[0]))
    return [entrant for entrant, _ in chosen], apart


def _board(entrants: Sequence[_Entrant], metric: str) -> Board:
    like, apart = _like_and_unlike(entrants, metric)
    first = like[0] if like else next((each for each in entrants if metric in each.cells), entrants[0])
    provenance = first.source.contents.provenance
    languages = {row.language for row in first.rows}
    names = sorted(first.cells, key=lambda name: name != metric)
    scales = {name: scale_for(name, languages, provenance) for name in names}

    sign = -1 if like and scales[metric].better == "higher" else 1
    like.sort(key=lambda entrant: sign * (entrant.cells[metric].value or 0))
    pairs = len(like) * (len(like) - 1) // 2
    untested_because = None
    try:
        is_tied = _ties_with_the_best(like, metric, pairs)
    except TooFew:
        is_tied = [True] * len(like)
        untested_because = "there are too few rows to test a gap"

    ranked: list[RankedSystem] = []
    for place, entrant in enumerate(like):
        equals_the_last = place > 0 and entrant.cells[metric].value == like[place - 1].cells[metric].value
        rank = ranked[-1].rank if equals_the_last else place + 1
        other_cells = _cells_scored_alike(entrant, first, [name for name in names if name != metric])
        notes = _notes_on_entrant(entrant, metric)
        ranked.append(
            entrant.listed(metric, rank=rank, is_tied_with_best=is_tied[place], other_cells=other_cells, notes=notes)
        )
    set_name = first.rows[0].set
    standing = first.source.contents.results.standing_of(set_name)
    # A standing also says where a recognised list was scored by another protocol than its own.
    other_doubts = [line for line in standing.departures if standing.known_list and standing.known_list in line]
    if provenance.imported and len(like) > 1:
        other_doubts.append("nothing shows that one recogniser made every system's transcripts")
    return Board(
        set=set_name,
        known_list=standing.known_list,
        language=next(iter(first.cells.values())).language,
        utterances=len({row.id for row in first.rows}),
        scales=scales,
        departures=[*first.scorer(metric).departures, *other_doubts] if like else [],
        pairs=pairs,
        untested_because=untested_because,
        ranked=ranked,
        apart=apart,
    )


def _cells_scored_alike(entrant: _Entrant, other: _Entrant, metrics: Sequence[str]) -> list[Cell]:
    cells = []
    for metric in metrics:
        if metric in entrant.cells and entrant.scorer(metric).label == other.scorer(metric).label:
            cells.append(entrant.cells[metric])
    return cells


def _ties_with_the_best(ordered: Sequence[_Entrant], metric: str, pairs: int) -> list[bool]:
    """Any system could have come first by luck, so the level is divided among all the pairs (Bonferroni)."""
    if len(ordered) < 2:
        return [True] * len(ordered)
    best, *others = ordered
    level = SIGNIFICANCE / pairs
    of_the_best = best.estimate(metric)
    is_tied = [True]
    for other in others:
        change = paired_difference(of_the_best, other.estimate(metric))
        is_worse = is_significant(change, level) and abs(change.value) > tables.rules_of(metric).least_gap
        if is_worse and best.cells[metric].excluded:
            rows_of_best, rows_of_other = with_rows_left_out(best.rows, other.rows, metric, change)
            whole = paired_difference(best.estimate(metric, rows_of_best), other.estimate(metric, rows_of_other))
            is_worse = whole.value * change.value > 0 and is_significant(whole, level)
        is_tied.append(not is_worse)
    return is_tied


def verdict_of(board: Board) -> str:
    """The answer in a sentence, for the terminal and the page."""
    if not board.ranked:
        return "No system could be ranked."
    best = board.ranked[0]
    scale = next(iter(board.scales.values()))
    if len(board.ranked) == 1:
        return f"Only {best.name} could be ranked, so there is nothing to compare it with."
    leads = f"{best.name} has the {'lowest' if scale.better == 'lower' else 'highest'} {scale.title}"
    equals = [each.name for each in board.ranked if each.rank == 1]
    if len(equals) > 1:
        names = ", ".join(equals) if len(equals) <= 3 else f"{len(equals)} systems"
        return f"{names} share the {'lowest' if scale.better == 'lower' else 'highest'} {scale.title}."
    if board.untested_because:
        return f"{leads}, but {board.untested_because}."
    tied = [each.name for each in board.ranked[1:] if each.is_tied_with_best]
    if not tied:
        return f"{leads}, and is better than every other ranked system beyond chance."
    return f"{leads}, but cannot be told from {', '.join(tied) if len(tied) <= 3 else f'{len(tied)} others'}."


def notes_on(board: Board) -> list[str]:
    notes = []
    if board.pairs and not board.untested_because:
        notes.append(
            f"* The best, or no gap from it was shown (p > {SIGNIFICANCE}, corrected for {board.pairs:,} pair(s))."
        )
    cell = board.ranked[0].cell if board.ranked else None
    if cell and cell.excluded:
        notes.append(f"The same utterances are excluded for every ranked system: {cell.excluded:,} rows of the best.")
    if board.departures:
        notes.append(f"Not comparable with published results: {'; '.join(board.departures)}.")
    elif board.ranked and not board.known_list:
        notes.append(f"This is an own list of {board.utterances:,} utterances, and no benchmark that we recognise.")
    notes += [f"{each.name}: {note}." for each in board.ranked for note in each.notes]
    return notes
