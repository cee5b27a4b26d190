"""Audio bytes, decoded into samples."""

import io
import math
from dataclasses import dataclass

import numpy as np
import soundfile
from numpy.typing import NDArray

from harness.errors import Unscorable
from harness.inputs.audio_framing import whole_stream

MOST_SECONDS = 30 * 60
MOST_SAMPLES = 200_000_000  # Over all channels; 1.6 GB once decoded.
RATES = range(4_000, 384_001)

_UNKNOWN_LENGTH = 2**62
_BLOCK_FRAMES = 2**18
# To convert, libsndfile calls back into Python for every 8 kB, which stalls the other reading threads.
_READ_IN_ONE_PIECE = {"PCM_16": ("int16", 2.0**-15), "FLOAT": ("float32", 1.0)}

Samples = NDArray[np.float64]


@dataclass(frozen=True)
class Clip:
    samples: Samples  # Frames by channels, at full scale ±1.
    rate: int
    peak: float

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def mono(self, channel: str = "mean") -> Samples:
        """The `first` channel, or the `mean` of all."""
        if channel == "first" or self.samples.shape[1] == 1:
            return self.samples[:, 0]
        mean: Samples = self.samples.mean(axis=1)
        return mean


class _Stream(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        return False  # soundfile seeks after each read, which fails on a FLAC that was written to a pipe.


def decode(data: bytes) -> Clip:
    """Raises `Unscorable` with `empty`, `unreadable`, `truncated`, `too-long` or `non-finite`."""
    if not data:
        raise Unscorable("empty")
    try:
        stream = _Stream(io.BytesIO(whole_stream(data)))
    except soundfile.SoundFileError:
        raise Unscorable("unreadable") from None
    with stream:
        if stream.format not in ("WAV", "WAVEX", "RF64", "FLAC", "MP3", "OGG") or stream.samplerate not in RATES:
            raise Unscorable("unreadable")
        samples = _read_to_end(stream)
        if stream.format == "FLAC" and len(samples) < stream.frames < _UNKNOWN_LENGTH:
            raise Unscorable("truncated")
        if not len(samples):
            raise Unscorable("empty")
        peak = float(np.maximum(samples.max(), -samples.min()))
        if not math.isfinite(peak):
            raise Unscorable("non-finite")
        return Clip(samples, stream.samplerate, peak)


def _read_to_end(stream: _Stream) -> Samples:
    most_frames = min(MOST_SECONDS * stream.samplerate, MOST_SAMPLES // stream.channels)
    if most_frames < stream.frames < _UNKNOWN_LENGTH:
        raise Unscorable("too-long")
    block_frames = _BLOCK_FRAMES if stream.frames >= _UNKNOWN_LENGTH else stream.frames + 1
    stored_as, scale = _READ_IN_ONE_PIECE.get(stream.subtype, ("float64", 1.0))
    blocks: list[Samples] = []
    while not blocks or len(blocks[-1]) == block_frames:
        if len(blocks) * block_frames > most_frames:
            raise Unscorable("too-long")
        try:
            blocks.append(np.multiply(stream.read(block_frames, stored_as, always_2d=True), scale, dtype=np.float64))
        except soundfile.SoundFileError:
            raise Unscorable("truncated") from None
    return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)


def encode(samples: NDArray[np.floating], rate: int) -> bytes:
    """A WAV file that holds these samples exactly."""
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, rate, format="WAV", subtype="DOUBLE")
    return buffer.getvalue()
