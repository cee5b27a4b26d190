"""One utterance with its audio in memory: what `Evaluator` takes, and what a plug-in's function is given."""

from dataclasses import dataclass

from harness.inputs.arrays import Audio


@dataclass(frozen=True)
class Sample:
    audio: Audio
    text: str
    language: str
    prompt: Audio | None = None
    source: Audio | None = None
    source_text: str | None = None
    reference: Audio | None = None
