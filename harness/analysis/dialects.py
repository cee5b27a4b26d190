"""WER under other projects' text rules and averaging, from stored transcripts."""

import statistics
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import yaml

from harness.metrics.text import WordErrors, normalise, simplified, split_words, word_errors
from harness.metrics.whisper_text import whisper_basic, whisper_english
from harness.records import Record
from harness.rows import Row

_RULES: dict[str, Callable[[str, str], str]] = {
    "seed-tts": normalise,
    "drop-apostrophes": lambda text, language: text.replace("'", ""),
    "whisper-basic": lambda text, language: whisper_basic(text),
    "whisper-english": lambda text, language: whisper_english(text) if language == "en" else whisper_basic(text),
    "nfkc": lambda text, language: unicodedata.normalize("NFKC", text),
    "simplified": lambda text, language: simplified(text),
    "characters": lambda text, language: " ".join(text),
}
_AVERAGES: dict[str, Callable[[Sequence[WordErrors]], float | None]] = {
    "mean": lambda rows: statistics.fmean(row.rate for row in rows),
    "mean-capped": lambda rows: statistics.fmean(min(row.rate, 1) for row in rows),
    "mean-up-to-half": lambda rows: (
        statistics.fmean(kept) if (kept := [r.rate for r in rows if r.rate <= 0.5]) else None
    ),
    "pooled": lambda rows: sum(row.errors for row in rows) / sum(row.words for row in rows),
    "pooled-capped": lambda rows: sum(min(r.errors, r.words) for r in rows) / sum(row.words for row in rows),
}


class Dialect(Record):
    name: str
    rules: tuple[str, ...]
    zh_rules: tuple[str, ...] | None = None
    average: str
    differs_in: str | None = None
    zh_differs_in: str | None = None


def all_dialects() -> list[Dialect]:
    return [Dialect.model_validate(entry) for entry in yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())]


class Rescorer:
    """Remembers each row's errors under each list of rules, which several dialects share."""

    def __init__(self) -> None:
        self._errors: dict[tuple[tuple[str, ...], str, str, str], WordErrors] = {}

    def wer(self, dialect: Dialect, rows: Sequence[Row]) -> float | None:
        """The mean over the rows' languages. A text that the rules leave empty is passed over."""
        by_language = defaultdict(list)
        for row in rows:
            rules = (row.language == "zh" and dialect.zh_rules) or dialect.rules
            if (errors := self._errors_of(rules, row)).words:
                by_language[row.language].append(errors)
        totals = [total for each in by_language.values() if (total := _AVERAGES[dialect.average](each)) is not None]
        return statistics.fmean(totals) if totals else None

    def _errors_of(self, rules: tuple[str, ...], row: Row) -> WordErrors:
        key = (rules, row.language, row.text, row.transcript or "")
        if key not in self._errors:
            texts = list(key[2:])
            for rule in rules:
                texts = [_RULES[rule](text, row.language) for text in texts]
            self._errors[key] = word_errors(split_words(texts[0]), split_words(texts[1]))
        return self._errors[key]
