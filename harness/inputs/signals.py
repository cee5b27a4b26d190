"""Faults of a signal that move scores."""

import numpy as np

from harness.inputs.audio import Clip, Samples

FULL_BAND_RATE = 16_000

_SILENCE_PEAK = 1e-4  # -80 dBFS: three steps of 16-bit audio, so dithered silence counts.
_FAR_PAST_FULL_SCALE = 2.0
_CLIPPED_SHARE, _LEAST_CLIPPED_PEAK = 0.002, 0.05
_FRAME_SECONDS = 0.032
_QUIET = 1e-4  # Of the loudest frame's power: -40 dB.
_LONG_SILENCE_SECONDS = 2.0
_LEAST_FRAMES_TO_JUDGE = 15  # About half a second. One short word can be as steady as a hum.
_FRAMES_OF_A_SYLLABLE = 4
_LEAST_RISE = 2.5  # In power: 4 dB. Speech under noise that is as loud as itself still rises by more.
_ROUNDING = 1e-9
_UPPER_BAND_HZ, _EMPTY_BAND = (5000, 7000), 3e-6  # Of the whole power: -55 dB. Real speech has over -45 dB.
_MOST_SPECTRA = 48


def signal_flags(clip: Clip) -> tuple[str, ...]:
    found = {"stereo": clip.samples.shape[1] > 1, "narrowband": clip.rate < FULL_BAND_RATE}
    if clip.peak < _SILENCE_PEAK:
        found["silent"] = True
    else:
        frames = in_frames(clip.mono() / clip.peak, round(_FRAME_SECONDS * clip.rate))
        powers = frame_powers(frames)
        has_no_speech = _has_no_speech(frames, powers)
        found["no-speech"] = has_no_speech
        found["out-of-range"] = clip.peak > _FAR_PAST_FULL_SCALE
        found["clipped"] = _is_clipped(clip)
        if powers.any():
            loud = np.flatnonzero(powers > _QUIET * powers.max())
            found["padded"] = _is_long_silence(max(loud[0], len(powers) - 1 - loud[-1]))
            found["long-pause"] = _is_long_silence(np.diff(loud).max(initial=1) - 1)
        found["upsampled"] = clip.rate >= FULL_BAND_RATE and not has_no_speech and _lacks_upper_band(frames, clip.rate)
    return tuple(name for name in found if found[name])


def _has_no_speech(frames: Samples, powers: Samples) -> bool:
    """Speech rises and falls. Hiss, a hum and an offset do not, and a click is over within a few frames."""
    if len(frames) < _LEAST_FRAMES_TO_JUDGE:
        return False
    without_offset = np.sort(powers - frames.sum(axis=1) ** 2 / frames.shape[1])
    lasting_level = without_offset[-_FRAMES_OF_A_SYLLABLE]
    background = without_offset[len(without_offset) // 10]
    return bool(lasting_level <= _LEAST_RISE * background + _ROUNDING)


def _is_long_silence(frames: int) -> bool:
    return bool(frames * _FRAME_SECONDS > _LONG_SILENCE_SECONDS)


def in_frames(samples: Samples, size: int) -> Samples:
    return samples[: len(samples) // size * size].reshape(-1, size)


def frame_powers(frames: Samples) -> Samples:
    powers: Samples = np.einsum("ij,ij->i", frames, frames)
    return powers


def _is_clipped(clip: Clip) -> bool:
    """At the peak, whatever gain came after the clipping. A codec blurs that, so near full scale counts too."""
    rail = min(clip.peak * 0.999, 0.98) if clip.peak <= _FAR_PAST_FULL_SCALE else clip.peak * 0.999
    railed = np.count_nonzero(clip.samples >= rail) + np.count_nonzero(clip.samples <= -rail)
    return bool(clip.peak > _LEAST_CLIPPED_PEAK and railed > max(_CLIPPED_SHARE * clip.samples.size, 8))


def _lacks_upper_band(frames: Samples, rate: int) -> bool:
    size = 1 << (frames.shape[1].bit_length() - 1)  # Other sizes can be several times slower.
    some = frames[:: len(frames) // _MOST_SPECTRA + 1, :size]
    power = (np.abs(np.fft.rfft(some * np.hanning(size))) ** 2).sum(axis=0)
    hertz = np.fft.rfftfreq(size, 1 / rate)
    upper = power[(hertz >= _UPPER_BAND_HZ[0]) & (hertz <= _UPPER_BAND_HZ[1])]
    return bool(upper.sum() < _EMPTY_BAND * power.sum())
