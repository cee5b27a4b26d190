"""The LEMAS speech-synthesis benchmark. Its paper names the recognisers and leaves the rest open."""

from harness.inputs.manifest import LicenceNote
from harness.protocols.protocol import Protocol

LEMAS = Protocol(
    name="lemas",
    languages=("de", "en", "es", "fr", "id", "it", "pt", "ru", "vi", "zh"),
    metrics=("wer", "sim"),
    models={"asr-zh": "paraformer-zh"},
    settings={},
    published=frozenset({"asr", "asr-zh", "sim.against"}),
    origin=LicenceNote(
        covers="protocol lemas",
        licence="no scoring code published",
        note="Described in arXiv 2601.04233, which follows seed-tts-eval (no licence stated). Their code is not used.",
    ),
)
