"""`import`: a bundle from another tool's transcripts, with no model and no audio."""

import math
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from harness.analysis.claims import half_unit
from harness.analysis.dialects import AVERAGES
from harness.arguments import PathLike, as_path
from harness.bundle.contents import Facts
from harness.bundle.manifest import parse_manifest
from harness.bundle.names import language_code
from harness.bundle.provenance import ImportRecord, SetRecord
from harness.bundle.rows import MOST_TEXT_CHARACTERS, Row, RowInput
from harness.bundle.rules.tables import TEXT_RULES_SETTING, WER
from harness.bundle.rules.text import WordErrors, word_errors, words_of
from harness.bundle.rules.transcripts import TRANSCRIPT_RULES, Transcribed
from harness.bundle.standing import listed_in, recognised
from harness.engine.plan import Plan, make_plan
from harness.engine.provenance import make_provenance, run_record
from harness.engine.scoring import Scored
from harness.errors import BadInput
from harness.evaluation.preflight import require_fitting_script
from harness.inputs.faults import Fault, Unscorable
from harness.inputs.manifests import manifest_text
from harness.inputs.result_files import PrintedTotal, ResultFile, ResultRow, read_result_file
from harness.inputs.utterances import Entry, UtteranceList, make_utterance, read_list
from harness.progress import QUIET, Progress
from harness.publishing.bundles import Bundle, assemble, save
from harness.publishing.folders import require_free
from harness.records import Record

_SYSTEM = "imported"


class TotalCheck(Record):
    average: str
    printed: str
    recomputed: str  # Over the file's own rows and texts.
    is_equal: bool


class ImportFindings(Record):
    """Rows go by ID."""

    tool: str
    rows_in_file: int
    totals: list[TotalCheck]
    other_wer: list[str]
    missing: list[str]
    repeated: list[str]
    other_text: list[str]
    not_in_list: list[str]

    @property
    def has_mismatch(self) -> bool:
        rows = self.other_wer or self.repeated or self.other_text or self.not_in_list
        return bool(rows) or not all(total.is_equal for total in self.totals)


@dataclass(frozen=True)
class Imported:
    bundle: Bundle
    findings: ImportFindings


