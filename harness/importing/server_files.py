"""The JSON that the benchmarks of two serving systems write: sglang-omni's and vllm-omni's."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from harness.bundle.names import clean_id, language_code
from harness.bundle.rules.text import TEXT_RULES
from harness.errors import BadInput
from harness.importing.result_file import (
    NUMBER,
    PrintedFigure,
    ResultFile,
    ResultRow,
    as_name,
    as_number,
    as_reference_text,
    as_text,
    tokens_of,
)
from harness.inputs.columns import shown_names

Document = Mapping[str, Any]


class _Figure(NamedTuple):
    statistic: str
    decimals: int | None = None
    is_percent: bool = False


_SGLANG_FIGURES = {
    "total_samples": _Figure("rows", 0),
    "evaluated": _Figure("scored-rows", 0),
    "skipped": _Figure("failed-rows", 0),
    "n_above_50_pct_wer": _Figure("rows-above-half", 0),
    "pct_above_50_pct_wer": _Figure("share-above-half", 1, is_percent=True),
    # The first layout, which used seed-tts-eval's text rules.
    "wer_mean": _Figure("mean", 6),
    "wer_mean_pct": _Figure("mean", 2, is_percent=True),
    "wer_median": _Figure("median", 6),
    "wer_std": _Figure("deviation", 6),
    "wer_p95": _Figure("95th-percentile", 6),
    # The current one, which uses Whisper's normaliser for English.
    "wer_corpus": _Figure("pooled"),
    "wer_per_sample_mean": _Figure("mean"),
    "wer_per_sample_median": _Figure("median"),
    "wer_per_sample_std": _Figure("deviation"),
    "wer_per_sample_p95": _Figure("95th-percentile"),
    "wer_per_sample_max": _Figure("largest"),
    "wer_below_50_corpus": _Figure("pooled-up-to-half"),
}
_SGLANG_OTHER_KEYS = re.compile(
    r"lang|language|published_wer_pct|delta_pct|(?:asr_)?(?:latency|rtf|audio_duration|throughput)_\w+"
)

_VLLM_ROWS = "seed_tts_wer_eval_items"
_VLLM_FIGURES = {
    "seed_tts_turn_count": _Figure("rows", 0),
    "seed_tts_content_evaluated": _Figure("scored-rows", 0),
    "seed_tts_content_error_mean": _Figure("mean"),
    "seed_tts_content_error_median": _Figure("median"),
}
_VLLM_FAILURES = ("seed_tts_request_failed", "seed_tts_no_pcm", "seed_tts_asr_failed")
_VLLM_OTHER_KEYS = re.compile(
    rf"{_VLLM_ROWS}|seed_tts_(?:eval_protocol|content_metric|session_count|empty_audio|(?:sim|utmos|saved?)_\w+)"
)
_NAMES_AN_ERROR_RATE = re.compile(r"(?<![a-z])[wc]er(?![a-z])|error_rate", re.IGNORECASE)


def is_sglang_file(document: Document) -> bool:
    rows = document.get("per_sample")
    has_other_columns = isinstance(rows, list) and not any(
        isinstance(row, dict) and "whisper_text" in row for row in rows
    )
    return "summary" in document and rows is not None and not has_other_columns


def is_vllm_file(document: Document) -> bool:
    return _VLLM_ROWS in document or "seed_tts_content_error_mean" in document


def _is_number(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch(NUMBER, value) is not None


def _count(summary: Document, key: str) -> int:
    return int(float(summary[key])) if _is_number(summary.get(key)) else 0


def _note_unknown_key(found: ResultFile, key: str) -> None:
    found.unchecked.append(f"Its {shown_names([key])} is not in the layouts of {found.tool} that this version knows.")


def _read_figures(found: ResultFile, summary: Document, known: Mapping[str, _Figure], others: re.Pattern[str]) -> None:
    """Each key is checked, or is known to say nothing about WER, or keeps the file from passing."""
    for key, value in summary.items():
        if key in known and _is_number(value):
            statistic, decimals, is_percent = known[key]
            found.figures.append(PrintedFigure(statistic, value, decimals, is_percent, key))
        elif key in known:
            found.unchecked.append(f"Its {key} is not a plain number, so it was not checked.")
        elif value is not None and not others.fullmatch(key):
            _note_unknown_key(found, key)
    if not any(figure.statistic in ("mean", "pooled") for figure in found.figures):
        found.unchecked.append("It prints no total that this version knows.")


def _other_error_rates(document: Document, read: Collection[str]) -> Iterator[str]:
    for key, value in document.items():
        if key in read:
            continue
        if isinstance(value, dict):
            yield from (f"{key}.{inner}" for inner in value if _NAMES_AN_ERROR_RATE.search(inner))
        if _NAMES_AN_ERROR_RATE.search(key) and not isinstance(value, bool | None):
            yield key


def _note_other_error_rates(found: ResultFile, document: Document, read: Collection[str]) -> None:
    for key in _other_error_rates(document, read):
        _note_unknown_key(found, key)


def _sglang_row(sample: Document) -> ResultRow:
    name = clean_id(as_name(sample["id"]))
    text = as_reference_text(sample["target_text"]).strip()
    if not sample.get("is_success", True):
        return ResultRow(name, text, failure="it failed")
    normalised = None
    if "ref_norm" in sample and "hyp_norm" in sample:
        normalised = (as_text(sample["ref_norm"]), as_text(sample["hyp_norm"]))
    return ResultRow(name, text, as_text(sample["whisper_text"]), as_number(sample["wer"]), normalised=normalised)


def _agreement(rows: Sequence[ResultRow], rules: str, unit: str) -> tuple[int, int]:
    """How many texts, and how many transcripts, these rules normalise as the file does."""
    texts = 0
    transcripts = 0
    for row in rows:
        if row.normalised:
            text, transcript = (tokens_of(each, unit) for each in row.normalised)
            texts += tokens_of(TEXT_RULES[rules](row.text or "", unit), unit) == text
            transcripts += tokens_of(TEXT_RULES[rules](row.transcript or "", unit), unit) == transcript
    return texts, transcripts


def _choose_sglangs_text_rules(found: ResultFile, language: str | None, is_current: bool) -> None:
    """They have changed from version to version, and each row shows what they made of it."""
    if language == "zh":
        unit, candidates = "character", ["seed-tts/1"]
    elif is_current:
        unit, candidates = "word", ["whisper-english/1", "seed-tts/1"]
    else:
        unit, candidates = "word", ["seed-tts/1", "whisper-english/1"]
    shown = sum(row.normalised is not None for row in found.rows)
    agreements = {}
    for rules in candidates:
        agreements[rules] = _agreement(found.rows, rules, unit)
        if agreements[rules] == (shown, shown):
            break
    found.text_rules = max(agreements, key=agreements.__getitem__)
    unlike = shown - agreements[found.text_rules][0]
    if unlike:
        found.rules_are_known = False
        found.unchecked.append(
            f"In {unlike:,} row(s), ref_norm follows text rules that this version does not know. "
            f"Its figures were checked only against its own normalised texts; the bundle uses {found.text_rules}."
        )


def read_sglang_file(path: Path, document: Document, digest: str, given_language: str | None) -> ResultFile:
    try:
        summary = dict(document["summary"].items())
        found = ResultFile("sglang-omni", digest, row_decimals=6)
        found.rows = [_sglang_row(sample) for sample in document["per_sample"]]
        if written := summary.get("lang") or summary.get("language"):
            found.language = as_text(written)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise BadInput(
            f"{path}: expected sglang-omni's JSON, with a summary and per_sample, "
            "and in each row id, target_text, whisper_text and wer. For another layout, give --columns."
        ) from None
    is_current = "wer_corpus" in summary or "lang" in summary
    found.average = "pooled/1" if is_current else "mean/1"
    found.declared_rows = max(
        _count(summary, "total_samples"), _count(summary, "evaluated") + _count(summary, "skipped")
    )
    _read_figures(found, summary, _SGLANG_FIGURES, _SGLANG_OTHER_KEYS)
    _note_other_error_rates(found, document, ("summary", "per_sample", "config"))
    _choose_sglangs_text_rules(found, language_code(found.language or given_language or ""), is_current)
    return found


def _vllm_row(item: Document) -> ResultRow:
    name = clean_id(as_name(item["utterance_id"]))
    language = language_code(as_text(item["locale"])) if item.get("locale") else None
    if item.get("error"):
        failure = "its transcript is empty" if item["error"] == "empty_asr" else as_text(item["error"])[:40]
        return ResultRow(name, language=language, failure=failure)
    text = as_reference_text(item["reference_raw"]).strip()
    return ResultRow(name, text, as_text(item["asr_raw"]), as_number(item["wer"]), language)


def read_vllm_file(path: Path, document: Document, digest: str) -> ResultFile:
    if _VLLM_ROWS not in document:
        raise BadInput(
            f"{path} is vllm-omni's, and has totals but no rows to check them against. "
            "Run its benchmark again with --seed-tts-wer-save-items."
        )
    try:
        found = ResultFile("vllm-omni", digest, rows=[_vllm_row(item) for item in document[_VLLM_ROWS]])
    except (ValueError, LookupError, TypeError, AttributeError):
        raise BadInput(
            f"{path}: expected vllm-omni's JSON, in which each of {_VLLM_ROWS} has an utterance_id, "
            "and either an error or reference_raw, asr_raw and wer. For another layout, give --columns."
        ) from None
    languages = {row.language for row in found.rows}
    if len(languages) == 1:
        found.language = languages.pop()
    summary = {key: value for key, value in document.items() if key.startswith("seed_tts_")}
    counted_failures = [key for key in _VLLM_FAILURES if _is_number(summary.get(key))]
    failed = sum(_count(summary, key) for key in counted_failures)
    further = {key: value for key, value in summary.items() if key not in counted_failures}
    _read_figures(found, further, _VLLM_FIGURES, _VLLM_OTHER_KEYS)
    _note_other_error_rates(found, document, summary)
    if counted_failures:
        found.figures.append(PrintedFigure("failed-rows", str(failed), 0, key="its counts of failures"))
    found.declared_rows = max(
        _count(summary, "seed_tts_turn_count"), _count(summary, "seed_tts_content_evaluated") + failed
    )
    for key in ("seed_tts_sim_mean", "seed_tts_utmos_mean"):
        if summary.get(key) is not None:
            found.notes.append(f"Its {key} needs the audio, so it was not checked and is not in the bundle.")
    return found
