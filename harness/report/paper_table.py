"""The table that papers print: a line for each system, with sets or languages as column groups."""

import itertools
import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from harness.analysis.differences import Side
from harness.bundle.contents import Contents
from harness.bundle.listening import is_opinion
from harness.bundle.provenance import Scale
from harness.bundle.results import AVERAGE, Cell
from harness.bundle.rows import Row, grouped
from harness.bundle.rules import tables
from harness.bundle.standing import Scorer, list_label, listed_in, recognised, scorer_of
from harness.bundle.summary import LEFT_OUT_MARK, as_contender, best_of, cell_marks, is_ground_truth
from harness.errors import BadInput
from harness.files import sha256_json
from harness.report.generation import generation_runs, significant, speed_text
from harness.report.published import Quoted
from harness.report.significance_marks import MARK, Against
from harness.report.standing import cell_notes, joined, lists_text, standing_sentence, system_name, takes_note

_CUSTOMARY_DECIMALS = {"wer": 2, "sim": 3, "dnsmos": 2, "utmos": 2, "mosnet": 2, "pitch_std": 1, "pitch_dtw": 1}
_WORDS_IN_A_LABEL = 4
_SPEED_GROUP = "Author's own"
_ARROWS = {"lower": " ↓", "higher": " ↑", None: ""}

Digits = int | str | Mapping[str, int] | None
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
    sides: dict[Line, Side] = field(default_factory=dict)
    figures: dict[Line, Figure] = field(default_factory=dict)


@dataclass
class PaperTable:
    caption: str
    label: str  # For LaTeX's \ref.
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
    return ", ".join(filter(None, [system, *where, scale.title]))


def parse_digits(written: Digits) -> int | dict[str, int] | None:
    """`--digits` is one number for every metric, or one for each that it names, as in wer=2,sim=3."""
    if written is None:
        return None
    if isinstance(written, Mapping):
        written = ",".join(f"{metric}={count}" for metric, count in written.items())
    text = str(written).replace(" ", "").lower()
    if re.fullmatch("[0-9]", text):
        return int(text)
    if not re.fullmatch(r"\w+=[0-9](,\w+=[0-9])*", text):
        raise BadInput(f"--digits {written}: give a number of decimals from 0 to 9, or several as in wer=2,sim=3.")
    pairs = (pair.split("=") for pair in text.split(","))
    return {tables.WER if metric == "cer" else metric: int(count) for metric, count in pairs}


def _decimals(bundles: Mapping[str, Contents], written: Digits) -> dict[str, int]:
    scales = {metric: scale for bundle in bundles.values() for metric, scale in bundle.provenance.scales.items()}
    given = parse_digits(written)
    if isinstance(given, int):
        return dict.fromkeys(scales, given)
    if unknown := [metric for metric in given or {} if metric not in scales]:
        raise BadInput(f"--digits: there is no metric {unknown[0]} in the table. It has: {', '.join(scales)}.")
    return {metric: _CUSTOMARY_DECIMALS.get(metric, scale.decimals) for metric, scale in scales.items()} | (given or {})


