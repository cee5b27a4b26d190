"""Other tools' result files: seed-tts-eval's and CV3-Eval's `.wer`, F5-TTS's JSON lines and sglang-omni's JSON."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.bundle.names import clean_id
from harness.errors import BadInput
from harness.inputs.list_lines import LineFault, read_lines

_WER_HEADER = "utt\twav_res\t"
_NUMBER = r"(\d{1,9}(?:\.\d{1,20})?)%?"
_TOTAL = re.compile(rf"WER\s*:\s*{_NUMBER}(?:\s*,\s*WER_L50\s*:\s*{_NUMBER}\s*,\s*WER_CLIP\s*:\s*{_NUMBER})?")


@dataclass(frozen=True)
class ResultRow:
    name: str  # The audio's path or ID, without its ending. It is never recorded whole.
    text: str
    transcript: str
    wer: float


@dataclass(frozen=True)
class PrintedTotal:
    average: str  # As analysis/dialects.py names it.
    digits: str
    is_percent: bool
    decimals: int  # That the tool rounds to.


@dataclass
class ResultFile:
    tool: str
    sha256: str
    protocol: str = "seed-tts"
    text_rules: str = "seed-tts/1"
    language: str | None = None
    row_decimals: int = 12
    rows: list[ResultRow] = field(default_factory=list)
    failed: list[tuple[str, str]] = field(default_factory=list)  # The names and texts of rows that the tool gave up on.
    totals: list[PrintedTotal] = field(default_factory=list)


def read_result_file(path: Path) -> ResultFile:
    lines, digest = read_lines(path)
    first = next((line.strip() for line in lines if line.strip()), "")
    if "_0_-1|" in first or (first.startswith('{"wav"') and '"sim"' in first):
        raise BadInput(f"{path} holds SIM, which cannot be worked out again without the audio. Give the file of WER.")
    if first.startswith(_WER_HEADER) or first.count("\t") == 6:
        found = _wer_file(path, lines, digest)
    elif first.startswith("{") and '"hypo"' in first:
        found = _f5_lines(path, lines, digest)
    elif first.startswith("{"):
        found = _sglang_json(path, "\n".join(lines), digest)
    else:
        raise BadInput(f"{path}: not a result file of seed-tts-eval, CV3-Eval, F5-TTS or sglang-omni.")
    if not found.rows:
        raise BadInput(f"{path}: it has no rows.")
    return found


def _rows_and_totals(path: Path, lines: list[str]) -> Iterator[tuple[int, str, re.Match[str] | None]]:
    has_ended = False
    for number, line in enumerate(lines, 1):
        if line.strip() and not line.startswith(_WER_HEADER):
            if has_ended:
                raise LineFault(path, number, "it goes on after its total. Import the results of one run at a time")
            total = _TOTAL.fullmatch(line.strip())
            has_ended = total is not None
            yield number, line, total


def _row(name: Any, text: Any, transcript: Any, wer: Any) -> ResultRow:
    """Raises `ValueError` or `TypeError`."""
    for words in (name, text, transcript):
        str.encode(words)  # Neither a number nor half of a surrogate pair passes.
    if not math.isfinite(float(wer)):
        raise ValueError
    return ResultRow(clean_id(name), text.strip(), transcript, float(wer))


def _wer_file(path: Path, lines: list[str], digest: str) -> ResultFile:
    found = ResultFile("seed-tts-eval", digest)
    for number, line, total in _rows_and_totals(path, lines):
        if total:
            printed = zip(("mean", "mean-up-to-half", "mean-capped"), total.groups(), strict=True)
            found.totals = [PrintedTotal(average, digits, True, 3) for average, digits in printed if digits]
            if total[2]:
                found.tool, found.protocol = "CV3-Eval", "cv3"
            continue
        try:
            name, wer, text, transcript, _, _, _ = line.split("\t")
            found.rows.append(_row(name, text, transcript, wer))
        except ValueError:
            raise LineFault(
                path, number, "expected 7 fields with tabs between: a path, WER, two texts, 3 rates"
            ) from None
    return found


def _f5_lines(path: Path, lines: list[str], digest: str) -> ResultFile:
    found = ResultFile("F5-TTS", digest, text_rules="f5-tts/1")
    for number, line, total in _rows_and_totals(path, lines):
        if total:
            found.totals = [PrintedTotal("mean", total[1], False, 5)]
            continue
        try:
            fields = json.loads(line)
            found.rows.append(_row(*(fields[name] for name in ("wav", "truth", "hypo", "wer"))))
        except (ValueError, LookupError, TypeError, RecursionError):
            raise LineFault(path, number, "expected a JSON object with wav, truth, hypo and wer") from None
    return found


def _sglang_json(path: Path, text: str, digest: str) -> ResultFile:
    try:
        document = json.loads(text, parse_float=str)
        summary = document["summary"]
        found = ResultFile("sglang-omni", digest, language=summary.get("language"), row_decimals=6)
        for sample in document["per_sample"]:
            if sample.get("is_success", True):
                found.rows.append(_row(*(sample[name] for name in ("id", "target_text", "whisper_text", "wer"))))
            else:
                given_up = _row(sample["id"], sample["target_text"], "", 0)
                found.failed.append((given_up.name, given_up.text))
        for name, is_percent, decimals in (("wer_mean", False, 6), ("wer_mean_pct", True, 2)):
            if re.fullmatch(_NUMBER, str(summary.get(name))):
                found.totals.append(PrintedTotal("mean", str(summary[name]), is_percent, decimals))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise BadInput(f"{path}: expected sglang-omni's JSON, with a summary and per_sample.") from None
    return found
