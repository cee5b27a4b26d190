"""WER and other scores of a transcript. Their arithmetic is in the trusted core, where `verify` repeats it."""

from collections.abc import Mapping
from functools import lru_cache

from harness.bundle.provenance import LanguageRules
from harness.bundle.rules.chinese import simplified
from harness.bundle.rules.tables import ROLES, Settings
from harness.bundle.rules.transcripts import TRANSCRIPT_RULES, Transcribed, TranscriptScore
from harness.inputs.dataset import UnscoredRow
from harness.inputs.faults import Fault, Unscorable
from harness.metrics.metric import Context, Metric, Need, Score
from harness.metrics.outputs import Output

_WHISPERS_WINDOW_SECONDS = 30


def as_recorded(transcript: str, language: LanguageRules) -> str:
    return simplified(transcript) if language.simplified else transcript


def recognition_job(language: LanguageRules, settings: Settings, seconds: float = 0) -> str:
    role = ROLES[language.recogniser]
    if settings["wer.decoding"] == "greedy-or-transcribe" and seconds > _WHISPERS_WINDOW_SECONDS:
        return "transcribe-whole"
    if role.long_form_job and settings["wer.decoding"] == "openai-transcribe":
        return role.long_form_job
    return role.job


@lru_cache(maxsize=2**15)  # Every system and take has the same texts, and often the same transcripts.
def _scored_by(rule: str, heard: Transcribed) -> TranscriptScore:
    return TRANSCRIPT_RULES[rule](heard)


def _judged(row: UnscoredRow, context: Context, transcript: str) -> TranscriptScore:
    utterance = row.utterance
    edit = (utterance.source_text or "", utterance.text)
    heard = Transcribed(row.spoken_text, transcript, utterance.language, context.language, edit, utterance.edit)
    score = _scored_by(context.scale.from_transcript or "", heard)
    if not score.errors.words:
        raise Unscorable(Fault.NO_WORDS_IN_TEXT)
    return score


class FromTranscript(Metric):
    def needs(self, row: UnscoredRow, context: Context) -> Mapping[str, Need]:
        _judged(row, context, "")  # A text with no words needs no recogniser.
        seconds = row.files["audio"].seconds if "audio" in row.files else 0
        job = recognition_job(context.language, context.settings, seconds)
        return {"heard": Need(job, context.role, "audio", (("language", row.utterance.language),))}

    def score(self, row: UnscoredRow, context: Context, outputs: Mapping[str, Output]) -> Score:
        transcript = as_recorded(outputs["heard"]["transcript"], context.language)
        errors, flags = _judged(row, context, transcript)
        return Score(errors.rate, errors, flags, transcript)


WER = FromTranscript("wer")
EDIT_MISS = FromTranscript("edit_miss")
EDIT_ACCURACY = FromTranscript("edit_accuracy")
NO_EDIT_WER = FromTranscript("no_edit_wer")
