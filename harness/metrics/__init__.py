"""Metrics: pure functions of text and arrays. A new one is a module, an entry here, and one in tables/metrics.yaml."""

from harness.metrics.energy import EnergyMae
from harness.metrics.metric import Metric
from harness.metrics.pitch import PitchDtw, PitchMoment
from harness.metrics.predicted_mos import PredictedMos
from harness.metrics.sim import SpeakerSimilarity
from harness.metrics.wdtw import WordDtw
from harness.metrics.wer import FromTranscript

METRICS: dict[str, Metric] = {
    "wer": FromTranscript(),
    "sim": SpeakerSimilarity(),
    "dnsmos": PredictedMos(),
    "wdtw": WordDtw(),
    "mosnet": PredictedMos(),
    "pitch_std": PitchMoment("std"),
    "pitch_skew": PitchMoment("skew"),
    "pitch_kurtosis": PitchMoment("kurtosis"),
    "pitch_dtw": PitchDtw(),
    "energy_mae": EnergyMae(),
    "utmos": PredictedMos(),
    "edit_miss": FromTranscript(),
}
