"""How bundles, input checks and the model store look in a terminal."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from harness.cli.terminal import say, say_json, say_tables
from harness.report import results
from harness.report.table import Table

if TYPE_CHECKING:
    from harness.workflows.bundles import Bundle
    from harness.workflows.checking import InputCheck, Pinned
    from harness.workflows.model_store import StoredModel

_MOST_EXCLUDED = 30


def show_bundle(bundle: "Bundle", out: Path, as_json: bool) -> None:
    if as_json:
        return say_json({**bundle.results.model_dump(), "bundle_id": bundle.id})
    say_tables(results.result_tables(bundle.results))
    if len({row.language for row in bundle.rows}) == 1 or "wer" not in bundle.provenance.metrics:
        say_tables(results.detail_tables(bundle.results))
    undeclared = [file for file in bundle.provenance.excluded_files if not file.declared]
    say_tables([results.excluded_table(undeclared, _MOST_EXCLUDED), results.flag_table(bundle.results)])
    say(*results.standing_lines(bundle.results), f"Fingerprint: {bundle.results.fingerprint}")
    return say(f"Bundle ID: {bundle.id}", f"Report: {out / 'report.html'}")


def show_check(found: "InputCheck", as_json: bool) -> None:
    if as_json:
        return say_json(found)
    problems = [[f"{p.system}/{p.id}", p.path, ", ".join(p.metrics), p.reason] for p in found.problems]
    flags = [[flag, str(len(paths)), paths[0], results.flag_meaning(flag)] for flag, paths in found.flags.items()]
    say_tables(
        [
            Table("Inputs that differ from the checksums", ["File"], [[line] for line in found.mismatches]),
            Table("These would be excluded", ["Row", "File", "From", "Reason"], problems),
            Table("These would be scored and flagged", ["Flag", "Rows", "First", "Meaning"], flags),
        ]
    )
    faults = len(found.mismatches) + len(found.problems)
    say(f"{found.rows} rows, {found.systems} system(s), {found.declared} exclusion(s) declared.")
    return say(f"{faults} problem(s). Fix the files, or declare rows under `exclude:`." if faults else "No problems.")


def show_pinned(pinned: "Pinned", as_json: bool) -> None:
    if as_json:
        return say_json(pinned)
    say(*(f"{path}: changed since it was last pinned" for path in pinned.changed))
    say(*(f"{path}: missing, so not pinned" for path in pinned.missing))
    return say(f"Pinned {pinned.files} files in {pinned.path}, which the manifest names.")


def show_models(models: Sequence["StoredModel"], as_json: bool) -> None:
    from harness.models.store.model_store import ModelStore

    if as_json:
        return say_json(models)
    rows = [[m.name, m.revision[:7], f"{m.size / 1e6:,.1f}", m.licence, m.stored] for m in models]
    return say_tables([Table(f"Store: {ModelStore().root}", ["Pin", "Revision", "MB", "Licence", "Stored"], rows)])
