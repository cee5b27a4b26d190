"""How the outcome of `import` looks in a terminal."""

from collections.abc import Iterator
from pathlib import Path

from harness.cli.terminal import say, say_json
from harness.cli.views import show_bundle
from harness.importing.findings import ImportFindings
from harness.importing.own_columns import UNKNOWN_TOOL
from harness.workflows.importing import Imported


def show_import(imported: Imported, out: Path, as_json: bool) -> None:
    bundle = imported.bundle
    if as_json:
        say_json({**bundle.results.model_dump(), "bundle_id": bundle.id, "findings": imported.findings})
        return
    show_bundle(bundle, out, as_json)
    say("", *_figure_lines(imported.findings), *_row_lines(imported.findings), *imported.findings.notes)
    if imported.findings.unchecked:
        say("This keeps the file from passing as checked:", *(f"    {line}" for line in imported.findings.unchecked))


def _figure_lines(found: ImportFindings) -> Iterator[str]:
    if found.tool == UNKNOWN_TOOL:
        yield f"The file has {found.rows_in_file:,} rows."
        return
    yield f"The file is {found.tool}'s, and has {found.rows_in_file:,} rows."
    shown = [total for total in found.totals if total.is_an_average or not total.is_equal]
    for total in shown:
        what = total.average if total.key is None else f"{total.key}, {total.average}"
        verdict = "equal" if total.is_equal else "NOT equal"
        yield f"It prints {total.printed} ({what}), and its rows give {total.recomputed}: {verdict}."
    if len(shown) < len(found.totals):
        yield f"Its {len(found.totals) - len(shown)} other counts and figures are those that its rows give."
    if not any(total.is_an_average for total in found.totals) and not found.unchecked:
        yield "It prints no total."


def _row_lines(found: ImportFindings) -> Iterator[str]:
    if found.rows_checked and not (found.other_wer or found.unconfirmed_wer):
        rows = "rows" if found.rows_checked == found.rows_in_file else "scored rows"
        yield f"All {found.rows_checked:,} {rows} have the WER that their texts and transcripts give."
    kinds = {
        "print another WER than their texts and transcripts give": found.other_wer,
        "print another WER than these text rules give, so the file may use others": found.unconfirmed_wer,
        "of the list are missing from the file": found.missing,
        "are left out of the file's totals": [f"{name} ({reason})" for name, reason in found.left_out.items()],
        "are in the file more than once": found.repeated,
        "have another text than the list": found.other_text,
        "are not in the list": found.not_in_list,
    }
    for what, names in kinds.items():
        if names:
            yield f"{len(names):,} row(s) {what}:"
            yield from (f"    {name}" for name in names)
