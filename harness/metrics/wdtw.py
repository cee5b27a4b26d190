"""WDTW: how much an edit changed the durations of the words around it."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from harness.bundle.rules.text import numbered
from harness.bundle.standing import has_textgrids
from harness.inputs.dataset import UnscoredRow
from harness.inputs.faults import Fault, Unscorable
from harness.inputs.input_files import InputFile
from harness.metrics.dtw import warping_cost
from harness.metrics.metric import Context, Metric, Need, Score
from harness.metrics.outputs import Output
from harness.metrics.spelling import spelled

Timed = Sequence[tuple[str, float]]
"""Words in their compared form, with their durations in seconds."""

_GRID_KINDS = {"source": "alignment", "audio": "audio_alignment"}
_GRID_MAY_OVERRUN, _GRID_MAY_STOP_EARLY = 0.1, 3.0  # In seconds. Silence at the end is not always marked.


class Warping(NamedTuple):
    cost: float
    duration: float  # Of both sides' words.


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
        raise Unscorable(Fault.NO_WORDS_KEPT)
    words, lengths = np.array([word for word, _ in edited]), np.array([seconds for _, seconds in edited])
    rows = (np.where(words == word, np.abs(lengths - seconds), lengths + seconds + 1) for word, seconds in source)
    cost = warping_cost(rows, diagonal_weight=1)
    return Score(cost / duration, Warping(cost, duration))


def _timed_by_grid(words: Sequence[str], file: InputFile, clip: InputFile, kind: str) -> Timed:
    """An aligner may split a word at a hyphen or an apostrophe, and writes <unk> for one that it does not know."""
    if file.grid is None:
        raise Unscorable(file.fault or Fault.UNREADABLE, kind)
    end = max((interval.end for _, tier in file.grid.tiers for interval in tier), default=0.0)
    if not -_GRID_MAY_STOP_EARLY <= end - clip.seconds <= _GRID_MAY_OVERRUN:
        raise Unscorable(Fault.OTHER_DURATION, kind)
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
                raise Unscorable(Fault.MISMATCHED, kind)
        timed.append((word, seconds))
    if next(spoken, None):
        raise Unscorable(Fault.MISMATCHED, kind)
    return timed


def _words(row: UnscoredRow) -> dict[str, list[str]]:
    texts = {"source": row.utterance.source_text or "", "audio": row.spoken_text}
    words = {kind: [word for word in text.split() if compared_form(word)] for kind, text in texts.items()}
    if not all(words.values()):
        raise Unscorable(Fault.NO_WORDS_IN_TEXT)
    return words


def _by_grids(row: UnscoredRow) -> list[Timed]:
    timed = []
    for kind, words in _words(row).items():
        if fault := (row.files[kind].fault if kind in row.files else Fault.MISSING):
            raise Unscorable(fault, kind)
        timed.append(_timed_by_grid(words, row.files[_GRID_KINDS[kind]], row.files[kind], _GRID_KINDS[kind]))
    return timed


class WordDtw(Metric):
    def needs(self, row: UnscoredRow, context: Context) -> Mapping[str, Need]:
        if has_textgrids(row.files, context.settings):
            _by_grids(row)
            return {}
        needs = {}
        for kind, words in _words(row).items():
            letters = [spelled(word) for word in words]
            if context.role is None or not all(letters):
                raise Unscorable(Fault.NEEDS_TEXTGRIDS)
            needs[kind] = Need("align", context.role, kind, (("words", "|".join(letters)),))
        return needs

    def score(self, row: UnscoredRow, context: Context, outputs: Mapping[str, Output]) -> Score:
        if outputs:
            source, edited = (
                list(zip(map(compared_form, words), outputs[kind]["durations"], strict=True))
                for kind, words in _words(row).items()
            )
        else:
            source, edited = map(list, _by_grids(row))
        score = wdtw(source, edited, context.settings["wdtw.words"])
        return Score(score.value, score.counts, ("aligned-by-ctc" if outputs else "aligned-by-textgrids",))


WDTW = WordDtw("wdtw")
