"""Bundles for a paper or a spreadsheet. Each form gives their standing, and what is excluded."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from harness.bundle.contents import Contents
from harness.bundle.names import visible
from harness.bundle.results import Cell
from harness.bundle.rules.intervals import RESAMPLES
from harness.bundle.rules.tables import PREFERENCE, rules_of
from harness.bundle.standing import model_label, revision_notes
from harness.bundle.summary import cell_note, standing_lines, standing_parts, status_text
from harness.report.generation import generation_runs, pairs_text, quoted, settings_text, speed_text
from harness.report.markup import as_csv, markdown_text
from harness.report.paper_table import PaperTable, cell_name, takes_text
from harness.report.table_forms import as_latex, as_markdown

LATEX_START = "% Needs \\usepackage{booktabs}.\n"

ById = Mapping[str, Contents]

_CELL_FIELDS = ("system", "against", "language", "metric", "value", "low", "high", "scored", "excluded", "declared")
_FURTHER_CELL_FIELDS = ("set", "deviation", "copies", "like_for_like")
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
    identities = list(_identities(bundles))
    comments = "".join(f"% {visible(line)}\n" for line in identities)  # In the table, they are cut up to fit.
    return LATEX_START + comments + "\n".join(as_latex(table, identities) for table in tables)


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
    metrics = list(dict.fromkeys(metric for bundle in bundles.values() for metric in bundle.provenance.metrics))
    lines = []
    for bundle_id, bundle in bundles.items():
        standings, status = _standing_by_set(bundle), status_text(bundle.results)
        for row in bundle.rows:
            line: list[object] = [row.system, row.id, row.language, row.spoken_text, row.transcript]
            line += [row.scores.get(metric) for metric in metrics]
            line += [row.excluded[metric].reason if metric in row.excluded else None for metric in metrics]
            lines.append([*line, " ".join(row.flags), status, row.set, row.take, *standings[row.set], bundle_id])
    header = ["system", "id", "language", "text", "transcript", *metrics, *(f"{name}_excluded" for name in metrics)]
    return as_csv([*header, "flags", "status", "set", "take", *map(str.lower, _STANDING_PARTS), "bundle"], lines)


def methods(bundles: ById) -> str:
    paragraphs = (" ".join(_sentences(bundle, bundle_id)) for bundle_id, bundle in bundles.items())
    return "\n".join(f"{visible(paragraph)}\n" for paragraph in paragraphs)


def _sentences(bundle: Contents, bundle_id: str) -> Iterator[str]:
    provenance, results = bundle.provenance, bundle.results
    labels = ", ".join(provenance.scales[name].label for name in provenance.metrics)
    lists = ", ".join(f"{each.rows:,} utterances{f' ({each.name})' if each.name else ''}" for each in provenance.sets)
    models = "; ".join(f"{role}: {model_label(model)}" for role, model in provenance.models.items())
    tool = f"speech-harness {provenance.runs[0].harness.version}{f' ({models})' if models else ''}"
    yield f"We measured {labels} on {lists} by the protocol {provenance.protocol}, with {tool}."
    for scale in provenance.scales.values():
        if scale.from_transcript:
            how = "all errors over all words" if scale.total.startswith("pooled") else "the mean of per-utterance rates"
            yield f"{scale.label} is {how}."
    yield from filter(None, (rules_of(name).note for name in provenance.metrics))
    if counted := dict.fromkeys(cell.language for cell in results.cells if _unit_of(cell, bundle) == "character"):
        yield f"Errors are counted by character in {', '.join(counted)}."
    for system, spec in bundle.manifest.systems.items():
        if spec.recordings:
            yield f"The system {system} is the list's own {spec.recordings} recordings."
        if takes := takes_text(bundle, system):
            yield f"For {system} we report the mean and standard deviation over {takes}."
        yield from _label_sentences(bundle, system)
        if stated := bundle.manifest.generation.get(system):
            yield f"As its authors state, {system} was run with {pairs_text(stated)}."
    for run in generation_runs(bundle):
        yield f"As its authors recorded, {run.name} was generated with {settings_text(run.generation)}."
        if speed := run.speed:
            yield f"By their own measurement, which nothing has checked, it had {speed_text(speed)}."
    drawn = [name for cell in results.cells if cell.against is None for name in cell.interval_over or ()]
    if drawn:
        over = " and ".join(dict.fromkeys(drawn))
        yield f"Intervals are 95% studentised bootstrap intervals over {over} ({RESAMPLES} resamples)."
    if bundle.ratings:
        yield _listening_sentence(bundle)
    yield from standing_lines(results)
    for cell in results.cells:
        if note := cell_note(cell, provenance.scales[cell.metric]):
            yield f"For {cell_name(cell, provenance.scales[cell.metric])}, {note}."
    yield from _identities({bundle_id: bundle})


def _label_sentences(bundle: Contents, system: str) -> Iterator[str]:
    sets_by_labels: dict[str, list[str]] = {}
    for test_set in bundle.provenance.sets:
        if labels := (test_set.take_labels or {}).get(system):
            sets_by_labels.setdefault(", ".join(map(quoted, labels)), []).append(test_set.name or "")
    for shown, sets in sets_by_labels.items():
        where = "" if len(sets) == len(bundle.provenance.sets) else f" in {', '.join(sets)}"
        yield f"The takes of {system}{where} are labelled {shown}."


def _listening_sentence(bundle: Contents) -> str:
    listeners = len({rating.listener for rating in bundle.ratings})
    pairs = len({(rating.set, rating.id, rating.a, rating.b) for rating in bundle.ratings})
    return (
        f"In a blind A/B test with order and sides shuffled, {listeners} listener(s) gave {len(bundle.ratings):,} "
        f"ratings of {pairs:,} pairs for naturalness, from 0 to 100 with 50 for no preference. "
        f"{bundle.provenance.scales[PREFERENCE].label} is the mean of the listeners' means in each language, "
        "with a Student's t interval over listeners."
    )
