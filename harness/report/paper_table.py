"""The table that papers print: a line for each system, with sets or languages as column groups."""

import string
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from harness.bundle.contents import Contents
from harness.bundle.provenance import Scale
from harness.bundle.results import AVERAGE, Cell
from harness.bundle.rows import Row
from harness.bundle.rules import tables
from harness.bundle.standing import Scorer, list_label, listed_in, recognised, scorer_of
from harness.bundle.summary import (
    LEFT_OUT_MARK,
    best_of,
    cell_marks,
    cell_note,
    is_ground_truth,
    standing_parts,
    status_text,
)
from harness.report.generation import generation_runs, significant, speed_text
from harness.report.published import Quoted

_SPEED_GROUP = "Author's own"
_ARROWS = {"lower": " ↓", "higher": " ↑", None: ""}

Kind = Literal["ground truth", "system", "quoted"]


@dataclass(frozen=True)
class Figure:
    text: str
    spread: str = ""
    marks: str = ""
    is_best: bool = False


@dataclass(frozen=True)
class Line:
    label: str
    kind: Kind
    number: int = 0  # Tells apart lines of one label.


@dataclass
class Column:
    group: str
    heading: str
    scale: Scale
    quotable_as: tuple[str, str] | None  # The known list and the metric.
    scorer_text: str
    cells: dict[Line, Cell] = field(default_factory=dict)
    figures: dict[Line, Figure] = field(default_factory=dict)


@dataclass
class PaperTable:
    caption: str
    columns: list[Column]
    lines: list[Line]
    notes: list[str]


def metric_heading(scale: Scale, unit: str | None) -> str:
    """Papers call an error rate over characters CER."""
    if scale.from_transcript and unit == "character":
        return scale.heading.replace("WER", "CER")
    return scale.heading


def cell_name(cell: Cell, scale: Scale) -> str:
    system = f"{cell.system} against {cell.against}" if cell.against else cell.system
    where = [cell.set] if cell.set == cell.language else [cell.set, cell.language]
    return ", ".join(filter(None, [system, *where, scale.label]))


def takes_in(bundle: Contents, system: str) -> dict[str | None, int]:
    return {test_set.name: test_set.takes[system] for test_set in bundle.provenance.sets}


def takes_text(bundle: Contents, system: str) -> str:
    """How many takes a system has, set by set where the sets differ. Empty if it has one in each."""
    sets_by_count: dict[int, list[str]] = {}
    for set_name, count in takes_in(bundle, system).items():
        sets_by_count.setdefault(count, []).append(set_name or "")
    if max(sets_by_count) == 1:
        return ""
    parts = []
    for count, sets in sorted(sets_by_count.items(), reverse=True):
        where = f" in {', '.join(sets)}" if len(sets_by_count) > 1 else ""
        parts.append(f"{count} {'take' if count == 1 else 'takes'}{where}")
    return " and ".join(parts)


