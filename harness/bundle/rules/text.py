"""Text rules, and the word errors between two texts."""

import re
import string
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import zhon.hanzi
from rapidfuzz.distance import Levenshtein

from harness.bundle.provenance import LanguageRules
from harness.bundle.rules import general, omnivoice
from harness.bundle.rules.tables import code_points
from harness.bundle.rules.whisper_text import whisper_normalised


def any_of(characters: frozenset[str]) -> str:
    """A regular expression for one of these characters."""
    return f"[{re.escape(''.join(sorted(characters)))}]"


SEED_TTS_MARKS = frozenset(string.punctuation + zhon.hanzi.punctuation) - {"'"}
ALL_MARKS = (SEED_TTS_MARKS | code_points("punctuation")) - {"'"}

_SEED_TTS_MARK = re.compile(any_of(SEED_TTS_MARKS))
_ANY_MARK = re.compile(any_of(ALL_MARKS))
_CURLY_QUOTATION = re.compile(r"(?<!\w)‘([^‘]*?)’(?!\w)")
_WHITESPACE_RUN = re.compile(r"\s\s+")


def seed_tts(text: str, unit: str) -> str:
    """Punctuation is deleted, not spaced. A text that is scored by character keeps its case."""
    bare = _SEED_TTS_MARK.sub("", text).replace("  ", " ")
    return " ".join(bare) if unit == "character" else bare.lower()


def _unicode_rules(text: str, unit: str) -> str:
    """A curly apostrophe is made straight, unless it closes a quotation. Any kind of space separates words."""
    straight = _CURLY_QUOTATION.sub(r"\1", text).replace("’", "'")
    without_marks = _ANY_MARK.sub("", _with_single_spaces(straight))
    return seed_tts(_with_single_spaces(without_marks), unit)


def _with_single_spaces(text: str) -> str:
    return " ".join(text.split())


def _whisper_english(text: str, unit: str) -> str:
    return whisper_normalised("English", text)


def _f5_tts(text: str, unit: str) -> str:
    """As seed-tts, but the apostrophe is deleted too."""
    return seed_tts(text.replace("'", ""), unit)


TEXT_RULES: dict[str, Callable[[str, str], str]] = {
    "seed-tts/1": seed_tts,
    "whisper-english/1": _whisper_english,
    "unicode-punctuation/1": _unicode_rules,
    "f5-tts/1": _f5_tts,
    "omnivoice/1": omnivoice.normalised,
    "omnivoice-simplified/1": partial(omnivoice.normalised, to_simplified=True),
    "omnivoice-spaced/1": partial(omnivoice.normalised, spaces_are_tokens=True),
    "omnivoice-thai/1": partial(omnivoice.normalised, spaces_are_tokens=True, joiners_are_spaces=True),
    "general/1": general.normalised,
    "general-arabic/1": partial(general.normalised, respellings=general.ARABIC),
    "general-persian/1": partial(general.normalised, respellings=general.PERSIAN),
    "general-russian/1": partial(general.normalised, respellings=general.RUSSIAN),
    "general-serbian/1": partial(general.normalised, respellings=general.SERBIAN),
    "general-simplified/1": partial(general.normalised, to_simplified=True),
    "general-turkic/1": partial(general.normalised, respellings=general.TURKIC),
}
"""Each takes a text and its language's unit, and gives the tokens with spaces between."""


class WordErrors(NamedTuple):
    substitutions: int
    deletions: int
    insertions: int
    words: int

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def rate(self) -> float:
        return self.errors / self.words


def split_words(normalised: str) -> list[str]:
    """As jiwer splits: a lone no-break space or tab does not separate words."""
    return [word for word in _WHITESPACE_RUN.sub(" ", normalised).strip().split(" ") if word]


@lru_cache(maxsize=2**15)
def words_of(text: str, language: LanguageRules) -> tuple[str, ...]:
    """The tokens that are compared."""
    return tuple(split_words(TEXT_RULES[language.text_rules](text, language.unit)))


def numbered(reference: Sequence[str], hypothesis: Sequence[str]) -> tuple[list[int], list[int]]:
    """rapidfuzz compares hashes, so give it values that cannot collide."""
    numbers = {word: number for number, word in enumerate((*reference, *hypothesis))}
    return [numbers[word] for word in reference], [numbers[word] for word in hypothesis]


def word_errors(reference: Sequence[str], hypothesis: Sequence[str]) -> WordErrors:
    """The edits of a shortest Levenshtein alignment."""
    edits = Levenshtein.editops(*numbered(reference, hypothesis)).as_list()
    kinds = [edit[0] for edit in edits]
    return WordErrors(
        substitutions=kinds.count("replace"),
        deletions=kinds.count("delete"),
        insertions=kinds.count("insert"),
        words=len(reference),
    )
