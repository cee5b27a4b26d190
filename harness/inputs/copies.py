"""Whether a clip's sound was taken from another clip: at another rate or level, through a codec, or among other sound.

Comparing waveforms means decoding both files again. So their loudness contours, which are kept from the first
decoding, are compared first, and only a likely match is confirmed on the waveforms.
"""

from typing import Literal, NamedTuple

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from harness.inputs.audio import Clip, Samples
from harness.inputs.signals import frame_powers, in_frames

_CONTOUR_RATE = 100  # Points a second.
_STRETCH_POINTS = 100
_SHORTEST_STRETCH_POINTS = 50
_MOST_STRETCHES = 32
_LIKELY_CORRELATION = 0.75  # Of two contours. Under 1% of unrelated pairs of speech reach this.

_LOW_BAND_RATE = 4000
_WAVE_RATE = 24_000
_WAVE_FRAME = _WAVE_RATE // 10
_SHARE_OF_A_STRETCH = 0.7  # Of its loud frames. Its ends may reach past the part that was copied.
_COPY_CORRELATION = 0.9  # Of two waveforms.
_CONTOUR_ERROR_SECONDS = 0.03
_LOUD = 0.01  # Of the loudest frame's power: -20 dB.

Likeness = Literal["same-as", "contains"]


class Stretch(NamedTuple):
    """A part of the original, and where the clip seems to hold it. All are in seconds."""

    start: float
    length: float
    start_in_clip: float


def loudness_contour(clip: Clip) -> bytes:
    """The root of the RMS level over 20 ms, every 10 ms, in half precision. The root lets quiet sounds count."""
    points = int(clip.seconds * _CONTOUR_RATE)
    if points < 2 or clip.peak == 0:
        return b""
    edges = np.arange(points) * clip.rate // _CONTOUR_RATE
    scaled = clip.mono() / clip.peak
    energies = np.add.reduceat(scaled * scaled, edges)
    contour: NDArray[np.float16] = ((energies[:-1] + energies[1:]) ** 0.25).astype(np.float16)
    return contour.tobytes()


def likely_stretch(contour: bytes, original_contour: bytes) -> Stretch | None:
    """The second of the original whose rises and falls in loudness the clip follows best, if it follows any."""
    clip = np.diff(np.frombuffer(contour, np.float16).astype(np.float32))
    original = np.diff(np.frombuffer(original_contour, np.float16).astype(np.float32))
    size = min(_STRETCH_POINTS, len(original), len(clip))
    if size < _SHORTEST_STRETCH_POINTS:
        return None
    step = max(size // 4, len(original) // _MOST_STRETCHES + 1)
    stretches = _unit_length(sliding_window_view(original, size)[::step])
    places = _unit_length(sliding_window_view(clip, size))
    correlations = stretches @ places.T
    stretch, place = np.unravel_index(correlations.argmax(), correlations.shape)
    if correlations[stretch, place] < _LIKELY_CORRELATION:
        return None
    return Stretch(int(stretch) * step / _CONTOUR_RATE, size / _CONTOUR_RATE, int(place) / _CONTOUR_RATE)


def _unit_length(windows: NDArray[np.float32]) -> NDArray[np.float32]:
    """A window in which little changes, such as a pause, becomes zeros and matches nothing."""
    lengths = np.sqrt(np.einsum("ij,ij->i", windows, windows))
    is_lively = lengths > 0.3 * lengths.max()
    scales = np.divide(1, lengths, out=np.zeros_like(lengths), where=is_lively)
    scaled: NDArray[np.float32] = windows * scales[:, None]
    return scaled


def likeness(clip: Clip, original: Clip, stretch: Stretch) -> Likeness | None:
    """`same-as` needs every loud frame to match, so an edit of one word is not the same as its source."""
    wave = _low_band(clip)
    original_wave = _low_band(original)
    start = round(stretch.start * _WAVE_RATE)
    part = original_wave[start : start + round(stretch.length * _WAVE_RATE)]
    start_in_clip = _best_delay(wave, part, around=round(stretch.start_in_clip * _WAVE_RATE))
    if _share_that_matches(*_overlapping(wave, part, start_in_clip)) < _SHARE_OF_A_STRETCH:
        return None
    if _share_that_matches(*_side_by_side(wave, original_wave, start_in_clip - start)) == 1:
        return "same-as"
    return "contains"


def _low_band(clip: Clip) -> Samples:
    """Codecs and resamplers keep the waveform below 2 kHz. It is sampled finely, so that two copies can be aligned."""
    coarse = soxr.resample(clip.mono() / clip.peak, clip.rate, _LOW_BAND_RATE)
    wave: Samples = soxr.resample(coarse, _LOW_BAND_RATE, _WAVE_RATE)
    return wave


def _best_delay(wave: Samples, original: Samples, around: int) -> int:
    """The place in `wave` at which `original` starts, by cross-correlation. It may be negative."""
    within = round(_CONTOUR_ERROR_SECONDS * _WAVE_RATE)
    size = 1 << (len(wave) + len(original) + within).bit_length()
    correlations = np.fft.irfft(np.fft.rfft(wave, size) * np.fft.rfft(original, size).conj(), size)
    delays = np.arange(around - within, around + within + 1)
    return int(delays[np.abs(correlations[delays]).argmax()])


def _overlapping(wave: Samples, original: Samples, delay: int) -> tuple[Samples, Samples]:
    wave = wave[max(delay, 0) :]
    original = original[max(-delay, 0) :]
    length = min(len(wave), len(original))
    return wave[:length], original[:length]


def _side_by_side(wave: Samples, original: Samples, delay: int) -> tuple[Samples, Samples]:
    """Both whole, with silence wherever only the other has samples."""
    wave = np.pad(wave, (max(-delay, 0), 0))
    original = np.pad(original, (max(delay, 0), 0))
    length = max(len(wave), len(original))
    return np.pad(wave, (0, length - len(wave))), np.pad(original, (0, length - len(original)))


def _share_that_matches(wave: Samples, original: Samples) -> float:
    """Of the frames that are loud in either."""
    frames = in_frames(wave, _WAVE_FRAME)
    original_frames = in_frames(original, _WAVE_FRAME)
    if not len(frames):
        return 0.0
    powers = frame_powers(frames)
    original_powers = frame_powers(original_frames)
    is_loud = (powers > _LOUD * powers.max()) | (original_powers > _LOUD * original_powers.max())
    products = np.abs(np.einsum("ij,ij->i", frames, original_frames))
    matches = products > _COPY_CORRELATION * np.sqrt(powers * original_powers)
    return float(matches[is_loud].mean()) if is_loud.any() else 0.0
