"""Any clip that can be scored, in one format that every browser plays."""

import io

import numpy as np
import soundfile
import soxr

from harness.inputs.audio import decode
from harness.inputs.input_files import InputFile

_COMMON_RATES = (8_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000)


def playable(file: InputFile, rate: int | None = None) -> bytes:
    """16-bit mono WAV with no tags. A clip past full scale is turned down, not clipped."""
    clip = decode(file.read())
    rate = rate or (clip.rate if clip.rate in _COMMON_RATES else _COMMON_RATES[-1])
    samples = clip.mono() / max(clip.peak, 1.0)
    if rate != clip.rate:
        samples = soxr.resample(samples, clip.rate, rate)
    samples = samples / max(float(np.abs(samples).max(initial=0)), 1.0)
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, rate, format="WAV", subtype="PCM_16")
    return buffer.getvalue()
