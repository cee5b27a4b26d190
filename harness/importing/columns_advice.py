"""Suggests a `--columns` for a result file whose layout we do not know. It is shown to the user, never acted on."""

import re
import shlex

from harness.importing.any_table import NO_VALUE, ROWS_KEY, AnyTable
from harness.importing.result_file import NUMBER
from harness.inputs.columns import shown_names
from harness.inputs.list_columns import likely_columns

_UNKNOWN = "COLUMN"
_NAMES_A_FILE = re.compile(r"path|audio$|wav$|file")
_LIKELY_TRANSCRIPT = re.compile(r"hyp|asr|whisper|pred|recog|decod|synth|generated|heard|output")
_LIKELY_TEXT = re.compile(r"ref|truth|gt|orig|target|input|expected|sentence|text|prompt")
_PROBES = 20


def columns_advice(table: AnyTable) -> str:
    ids = sorted(likely_columns("id", table.columns), key=lambda name: not name.endswith("id"))
    numeric, textual = _columns_by_content(table)
    scores = [name for name in numeric if name not in ids]
    text, transcript = _text_and_transcript([name for name in textual if name not in ids])
    suggested = {"id": ids[0] if ids else _UNKNOWN}
    if transcript or not scores:
        suggested |= {"text": text or _UNKNOWN, "transcript": transcript or _UNKNOWN}
    else:
        suggested |= {_metric_name_for(name): name for name in scores}
    if table.rows_key:
        suggested[ROWS_KEY] = table.rows_key
    option = shlex.quote(",".join(f"{ours}={theirs}" for ours, theirs in suggested.items()))
    return f"Its columns are: {shown_names(table.columns)}. Say which is which, as in:\n  --columns {option}"


def _columns_by_content(table: AnyTable) -> tuple[list[str], list[str]]:
    """Those whose first rows hold numbers, and those that hold other text."""
    numeric = []
    textual = []
    for name in table.columns:
        cells = [fields.get(name) for _, fields in table.rows[:_PROBES]]
        filled = [cell.strip() for cell in cells if isinstance(cell, str) and cell.strip().lower() not in NO_VALUE]
        if filled and all(re.fullmatch(f"{NUMBER}%?", cell.replace(",", ".")) for cell in filled):
            numeric.append(name)
        elif filled:
            textual.append(name)
    return numeric, textual


def _text_and_transcript(names: list[str]) -> tuple[str | None, str | None]:
    # The text rules are ours to apply, so a raw column is better than a normalised one.
    ranked = sorted(names, key=lambda name: ("norm" in name, "prompt" in name or name == "ref_text"))
    ranked = [name for name in ranked if not _NAMES_A_FILE.search(name)]
    texts = [name for name in ranked if _LIKELY_TEXT.search(name) and not _LIKELY_TRANSCRIPT.search(name)]
    transcripts = [
        name for name in ranked if name not in texts and (_LIKELY_TRANSCRIPT.search(name) or "transcri" in name)
    ]
    return next(iter(texts), None), next(iter(transcripts), None)


def _metric_name_for(column: str) -> str:
    return re.sub(r"^[^a-z]+", "", re.sub(r"[^a-z0-9]+", "_", column))[:40].strip("_") or "score"
