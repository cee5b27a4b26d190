"""A bundle's results as tables. Every one shows its exclusions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from harness.bundle.provenance import ExcludedFile
from harness.bundle.totals import Cell, Results
from harness.metrics import SCALES
from harness.metrics.metric import Scale
from harness.metrics.preference import PREFERENCE
from harness.report.table import Table

_METRICS_PER_TABLE = 2
_DETAIL_NAMES = {"mean": "mean of rows", "over_half": "rows over 50%"}
_FLAG_MEANINGS = {
    "cut-at-30s": "the recogniser heard only the first 30 s, as in the reference",
    "hyphen-joins-words": "a hyphen was deleted, which joins two words into one",
    "curly-apostrophe": "a curly apostrophe is deleted, while a straight one stays",
    "digits": "digits are not matched with spelled-out numbers",
    "decomposed-accents": "accents in the text are separate characters, and match no composed letter",
    "invisible-characters": "the text has a no-break space, a tab or the like, which does not separate words",
    "duplicate-audio": "the generated file has the same bytes as another row's",
    "sampled-fallback": "Whisper fell back to sampling, seeded by the clip",
    "aligned-by-ctc": "word times are from the built-in aligner",
    "aligned-by-textgrids": "word times are from the given TextGrids",
    "no-alignment": "there is no TextGrid, so whole clips are compared",
    "same-as": "the generated file has the same bytes as the file that the system was given",
    "silent": "the file is silent, and is scored all the same",
    "stereo": "several channels: a prompt's first is used, and other files' are averaged",
    "narrowband": "recorded below 16 kHz, which lowers SIM",
}


def interval_text(cell: Cell) -> str:
    scale = SCALES[cell.metric]
    return (cell.no_interval or "") if cell.low is None else f"{scale.shown(cell.low)} to {scale.shown(cell.high)}"


def exclusion_notes(cells: Iterable[Cell]) -> Iterator[str]:
    """A declared exclusion's number, both ways."""
    for cell in (cell for cell in cells if cell.declared):
        scale = SCALES[cell.metric]
        with_them = "" if cell.value_with_excluded is None else f"; with them, {scale.shown(cell.value_with_excluded)}"
        yield f"{cell.system}, {cell.language}, {scale.heading}: {cell.declared} exclusion(s) declared{with_them}."


def _by_line(results: Results) -> tuple[list[Scale], dict[tuple[str, str], dict[str, Cell]]]:
    lines: dict[tuple[str, str], dict[str, Cell]] = defaultdict(dict)
    for cell in (cell for cell in results.cells if cell.against is None):
        lines[cell.system, cell.language][cell.metric] = cell
    return [SCALES[name] for name in next(iter(lines.values()), {})], lines


def result_tables(results: Results) -> Iterator[Table]:
    scales, lines = _by_line(results)
    for start in range(0, len(scales), _METRICS_PER_TABLE):
        shown = scales[start : start + _METRICS_PER_TABLE]
        cells = [line[scale.name] for line in lines.values() for scale in shown]
        any_interval = any(cell.low is not None for cell in cells)
        rows = []
        for key, line in lines.items():
            own = [line[scale.name] for scale in shown]
            figures = ((SCALES[c.metric].shown(c.value), interval_text(c) * any_interval, str(c.excluded)) for c in own)
            rows.append([*key, str(own[0].scored + own[0].excluded), *(text for group in figures for text in group)])
        headings = (heading for scale in shown for heading in (scale.heading, "95% interval", "Excluded"))
        notes = list(exclusion_notes(cells))
        if not any_interval and (reasons := sorted({cell.no_interval for cell in cells if cell.no_interval})):
            notes.append(f"No 95% intervals: {', '.join(reasons)}.")
        title = " and ".join(scale.label for scale in shown)
        yield Table(title, ["System", "Language", "Rows", *headings], rows, notes).without_empty_columns()
    if rated := [cell for cell in results.cells if cell.against is not None]:
        header = ["At 0", "At 100", "Language", "Preference", "95% interval", "Listeners", "Rated", "Not rated"]
        yield Table("Preference", header, [_preference_line(cell) for cell in rated])


def _preference_line(cell: Cell) -> list[str]:
    counts = (int(cell.details.get("listeners", 0)), cell.scored, cell.excluded)
    return [
        cell.against or "",
        cell.system,
        cell.language,
        PREFERENCE.shown(cell.value),
        interval_text(cell),
        *map(str, counts),
    ]


def detail_tables(results: Results) -> Iterator[Table]:
    """On an `average` line, these weigh every row the same, where the total weighs every language the same."""
    scales, lines = _by_line(results)
    for scale in scales:
        cells = {key: line[scale.name] for key, line in lines.items()}
        if names := list(
            dict.fromkeys(name for cell in cells.values() for name in cell.details if name != "languages")
        ):
            header = [
                "System",
                "Language",
                *(_DETAIL_NAMES.get(name, name.replace("_", " ")) for name in names),
                "Excluded",
            ]
            rows = [
                [
                    system,
                    language.replace("average", "all rows"),
                    *(scale.shown(cell.details.get(n)) for n in names),
                    str(cell.excluded),
                ]
                for (system, language), cell in cells.items()
            ]
            yield Table(f"{scale.heading} in detail", header, rows)


def flag_meaning(flag: str) -> str:
    return _FLAG_MEANINGS.get(flag) or _FLAG_MEANINGS.get(flag.rpartition("-")[0], "")


def flag_table(results: Results) -> Table:
    rows = [[flag, str(count), flag_meaning(flag)] for flag, count in results.flags.items()]
    return Table("Flagged rows", ["Flag", "Rows", "Meaning"], rows)


def excluded_table(files: Sequence[ExcludedFile], most: int) -> Table:
    """The undeclared come first."""
    metrics: dict[tuple[bool, str, str, str, str], list[str]] = defaultdict(list)
    for file in files:
        metrics[file.declared, file.system, file.id, file.path, file.reason].append(file.metric)
    rows = [
        [
            path,
            "" if f"{row_id}." in path else f"{system}/{row_id}",
            ", ".join(metrics[declared, system, row_id, path, reason]),
            reason,
            "yes" if declared else "no",
        ]
        for declared, system, row_id, path, reason in sorted(metrics, key=lambda key: key[0])[:most]
    ]
    rest = f": the first {most} of {len(metrics)}; provenance.json has all" if len(metrics) > most else ""
    return Table(f"Excluded files{rest}", ["File", "Row", "From", "Reason", "Declared"], rows).without_empty_columns()


def standing_lines(results: Results) -> list[str]:
    lines = [f"Status: {results.standing}."]
    if results.status == "incomplete":
        lines.append("Some rows could not be scored and were not declared as excluded; the totals leave them out.")
    if results.departures:
        lines.append(f"Not comparable with published numbers: {'; '.join(results.departures)}.")
    return lines
