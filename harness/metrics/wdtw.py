"""WDTW: how much an edit changed the durations of the words around it."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np
from rapidfuzz.distance import LCSseq

from harness.errors import Unscorable
from harness.inputs.dataset import UnscoredRow
from harness.inputs.input_files import InputFile
from harness.metrics.dtw import warping_cost
from harness.metrics.metric import Counts, Metric, Need, Output, Score, Setting, Settings
from harness.metrics.spelling import spelled
from harness.metrics.text import numbered

Timed = Sequence[tuple[str, float]]
"""Words in their compared form, with their durations in seconds."""

_GRID_KINDS = {"source": "alignment", "audio": "audio_alignment"}


def compared_form(word: str) -> str:
    return "".join(character for character in unicodedata.normalize("NFKC", word).lower() if character.isalnum())


def preserved(source: Timed, edited: Timed) -> tuple[Timed, Timed]:
    """The words of a longest common subsequence; on a tie, the source's word is the one skipped."""
    a, b = numbered([word for word, _ in source], [word for word, _ in edited])
    i = j = 0
    pairs = []
    while i < len(a) and j < len(b):
        if a[i] == b[j]:
            pairs.append((i, j))
            i, j = i + 1, j + 1
        elif LCSseq.similarity(a[i + 1 :], b[j:]) >= LCSseq.similarity(a[i:], b[j + 1 :]):
            i += 1
        else:
            j += 1
    return [source[i] for i, _ in pairs], [edited[j] for _, j in pairs]


def wdtw(source: Timed, edited: Timed, mode: str) -> Score:
    if mode == "preserved":
        source, edited = preserved(source, edited)
    duration = sum(seconds for _, seconds in (*source, *edited))
    if not (source and edited and duration):
        raise Unscorable("no-words-kept")
    words, lengths = np.array([word for word, _ in edited]), np.array([seconds for _, seconds in edited])
    rows = (np.where(words == word, np.abs(lengths - seconds), lengths + seconds + 1) for word, seconds in source)
    cost = warping_cost(rows, diagonal_weight=1)
    return Score(cost / duration, {"cost": cost, "duration": duration})


def _timed_by_grid(words: Sequence[str], file: InputFile, kind: str) -> Timed:
    """An aligner may split a word at a hyphen or an apostrophe, and writes <unk> for one that it does not know."""
    if file.grid is None:
        raise Unscorable(f"{file.fault}-{kind}")
    spoken = (part for part in file.grid.spoken("word") if compared_form(part.label))
    timed = []
    for word in map(compared_form, words):
        heard, seconds = "", 0.0
        while heard != word:
            part = next(spoken, None)
            if part is not None:
                heard = word if part.label.strip() == "<unk>" else heard + compared_form(part.label)
                seconds += part.end - part.start
            if part is None or not word.startswith(heard):
                raise Unscorable(f"mismatched-{kind}")
        timed.append((word, seconds))
    if next(spoken, None):
        raise Unscorable(f"mismatched-{kind}")
    return timed


def _words(row: UnscoredRow) -> dict[str, list[str]]:
    texts = {"source": row.utterance.source_text or "", "audio": row.utterance.text}
    words = {kind: [word for word in text.split() if compared_form(word)] for kind, text in texts.items()}
    if not all(words.values()):
        raise Unscorable("no-words-in-text")
    return words


def _by_grids(row: UnscoredRow, settings: Settings) -> list[Timed] | None:
    """Only when both sides have one, since two aligners' durations do not compare."""
    if settings["wdtw.aligner"] == "ctc" or not all(kind in row.files for kind in _GRID_KINDS.values()):
        return None
    return [_timed_by_grid(own, row.files[_GRID_KINDS[kind]], _GRID_KINDS[kind]) for kind, own in _words(row).items()]


class WordDtw(Metric):
    name = "wdtw"
    label = "WDTW"
    better = "lower"
    decimals = 4
    tolerance = 1e-6  # Allowing for one frame of the aligner would let a forger gain more than systems differ by.
    not_measured = (
        "WDTW compares word durations, as an aligner finds them. It says nothing of pauses, pitch or the joins."
    )
    settings: ClassVar[Mapping[str, Setting]] = {
        "wdtw.words": Setting(("preserved", "all"), "Only the words that the edit kept, or every word"),
        "wdtw.aligner": Setting(("textgrids-or-ctc", "ctc"), "TextGrids where both clips have one, or always CTC"),
        "wdtw.average": Setting(("pooled",), "All rows' costs over both sides' summed durations"),
    }

    def columns(self, settings: Settings) -> tuple[str, ...]:
        return ("source", "source_text")

    def file_kinds(self, settings: Settings) -> tuple[str, ...]:
        return ("source", *_GRID_KINDS.values())

    def roles(self, language: str, settings: Settings) -> tuple[str, ...]:
        return ("aligner",) * (language == "en")

    def needs(self, row: UnscoredRow, settings: Settings) -> Mapping[str, Need]:
        if _by_grids(row, settings):
            return {}
        letters = {kind: [spelled(word) for word in words] for kind, words in _words(row).items()}
        if row.utterance.language != "en" or not all(map(all, letters.values())):
            raise Unscorable("needs-textgrids")
        return {kind: Need("align", "aligner", kind, (("words", "|".join(words)),)) for kind, words in letters.items()}

    def score(self, row: UnscoredRow, settings: Settings, outputs: Mapping[str, Output]) -> Score:
        source, edited = _by_grids(row, settings) or (
            list(zip(map(compared_form, words), outputs[kind]["durations"], strict=True))
            for kind, words in _words(row).items()
        )
        score = wdtw(source, edited, settings["wdtw.words"])
        return Score(score.value, score.counts, ("aligned-by-ctc" if outputs else "aligned-by-textgrids",))

    def ratio(self, value: float, counts: Counts, settings: Settings) -> tuple[float, float]:
        return counts["cost"], counts["duration"]
