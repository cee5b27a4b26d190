"""WER under other projects' text rules and averaging, from stored transcripts."""

import statistics
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import yaml

from harness.bundle.provenance import LanguageRules
from harness.bundle.rows import Row
from harness.bundle.rules.chinese import simplified
from harness.bundle.rules.tables import PROTOCOLS
from harness.bundle.rules.text import TEXT_RULES, WordErrors, split_words, word_errors
from harness.bundle.rules.whisper_text import whisper_normalised
from harness.records import Record

_STEPS: dict[str, Callable[[str, str], str]] = {
    **TEXT_RULES,
    "whisper-basic": lambda text, unit: whisper_normalised("Basic", text),
    "nfkc": lambda text, unit: unicodedata.normalize("NFKC", text),
    "simplified": lambda text, unit: simplified(text),
    "characters": lambda text, unit: " ".join(text),
}


def _mean_up_to_half(rows: Sequence[WordErrors]) -> float | None:
    kept = [row.rate for row in rows if row.rate <= 0.5]
    return statistics.fmean(kept) if kept else None


AVERAGES: dict[str, Callable[[Sequence[WordErrors]], float | None]] = {
    "mean": lambda rows: statistics.fmean(row.rate for row in rows),
    "mean-capped": lambda rows: statistics.fmean(min(row.rate, 1) for row in rows),
    "mean-up-to-half": _mean_up_to_half,
    "pooled": lambda rows: sum(row.errors for row in rows) / sum(row.words for row in rows),
    "pooled-capped": lambda rows: sum(min(r.errors, r.words) for r in rows) / sum(row.words for row in rows),
}


class Dialect(Record):
    name: str
    protocol: str | None = None  # Its rules are those of this protocol's languages.
    settings: dict[str, str] = {}  # Of that protocol.
    rules: tuple[str, ...] = ()
    rules_by_character: tuple[str, ...] | None = None
    rules_by_language: dict[str, tuple[str, ...]] = {}
    average: str
    differs_in: str | None = None
    differs_by_character_in: str | None = None

    @cached_property
    def _protocol_languages(self) -> dict[str, LanguageRules]:
        return PROTOCOLS[self.protocol or ""].languages_under(self.settings)

    def steps_and_unit(self, language: str, own: LanguageRules) -> tuple[tuple[str, ...], str] | None:
        """None for a language that it does not score."""
        if self.protocol:
            theirs = self._protocol_languages.get(language)
            return ((theirs.text_rules,), theirs.unit) if theirs else None
        if own.unit == "character" and self.rules_by_character:
            return self.rules_by_character, own.unit
        return self.rules_by_language.get(language, self.rules), own.unit


def all_dialects() -> list[Dialect]:
    return [Dialect.model_validate(entry) for entry in yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())]


class Rescorer:
    """Remembers each row's errors under each list of rules, which several dialects share."""

    def __init__(self, languages: Mapping[str, LanguageRules]) -> None:
        self._languages = languages
        self._errors: dict[tuple[tuple[str, ...], str, str, str], WordErrors] = {}

    def wer(self, dialect: Dialect, rows: Sequence[Row]) -> float | None:
        """The mean over the rows' languages and takes. A text that the rules leave empty is passed over."""
        groups = defaultdict(list)
        for row in rows:
            rules = dialect.steps_and_unit(row.language, self._languages[row.language])
            if rules is None:
                return None
            if (errors := self._errors_of(*rules, row)).words:
                groups[row.language, row.take].append(errors)
        totals = [total for each in groups.values() if (total := AVERAGES[dialect.average](each)) is not None]
        return statistics.fmean(totals) if totals else None

    def _errors_of(self, steps: tuple[str, ...], unit: str, row: Row) -> WordErrors:
        key = (steps, unit, row.spoken_text, row.transcript or "")
        if key not in self._errors:
            texts = list(key[2:])
            for step in steps:
                texts = [_STEPS[step](text, unit) for text in texts]
            self._errors[key] = word_errors(split_words(texts[0]), split_words(texts[1]))
        return self._errors[key]
