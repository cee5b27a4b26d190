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
from harness.report.published import Quoted
from harness.report.standing import standing_parts, status_text

LEFT_OUT, COPIES = "†", "‡"
GROUND_TRUTH = "ground-truth"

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


def cell_note(cell: Cell, scale: Scale, digits: int | None = None) -> str:
    """What a reader must know of a total that leaves out rows or counts copies. Empty if it does neither."""
    parts = []
    if cell.excluded and cell.against is None:
        listed = cell.scored + cell.excluded
        parts.append(f"{cell.excluded:,} of {listed:,} rows are excluded, {cell.declared:,} of them declared")
    elif cell.excluded:
        parts.append(f"{cell.excluded:,} utterance(s) are not rated or are excluded")
    if cell.value_with_excluded is not None:
        parts.append(f"with the declared ones, {scale.shown(cell.value_with_excluded, digits)}")
    elif cell.declared:
        parts.append("not all of the declared ones have a score, so there is no total with them")
    if cell.without_languages:
        parts.append(f"the average is without {', '.join(cell.without_languages)}")
    if cell.like_for_like is not None:
        parts.append(f"over the languages that every system has, {scale.shown(cell.like_for_like, digits)}")
    if cell.copies:
        parts.append(f"{cell.copies:,} of the scored files are copies")
    if partial := int(cell.details.get("partial_listeners", 0)):
        parts.append(f"{partial} listener(s) rated only some of the pairs")
    return "; ".join(parts)


def cell_name(cell: Cell, scale: Scale) -> str:
    system = f"{cell.system} against {cell.against}" if cell.against else cell.system
    where = [cell.set] if cell.set == cell.language else [cell.set, cell.language]
    return ", ".join(filter(None, [system, *where, scale.label]))


class _Builder:
    """Systems share a column only if their list and their scorer are the same."""

    def __init__(self, bundles: Mapping[str, Contents], digits: int | None) -> None:
        self._bundles, self._digits = bundles, digits
        self._columns: dict[tuple[str, ...], Column] = {}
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
            self._columns[key] = Column(
                self._groups[group], heading, scale, (known, cell.metric) if known else None, about
            )
        return self._columns[key]

    def _enter(self, column: Column, cell: Cell, name: str, bundle: Contents) -> None:
        scale, digits = column.scale, self._digits
        label = f"{cell.system} against {cell.against}" if cell.against else cell.system
        is_truth = bundle.manifest.systems[cell.system].recordings or cell.system == GROUND_TRUTH
        line = Line(f"{label} ({name})" if cell.system in self._ambiguous else label, "system")
        if is_truth and cell.against is None:
            line = replace(line, kind="ground truth")
        marks = (LEFT_OUT if cell.excluded else "") + (COPIES if cell.copies else "")
        spread = "" if cell.deviation is None else scale.shown(cell.deviation, digits)
        column.figures[line] = Figure(scale.shown(cell.value, digits), spread, marks)
        if "ground_truth" in cell.details and not is_truth:
            figure = Figure(scale.shown(cell.details["ground_truth"], digits), marks=LEFT_OUT if cell.excluded else "")
            truth = Line("ground truth", "ground truth")
            if truth not in column.figures or column.figures[truth].marks:  # That of a system with every row is best.
                column.figures[truth] = figure
        if note := cell_note(cell, scale, digits):
            whose = f" ({name})" if cell.system in self._ambiguous else ""
            self._notes.append(f"{marks} {cell_name(cell, scale)}{whose}: {note}.".strip())
        if cell.metric in tables.METRIC_RULES and tables.METRIC_RULES[cell.metric].note:
            self._notes.append(tables.METRIC_RULES[cell.metric].note)
        if cell.takes:
            self._notes.append(f"{line.label}: mean ± standard deviation over {len(cell.takes)} takes.")

    def table(self, quoted: Sequence[Quoted]) -> PaperTable:
        groups = list(self._groups.values())
        columns = sorted(self._columns.values(), key=lambda column: groups.index(column.group))
        notes = list(dict.fromkeys(self._notes)) + list(_tell_scorers_apart(columns))
        for column in columns:
            _mark_the_best(column)
        notes += _quote(quoted, columns)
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


def _mark_the_best(column: Column) -> None:
    """By the printed digits, and only among systems that have every row and no copies."""
    rivals = {
        line: float(figure.text)
        for line, figure in column.figures.items()
        if line.kind == "system" and not figure.marks and figure.text != "n/a"
    }
    if column.scale.better and len(rivals) > 1:
        best = min(rivals.values()) if column.scale.better == "lower" else max(rivals.values())
        for line in (line for line in rivals if rivals[line] == best):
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
        built.append(builder.table(quoted))
    return [table for table in built if table.columns]