class _Builder:
    """Systems share a column only if their list and their scorer are the same."""

    def __init__(self, bundles: Mapping[str, Contents], decimals: dict[str, int]) -> None:
        self._bundles = bundles
        self._decimals = decimals
        self._columns: dict[tuple[str, ...], Column] = {}
        self._speed_columns: dict[tuple[str, str], Column] = {}
        self._groups: dict[tuple[str, ...], str] = {}
        self._notes: list[str] = []
        self._ambiguous = _names_of_several_systems(bundles.values())

    def add(self, name: str, bundle: Contents, preference: bool) -> None:
        cells = [cell for cell in bundle.results.cells if (cell.against is not None) == preference]
        for set_name, rows in bundle.rows_by_set().items():
            known = recognised(listed_in(rows))
            listed = list_label(rows, ())
            columns: dict[tuple[str, str], Column] = {}
            for cell in (cell for cell in cells if cell.set == set_name):
                if (cell.language, cell.metric) not in columns:
                    columns[cell.language, cell.metric] = self._column(bundle, rows, cell, known, listed)
                self._enter(columns[cell.language, cell.metric], cell, name, bundle)
        in_this_table = replace(bundle, results=bundle.results.model_copy(update={"cells": cells}))
        for note in cell_notes(in_this_table, self._decimals):
            self._notes.append(f"{note[:-1]} (in {name})." if len(self._bundles) > 1 else note)
        self._notes += [tables.rules_of(cell.metric).note for cell in cells if cell.metric in tables.METRIC_RULES]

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
            self._notes.append(
                f"{system_name(line.label)}{where}, by the author's own measurement: {speed_text(speed)}."
            )

    def _line_of(self, system: str, name: str, bundle: Contents, against: str | None = None) -> Line:
        label = f"{system} against {against}" if against else system
        if system in self._ambiguous:
            label = f"{label} ({name})"
        return Line(label, "ground truth" if is_ground_truth(system, bundle) and against is None else "system")

    def _column(self, bundle: Contents, rows: Sequence[Row], cell: Cell, known: str | None, listed: str) -> Column:
        provenance, scale = bundle.provenance, bundle.provenance.scales[cell.metric]
        own = [row for row in rows if cell.language in (row.language, AVERAGE)]
        scorer, kinds = Scorer(provenance.protocol, {}, [], "", []), {"prompt"}
        if is_opinion(cell.metric, provenance):  # Scores from different listening tests do not compare.
            scorer = Scorer(provenance.protocol, {}, [], f"listeners {sha256_json(provenance.ratings_files)[:8]}", [])
        elif cell.against is None:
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
        scale = column.scale
        digits = self._decimals[cell.metric]
        line = self._line_of(cell.system, name, bundle, cell.against)
        column.cells[line] = cell
        column.sides[line] = Side(line.label, cell.system, bundle)
        spread = "" if cell.deviation is None else scale.shown(cell.deviation, digits)
        is_by_listeners = is_opinion(cell.metric, bundle.provenance)
        if is_by_listeners and cell.value is not None and cell.low is not None and cell.high is not None:
            spread = scale.shown(max(cell.value - cell.low, cell.high - cell.value), digits)
            self._notes.append("After a listeners' score, ± gives its 95% interval over listeners and utterances.")
        column.figures[line] = Figure(scale.shown(cell.value, digits), spread, cell_marks(cell))
        if "ground_truth" in cell.details and not is_ground_truth(cell.system, bundle):
            truth = Line("ground truth", "ground truth")
            if truth not in column.figures or column.figures[truth].marks:  # That of a system with every row is best.
                marks = LEFT_OUT_MARK if cell.excluded else ""
                column.figures[truth] = Figure(scale.shown(cell.details["ground_truth"], digits), marks=marks)

    def table(self, quoted: Sequence[Quoted], against: str | None, label: str) -> PaperTable:
        groups = list(self._groups.values())
        columns = sorted(self._columns.values(), key=lambda column: groups.index(column.group))
        metrics = joined(dict.fromkeys(column.scale.title for column in columns))
        caption = f"{metrics} on {lists_text(bundle.results for bundle in self._bundles.values())}."
        standings = {name: standing_sentence(bundle) for name, bundle in self._bundles.items()}
        notes = []
        if len(set(standings.values())) == 1:
            caption += f" {next(iter(standings.values()))}"
        else:
            notes += [f"{name}: {sentence}" for name, sentence in standings.items()]
        notes += _tell_scorers_apart(columns)
        notes.append(_mark_the_best(columns, self._decimals))
        if any(cell.deviation is not None for column in columns for cell in column.cells.values()):
            notes.append(takes_note(self._bundles.values()))
        if against is not None:
            notes.append(_mark_differences(columns, against))
        notes += self._notes
        notes += _quote(quoted, columns)
        columns += sorted(self._speed_columns.values(), key=lambda column: column.group)
        lines = list(dict.fromkeys(line for column in columns for line in column.figures))
        lines.sort(key=lambda line: (["ground truth", "system", "quoted"].index(line.kind), line.number))
        return PaperTable(caption, label, columns, lines, list(dict.fromkeys(filter(None, notes))))


def _names_of_several_systems(bundles: Iterable[Contents]) -> set[str]:
    """Bundles of the same audio under different metrics share a line. Otherwise one name on one list is two systems."""
    uses: dict[tuple[str, str], list[tuple[set[str], set[object]]]] = {}
    for bundle in bundles:
        for set_name, rows in bundle.rows_by_set().items():
            metrics = set(bundle.provenance.set_named(set_name).metrics)
            listed = list_label(rows, ())
            for system, own in grouped(rows, lambda row: row.system).items():
                audio: set[object] = {(row.take, row.id, row.sound_of("audio")) for row in own}
                uses.setdefault((system, listed), []).append((metrics, audio))
    names = set()
    for (system, _), own_uses in uses.items():
        for (metrics, audio), (other_metrics, other_audio) in itertools.combinations(own_uses, 2):
            if metrics & other_metrics or audio != other_audio:
                names.add(system)
    return names


