"""DNSMOS P.808, from Microsoft's ONNX model."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from harness.errors import BadInput
from harness.inputs.audio import Samples, decode
from harness.metrics.outputs import Output
from harness.models.adapter import MODEL_RATE, Adapter, Options
from harness.models.spectra import magnitudes, periodic_hann, slaney_filters, soxr_resampled

_WINDOW_SECONDS, _WINDOW_SAMPLES = 9.01, 144_160
_FFT_SIZE, _HOP, _MELS = 321, 160, 120


class Dnsmos(Adapter[Samples]):
    def __init__(self, files: Mapping[str, Path], device: str) -> None:
        (path,) = files.values()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._session = onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
        except Exception:  # onnxruntime's errors share no base class.
            raise BadInput(f"{path}: not an ONNX model. Check the path given to --model.") from None
        self._filters = slaney_filters(_MELS, _FFT_SIZE, MODEL_RATE).T

    def prepare(self, data: bytes, options: Options) -> Samples:
        samples = soxr_resampled(decode(data), MODEL_RATE)
        while len(samples) < _WINDOW_SAMPLES:
            samples = np.tile(samples, 2)
        return samples

    def infer(self, batch: Sequence[Samples]) -> list[Output]:
        return [{"score": self._score(samples)} for samples in batch]

    def _score(self, samples: Samples) -> float:
        scores = []
        for second in range(max(1, len(samples) // MODEL_RATE - 9)):
            # The script's own arithmetic: it comes out a sample short for some windows, which it then skips.
            window = samples[second * MODEL_RATE : int((second + _WINDOW_SECONDS) * MODEL_RATE)]
            if len(window) == _WINDOW_SAMPLES:
                power = magnitudes(np.pad(window[:-_HOP], _HOP), periodic_hann(_FFT_SIZE), _HOP) ** 2
                decibels = 10 * np.log10(np.maximum(power @ self._filters, 1e-10))
                features = (np.maximum(decibels - decibels.max(), -80) + 40) / 40
                scores.append(self._session.run(None, {"input_1": features[None].astype(np.float32)})[0].item())
        return float(np.mean(scores))