class _Builder:
    """Systems share a column only if their list and their scorer are the same."""

    def __init__(self, bundles: Mapping[str, Contents], digits: int | None) -> None:
        self._bundles, self._digits = bundles, digits
        self._columns: dict[tuple[str, ...], Column] = {}
        self._speed_columns: dict[tuple[str, str], Column] = {}
        self._groups: dict[tuple[str, ...], str] = {}
        self._notes: list[str] = []
        self._standings: dict[str, None] = {}
        uses = Counter((system, label) for bundle in bundles.values() for system, label in _systems_and_lists(bundle))
        self._ambiguous = {system for (system, _), count in uses.items() if count > 1}

    def add(self, name: str, bundle: Contents, preference: bool) -> None:
        for set_name, rows in bundle.rows_by_set().items():
            cells = [c for c in bundle.results.cells if c.set == set_name and (c.against is not None) == preference]
            if not cells:
                continue
            known, listed = recognised(listed_in(rows)), list_label(rows, ())
            columns: dict[tuple[str, str], Column] = {}
            for cell in cells:
                if (cell.language, cell.metric) not in columns:
                    columns[cell.language, cell.metric] = self._column(bundle, rows, cell, known, listed)
                self._enter(columns[cell.language, cell.metric], cell, name, bundle)
            parts = standing_parts(bundle.results.standing_of(set_name), bundle.results)
            whose = [name if len(self._bundles) > 1 else None, set_name]
            title = f"{', '.join(filter(None, whose))}: " if any(whose) else ""
            self._standings[title + " ".join(f"{part}: {text}." for part, text in parts.items())] = None

    def add_speed(self, name: str, bundle: Contents) -> None:
        """No figure is marked as the best, since each author timed their own hardware."""
        timed_before = {line for column in self._speed_columns.values() for line in column.figures}
        for run in generation_runs(bundle):
            speed = run.speed
            if speed is None:
                continue
            line = self._line_of(run.system, name, bundle)
            which = " ".join(filter(None, [name if line in timed_before else "", run.sets]))
            group = f"{_SPEED_GROUP} {which}".strip()
            figures = {"RTF": speed.real_time_factor, "first audio (s)": speed.first_audio_seconds}
            for heading, percentiles in figures.items():
                if percentiles is not None:
                    empty = Column(group, heading, Scale(label=heading), None, "")
                    column = self._speed_columns.setdefault((group, heading), empty)
                    column.figures[line] = Figure(significant(percentiles.median))
            where = f" ({which})" if which else ""
            self._notes.append(f"{line.label}{where}, by the author's own measurement: {speed_text(speed)}.")

    def _line_of(self, system: str, name: str, bundle: Contents, against: str | None = None) -> Line:
        label = f"{system} against {against}" if against else system
        if system in self._ambiguous:
            label = f"{label} ({name})"
        return Line(label, "ground truth" if is_ground_truth(system, bundle) and against is None else "system")

    def _column(self, bundle: Contents, rows: Sequence[Row], cell: Cell, known: str | None, listed: str) -> Column:
        provenance, scale = bundle.provenance, bundle.provenance.scales[cell.metric]
        own = [row for row in rows if cell.language in (row.language, AVERAGE)]
        scorer, kinds = Scorer(provenance.protocol, {}, [], "", []), {"prompt"}
        if cell.against is None:
            scorer = scorer_of(own, [cell.metric], provenance)
            kinds = tables.files_read_by([cell.metric], tables.with_first_values(provenance.settings))
        group = (listed, cell.language)
        if group not in self._groups:
            is_alone = len(own) == len(rows) and cell.language != AVERAGE
            title = cell.set or (tables.KNOWN_LISTS[known].title if known else cell.language)
            title = title if is_alone else " ".join(filter(None, [cell.set, cell.language]))
            others = sum(each.partition(" #")[0] == title for each in self._groups.values())
            self._groups[group] = f"{title} #{others + 1}" if others else title
        key = (*group, cell.metric, list_label(rows, kinds), scorer.protocol, scorer.label)
        if key not in self._columns:
            units = {provenance.languages[row.language].unit for row in own}
            heading = metric_heading(scale, units.pop() if len(units) == 1 else None) + _ARROWS[scale.better]
            about = f"{scorer.protocol}, {scorer.label}, list {key[3]}".replace("|", ", ")
            # Published figures stand only beside those of the protocol that they were published under.
            quotable_as = None
            if known and tables.KNOWN_LISTS[known].is_scored_by(provenance.protocol):
                quotable_as = (known, cell.metric)
            self._columns[key] = Column(self._groups[group], heading, scale, quotable_as, about)
        return self._columns[key]

    def _enter(self, column: Column, cell: Cell, name: str, bundle: Contents) -> None:
        scale, digits = column.scale, self._digits
        is_truth = is_ground_truth(cell.system, bundle)
        line = self._line_of(cell.system, name, bundle, cell.against)
        marks = cell_marks(cell)
        column.cells[line] = cell
        spread = "" if cell.deviation is None else scale.shown(cell.deviation, digits)
        column.figures[line] = Figure(scale.shown(cell.value, digits), spread, marks)
        if "ground_truth" in cell.details and not is_truth:
            figure = Figure(
                scale.shown(cell.details["ground_truth"], digits), marks=LEFT_OUT_MARK if cell.excluded else ""
            )
            truth = Line("ground truth", "ground truth")
            if truth not in column.figures or column.figures[truth].marks:  # That of a system with every row is best.
                column.figures[truth] = figure
        if note := cell_note(cell, scale, digits):
            whose = f" ({name})" if cell.system in self._ambiguous else ""
            self._notes.append(f"{marks} {cell_name(cell, scale)}{whose}: {note}.".strip())
        if cell.metric in tables.METRIC_RULES and tables.METRIC_RULES[cell.metric].note:
            self._notes.append(tables.METRIC_RULES[cell.metric].note)
        if cell.takes:
            self._notes.append(f"{line.label}: mean ± standard deviation over {takes_text(bundle, cell.system)}.")
        if cell.takes and len(cell.takes) < takes_in(bundle, cell.system)[cell.set]:
            self._notes.append(f"{cell_name(cell, scale)}: only {len(cell.takes)} of the takes have a score.")

    def table(self, quoted: Sequence[Quoted]) -> PaperTable:
        groups = list(self._groups.values())
        columns = sorted(self._columns.values(), key=lambda column: groups.index(column.group))
        notes = list(dict.fromkeys(self._notes)) + list(_tell_scorers_apart(columns))
        for column in columns:
            _mark_the_best(column, self._digits)
        notes += _quote(quoted, columns)
        columns += sorted(self._speed_columns.values(), key=lambda column: column.group)
        lines = list(dict.fromkeys(line for column in columns for line in column.figures))
        lines.sort(key=lambda line: (["ground truth", "system", "quoted"].index(line.kind), line.number))
        statuses = dict.fromkeys(status_text(bundle.results) for bundle in self._bundles.values())
        return PaperTable(" ".join([*self._standings, f"Status: {'; '.join(statuses)}."]), columns, lines, notes)


