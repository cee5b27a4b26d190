"""The prosody measures of the LibriS2S paper, which takes them from FastSpeech 2."""

from harness.inputs.manifest import LicenceNote
from harness.protocols.protocol import Protocol

LIBRIS2S = Protocol(
    name="libris2s",
    languages=("de", "en"),
    metrics=("mosnet", "pitch_std", "pitch_skew", "pitch_kurtosis", "pitch_dtw", "energy_mae"),
    models={},
    settings={},
    published=frozenset({"mosnet"}),
    origin=LicenceNote(
        covers="protocol libris2s",
        licence="no scoring code published",
        note="Described in arXiv 2204.10593. The corpus's alignments are CC BY-NC-SA 4.0.",
    ),
)
