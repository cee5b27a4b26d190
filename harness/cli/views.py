"""How bundles, imports, input checks and the model store look in a terminal."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from harness.bundle.summary import flag_meaning, standing_lines
from harness.cli import result_views
from harness.cli.table import Table
from harness.cli.terminal import say, say_json, say_tables, say_wrapped
from harness.evaluation.input_check import InputCheck
from harness.evaluation.pinning import Pinned
from harness.evaluation.scored_bundle import ScoredBundle
from harness.inputs.faults import Fault, Unscorable
from harness.locating.listed import AbsentFiles
from harness.models.store.model_store import ModelStore
from harness.publishing.bundles import Bundle
from harness.report.generation import generation_runs, settings_text, speed_text
from harness.report.standing import cell_notes, grouped_standing_lines, standing_sentence, takes_note
from harness.workflows.model_store import StoredModel

_MOST_EXCLUDED = 30
_FEW_EXCLUDED = 3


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


def _undeclared_rows(bundle: Bundle) -> list[list[str]]:
    """For each file that could not be scored: its path, its row if the path does not tell, the metrics, the reason."""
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
    return [[path, row, ", ".join(dict.fromkeys(names)), reason] for (path, row, reason), names in metrics.items()]


def show_bundle(bundle: Bundle, out: Path, as_json: bool, verbose: bool = False) -> None:
    if as_json:
        say_json({**bundle.results.model_dump(), "bundle_id": bundle.id})
        return
    if verbose:
        _show_every_detail(bundle)
    else:
        _show_the_answer(bundle)
    say(f"Report: {_as_typed(out / 'report.html')}")


def _show_the_answer(bundle: Bundle) -> None:
    results = bundle.results
    scales = bundle.provenance.scales
    say(*result_views.answer_table(results, scales, bundle.provenance.languages).lines())
    say_wrapped(takes_note([bundle]), *result_views.metric_notes(scales))
    if any(cell.declared for cell in results.cells):  # The table and the standing say all there is of the others.
        say_wrapped(*cell_notes(bundle))
    say_wrapped(standing_sentence(bundle), *_generation_lines(bundle))
    excluded = _undeclared_rows(bundle)
    for path, row, _, reason in excluded[:_FEW_EXCLUDED]:
        say(f"  {path}{f' (for {row})' if row else ''}: {reason}")
    if len(excluded) > _FEW_EXCLUDED:
        say(f"  and {len(excluded) - _FEW_EXCLUDED:,} more, which the report and `check` list")
    say(*result_views.flags_line(results))


def _generation_lines(bundle: Bundle) -> list[str]:
    lines = grouped_standing_lines(bundle.results, only="Audio") if bundle.generations else []
    for run in generation_runs(bundle):
        if speed := run.speed:
            lines.append(f"{run.name}, by the author's own measurement: {speed_text(speed)}.")
    return lines


def _show_every_detail(bundle: Bundle) -> None:
    results = bundle.results
    scales = bundle.provenance.scales
    say_tables(result_views.total_tables(results, scales, bundle.provenance.languages))
    say_tables(result_views.detail_tables(results, scales))
    excluded = _undeclared_rows(bundle)
    rest = f": the first {_MOST_EXCLUDED} of {len(excluded)}; the report has all" if excluded[_MOST_EXCLUDED:] else ""
    excluded_table = Table(f"Excluded files{rest}", ["File", "Row", "Metrics", "Reason"], excluded[:_MOST_EXCLUDED])
    say_tables([excluded_table, result_views.flag_table(results)])
    say(*filter(None, [takes_note([bundle])]), *cell_notes(bundle), *standing_lines(results))
    for run in generation_runs(bundle):
        say(f"{run.name} was generated with {settings_text(run.generation)}.")
        if speed := run.speed:
            say(f"By the author's own measurement, it had a {speed_text(speed)}.")
    say(f"Fingerprint: {results.fingerprint}", f"Bundle ID: {bundle.id}")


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
            Table("These rows could not be scored", ["Row", "File", "Metrics", "Reason"], problems),
            Table("These rows would be scored, and flagged", ["Flag", "Rows", "First file", "Meaning"], flags),
        ]
    )
    faults = len(found.mismatches) + len(problems)
    say(*found.takes)
    declared = f" The manifest excludes {found.declared:,} score(s)." if found.declared else ""
    say(f"Checked {found.rows:,} rows of {found.systems} system(s).{declared}")
    return say(
        f"{faults} problem(s). Fix the files, or list their rows under `exclude:` in the manifest."
        if faults
        else "No problems."
    )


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