def _tell_scorers_apart(columns: Sequence[Column]) -> Iterator[str]:
    uses = Counter((column.group, column.heading) for column in columns)
    letters: dict[str, str] = {}
    for column in columns:
        if uses[column.group, column.heading] > 1:
            letter = letters.setdefault(column.scorer_text, string.ascii_lowercase[len(letters) % 26])
            column.heading += f" ({letter})"
    for about, letter in letters.items():
        yield f"({letter}) {about}. Columns with different letters do not compare."


def _mark_the_best(columns: Sequence[Column], decimals: Mapping[str, int]) -> str:
    """Returns the note that says what bold means, and where it is withheld."""
    contested = 0
    in_doubt = 0
    for column in columns:
        systems = {
            line: as_contender(cell, column.sides[line].contents)
            for line, cell in column.cells.items()
            if line.kind == "system"
        }
        if len(systems) < 2 or column.scale.better is None:
            continue
        best = best_of(systems, column.scale, decimals[next(iter(systems.values())).metric])
        for line in best:
            column.figures[line] = replace(column.figures[line], is_best=True)
        contested += 1
        if not best:
            in_doubt += 1
    sentences = []
    if in_doubt < contested:
        sentences.append("Bold is the best score in a column, whether or not the gap is significant.")
    if in_doubt:
        sentences.append(
            "A column has no bold where excluded rows, copies or stated scores could decide which is best."
        )
    return " ".join(sentences)


def _mark_differences(columns: Sequence[Column], baseline: str) -> str:
    """Returns the note that says what the mark means."""
    lines = {line.label: line for column in columns for line in column.cells}
    if baseline not in lines:
        raise BadInput(f"--against: the table has no system {baseline}. It has: {', '.join(lines)}.")
    base = lines[baseline]
    against = Against(other_systems=len(lines) - 1)
    for column in columns:
        for line in (line for line in column.cells if line != base):
            if base not in column.cells:
                against.untested[f"{system_name(baseline)} is not in their column"] = None
            elif against.differs(column.sides[base], column.cells[base], column.sides[line]):
                figure = column.figures[line]
                column.figures[line] = replace(figure, marks=MARK + figure.marks)
    return against.note(system_name(baseline))


def _quote(quoted: Sequence[Quoted], columns: Sequence[Column]) -> list[str]:
    """Rows that several sources print alike are one line."""
    places = {column.quotable_as: column for column in reversed(columns)}
    sources: dict[tuple[str, tuple[tuple[tuple[str, str], str], ...]], list[str]] = {}
    for row in quoted:
        if figures := tuple((key, text) for key, text in row.figures.items() if key in places):
            sources.setdefault((f"{row.system} {row.size}".strip(), figures), []).append(row.source)
    numbers = {
        source: number for number, source in enumerate(sorted({s for each in sources.values() for s in each}), 1)
    }
    for number, ((system, figures), own) in enumerate(sources.items()):
        cited = ", ".join(str(numbers[source]) for source in sorted(set(own)))
        for key, text in figures:
            places[key].figures[Line(f"{system} [{cited}]", "quoted", number)] = Figure(text)
    if not sources:
        return []
    cited = "; ".join(f"[{number}] {source}" for source, number in numbers.items())
    return [f"Rows with [n] are quoted as printed, were not checked, and may come from other scorers: {cited}."]


def paper_tables(
    bundles: Mapping[str, Contents], digits: Digits = None, quoted: Sequence[Quoted] = (), against: str | None = None
) -> list[PaperTable]:
    """The scores; and the listeners' preferences, if there are any. Bundles go by name."""
    decimals = _decimals(bundles, digits)
    title = next(iter(bundles.values())).manifest.name
    label = "tab:" + ("-".join(re.findall("[a-z0-9]+", title.lower())[:_WORDS_IN_A_LABEL]) or "results")
    scores = _Builder(bundles, decimals)
    preferences = _Builder(bundles, decimals)
    for name, bundle in bundles.items():
        scores.add(name, bundle, preference=False)
        scores.add_speed(name, bundle)
        preferences.add(name, bundle, preference=True)
    built = [scores.table(quoted, against, label), preferences.table((), None, f"{label}-listeners")]
    return [table for table in built if table.columns]