def _systems_and_lists(bundle: Contents) -> Iterator[tuple[str, str]]:
    for rows in bundle.rows_by_set().values():
        label = list_label(rows, ())
        yield from ((system, label) for system in bundle.manifest.systems)


def _tell_scorers_apart(columns: Sequence[Column]) -> Iterator[str]:
    uses = Counter((column.group, column.heading) for column in columns)
    letters: dict[str, str] = {}
    for column in columns:
        if uses[column.group, column.heading] > 1:
            letter = letters.setdefault(column.scorer_text, string.ascii_lowercase[len(letters) % 26])
            column.heading += f" ({letter})"
    for about, letter in letters.items():
        yield f"({letter}) {about}. Columns with different letters do not compare."


def _mark_the_best(column: Column, digits: int | None) -> None:
    systems = {line: cell for line, cell in column.cells.items() if line.kind == "system"}
    for line in best_of(systems, column.scale, digits):
        column.figures[line] = replace(column.figures[line], is_best=True)


def _quote(quoted: Sequence[Quoted], columns: Sequence[Column]) -> list[str]:
    """Rows that several sources print alike are one line."""
    places = {column.quotable_as: column for column in reversed(columns)}
    sources: dict[tuple[str, tuple[tuple[tuple[str, str], str], ...]], list[str]] = {}
    for row in sorted(quoted, key=lambda row: row.system.casefold()):
        if figures := tuple((key, text) for key, text in row.figures.items() if key in places):
            sources.setdefault((f"{row.system} {row.size}".strip(), figures), []).append(row.source)
    numbers = {
        source: number for number, source in enumerate(sorted({s for each in sources.values() for s in each}), 1)
    }
    for number, ((system, figures), own) in enumerate(sources.items()):
        cited = ", ".join(str(numbers[source]) for source in sorted(set(own)))
        for key, text in figures:
            places[key].figures[Line(f"{system} (quoted [{cited}])", "quoted", number)] = Figure(text)
    if not sources:
        return []
    cited = "; ".join(f"[{number}] {source}" for source, number in numbers.items())
    return [f"Quoted rows are as printed, were not checked, and may come from other scorers: {cited}."]


def paper_tables(
    bundles: Mapping[str, Contents], digits: int | None = None, quoted: Sequence[Quoted] = ()
) -> list[PaperTable]:
    """The scores; and the listeners' preferences, if there are any. Bundles go by name."""
    built = []
    for preference in (False, True):
        builder = _Builder(bundles, digits)
        for name, bundle in bundles.items():
            builder.add(name, bundle, preference)
            if not preference:
                builder.add_speed(name, bundle)
        built.append(builder.table(quoted))
    return [table for table in built if table.columns]
