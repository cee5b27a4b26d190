"""A bundle's totals in a terminal. Every table shows its exclusions."""

from collections.abc import Iterator, Mapping, Sequence

from rich.cells import cell_len

from harness.bundle.provenance import LanguageRules, Scale
from harness.bundle.results import Cell, Results
from harness.bundle.rules.tables import METRIC_RULES, PREFERENCE, flag_named
from harness.bundle.summary import cell_marks, flag_meaning
from harness.cli.table import Table
from harness.cli.terminal import WIDTH

_DETAIL_NAMES = {
    "mean": "mean of rows",
    "over_half": "rows over 50%",
    "mean_capped": "capped at 100%",
    "mean_up_to_half": "of rows up to 50%",
}


def interval_text(cell: Cell, scale: Scale) -> str:
    return "" if cell.low is None else f"{scale.shown(cell.low)} to {scale.shown(cell.high)}"


def _optional(value: float | None, scale: Scale) -> str:
    return "" if value is None else scale.shown(value)


def _cell_columns(cell: Cell, scale: Scale) -> dict[str, str]:
    with_declared = scale.shown(cell.value_with_excluded) if cell.declared else ""
    without = f" (without {', '.join(cell.without_languages)})" if cell.without_languages else ""
    return {
        "At 0" if cell.metric == PREFERENCE else "Against": cell.against or "",
        "At 100" if cell.metric == PREFERENCE else "System": cell.system,
        "Set": cell.set or "",
        "Language": cell.language + without,
        scale.heading: scale.shown(cell.value),
        "±": _optional(cell.deviation, scale),
        "95% interval": interval_text(cell, scale),
        "Scored": str(cell.scored),
        "Excluded": str(cell.excluded),
        "Declared": str(cell.declared or ""),
        "With declared": with_declared,
        "Like for like": _optional(cell.like_for_like, scale),
        "Copies": str(cell.copies or ""),
        "Listeners": str(int(cell.details.get("listeners", 0)) or ""),
        "Partial files": str(int(cell.details.get("partial_listeners", 0)) or ""),
    }


def answer_table(results: Results, scales: Mapping[str, Scale], languages: Mapping[str, LanguageRules]) -> Table:
    """Every total with its interval: the metrics side by side if that fits a terminal, and else one to a line."""
    cells = [*results.cells, *_ground_truth_cells(results)]
    has_languages = len({(cell.set, cell.language) for cell in cells}) > len({cell.set for cell in cells})
    by_line: dict[tuple[str, str, str], dict[str, Cell]] = {}
    for cell in cells:
        system = f"{cell.system} against {cell.against}" if cell.against else cell.system
        by_line.setdefault((system, cell.set or "", cell.language if has_languages else ""), {})[cell.metric] = cell

    header = ["System", "Set", "Language"]
    for metric, scale in scales.items():
        header += [_heading(scale, [cell for cell in cells if cell.metric == metric], languages), "95% interval"]
    wide = []
    long = []
    for where, own in by_line.items():
        line = list(where)
        for metric, scale in scales.items():
            if metric not in own:
                line += ["", ""]
                continue
            cell = own[metric]
            figures = [_score_text(cell, scale), interval_text(cell, scale)]
            line += figures
            long.append([*where, _heading(scale, [cell], languages), *figures, _scored_text([cell])])
        wide.append([*line, _scored_text(list(own.values()))])
    table = Table("", [*header, "Scored"], wide)
    if all(cell_len(line) <= WIDTH for line in table.lines()):
        return table
    return Table("", ["System", "Set", "Language", "Metric", "Score", "95% interval", "Scored"], long)


def _ground_truth_cells(results: Results) -> list[Cell]:
    """The pitch of the list's own recordings, from the system that has the most rows."""
    truths = {}
    for cell in sorted(results.cells, key=lambda cell: cell.scored):
        if "ground_truth" in cell.details:
            where = {"set": cell.set, "language": cell.language, "metric": cell.metric}
            value = cell.details["ground_truth"]
            truth = Cell(system="ground truth", **where, value=value, scored=cell.scored, excluded=cell.excluded)
            truths[cell.set, cell.language, cell.metric] = truth
    return list(truths.values())


