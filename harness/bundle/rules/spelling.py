"""Errors that nobody could hear: those that vanish when both texts are written in one neutral way."""

import re

from rapidfuzz.distance import Levenshtein

from harness.bundle.provenance import LanguageRules
from harness.bundle.rules import general
from harness.bundle.rules.chinese import simplified
from harness.bundle.rules.text import numbered, word_errors, words_of

_KATAKANA_AS_HIRAGANA = {katakana: chr(katakana - 0x60) for katakana in range(ord("ァ"), ord("ヶ") + 1)}
_RESPELLINGS: dict[str, general.Respellings] = {
    "ar": general.ARABIC,
    "az": general.TURKIC,
    "fa": general.PERSIAN,
    "ja": _KATAKANA_AS_HIRAGANA,
    "ru": general.RUSSIAN,
    "sr": general.SERBIAN,
    "tr": general.TURKIC,
    "ur": general.PERSIAN,
}
_WRITTEN_IN_TWO_SCRIPTS = ("yue", "zh")
_KANJI = re.compile("[々\u3400-\u9fff]")
_KANA = re.compile("[ぁ-ゖァ-ヺ]")


def neutral_words(text: str, language: str, rules: LanguageRules) -> tuple[str, ...]:
    """The protocol's own tokens, of a text with one letter case, width and script, and no optional marks."""
    return words_of(general.folded(text, _RESPELLINGS.get(language), language in _WRITTEN_IN_TWO_SCRIPTS), rules)


def errors_from_spelling(reference: str, hypothesis: str, language: str, rules: LanguageRules) -> int:
    if reference.isascii() and hypothesis.isascii() and rules.unit == "word":
        return 0  # Only the case could differ, and every rule for words ignores it.
    errors = word_errors(words_of(reference, rules), words_of(hypothesis, rules)).errors
    if not errors:
        return 0
    neutral_reference = neutral_words(reference, language, rules)
    neutral_hypothesis = neutral_words(hypothesis, language, rules)
    return max(0, errors - word_errors(neutral_reference, neutral_hypothesis).errors)


def is_traditional_against_simplified(reference: str, rules: LanguageRules) -> bool:
    """Whether the text keeps Traditional characters while every transcript is made Simplified."""
    if not rules.simplified:
        return False
    return words_of(reference, rules) != words_of(simplified(reference), rules)


def has_kana_for_kanji(reference: str, hypothesis: str, rules: LanguageRules) -> bool:
    """Whether a kanji on one side stands against a kana on the other. They may or may not have the same reading."""
    written = words_of(reference, rules)
    heard = words_of(hypothesis, rules)
    for edit in Levenshtein.editops(*numbered(written, heard)):
        if edit.tag == "replace":
            pair = written[edit.src_pos] + heard[edit.dest_pos]
            if _KANJI.search(pair) and _KANA.search(pair):
                return True
    return False
