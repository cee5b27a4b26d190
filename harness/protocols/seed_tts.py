"""Seed-TTS-eval, as its scripts compute it."""

from harness.inputs.manifest import LicenceNote
from harness.protocols.protocol import Protocol

SEED_TTS = Protocol(
    name="seed-tts",
    languages=("en", "zh"),
    metrics=("wer", "sim"),
    models={},
    settings={"list.accents": "as-written"},
    published=frozenset(
        {"asr", "asr-zh", "speaker", "list.accents", "wer.decoding", "wer.text_rules", "wer.average", "sim.against"}
    ),
    origin=LicenceNote(
        covers="protocol seed-tts",
        licence="none stated",
        note="Defined by BytedanceSpeech/seed-tts-eval at commit 752f4297 (arXiv 2406.02430). Its code is not used.",
    ),
)
