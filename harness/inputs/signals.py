"""Faults of a signal that move scores, and whether one clip is another saved again."""

import numpy as np
import soxr

from harness.inputs.audio import Clip, Samples

FULL_BAND_RATE = 16_000

_SILENCE_PEAK = 1e-4  # -80 dBFS: three steps of 16-bit audio, so dithered silence counts.
_FAR_PAST_FULL_SCALE = 2.0
_CLIPPED_SHARE, _LEAST_CLIPPED_PEAK = 0.002, 0.05
_FRAME_SECONDS = 0.032
_QUIET = 1e-4  # Of the loudest frame's power: -40 dB.
_LONG_SILENCE_SECONDS = 2.0
_UPPER_BAND_HZ, _EMPTY_BAND = (5000, 7000), 3e-6  # Of the whole power: -55 dB. Real speech has over -45 dB.
_MOST_SPECTRA = 48

COPY_SECONDS_APART = 0.2  # An MP3 encoder adds up to about 0.1 s.
_COPY_RATE, _COPY_FRAME, _COPY_CORRELATION = 4000, 400, 0.9


def signal_flags(clip: Clip) -> tuple[str, ...]:
    found = {"stereo": clip.samples.shape[1] > 1, "narrowband": clip.rate < FULL_BAND_RATE}
    if clip.peak < _SILENCE_PEAK:
        found["silent"] = True
    else:
        frames = _frames(clip.mono() / clip.peak, round(_FRAME_SECONDS * clip.rate))
        found["out-of-range"] = clip.peak > _FAR_PAST_FULL_SCALE
        found["clipped"] = _is_clipped(clip)
        found["padded"] = _is_padded(frames)
        found["upsampled"] = clip.rate >= FULL_BAND_RATE and _lacks_upper_band(frames, clip.rate)
    return tuple(name for name in found if found[name])


def _frames(samples: Samples, size: int) -> Samples:
    return samples[: len(samples) // size * size].reshape(-1, size)


def _powers(frames: Samples) -> Samples:
    powers: Samples = np.einsum("ij,ij->i", frames, frames)
    return powers


def _is_clipped(clip: Clip) -> bool:
    """At the peak, whatever gain came after the clipping. A codec blurs that, so near full scale counts too."""
    rail = min(clip.peak * 0.999, 0.98) if clip.peak <= _FAR_PAST_FULL_SCALE else clip.peak * 0.999
    railed = np.count_nonzero(clip.samples >= rail) + np.count_nonzero(clip.samples <= -rail)
    return bool(clip.peak > _LEAST_CLIPPED_PEAK and railed > max(_CLIPPED_SHARE * clip.samples.size, 8))


def _is_padded(frames: Samples) -> bool:
    powers = _powers(frames)
    if not powers.any():
        return False
    loud = np.flatnonzero(powers > _QUIET * powers.max())
    return bool(max(loud[0], len(powers) - 1 - loud[-1]) * _FRAME_SECONDS > _LONG_SILENCE_SECONDS)


def _lacks_upper_band(frames: Samples, rate: int) -> bool:
    size = 1 << (frames.shape[1].bit_length() - 1)  # Other sizes can be several times slower.
    some = frames[:: len(frames) // _MOST_SPECTRA + 1, :size]
    power = (np.abs(np.fft.rfft(some * np.hanning(size))) ** 2).sum(axis=0)
    hertz = np.fft.rfftfreq(size, 1 / rate)
    upper = power[(hertz >= _UPPER_BAND_HZ[0]) & (hertz <= _UPPER_BAND_HZ[1])]
    return bool(upper.sum() < _EMPTY_BAND * power.sum())


def is_saved_again(clip: Clip, original: Clip) -> bool:
    """At another rate or level, or through a codec. Every loud stretch must match, so an edit of one word does not."""
    a, b = (soxr.resample(each.mono() / (each.peak or 1), each.rate, _COPY_RATE, "LQ") for each in (clip, original))
    size, reach = 1 << (len(a) + len(b)).bit_length(), round(COPY_SECONDS_APART * _COPY_RATE)
    if min(len(a), len(b)) < 2 * reach:
        return False
    lags = np.arange(-reach, reach + 1)
    correlations = np.fft.irfft(np.fft.rfft(a, size) * np.fft.rfft(b, size).conj(), size)[lags]
    lag = int(lags[np.abs(correlations).argmax()])
    a, b = a[max(lag, 0) :], b[max(-lag, 0) :]
    ours, theirs = _frames(a[: len(b)], _COPY_FRAME), _frames(b[: len(a)], _COPY_FRAME)
    our_powers, their_powers = _powers(ours), _powers(theirs)
    loud = (our_powers > 0.01 * our_powers.max()) | (their_powers > 0.01 * their_powers.max())
    together = np.abs(np.einsum("ij,ij->i", ours, theirs))
    return bool(loud.any() and (together > _COPY_CORRELATION * np.sqrt(our_powers * their_powers))[loud].all())
