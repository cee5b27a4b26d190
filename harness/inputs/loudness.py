"""Integrated loudness by ITU-R BS.1770, and the one gain that brings a clip to a target."""

import math
from typing import NamedTuple

import numpy as np

from harness.inputs.audio import Samples

TARGET_LUFS = -23
HIGHEST_PEAK = 10 ** (-1 / 20)
"""1 dB below full scale, which leaves room for the peaks between samples."""

_BLOCK_SECONDS = 0.4
_STEP_SECONDS = 0.1
_OFFSET = -0.691
_SILENCE_LUFS = -70
_RELATIVE_GATE = 0.1  # 10 dB below the mean of the blocks that are not silent.


class Level(NamedTuple):
    lufs: float | None  # Before the gain. None for silence.
    gain: float
    reaches_the_target: bool


def level_of(samples: Samples, rate: int) -> Level:
    lufs = integrated_loudness(samples, rate)
    if lufs is None:
        return Level(None, 1.0, reaches_the_target=False)
    wanted = 10 ** ((TARGET_LUFS - lufs) / 20)
    largest = HIGHEST_PEAK / float(np.abs(samples).max())
    return Level(lufs, min(wanted, largest), reaches_the_target=wanted <= largest)


def integrated_loudness(samples: Samples, rate: int) -> float | None:
    """Of one channel, in LUFS. A clip shorter than a block is one block."""
    energy = np.concatenate([[0], np.cumsum(np.square(_k_weighted(samples, rate)))])
    block = min(round(_BLOCK_SECONDS * rate), len(samples))
    if block == 0:
        return None
    starts = np.arange(0, len(samples) - block + 1, round(_STEP_SECONDS * rate))
    powers = (energy[starts + block] - energy[starts]) / block
    audible = powers[powers > 10 ** ((_SILENCE_LUFS - _OFFSET) / 10)]
    if not len(audible):
        return None
    gated = audible[audible > _RELATIVE_GATE * audible.mean()]
    return _OFFSET + 10 * math.log10(float(gated.mean()))


def _k_weighted(samples: Samples, rate: int) -> Samples:
    """A high shelf and a high-pass, from the analogue filters that give the standard's coefficients at 48 kHz."""
    from scipy.signal import lfilter

    k = math.tan(math.pi * 1681.974450955533 / rate)
    damping = k / 0.7071752369554196
    high_gain = 10 ** (3.999843853973347 / 20)
    band_gain = high_gain**0.4996667741545416
    shelf_numerator = [
        high_gain + band_gain * damping + k**2,
        2 * (k**2 - high_gain),
        high_gain - band_gain * damping + k**2,
    ]
    shelved = lfilter(shelf_numerator, [1 + damping + k**2, 2 * (k**2 - 1), 1 - damping + k**2], samples)

    k = math.tan(math.pi * 38.13547087602444 / rate)
    damping = k / 0.5003270373238773
    scale = 1 + damping + k**2
    weighted: Samples = lfilter([1, -2, 1], [1, 2 * (k**2 - 1) / scale, (1 - damping + k**2) / scale], shelved)
    return weighted
