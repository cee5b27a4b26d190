"""How the outcome of `import` looks in a terminal."""

from collections.abc import Iterator
from pathlib import Path

from harness.cli.terminal import say, say_json, say_wrapped
from harness.cli.views import show_bundle
from harness.importing.findings import ImportFindings
from harness.importing.own_columns import UNKNOWN_TOOL
from harness.workflows.importing import Imported

_MOST_ROWS_NAMED = 5


def show_import(imported: Imported, out: Path, as_json: bool, verbose: bool = False) -> None:
    bundle = imported.bundle
    found = imported.findings
    if as_json:
        say_json({**bundle.results.model_dump(), "bundle_id": bundle.id, "findings": found})
        return
    say_wrapped(_verdict(found), *_figure_lines(found, verbose), *_row_lines(found, verbose), *found.notes)
    if found.unchecked:
        say("This keeps the file from passing as checked:")
        say_wrapped(*(f"    {line}" for line in found.unchecked))
    for standing in bundle.results.sets:
        say_wrapped(f"List: {standing.known_list or 'own list, and no benchmark that we recognise'}.")
    say("")
    show_bundle(bundle, out, as_json, verbose)


def _verdict(found: ImportFindings) -> str:
    whose = "The file" if found.tool == UNKNOWN_TOOL else f"{found.tool}'s file"
    file = f"{whose} of {found.rows_in_file:,} rows"
    if found.outcome == "failed":
        does_not = "fit its list" if found.other_text or found.not_in_list else "add up"
        return f"FAILED: {file} does not {does_not}."
    if found.outcome == "inconclusive":
        return f"Inconclusive: {file} has gaps, or could not all be checked."
    return f"{file} was read." if found.tool == UNKNOWN_TOOL else f"Passed: {file} adds up."


def _figure_lines(found: ImportFindings, verbose: bool) -> Iterator[str]:
    for total in found.totals:
        if verbose or total.is_an_average or not total.is_equal:
            what = total.average if total.key is None else f"{total.key}, {total.average}"
            verdict = "equal" if total.is_equal else "NOT equal"
            yield f"It prints {total.printed} ({what}), and its rows give {total.recomputed}: {verdict}."
    prints_a_total = any(total.is_an_average for total in found.totals)
    if found.tool != UNKNOWN_TOOL and not prints_a_total and not found.unchecked:
        yield "It prints no total."


def _row_lines(found: ImportFindings, verbose: bool) -> Iterator[str]:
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
        shown = names if verbose else names[:_MOST_ROWS_NAMED]
        if names:
            yield f"{len(names):,} row(s) {what}:"
            yield from (f"    {name}" for name in shown)
        if len(shown) < len(names):
            yield f"    and {len(names) - len(shown):,} more, which --verbose names"
