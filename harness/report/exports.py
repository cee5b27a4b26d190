"""Bundles for a paper or a spreadsheet. Each form gives their standing, and what is excluded."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from harness.bundle.contents import Contents
from harness.bundle.names import visible
from harness.bundle.results import Cell
from harness.bundle.rules.tables import WER
from harness.bundle.standing import revision_notes
from harness.bundle.summary import standing_parts, status_text
from harness.report.markup import as_csv, markdown_text
from harness.report.paper_table import PaperTable
from harness.report.table_forms import as_latex, as_markdown

LATEX_START = "% Needs \\usepackage{booktabs}.\n"

ById = Mapping[str, Contents]

_CELL_FIELDS = ("system", "against", "language", "metric", "value", "low", "high", "scored", "excluded", "declared")
_FURTHER_CELL_FIELDS = ("set", "deviation", "copies", "like_for_like")
_ERROR_COUNTS = ("substitutions", "deletions", "insertions", "words")
_SHOWN_ID_LENGTH = 16
_STANDING_PARTS = ("List", "Scorer", "Coverage", "Audio")


def _identities(
    bundles: ById, as_code: Callable[[str], str] = str, as_text: Callable[[str], str] = str
) -> Iterator[str]:
    for bundle_id, bundle in bundles.items():
        sentences = [f"Fingerprint: {as_code(bundle.results.fingerprint)}."]
        if bundle.format_1_fingerprint:
            sentences.append(f"As format 1 printed it: {as_code(bundle.format_1_fingerprint)}.")
        sentences.append(f"Bundle: {as_code(bundle_id)}.")
        yield " ".join([*sentences, *map(as_text, revision_notes(bundle.provenance))])


def markdown(tables: Sequence[PaperTable], bundles: ById) -> str:
    footer = [f"{line}\n" for line in _identities(bundles, lambda code: f"`{code}`", markdown_text)]
    return "\n".join([*map(as_markdown, tables), *footer])


def latex(tables: Sequence[PaperTable], bundles: ById) -> str:
    """The printed note names each bundle by the start of its ID. The comments have the whole, and the fingerprint."""
    comments = "".join(f"% {visible(line)}\n" for line in _identities(bundles))
    footer = [f"Scored with speech-harness, bundle {', '.join(bundle_id[:_SHOWN_ID_LENGTH] for bundle_id in bundles)}."]
    footer += dict.fromkeys(note for bundle in bundles.values() for note in revision_notes(bundle.provenance))
    return LATEX_START + comments + "\n".join(as_latex(table, footer) for table in tables)


def _standing_by_set(bundle: Contents) -> dict[str | None, list[str]]:
    parts = {standing.set: standing_parts(standing, bundle.results) for standing in bundle.results.sets}
    return {name: [own[part] for part in _STANDING_PARTS] for name, own in parts.items()}


def totals_csv(bundles: ById) -> str:
    """WER is a fraction here, as in every file."""
    rows = []
    details = list(dict.fromkeys(name for b in bundles.values() for cell in b.results.cells for name in cell.details))
    for bundle_id, bundle in bundles.items():
        standings, results = _standing_by_set(bundle), bundle.results
        for cell in results.cells:
            row = [getattr(cell, field) for field in (*_CELL_FIELDS, "value_with_excluded")]
            row += [status_text(results), results.standing_of(cell.set).fingerprint, bundle_id]
            row += [getattr(cell, field) for field in _FURTHER_CELL_FIELDS]
            row += [" ".join(cell.without_languages or ()), *standings[cell.set], _unit_of(cell, bundle)]
            rows.append([*row, *(cell.details.get(name) for name in details)])
    header = [*_CELL_FIELDS, "value_with_excluded", "status", "fingerprint", "bundle", *_FURTHER_CELL_FIELDS]
    return as_csv([*header, "without_languages", *map(str.lower, _STANDING_PARTS), "counted_by", *details], rows)


def _unit_of(cell: Cell, bundle: Contents) -> str | None:
    rules = bundle.provenance.languages.get(cell.language)
    return rules.unit if rules and bundle.provenance.scales[cell.metric].from_transcript else None


def rows_csv(bundles: ById) -> str:
    """A list's own columns come last. One whose name is taken gets `list_` before it."""
    metrics = list(dict.fromkeys(metric for bundle in bundles.values() for metric in bundle.provenance.metrics))
    list_columns = list(
        dict.fromkeys(name for each in bundles.values() for row in each.rows for name in row.columns or ())
    )
    lines = []
    for bundle_id, bundle in bundles.items():
        standings = _standing_by_set(bundle)
        status = status_text(bundle.results)
        for row in bundle.rows:
            line: list[object] = [row.system, row.id, row.language, row.spoken_text, row.transcript]
            line += [row.scores.get(metric) for metric in metrics]
            line += [row.excluded[metric].reason if metric in row.excluded else None for metric in metrics]
            line += [" ".join(row.flags), status, row.set, row.take, *standings[row.set], bundle_id]
            line += [row.inputs["prompt"].path if "prompt" in row.inputs else None, row.inputs["audio"].seconds]
            line += [row.counts.get(WER, {}).get(name) for name in _ERROR_COUNTS]
            line += [(row.columns or {}).get(name) for name in list_columns]
            lines.append(line)
    header = ["system", "id", "language", "text", "transcript", *metrics, *(f"{name}_excluded" for name in metrics)]
    header += ["flags", "status", "set", "take", *map(str.lower, _STANDING_PARTS), "bundle"]
    header += ["prompt", "duration", *_ERROR_COUNTS]
    for name in list_columns:
        while name in (*header, "export_checksum"):
            name = f"list_{name}"
        header.append(name)
    return as_csv(header, lines)
