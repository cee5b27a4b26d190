"""Scores that follow from a row's texts and transcript, so that `verify` can work them out again."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import NamedTuple

from harness.bundle.provenance import LanguageRules
from harness.bundle.rows import RequestedEdit, Row
from harness.bundle.rules import ming_edit
from harness.bundle.rules.spelling import errors_from_spelling, has_kana_for_kanji, is_traditional_against_simplified
from harness.bundle.rules.tables import ALL_SCRIPTS, LANGUAGES, SCRIPTS, without_revision
from harness.bundle.rules.text import ALL_MARKS, SEED_TTS_MARKS, WordErrors, any_of, word_errors, words_of

# Characters are spelt out here, since what `unicodedata` says of them depends on Python's version.
JOINING_HYPHEN = re.compile(r"[-–—](?<=\w.)[-–—]*(?=\w)")
_CURLY_APOSTROPHE = re.compile(r"’(?<=\w.)\w")
_NUMBER = re.compile(r"\d+")
_INVISIBLE = re.compile(r"[\0-\x1f\x7f-\xa0\xad\u2000-\u200f\u2028-\u202f\u205f-\u2069\ufeff]")
_SYMBOL = "[¢-©¬®-±´¸×÷\u20a0-\u20cf\u2100-\u2bff\U0001f000-\U0001faff]"
_SYMBOL_OR_OPENING_QUOTE = re.compile(rf"{_SYMBOL}|(?<!\S)'")
_JOINING_MARK = re.compile(rf"\w{any_of(SEED_TTS_MARKS - set('-–—’'))}{{1,9}}\w")
_MARKUP = re.compile(r"<[^<>]{1,80}>|\[[^\[\]]{1,80}\]|\{[^{}]{1,80}\}|&#?\w{1,8};|\*\w[^*]{0,80}\*")
_SCRIPTS = {name: re.compile(word) for name, word in ALL_SCRIPTS.items()}
_RULES_THAT_DELETE_MARKS = ("seed-tts", "unicode-punctuation", "f5-tts")


class Transcribed(NamedTuple):
    """All that a score from a transcript rests on."""

    reference: str  # What the audio should say.
    hypothesis: str  # What the recogniser heard.
    language: str
    rules: LanguageRules
    edit: tuple[str, str] = ("", "")  # For editing: the text before the edit, and after it.
    requested: RequestedEdit | None = None

    @classmethod
    def of(cls, row: Row, transcript: str, rules: LanguageRules) -> "Transcribed":
        return cls(row.spoken_text, transcript, row.language, rules, (row.source_text or "", row.text), row.edit)


class EditErrors(NamedTuple):
    """Each changed word can be missed twice: the old one is still heard, and the new one is not."""

    missed: int
    chances: int
    words: int

    @property
    def rate(self) -> float:
        return self.missed / self.chances if self.chances else 0.0


class EditVerdict(NamedTuple):
    right: int  # 1 or 0.
    words: int

    @property
    def rate(self) -> float:
        return float(self.right)


class TranscriptScore(NamedTuple):
    errors: WordErrors | EditErrors | EditVerdict  # With no words, the row has no score.
    flags: tuple[str, ...]


def fits_script(text: str, language: str, counted_scripts: Iterable[str] = ALL_SCRIPTS) -> bool:
    """Whether at least half of the text's words are in a script of this language."""
    if language not in LANGUAGES or not LANGUAGES[language].scripts:
        return True
    own_scripts = LANGUAGES[language].scripts
    words_in_script = {script: len(_SCRIPTS[script].findall(text)) for script in {*counted_scripts, *own_scripts}}
    fitting_words = sum(words_in_script[script] for script in own_scripts)
    return 2 * fitting_words >= sum(words_in_script.values())


def flags_of_text(row: Row, rules: LanguageRules) -> tuple[str, ...]:
    """The flags that the row's text earns before anything is transcribed."""
    flags = []
    if not fits_script(row.spoken_text, row.language):
        flags.append("wrong-script")
    if is_traditional_against_simplified(row.spoken_text, rules):
        flags.append("spelling-counts")
    return tuple(flags)


