"""Word error rate of a recogniser's transcript against the text."""

import re
import statistics
import unicodedata
from collections.abc import Mapping, Sequence
from typing import ClassVar

from harness.errors import Unscorable
from harness.inputs.dataset import UnscoredRow
from harness.metrics.metric import Counts, Metric, Need, Output, Score, Setting, Settings
from harness.metrics.text import normalise, split_words, word_errors
from harness.metrics.whisper_text import whisper_english

# These start with the rare character and then look behind it, which is far quicker to search for.
JOINING_HYPHEN = re.compile(r"[-–—](?<=\w.)[-–—]*(?=\w)")
# Spelt out, since what `isprintable` says depends on Python's version and `verify` must agree on every machine.
_INVISIBLE = re.compile(r"[\0-\x1f\x7f-\xa0\xad\u2000-\u200f\u2028-\u202f\u205f-\u2069\ufeff]")
_NUMBER = re.compile(r"\d+")
_CURLY_APOSTROPHE = re.compile(r"’(?<=\w.)\w")


def words_of(text: str, language: str, settings: Settings) -> list[str]:
    """The tokens that are compared."""
    return split_words(whisper_english(text) if _by_whisper_rules(language, settings) else normalise(text, language))


def _by_whisper_rules(language: str, settings: Settings) -> bool:
    return language == "en" and settings["wer.text_rules"] == "whisper-english"


def score_transcript(text: str, transcript: str, language: str, settings: Settings) -> Score:
    """Needs no model, so a bundle's WER can be checked from its rows."""
    errors = word_errors(_reference_words(text, language, settings), words_of(transcript, language, settings))
    quirks = () if _by_whisper_rules(language, settings) else _quirks(text, transcript, language)
    return Score(errors.rate, errors._asdict(), quirks)


def _reference_words(text: str, language: str, settings: Settings) -> list[str]:
    if words := words_of(text, language, settings):
        return words
    raise Unscorable("no-words-in-text")


def _quirks(text: str, transcript: str, language: str) -> tuple[str, ...]:
    """The oddities of the Seed-TTS text rules that touch this row."""
    both = f"{text}\n{transcript}"
    touched = {
        "hyphen-joins-words": language != "zh" and JOINING_HYPHEN.search(both),
        "curly-apostrophe": _CURLY_APOSTROPHE.search(both),
        "digits": _NUMBER.findall(text) != _NUMBER.findall(transcript),
        "invisible-characters": _INVISIBLE.search(text),
        "decomposed-accents": not unicodedata.is_normalized("NFC", text),
    }
    return tuple(flag for flag in touched if touched[flag])


class WordErrorRate(Metric):
    name = "wer"
    label = "WER"
    better = "lower"
    percent = True
    tolerance = 0.0
    not_measured = (
        "WER measures what one recogniser hears, its own mistakes included. "
        "It says nothing of naturalness, prosody, emotion or timing."
    )
    settings: ClassVar[Mapping[str, Setting]] = {
        "wer.decoding": Setting(
            ("greedy-30s", "openai-transcribe"),
            "Greedy decoding of the first 30 s, or openai-whisper's defaults with a fallback seeded by the clip "
            "and soxr in place of ffmpeg. The language is always that of the text",
        ),
        "wer.dither": Setting(("seeded-by-clip",), "Paraformer's input noise is seeded from the clip's samples"),
        "wer.text_rules": Setting(
            ("seed-tts", "whisper-english"),
            "Punctuation deleted, then lower case (Chinese: by character); or Whisper's normaliser for English",
        ),
        "wer.average": Setting(("mean", "pooled"), "The mean of the rows' rates, or all errors over all words"),
    }

    def roles(self, language: str, settings: Settings) -> tuple[str, ...]:
        return ("asr-zh" if language == "zh" else "asr",)

    def needs(self, row: UnscoredRow, settings: Settings) -> Mapping[str, Need]:
        language = row.utterance.language
        _reference_words(row.utterance.text, language, settings)
        (role,) = self.roles(language, settings)
        whole_clip = settings["wer.decoding"] == "openai-transcribe" and language != "zh"
        return {
            "heard": Need("transcribe-long" if whole_clip else "transcribe", role, "audio", (("language", language),))
        }

    def score(self, row: UnscoredRow, settings: Settings, outputs: Mapping[str, Output]) -> Score:
        utterance = row.utterance
        return score_transcript(utterance.text, outputs["heard"]["transcript"], utterance.language, settings)

    def ratio(self, value: float, counts: Counts, settings: Settings) -> tuple[float, float]:
        if settings["wer.average"] == "pooled":
            return counts["substitutions"] + counts["deletions"] + counts["insertions"], counts["words"]
        return value, 1.0

    def details(self, values: Sequence[float], counts: Sequence[Counts]) -> dict[str, float]:
        words = sum(row["words"] for row in counts)
        kinds = {kind: sum(row[kind] for row in counts) for kind in ("substitutions", "deletions", "insertions")}
        return {
            "mean": statistics.fmean(values),
            "median": statistics.median(values),
            "pooled": sum(kinds.values()) / words,
            **{kind: errors / words for kind, errors in kinds.items()},
            "over_half": sum(value > 0.5 for value in values) / len(values),
        }
