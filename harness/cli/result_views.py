"""A bundle's totals in a terminal. Every table shows its exclusions."""

from collections.abc import Iterator, Mapping

from harness.bundle.provenance import LanguageRules, Scale
from harness.bundle.results import Cell, Results
from harness.bundle.rules.tables import METRIC_RULES
from harness.bundle.summary import flag_meaning
from harness.cli.table import Table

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
        "At 0": cell.against or "",
        "At 100" if cell.against else "System": cell.system,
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
        yield Table(scale.label, list(lines[0]) if lines else [], [list(line.values()) for line in lines], notes)


def detail_tables(results: Results, scales: Mapping[str, Scale]) -> Iterator[Table]:
    """On an `average` line, these weigh every row the same, where the total weighs every language the same."""
    for metric, scale in scales.items():
        cells = [cell for cell in results.cells if cell.metric == metric and cell.against is None]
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