def _text_flags(row: Transcribed) -> tuple[str, ...]:
    """The ways in which the text rules mishandle this row."""
    flags = []
    rules_name = without_revision(row.rules.text_rules)
    if rules_name.startswith("general"):
        return _general_flags(row)
    if not fits_script(row.reference, row.language, SCRIPTS):
        flags.append("wrong-script")
    if rules_name not in _RULES_THAT_DELETE_MARKS:
        return tuple(flags)

    both_texts = f"{row.reference}\n{row.hypothesis}"
    both_normalised = " ".join([*words_of(row.reference, row.rules), *words_of(row.hypothesis, row.rules)])
    counts_words = row.rules.unit == "word"
    if counts_words and JOINING_HYPHEN.search(both_texts):
        flags.append("hyphen-joins-words")
    if counts_words and _JOINING_MARK.search(both_texts):
        flags.append("mark-joins-words")
    if not ALL_MARKS.isdisjoint(both_normalised) or _SYMBOL_OR_OPENING_QUOTE.search(both_normalised):
        flags.append("mark-survives")
    if _MARKUP.search(row.reference):
        flags.append("markup")
    if _NUMBER.findall(row.reference) != _NUMBER.findall(row.hypothesis):
        flags.append("digits")
    if not unicodedata.is_normalized("NFC", row.reference):
        flags.append("decomposed-accents")
    if rules_name == "seed-tts" and _CURLY_APOSTROPHE.search(both_texts):
        flags.append("curly-apostrophe")
    # These rules turn every kind of space into a plain one, so only what outlives them matters.
    if _INVISIBLE.search(both_normalised if rules_name == "unicode-punctuation" else row.reference):
        flags.append("invisible-characters")
    return tuple(flags)


def _general_flags(row: Transcribed) -> tuple[str, ...]:
    flags = []
    if not fits_script(row.reference, row.language):
        flags.append("wrong-script")
    if _MARKUP.search(row.reference):
        flags.append("markup")
    reference = " ".join(words_of(row.reference, row.rules))
    hypothesis = " ".join(words_of(row.hypothesis, row.rules))
    if _NUMBER.findall(reference) != _NUMBER.findall(hypothesis):
        flags.append("digits")
    return tuple(flags)


def _spelling_flags(row: Transcribed) -> tuple[str, ...]:
    flags = []
    if errors_from_spelling(row.reference, row.hypothesis, row.language, row.rules):
        flags.append("spelling-counts")
    if row.language == "ja" and has_kana_for_kanji(row.reference, row.hypothesis, row.rules):
        flags.append("kana-for-kanji")
    return tuple(flags)


def _word_error_rate(row: Transcribed) -> TranscriptScore:
    reference = words_of(row.reference, row.rules)
    hypothesis = words_of(row.hypothesis, row.rules)
    return TranscriptScore(word_errors(reference, hypothesis), _text_flags(row) + _spelling_flags(row))


def _edits_missed(row: Transcribed) -> TranscriptScore:
    """With d the word edit distance and D = d(before, after), the score is

        (D + d(after, hypothesis) - d(before, hypothesis)) / 2D.

    A recogniser's errors outside the edit add to both distances alike, and cancel.
    """
    before = words_of(row.edit[0], row.rules)
    after = words_of(row.edit[1], row.rules)
    hypothesis = words_of(row.hypothesis, row.rules)
    changed = word_errors(after, before).errors
    missed = changed + word_errors(after, hypothesis).errors - word_errors(before, hypothesis).errors
    if set(hypothesis).isdisjoint(after):  # Silence must not pass for a deletion.
        missed = 2 * changed
    flags = () if changed else ("nothing-edited",)
    return TranscriptScore(EditErrors(missed, 2 * changed, len(before)), flags)


def edit_was_made(row: Transcribed) -> bool:
    """Whether the transcript is nearer to the edited text than to the source's."""
    return _edits_missed(row).errors.rate < 0.5


def ming_edit_of(row: Transcribed) -> ming_edit.Edit | None:
    if row.requested is None:
        return None
    return ming_edit.Edit(*row.edit, row.requested, by_character=row.rules.unit == "character")


def _ming_accuracy(row: Transcribed) -> TranscriptScore:
    edit = ming_edit_of(row)
    if edit is None:
        return TranscriptScore(EditVerdict(right=0, words=0), ())
    verdict = EditVerdict(int(ming_edit.judge(edit, row.hypothesis).is_right), len(ming_edit.tokens_of(edit.before)))
    return TranscriptScore(verdict, ming_edit.accuracy_flags(edit, row.hypothesis, edit_was_made(row)))


def _ming_no_edit_wer(row: Transcribed) -> TranscriptScore:
    edit = ming_edit_of(row)
    if edit is None:
        return TranscriptScore(WordErrors(0, 0, 0, words=0), ())
    errors = ming_edit.judge(edit, row.hypothesis).no_edit_errors
    return TranscriptScore(errors, ming_edit.no_edit_flags(edit, row.hypothesis))


TRANSCRIPT_RULES: dict[str, Callable[[Transcribed], TranscriptScore]] = {
    "word-errors/1": _word_error_rate,
    "edit-misses/1": _edits_missed,
    "ming-accuracy/1": _ming_accuracy,
    "ming-no-edit-errors/1": _ming_no_edit_wer,
}
