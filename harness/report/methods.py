"""The paragraph on evaluation for a paper, as plain text, Markdown or LaTeX."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal

from harness.bundle.contents import Contents
from harness.bundle.names import visible
from harness.bundle.pins import ModelRecord
from harness.bundle.provenance import Provenance, Scale
from harness.bundle.rules import tables
from harness.bundle.rules.intervals import RESAMPLES
from harness.bundle.standing import revision_notes, roles_needed
from harness.bundle.summary import COPIES_MARK, LEFT_OUT_MARK
from harness.report.generation import generation_runs, pairs_text, quoted, settings_text, speed_text
from harness.report.listening_methods import listening_sentences
from harness.report.markup import latex_text, markdown_text
from harness.report.references import Reference, reference_of_model, reference_of_protocol
from harness.report.standing import cell_notes, joined, standing_sentence, system_name, takes_text
from harness.report.table_forms import breakable

Markup = Literal["plain", "markdown", "latex"]


class _Code(str):
    """A hash or a fingerprint, which is set in a fixed-width font and may break anywhere."""


Piece = str | Reference | None
"""Text or a citation. None stands for a citation of something that has no paper."""

_ESCAPES: dict[Markup, Callable[[str], str]] = {"plain": visible, "markdown": markdown_text, "latex": latex_text}
_FULL_NAMES = {tables.WER: "word error rate (WER)", "sim": "speaker similarity (SIM)"}


def methods(bundles: Mapping[str, Contents], markup: Markup = "plain") -> str:
    """A paragraph for each bundle. They are keyed by their IDs."""
    paragraphs = []
    for bundle_id, bundle in bundles.items():
        text = "".join(_written(piece, markup) for piece in _paragraph(bundle, bundle_id))
        paragraphs.append(f"{text.strip()}\n")
    return "\n".join(paragraphs)


def _written(piece: Piece, markup: Markup) -> str:
    if piece is None:
        return ""
    if isinstance(piece, Reference):
        return f"~\\cite{{{piece.key}}}" if markup == "latex" else f" ({piece.in_text})"
    if isinstance(piece, _Code):
        return {"plain": visible(piece), "markdown": f"`{piece}`", "latex": f"\\texttt{{{breakable(piece)}}}"}[markup]
    return _ESCAPES[markup](piece)


def _paragraph(bundle: Contents, bundle_id: str) -> Iterator[Piece]:
    provenance = bundle.provenance
    measured = joined(_metric_name(metric, provenance) for metric in provenance.metrics)
    yield f"We measured {measured} on {_lists(bundle)}, following the protocol {provenance.protocol}"
    yield reference_of_protocol(provenance.protocol)
    yield f" as implemented in speech-harness {quoted(provenance.runs[0].harness.version)}. "
    for metric in provenance.metrics:
        yield from _metric_sentence(metric, bundle)
    sentences = [*_system_sentences(bundle), *_interval_sentences(bundle), standing_sentence(bundle)]
    sentences += [f"For {note.lstrip(LEFT_OUT_MARK + COPIES_MARK + ' ')}" for note in cell_notes(bundle)]
    sentences += revision_notes(provenance)
    yield " ".join(sentences)
    yield from (" Every row's score is in the bundle ", _Code(bundle_id), ", whose fingerprint is ")
    yield _Code(bundle.results.fingerprint)
    if bundle.format_1_fingerprint:
        yield from (" (as format 1 printed it, ", _Code(bundle.format_1_fingerprint), ")")
    yield "."


def _lists(bundle: Contents) -> str:
    published = []
    own = []
    for test_set, standing in zip(bundle.provenance.sets, bundle.results.sets, strict=True):
        size = f"({test_set.rows:,} utterances)"
        if standing.known_list:
            published.append(f"{standing.known_list} {size}")
        else:
            own.append(f"“{test_set.name}” {size}" if test_set.name else size)
    if own:
        published.append(f"our own {'list' if len(own) == 1 else 'lists'} {joined(own)}")
    return joined(published)


def _metric_name(metric: str, provenance: Provenance) -> str:
    scale = provenance.scales[metric]
    return system_name(scale.label) if provenance.is_authors_metric(metric) else _FULL_NAMES.get(metric, scale.title)


def _metric_sentence(metric: str, bundle: Contents) -> Iterator[Piece]:
    provenance = bundle.provenance
    scale = provenance.scales[metric]
    if provenance.is_authors_metric(metric):
        return
    models = _models_of(metric, bundle)
    for number, (model, languages) in enumerate(models):
        yield f"{scale.title} is computed with " if number == 0 else ", and with "
        yield _model_name(model)
        yield reference_of_model(model)
        if number:
            yield f" for {joined(languages)}"
    if models:
        yield ". "
    if scale.from_transcript:
        yield f"{scale.title} is {_how_it_is_averaged(scale, bundle)}. "
    if note := tables.rules_of(metric).note:
        yield f"{note} "


def _models_of(metric: str, bundle: Contents) -> list[tuple[ModelRecord, list[str]]]:
    """Each with the languages that it serves. The one that serves most comes first."""
    provenance = bundle.provenance
    sets = {test_set.name for test_set in provenance.sets if metric in test_set.metrics}
    rows = [row for row in bundle.rows if row.set in sets]
    by_name: dict[str, tuple[ModelRecord, list[str]]] = {}
    for language in dict.fromkeys(row.language for row in rows):
        own = [row for row in rows if row.language == language]
        for role in roles_needed(own, [metric], provenance) & provenance.models.keys():
            model = provenance.models[role]
            by_name.setdefault(model.name, (model, []))[1].append(_language_name(language))
    return sorted(by_name.values(), key=lambda each: -len(each[1]))


def _model_name(model: ModelRecord) -> str:
    if model.is_hugging_face:
        return quoted(model.shown_name)
    return model.name if model.is_pinned else f"our own weights for {model.name}"


def _language_name(code: str) -> str:
    return tables.LANGUAGES[code].names[0].title() if code in tables.LANGUAGES else code


def _how_it_is_averaged(scale: Scale, bundle: Contents) -> str:
    text = "all errors over all words" if scale.total.startswith("pooled") else "the mean of per-utterance rates"
    rules = bundle.provenance.languages
    languages = dict.fromkeys(row.language for row in bundle.rows)
    by_character = [_language_name(code) for code in languages if rules[code].unit == "character"]
    return f"{text}; in {joined(by_character)} it counts characters (CER)" if by_character else text


def _system_sentences(bundle: Contents) -> Iterator[str]:
    provenance = bundle.provenance
    systems_by_takes: dict[str, list[str]] = {}
    for system in bundle.manifest.systems:
        if takes := takes_text(provenance, system):
            systems_by_takes.setdefault(takes, []).append(system_name(system))
    for takes, systems in systems_by_takes.items():
        yield f"For {joined(systems)} we report the mean and standard deviation over {takes}."
    for system, spec in bundle.manifest.systems.items():
        if spec.recordings:
            yield f"The system {system_name(system)} is the list's own {spec.recordings} recordings."
        yield from _label_sentences(provenance, system)
        if stated := bundle.manifest.generation.get(system):
            yield f"By our own account, {system_name(system)} was run with {pairs_text(stated)}."
    for run in generation_runs(bundle):
        name = system_name(run.system) + (f" in {run.sets}" if run.sets else "")
        yield f"By our own record, {name} was generated with {settings_text(run.generation)}."
        if speed := run.speed:
            yield f"By our own measurement, it had a {speed_text(speed)}."


def _label_sentences(provenance: Provenance, system: str) -> Iterator[str]:
    sets_by_labels: dict[str, list[str]] = {}
    for test_set in provenance.sets:
        if labels := (test_set.take_labels or {}).get(system):
            sets_by_labels.setdefault(", ".join(map(quoted, labels)), []).append(test_set.name or "")
    for shown, sets in sets_by_labels.items():
        where = "" if len(sets) == len(provenance.sets) else f" in {', '.join(sets)}"
        yield f"The takes of {system_name(system)}{where} are labelled {shown}."


def _interval_sentences(bundle: Contents) -> Iterator[str]:
    of_rows = [cell for cell in bundle.results.cells if "listeners" not in cell.details]
    drawn = [name for cell in of_rows for name in cell.interval_over or ()]
    if drawn:
        over = joined(dict.fromkeys(drawn))
        yield f"Intervals are 95% studentised bootstrap intervals over {over} ({RESAMPLES} resamples)."
    yield from listening_sentences(bundle)
