"""How bundles, imports, input checks and the model store look in a terminal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.bundle.results import AVERAGE
from harness.bundle.summary import flag_meaning, standing_lines
from harness.cli import result_views
from harness.cli.table import Table
from harness.cli.terminal import say, say_json, say_tables
from harness.evaluation.scored_bundle import ScoredBundle
from harness.inputs.faults import Fault, Unscorable
from harness.locating.listed import AbsentFiles
from harness.models.store.model_store import ModelStore
from harness.publishing.bundles import Bundle
from harness.report.paper_table import paper_tables
from harness.report.table_forms import blocks, plain
from harness.workflows.checking import InputCheck, Pinned
from harness.workflows.model_store import StoredModel

_MOST_EXCLUDED = 30
_TERMINAL_CHARACTERS = 130


def _compact_tables(bundle: Bundle) -> Iterator[Table]:
    for table in paper_tables({"": bundle}):
        parts = blocks(table, _TERMINAL_CHARACTERS)
        for columns in parts:
            header = ["System", *(f"{column.group} {column.heading}" for column in columns)]
            rows = [[line.label, *(plain(column.figures.get(line)) for column in columns)] for line in table.lines]
            title = bundle.manifest.name if columns is parts[0] else "(continued)"
            yield Table(title, header, rows, table.notes if columns is parts[-1] else ())


def _as_typed(location: Path) -> str:
    """A path that the user can paste into their shell."""
    here = Path.cwd()
    return str(location.relative_to(here) if location.is_relative_to(here) else location)


def _every_file_of(absent: Sequence[AbsentFiles], set_name: str | None, reason: str) -> str | None:
    """The one line that stands for all of a set's prompts, or the like, when none of them is there."""
    for each in absent:
        if each.set == set_name and reason == Unscorable(Fault.MISSING, each.kind).reason:
            return f"every {each.kind} of {set_name or 'the list'}"
    return None


def _with_failure(reason: str, failure: str | None) -> str:
    return f"{reason} (generate: {failure})" if failure else reason


def _undeclared_table(bundle: Bundle) -> Table:
    absent = bundle.absent if isinstance(bundle, ScoredBundle) else ()
    metrics: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for file in bundle.provenance.excluded_files:
        if file.declared:
            continue
        path = file.path
        reason = file.reason
        if isinstance(bundle, ScoredBundle):
            on_disk = bundle.on_disk(file)
            path = _as_typed(on_disk.location)
            reason = _with_failure(reason, on_disk.failure)
        row = "" if f"{file.id}." in path else "/".join(filter(None, [file.system, file.set, file.id]))
        if every_file := _every_file_of(absent, file.set, file.reason):
            path = every_file
            row = ""
        metrics[path, row, reason].append(file.metric)
    rows = [[path, row, ", ".join(dict.fromkeys(names)), reason] for (path, row, reason), names in metrics.items()]
    rest = f": the first {_MOST_EXCLUDED} of {len(rows)}; the report has all" if len(rows) > _MOST_EXCLUDED else ""
    return Table(f"Excluded files{rest}", ["File", "Row", "From", "Reason"], rows[:_MOST_EXCLUDED])


def show_bundle(bundle: Bundle, out: Path, as_json: bool) -> None:
    results, scales = bundle.results, bundle.provenance.scales
    if as_json:
        return say_json({**results.model_dump(), "bundle_id": bundle.id})
    say_tables([*_compact_tables(bundle), *result_views.total_tables(results, scales, bundle.provenance.languages)])
    if all(cell.language != AVERAGE for cell in results.cells) or not any(
        scale.from_transcript for scale in scales.values()
    ):
        say_tables(result_views.detail_tables(results, scales))
    say_tables([_undeclared_table(bundle), result_views.flag_table(results)])
    say(*standing_lines(results), f"Fingerprint: {results.fingerprint}")
    return say(f"Bundle ID: {bundle.id}", f"Report: {out / 'report.html'}")


def _problem_rows(found: InputCheck) -> list[tuple[str, ...]]:
    rows = []
    for problem in found.problems:
        row = "/".join(filter(None, [problem.system, problem.set, problem.id]))
        every_file = _every_file_of(found.absent, problem.set, problem.reason)
        where = ("", every_file) if every_file else (row, problem.path)
        rows.append((*where, ", ".join(problem.metrics), _with_failure(problem.reason, problem.failure)))
    return list(dict.fromkeys(rows))


def show_check(found: InputCheck, as_json: bool) -> None:
    if as_json:
        return say_json(found)
    problems = _problem_rows(found)
    flags = [[flag, str(len(paths)), paths[0], flag_meaning(flag)] for flag, paths in found.flags.items()]
    say_tables(
        [
            Table(
                "Inputs that differ from what was pinned or generated",
                ["File"],
                [[line] for line in found.mismatches],
            ),
            Table("These would be excluded", ["Row", "File", "From", "Reason"], problems),
            Table("These would be scored and flagged", ["Flag", "Rows", "First", "Meaning"], flags),
        ]
    )
    faults = len(found.mismatches) + len(problems)
    say(*found.takes)
    say(f"{found.rows} rows, {found.systems} system(s), {found.declared} exclusion(s) declared.")
    return say(f"{faults} problem(s). Fix the files, or declare rows under `exclude:`." if faults else "No problems.")


def show_pinned(pinned: Pinned, as_json: bool) -> None:
    if as_json:
        return say_json(pinned)
    say(*(f"{path}: changed since it was last pinned" for path in pinned.changed))
    say(*(f"{path}: missing, so not pinned" for path in pinned.missing))
    return say(f"Pinned {pinned.files} files in {pinned.path}, which the manifest names.")


def show_models(models: Sequence[StoredModel], as_json: bool) -> None:
    if as_json:
        return say_json(models)
    rows = [[m.name, m.revision[:7], f"{m.size / 1e6:,.1f}", m.licence, m.stored] for m in models]
    return say_tables([Table(f"Store: {ModelStore().root}", ["Pin", "Revision", "MB", "Licence", "Stored"], rows)])
