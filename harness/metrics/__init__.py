"""Metrics: pure functions of text and arrays. A new one is a module and an entry here."""

from harness.metrics.energy import EnergyMae
from harness.metrics.metric import Metric, Scale
from harness.metrics.pitch import PitchDtw, PitchKurtosis, PitchSkew, PitchStd
from harness.metrics.predicted_mos import Dnsmos, Mosnet
from harness.metrics.preference import PREFERENCE
from harness.metrics.sim import SpeakerSimilarity
from harness.metrics.wdtw import WordDtw
from harness.metrics.wer import WordErrorRate

# The order is part of the bundle format: add new metrics at the end.
_IN_ORDER: tuple[Metric, ...] = (
    WordErrorRate(),
    SpeakerSimilarity(),
    Dnsmos(),
    WordDtw(),
    Mosnet(),
    PitchStd(),
    PitchSkew(),
    PitchKurtosis(),
    PitchDtw(),
    EnergyMae(),
)
METRICS: dict[str, Metric] = {metric.name: metric for metric in _IN_ORDER}
SCALES: dict[str, Scale] = {**METRICS, PREFERENCE.name: PREFERENCE}
