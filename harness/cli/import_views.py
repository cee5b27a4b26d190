"""How the outcome of `import` looks in a terminal."""

from pathlib import Path

from harness.cli.terminal import say, say_json
from harness.cli.views import show_bundle
from harness.workflows.importing import Imported


def show_import(imported: Imported, out: Path, as_json: bool) -> None:
    bundle, found = imported.bundle, imported.findings
    if as_json:
        return say_json({**bundle.results.model_dump(), "bundle_id": bundle.id, "findings": found})
    show_bundle(bundle, out, as_json)
    say("", f"The file is {found.tool}'s, and has {found.rows_in_file:,} rows.")
    for total in found.totals:
        verdict = "equal" if total.is_equal else "NOT equal"
        say(f"It prints {total.printed} ({total.average}), and its rows give {total.recomputed}: {verdict}.")
    if not found.totals:
        say("It prints no total.")
    if not found.other_wer:
        say(f"All {found.rows_in_file:,} rows have the WER that their texts and transcripts give.")
    kinds = {
        "print another WER than their texts and transcripts give": found.other_wer,
        "of the list are missing from the file": found.missing,
        "are in the file more than once": found.repeated,
        "have another text than the list": found.other_text,
        "are not in the list": found.not_in_list,
    }
    for what, ids in kinds.items():
        if ids:
            say(f"{len(ids):,} row(s) {what}:", *(f"    {name}" for name in ids))
    return None
