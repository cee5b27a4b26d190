"""The two speech-editing benchmarks."""

from harness.inputs.manifest import LicenceNote
from harness.protocols.lemas import LEMAS
from harness.protocols.protocol import Protocol

LEMAS_EDIT = Protocol(
    name="lemas-edit",
    languages=LEMAS.languages,
    metrics=("wer", "sim"),
    models=LEMAS.models,
    settings={"sim.against": "source"},
    published=frozenset(),  # The paper reports only the listening test for editing.
    origin=LicenceNote(
        covers="protocol lemas-edit",
        licence="CC-BY-NC-4.0",
        note="The A/B test is described in arXiv 2601.04233 and LEMAS-Project/LEMAS-Edit. None of its code is used.",
    ),
)

LIBRISPEECH_EDIT = Protocol(
    name="librispeech-edit",
    languages=("en",),
    metrics=("wer", "sim", "dnsmos", "wdtw"),
    models={"speaker": "wavlm-base-plus-sv"},
    settings={
        "wer.decoding": "openai-transcribe",
        "wer.text_rules": "whisper-english",
        "wer.average": "pooled",
        "sim.against": "source",
    },
    published=frozenset({"asr", "dnsmos", "sim.against"}),
    origin=LicenceNote(
        covers="protocol librispeech-edit",
        licence="no code or list published",
        note="Described in arXiv 2604.16056, version 1. Its sources are from LibriSpeech (CC BY 4.0).",
    ),
)
