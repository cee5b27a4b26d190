"""Any clip that can be scored, in one format that every browser plays."""

import io

import numpy as np
import soundfile
import soxr

from harness.inputs.audio import Clip, Samples, decode
from harness.inputs.input_files import InputFile

_COMMON_RATES = (8_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000)


def playable(file: InputFile) -> bytes:
    clip = decode(file.read())
    rate = clip.rate if clip.rate in _COMMON_RATES else _COMMON_RATES[-1]
    return as_wav(playable_samples(clip, rate), rate)


def playable_samples(clip: Clip, rate: int) -> Samples:
    """One channel. A clip past full scale is turned down, not clipped."""
    samples = clip.mono() / max(clip.peak, 1.0)
    if rate != clip.rate:
        samples = soxr.resample(samples, clip.rate, rate)
    return samples / max(float(np.abs(samples).max(initial=0)), 1.0)


def as_wav(samples: Samples, rate: int) -> bytes:
    """16-bit, with no tags."""
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, rate, format="WAV", subtype="PCM_16")
    return buffer.getvalue()
