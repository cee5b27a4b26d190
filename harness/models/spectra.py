"""Resampling and short-time spectra, for the adapters that follow librosa."""

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from harness.inputs.audio import Clip, Samples


def soxr_resampled(clip: Clip, rate: int) -> Samples:
    """To the length rounded up: one sample fewer moves DNSMOS by 0.008."""
    samples = np.ascontiguousarray(clip.mono())
    if clip.rate == rate:
        return samples
    length = -(-len(samples) * rate // clip.rate)
    resampled = soxr.resample(samples, clip.rate, rate, "HQ")[:length]
    return np.pad(resampled, (0, length - len(resampled)))


def fourier_resampled(samples: Samples, length: int) -> Samples:
    """The values of `scipy.signal.resample`, whose package takes half a second to import."""
    from scipy import fft

    shared_bins = min(length, len(samples))
    spectrum = fft.rfft(samples)[: shared_bins // 2 + 1]
    if shared_bins % 2 == 0 and length != len(samples):  # The highest bin has no mirror image on one side.
        spectrum[-1] *= 2 if length < len(samples) else 0.5
    resampled: Samples = fft.irfft(spectrum / (len(samples) / length), length)
    return resampled


def periodic_hann(size: int) -> Samples:
    return np.hanning(size + 1)[:-1]


def magnitudes(padded: Samples, window: Samples, hop: int) -> Samples:
    """Frames by frequency bins."""
    spectra: Samples = np.abs(np.fft.rfft(sliding_window_view(padded, len(window))[::hop] * window))
    return spectra


def slaney_filters(mels: int, fft_size: int, rate: int) -> Samples:
    """Mels by bins, up to half the rate. The bins of an odd FFT size stop short of it."""
    knee, step = 15.0, np.log(6.4) / 27  # Linear below 1 kHz, which is 15 mels; logarithmic above.
    points = np.linspace(0, knee + np.log(rate / 2000) / step, mels + 2)
    edges = np.where(points < knee, points * 1000 / knee, 1000 * np.exp((points - knee) * step))
    bins = np.fft.rfftfreq(fft_size, 1 / rate)
    triangles = np.array([np.interp(bins, edges[mel : mel + 3], (0, 1, 0)) for mel in range(mels)])
    filters: Samples = triangles * (2 / (edges[2:] - edges[:-2]))[:, None]
    return filters
