"""Pitch and energy tracks, as FastSpeech 2 takes them. These need no weights."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from harness.errors import OutOfReach
from harness.inputs.audio import decode
from harness.inputs.faults import Fault, Unscorable
from harness.metrics.energy import PROSODY_HOP, PROSODY_RATE
from harness.metrics.outputs import Output
from harness.models.adapter import Adapter, Options
from harness.models.spectra import magnitudes, periodic_hann, soxr_resampled

_FFT_SIZE = 1024


class _Track(Adapter[Output]):
    """All the work is in `prepare`, which runs on several threads."""

    def __init__(self, files: Mapping[str, Path], device: str) -> None:
        pass

    def batch_size(self, seconds: float) -> int:
        return 8

    def infer(self, batch: Sequence[Output]) -> list[Output]:
        return list(batch)


class Pitch(_Track):
    def __init__(self, files: Mapping[str, Path], device: str) -> None:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # pyworld imports pkg_resources, which warns of its own end.
                import pyworld
        except ModuleNotFoundError:
            raise OutOfReach(
                "The pitch metrics need pyworld. With a C++ compiler: pip install pyworld==0.3.5"
            ) from None
        self._world = pyworld

    def prepare(self, data: bytes, options: Options) -> Output:
        samples = soxr_resampled(decode(data), PROSODY_RATE)
        rough, times = self._world.dio(samples, PROSODY_RATE, frame_period=PROSODY_HOP / PROSODY_RATE * 1000)
        track = self._world.stonemask(samples, rough, times, PROSODY_RATE)
        return {"voiced": track[track > 0].astype(np.float32)}


class Energy(_Track):
    def prepare(self, data: bytes, options: Options) -> Output:
        samples = soxr_resampled(decode(data), PROSODY_RATE).clip(-1, 1)
        samples = samples[int(options.get("start", 0)) : int(options.get("end", len(samples)))]
        if not len(samples):
            raise Unscorable(Fault.TOO_SHORT)
        spectra = magnitudes(np.pad(samples, _FFT_SIZE // 2, "reflect"), periodic_hann(_FFT_SIZE), PROSODY_HOP)
        return {"energy": np.linalg.norm(spectra, axis=1).astype(np.float32)}