def _heading(scale: Scale, cells: Sequence[Cell], languages: Mapping[str, LanguageRules]) -> str:
    """Papers call an error rate over characters CER."""
    units = {languages[cell.language].unit for cell in cells if cell.language in languages}
    if not scale.from_transcript or "character" not in units:
        return scale.heading
    return scale.heading.replace("WER", "CER" if len(units) == 1 else "WER/CER")


def _score_text(cell: Cell, scale: Scale) -> str:
    spread = "" if cell.deviation is None else f" ± {scale.shown(cell.deviation)}"
    return f"{scale.shown(cell.value)}{spread}{cell_marks(cell)}"


def _scored_text(cells: Sequence[Cell]) -> str:
    """One count if the metrics have the same, and else one for each in their order."""
    counts = [f"{cell.scored}/{cell.scored + cell.excluded}" for cell in cells]
    return counts[0] if len(set(counts)) == 1 else ", ".join(counts)


def flags_line(results: Results) -> list[str]:
    """The copies first, and then the commonest, as far as they fit on one line."""
    names = sorted(results.flags, key=lambda name: (not _marks_a_copy(name), -results.flags[name]))
    for shown in range(len(names), 0, -1):
        more = f" and {len(names) - shown} more" if shown < len(names) else ""
        counts = ", ".join(f"{name} {results.flags[name]:,}" for name in names[:shown])
        line = f"Flagged rows: {counts}{more}. See --verbose."
        if len(line) <= WIDTH or shown == 1:
            return [line]
    return []


def _marks_a_copy(name: str) -> bool:
    flag = flag_named(name)
    return flag is not None and flag.is_copy


def metric_notes(scales: Mapping[str, Scale]) -> list[str]:
    return [METRIC_RULES[metric].note for metric in scales if metric in METRIC_RULES and METRIC_RULES[metric].note]


def total_tables(
    results: Results, scales: Mapping[str, Scale], languages: Mapping[str, LanguageRules]
) -> Iterator[Table]:
    for metric, scale in scales.items():
        cells = [cell for cell in results.cells if cell.metric == metric]
        lines = [_cell_columns(cell, scale) for cell in cells]
        notes = [METRIC_RULES[metric].note] if metric in METRIC_RULES and METRIC_RULES[metric].note else []
        by_character = [code for code, rules in languages.items() if rules.unit == "character"]
        if scale.from_transcript and (counted := sorted({cell.language for cell in cells} & set(by_character))):
            notes.append(f"These count characters, not words: {', '.join(counted)}.")
        if drawn := dict.fromkeys(" and ".join(cell.interval_over) for cell in cells if cell.interval_over):
            notes.append(f"Intervals cover the choice of {'; or of '.join(drawn)}.")
        if reasons := sorted({cell.no_interval for cell in cells if cell.no_interval}):
            notes.append(f"Where there is no 95% interval: {', '.join(reasons)}.")
        yield Table(scale.title, list(lines[0]) if lines else [], [list(line.values()) for line in lines], notes)


def detail_tables(results: Results, scales: Mapping[str, Scale]) -> Iterator[Table]:
    """On an `average` line, these weigh every row the same, where the total weighs every language the same."""
    for metric, scale in scales.items():
        cells = [cell for cell in results.cells if cell.metric == metric and "listeners" not in cell.details]
        if names := list(dict.fromkeys(name for cell in cells for name in cell.details)):
            headings = (_DETAIL_NAMES.get(name, name.replace("_", " ")) for name in names)
            rows = []
            for cell in cells:
                where = [cell.system, cell.set or "", cell.language.replace("average", "all rows")]
                rows.append([*where, *(scale.shown(cell.details.get(name)) for name in names), str(cell.excluded)])
            yield Table(f"{scale.heading} in detail", ["System", "Set", "Language", *headings, "Excluded"], rows)


def flag_table(results: Results) -> Table:
    rows = [[flag, str(count), flag_meaning(flag)] for flag, count in results.flags.items()]
    return Table("Flagged rows", ["Flag", "Rows", "Meaning"], rows)
