"""The rows, manifest and provenance of an imported bundle."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace

from harness.bundle.contents import Facts
from harness.bundle.manifest import parse_manifest
from harness.bundle.names import language_code
from harness.bundle.provenance import ImportRecord, SetRecord
from harness.bundle.rows import MOST_TEXT_CHARACTERS, Row, RowInput
from harness.bundle.rules.tables import TEXT_RULES_SETTING, WER, in_table_order, stated_scale, without_revision
from harness.bundle.rules.transcripts import TRANSCRIPT_RULES, Transcribed
from harness.bundle.standing import recognised
from harness.engine.plan import Plan, make_plan
from harness.engine.provenance import make_provenance, run_record
from harness.engine.scoring import Scored
from harness.errors import BadInput
from harness.importing.matching import Matching, Place
from harness.importing.result_file import ResultFile, ResultRow
from harness.inputs.faults import Fault, Unscorable
from harness.inputs.manifests import manifest_text
from harness.inputs.utterances import Entry

IMPORTED = "imported"
"""The system's name unless the user gives one, and the folder in which the bundle says that its audio lies."""


def language_of(results: ResultFile, given: str | None) -> str | None:
    codes = {language_code(written) for written in (given, results.language) if written}
    if len(codes) > 1:
        raise BadInput(f"--language {given}: the file says that it is in {results.language}.")
    return codes.pop() if codes else None


def plan_for(results: ResultFile, protocol: str | None, text_rules: str | None) -> Plan:
    """A known tool's file is always scored by that tool's text rules; another protocol then only adds languages."""
    if text_rules and results.text_rules:
        raise BadInput(
            f"--text-rules is for --columns. This file is {results.tool}'s, and is checked by that tool's own rules. "
            "`explain` gives its WER by others."
        )
    chosen = {TEXT_RULES_SETTING: results.text_rules or text_rules, "wer.average": results.average}
    settings = {name: value for name, value in chosen.items() if value}
    return make_plan(protocol or results.protocol, settings, [WER], {None: None})


def imported_facts(
    results: ResultFile, matching: Matching, plan: Plan, language: str | None, list_name: str | None
) -> Facts:
    computed = [WER] if results.has_transcripts else []
    metrics = in_table_order([*computed, *results.stated_metrics])
    folders = _folders(matching)
    rows = []
    for place, entry in matching.places().items():
        folder = folders[place.system].replace("{set}", place.set or "").replace("*", str(place.take))
        rows.append(_scored(_row(place, entry, folder), matching.given.get(place, ()), metrics, computed, plan))
    text = _manifest_text(matching, folders, plan, language, list_name)
    manifest = parse_manifest(text, "import")

    sets = []
    for name, utterances in matching.lists.items():
        sets.append(
            SetRecord(
                name=name,
                sha256=utterances.sha256,
                rows=len(utterances.entries),
                recognised_as=recognised(utterances.listed),
                metrics=metrics,
                takes=dict(matching.takes[name]),
            )
        )
    stated = in_table_order(results.stated_metrics)
    origin = ImportRecord(tool=results.tool, sha256=results.sha256, scores=stated or None)
    run = run_record(Scored(rows, 0, [], []))
    computing = replace(plan, metrics_by_set={None: computed})
    provenance = make_provenance(manifest, computing, {}, sets, run, rows, imported=origin)
    scales = {name: stated_scale(name) if name in stated else provenance.scales[name] for name in metrics}
    return Facts(text, manifest, rows, (), provenance.model_copy(update={"scales": scales}))


def _manifest_text(
    matching: Matching, folders: dict[str, str], plan: Plan, language: str | None, list_name: str | None
) -> str:
    document: dict[str, object] = {
        "format": 1,
        "name": matching.systems[0] if len(matching.systems) == 1 else IMPORTED,
        "protocol": without_revision(plan.protocol_revision),
    }
    own_list = {"utterances": list_name or "list"}
    if language:
        own_list["language"] = language
    if None in matching.lists:
        document |= own_list
    else:
        document["sets"] = {name: dict(own_list) for name in matching.lists}
    return manifest_text(document | {"systems": folders})


def _folders(matching: Matching) -> dict[str, str]:
    """For each system. They stand in for the file's own paths, which could name its author."""
    folders = {}
    for number, system in enumerate(matching.systems, 1):
        parts = [IMPORTED]
        if len(matching.systems) > 1:
            parts.append(f"system-{number}")
        if None not in matching.lists:
            parts.append("{set}")
        if any(takes[system] > 1 for takes in matching.takes.values()):
            parts.append("take-*")
        folders[system] = "/".join(parts)
    return folders


def _row(place: Place, entry: Entry, folder: str) -> Row:
    utterance = entry.utterance
    inputs = {"audio": RowInput(path=f"{folder}/{utterance.id}.wav", sha256=None)}
    if "prompt" in entry.paths:
        inputs["prompt"] = RowInput(path=posixpath.basename(entry.paths["prompt"]), sha256=None)
    return Row(
        system=place.system,
        set=place.set,
        take=place.take,
        id=utterance.id,
        language=utterance.language,
        text=utterance.text,
        transcript=None,
        inputs=inputs,
        scores={},
        counts={},
        flags=(),
        excluded={},
    )


def _scored(row: Row, given: Sequence[ResultRow], metrics: Sequence[str], computed: Sequence[str], plan: Plan) -> Row:
    excluded = {}
    for metric in metrics:
        try:
            if not given:
                raise Unscorable(Fault.NOT_IN_FILE)
            row = _with_wer(row, given, plan) if metric in computed else _with_stated_score(row, given, metric)
        except Unscorable as error:
            excluded[metric] = error.exclusion
    return row.model_copy(update={"excluded": excluded})


def _with_stated_score(row: Row, given: Sequence[ResultRow], metric: str) -> Row:
    score = given[0].scores.get(metric)
    if any(other.scores.get(metric) != score for other in given):
        raise Unscorable(Fault.REPEATED_IN_FILE)
    if score is None:
        raise Unscorable(Fault.FAILED_IN_FILE)
    return row.model_copy(update={"scores": row.scores | {metric: score}})


def _with_wer(row: Row, given: Sequence[ResultRow], plan: Plan) -> Row:
    """Scored against the list's text, whatever text the file has."""
    transcript = given[0].transcript
    if any(other.transcript != transcript for other in given):
        raise Unscorable(Fault.REPEATED_IN_FILE)
    if transcript is None:
        raise Unscorable(Fault.FAILED_IN_FILE)
    if len(transcript) > 2 * MOST_TEXT_CHARACTERS:
        raise Unscorable(Fault.TOO_LONG)
    context = plan.context(WER, row.language)
    score = TRANSCRIPT_RULES[context.scale.from_transcript or ""]
    errors, flags = score(Transcribed(row.text, transcript, row.language, context.language))
    if not errors.words:
        raise Unscorable(Fault.NO_WORDS_IN_TEXT)
    scored = {
        "scores": row.scores | {WER: errors.rate},
        "counts": {WER: errors._asdict()},
        "flags": tuple(sorted(flags)),
    }
    return row.model_copy(update={"transcript": transcript, **scored})
