"""Scores that follow from a row's texts and transcript, so that `verify` can work them out again."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from harness.bundle.provenance import LanguageRules
from harness.bundle.rules.tables import LANGUAGES, SCRIPTS, without_revision
from harness.bundle.rules.text import ALL_MARKS, SEED_TTS_MARKS, WordErrors, any_of, word_errors, words_of

# Characters are spelt out here, since what `unicodedata` says of them depends on Python's version.
JOINING_HYPHEN = re.compile(r"[-–—](?<=\w.)[-–—]*(?=\w)")
_CURLY_APOSTROPHE = re.compile(r"’(?<=\w.)\w")
_NUMBER = re.compile(r"\d+")
_INVISIBLE = re.compile(r"[\0-\x1f\x7f-\xa0\xad\u2000-\u200f\u2028-\u202f\u205f-\u2069\ufeff]")
_SYMBOL = "[¢-©¬®-±´¸×÷\u20a0-\u20cf\u2100-\u2bff\U0001f000-\U0001faff]"
_SURVIVING_MARK = re.compile(rf"{any_of(ALL_MARKS)}|{_SYMBOL}|(?<!\S)'")
_JOINING_MARK = re.compile(rf"\w{any_of(SEED_TTS_MARKS - set('-–—’'))}{{1,9}}\w")
_MARKUP = re.compile(r"<[^<>]{1,80}>|\[[^\[\]]{1,80}\]|\{[^{}]{1,80}\}|&#?\w{1,8};|\*\w[^*]{0,80}\*")
_SCRIPTS = {name: re.compile(word) for name, word in SCRIPTS.items()}


class Heard(NamedTuple):
    """What a score from a transcript rests on."""

    text: str
    transcript: str
    language: str
    rules: LanguageRules
    edit: tuple[str, str] = ("", "")  # The text before and after it.


class EditErrors(NamedTuple):
    """Each changed word can be missed twice: the old one is still heard, and the new one is not."""

    missed: int
    chances: int
    words: int

    @property
    def rate(self) -> float:
        return self.missed / self.chances if self.chances else 0.0


class TranscriptScore(NamedTuple):
    errors: WordErrors | EditErrors  # With no words, the row has no score.
    flags: tuple[str, ...]


def fits_script(text: str, language: str) -> bool:
    if language not in LANGUAGES:
        return True
    words = {script: len(pattern.findall(text)) for script, pattern in _SCRIPTS.items()}
    own = sum(words[script] for script in LANGUAGES[language].scripts)
    return 2 * own >= sum(words.values())


def _quirks(heard: Heard) -> tuple[str, ...]:
    """Where the text rules mishandle this row."""
    text, transcript, rules = heard.text, heard.transcript, heard.rules
    touched: dict[str, object] = {"wrong-script": not fits_script(text, heard.language)}
    name, both = without_revision(rules.text_rules), f"{text}\n{transcript}"
    if name in ("seed-tts", "unicode-punctuation", "f5-tts"):
        tokens = " ".join([*words_of(text, rules), *words_of(transcript, rules)])
        touched |= {
            "hyphen-joins-words": rules.unit == "word" and JOINING_HYPHEN.search(both),
            "mark-joins-words": rules.unit == "word" and _JOINING_MARK.search(both),
            "mark-survives": _SURVIVING_MARK.search(tokens),
            "markup": _MARKUP.search(text),
            "digits": _NUMBER.findall(text) != _NUMBER.findall(transcript),
            "decomposed-accents": not unicodedata.is_normalized("NFC", text),
            "curly-apostrophe": name == "seed-tts" and _CURLY_APOSTROPHE.search(both),
            "invisible-characters": _INVISIBLE.search(tokens if name == "unicode-punctuation" else text),
        }
    return tuple(flag for flag in touched if touched[flag])


def _all_words(heard: Heard) -> TranscriptScore:
    errors = word_errors(words_of(heard.text, heard.rules), words_of(heard.transcript, heard.rules))
    return TranscriptScore(errors, _quirks(heard))


def _changed_words(heard: Heard) -> TranscriptScore:
    """A recogniser's errors elsewhere add to the distances from both texts alike, and cancel."""
    before, after, said = (words_of(text, heard.rules) for text in (*heard.edit, heard.transcript))
    changed = word_errors(after, before).errors
    missed = changed + word_errors(after, said).errors - word_errors(before, said).errors
    if set(said).isdisjoint(after):  # Silence must not pass for a deletion.
        missed = 2 * changed
    return TranscriptScore(EditErrors(missed, 2 * changed, len(before)), () if changed else ("nothing-edited",))


TRANSCRIPT_RULES: dict[str, Callable[[Heard], TranscriptScore]] = {
    "word-errors/1": _all_words,
    "edit-misses/1": _changed_words,
}
