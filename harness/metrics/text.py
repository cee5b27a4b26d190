"""The Seed-TTS text rules, and word errors between two texts."""

import itertools
import re
import string
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import zhon.hanzi
from rapidfuzz.distance import Levenshtein

PUNCTUATION = frozenset(string.punctuation + zhon.hanzi.punctuation) - {"'"}
_ANY_PUNCTUATION = re.compile(f"[{re.escape(''.join(sorted(PUNCTUATION)))}]")
_WHITESPACE_RUN = re.compile(r"\s\s+")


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


def normalise(text: str, language: str) -> str:
    """Punctuation is deleted, not spaced. Chinese is split into characters and keeps its case."""
    bare = _ANY_PUNCTUATION.sub("", text).replace("  ", " ")
    return " ".join(bare) if language == "zh" else bare.lower()


def split_words(normalised: str) -> list[str]:
    """As jiwer splits: a lone no-break space or tab does not separate words."""
    return [word for word in _WHITESPACE_RUN.sub(" ", normalised).strip().split(" ") if word]


def numbered(reference: Sequence[str], hypothesis: Sequence[str]) -> tuple[list[int], list[int]]:
    """rapidfuzz compares hashes, so give it values that cannot collide."""
    numbers = {word: number for number, word in enumerate((*reference, *hypothesis))}
    return [numbers[word] for word in reference], [numbers[word] for word in hypothesis]


def word_errors(reference: Sequence[str], hypothesis: Sequence[str]) -> WordErrors:
    if reference == hypothesis:
        return WordErrors(0, 0, 0, len(reference))
    kinds = [step[0] for step in Levenshtein.editops(*numbered(reference, hypothesis)).as_list()]
    return WordErrors(kinds.count("replace"), kinds.count("delete"), kinds.count("insert"), len(reference))


def aligned_spans(reference: Sequence[str], hypothesis: Sequence[str]) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    """Both texts cut into pairs of spans that are by turns equal and different."""
    steps = Levenshtein.opcodes(*numbered(reference, hypothesis))
    for _, group in itertools.groupby(steps, key=lambda step: step.tag == "equal"):
        run = list(group)
        yield reference[run[0].src_start : run[-1].src_end], hypothesis[run[0].dest_start : run[-1].dest_end]


def simplified(text: str) -> str:
    """Chinese in Simplified characters, as seed-tts-eval stores its transcripts."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # zhconv imports pkg_resources, which warns of its own end.
        import zhconv

        converted: str = zhconv.convert(text, "zh-cn")
    return converted