def import_results(
    file: PathLike,
    out: PathLike | None = None,
    *,
    utterances: PathLike | None = None,
    language: str | None = None,
    name: str | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> Imported:
    """Works each row and the total out again by the tool's own rules. Without a list, the file's rows are the list."""
    if out is not None:
        require_free(as_path(out, "--out"), force)
    results = read_result_file(as_path(file, "The result file"))
    code = _language(language, results)
    plan = make_plan(results.protocol, {TEXT_RULES_SETTING: results.text_rules}, [WER], {None: None})
    if utterances is None:
        list_path, listed = Path(file), _list_in(results, code, plan)
    else:
        list_path = as_path(utterances, "--list")
        listed = read_list(list_path, code, plan.languages, compose=plan.settings["list.accents"] == "composed")
    require_fitting_script(list_path, listed, [WER])
    by_id = _by_id(results.rows, {entry.utterance.id for entry in listed.entries})
    system = (name or _SYSTEM).strip()
    rows = [_row(system, entry, by_id.get(entry.utterance.id, []), plan) for entry in listed.entries]
    document = {"format": 1, "name": system, "protocol": results.protocol, "language": code}
    text = manifest_text(
        document | {"utterances": list_path.name if utterances else "list", "systems": {system: _SYSTEM}}
    )
    manifest, known = parse_manifest(text, "import"), recognised(listed_in(rows))
    test_set = SetRecord(
        name=None, sha256=listed.sha256, rows=len(rows), recognised_as=known, metrics=[WER], takes={system: 1}
    )
    origin = ImportRecord(tool=results.tool, sha256=results.sha256)
    run = run_record(Scored(rows, 0, [], []))
    provenance = make_provenance(manifest, plan, {}, [test_set], run, rows, imported=origin)
    bundle = save(assemble(Facts(text, manifest, rows, (), provenance)), out, force, progress)
    return Imported(bundle, _findings(results, by_id, rows, plan))


def _language(given: str | None, results: ResultFile) -> str | None:
    codes = {language_code(str(written)) for written in (given, results.language) if written}
    if len(codes) > 1:
        raise BadInput(f"--language {given}: the file says that it is in {results.language}.")
    return codes.pop() if codes else None


def _list_in(results: ResultFile, language: str | None, plan: Plan) -> UtteranceList:
    entries: dict[str, Entry] = {}
    for name, text in [*((row.name, row.text) for row in results.rows), *results.failed]:
        try:
            utterance = make_utterance({"id": posixpath.basename(name), "text": text}, language, plan.languages, False)
        except ValueError as cause:
            raise BadInput(f"The row {posixpath.basename(name)}: {cause}.") from None
        entries.setdefault(utterance.id, Entry(utterance, len(entries) + 1, {}, utterance.id))
    return UtteranceList(list(entries.values()), results.sha256, [])


def _by_id(rows: Sequence[ResultRow], ids: set[str]) -> dict[str, list[ResultRow]]:
    """A row's ID is the longest end of its path that the list has, or else its file's name."""
    by_id = defaultdict(list)
    for row in rows:
        parts = row.name.split("/")
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        by_id[next((ending for ending in endings if ending in ids), parts[-1])].append(row)
    return by_id


def _row(system: str, entry: Entry, given: Sequence[ResultRow], plan: Plan) -> Row:
    """Scored against the list's text, whatever text the file has."""
    utterance, context = entry.utterance, plan.context(WER, entry.utterance.language)
    inputs = {"audio": RowInput(path=f"{_SYSTEM}/{utterance.id}.wav", sha256=None)}
    if "prompt" in entry.paths:
        inputs["prompt"] = RowInput(path=posixpath.basename(entry.paths["prompt"]), sha256=None)
    listed = {"id": utterance.id, "language": utterance.language, "text": utterance.text, "inputs": inputs}
    row = Row(system=system, **listed, transcript=None, scores={}, counts={}, flags=(), excluded={})
    transcript = given[0].transcript if given else ""
    heard = Transcribed(utterance.text, transcript, utterance.language, context.language)
    errors, flags = TRANSCRIPT_RULES[context.scale.from_transcript or ""](heard)
    faults = {
        Fault.NOT_IN_FILE: not given,
        Fault.REPEATED_IN_FILE: any(each.transcript != transcript for each in given),
        Fault.NO_WORDS_IN_TEXT: not errors.words,
        Fault.TOO_LONG: len(transcript) > 2 * MOST_TEXT_CHARACTERS,
    }
    if fault := next((fault for fault in faults if faults[fault]), None):
        return row.model_copy(update={"excluded": {WER: Unscorable(fault).exclusion}})
    scored = {"scores": {WER: errors.rate}, "counts": {WER: errors._asdict()}, "flags": tuple(sorted(flags))}
    return row.model_copy(update={"transcript": transcript, **scored})


def _findings(
    results: ResultFile, by_id: dict[str, list[ResultRow]], rows: Sequence[Row], plan: Plan
) -> ImportFindings:
    listed, recomputed = {row.id: row for row in rows}, []
    other_wer, other_text = [], []
    for key, given in by_id.items():
        rules = plan.languages[listed.get(key, rows[0]).language]
        for row in given:
            words = words_of(row.text, rules)
            errors = word_errors(words, words_of(row.transcript, rules))
            if errors.words:
                recomputed.append(errors)
            if not errors.words or not math.isclose(errors.rate, row.wer, abs_tol=0.51 * 10**-results.row_decimals):
                other_wer.append(key)
            if key in listed and words != words_of(listed[key].text, rules):
                other_text.append(key)
    return ImportFindings(
        tool=results.tool,
        rows_in_file=len(results.rows),
        totals=list(_total_checks(results.totals, recomputed)),
        other_wer=list(dict.fromkeys(other_wer)),
        missing=[key for key in listed if key not in by_id],
        repeated=[key for key, given in by_id.items() if len(given) > 1],
        other_text=list(dict.fromkeys(other_text)),
        not_in_list=[key for key in by_id if key not in listed],
    )


def _total_checks(printed: Sequence[PrintedTotal], rows: Sequence[WordErrors]) -> Iterator[TotalCheck]:
    for total in printed:
        value = Decimal((AVERAGES[total.average](rows) if rows else None) or 0) * (100 if total.is_percent else 1)
        # These tools drop zeros at the end, so 2.1 stands for 2.100.
        decimals = max(len(total.digits.partition(".")[2]), total.decimals)
        reach, unit = half_unit(f"0.{'0' * decimals}") + Decimal("1e-9"), "%" if total.is_percent else ""
        is_equal = abs(value - Decimal(total.digits)) <= reach
        yield TotalCheck(
            average=total.average,
            printed=total.digits + unit,
            recomputed=f"{value:.{decimals}f}{unit}",
            is_equal=is_equal,
        )
