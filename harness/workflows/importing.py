"""`import`: a bundle from another tool's transcripts or scores, with no model and no audio."""

from dataclasses import dataclass

from harness.arguments import PathLike, as_path
from harness.bundle.rules.tables import WER
from harness.errors import BadInput
from harness.evaluation.preflight import require_fitting_script
from harness.importing.facts import IMPORTED, imported_facts, language_of, plan_for
from harness.importing.findings import ImportFindings, check_result_file
from harness.importing.matching import match_rows
from harness.importing.reading import read_result_file
from harness.inputs.columns import Columns, parse_columns
from harness.inputs.utterances import read_list
from harness.progress import QUIET, Progress
from harness.publishing.bundles import Bundle, assemble, save
from harness.publishing.folders import require_free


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
    columns: str | Columns | None = None,
    protocol: str | None = None,
    text_rules: str | None = None,
    name: str | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> Imported:
    """Works each row and total out again by the tool's own rules. Without a list, the file's rows are the list.

    `columns`, such as `id=A,text=B,transcript=C`, reads any table. Its transcripts are scored by the text rules of
    `protocol`, or by `text_rules`.
    """
    if out is not None:
        require_free(as_path(out, "--out"), force)
    path = as_path(file, "The result file")
    results = read_result_file(path, parse_columns(columns or {}), language)
    language = language_of(results, language)
    plan = plan_for(results, protocol, text_rules)

    list_path = None if utterances is None else as_path(utterances, "--list")
    listed = None
    if list_path is not None:
        listed = read_list(list_path, language, plan.languages, compose=plan.settings["list.accents"] == "composed")
    elif results.has_transcripts and all(row.text is None and not row.failure for row in results.rows):
        raise BadInput(f"The transcripts in {path} need their texts. Add text=COLUMN to --columns, or give --list.")
    matching = match_rows(results, listed, (name or "").strip() or IMPORTED, language, plan.languages)
    for each in matching.lists.values():
        require_fitting_script(list_path or path, each, [WER] if results.has_transcripts else [])

    bundle = assemble(imported_facts(results, matching, plan, language, list_path.name if list_path else None))
    findings = check_result_file(results, matching, plan, is_complete=bundle.results.status == "complete")
    return Imported(save(bundle, out, force, progress), findings)
