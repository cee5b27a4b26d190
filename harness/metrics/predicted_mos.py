"""Listening-test scores as two networks predict them."""

from collections.abc import Mapping
from typing import ClassVar

from harness.inputs.dataset import UnscoredRow
from harness.metrics.metric import Metric, Need, Output, Score, Setting, Settings


class _PredictedMos(Metric):
    better = "higher"
    tolerance = 1e-3

    def roles(self, language: str, settings: Settings) -> tuple[str, ...]:
        return (self.name,)

    def needs(self, row: UnscoredRow, settings: Settings) -> Mapping[str, Need]:
        return {"rated": Need(self.name, self.name, "audio")}

    def score(self, row: UnscoredRow, settings: Settings, outputs: Mapping[str, Output]) -> Score:
        return Score(outputs["rated"]["score"])


class Dnsmos(_PredictedMos):
    name = "dnsmos"
    label = "DNSMOS"
    not_measured = "DNSMOS predicts ratings of noise suppression, not of synthesis or content. Silence scores 2.147."
    settings: ClassVar[Mapping[str, Setting]] = {
        "dnsmos.output": Setting(("p808",), "The P.808 model, of the four scores that DNSMOS gives"),
        "dnsmos.windows": Setting(("as-the-script",), "Windows that Microsoft's script skips by rounding are skipped"),
        "dnsmos.resampler": Setting(("soxr-hq",), "As current librosa resamples"),
    }


class Mosnet(_PredictedMos):
    name = "mosnet"
    label = "MOSNet"
    not_measured = "MOSNet learnt from English voice conversion. It depends on level, and silence scores 2.98."
    settings: ClassVar[Mapping[str, Setting]] = {
        "mosnet.gates": Setting(
            ("logistic",), "As the authors' script builds the LSTM; their file names hard sigmoids"
        ),
        "mosnet.resampler": Setting(("soxr-hq",), "As current librosa resamples"),
    }
