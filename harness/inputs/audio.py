"""Audio bytes, decoded into samples."""

import io
import math
from dataclasses import dataclass

import numpy as np
import soundfile
from numpy.typing import NDArray

from harness.inputs.audio_parts import MOST_SECONDS, Part, parts_of
from harness.inputs.faults import Fault, Unscorable

MOST_SAMPLES = 200_000_000  # Over all channels; 1.6 GB once decoded.
RATES = range(4_000, 384_001)

_UNKNOWN_LENGTH = 2**62
_BLOCK_FRAMES = 2**18
_FORMATS = ("WAV", "WAVEX", "RF64", "FLAC", "MP3", "OGG")
# To convert, libsndfile calls back into Python for every 8 kB, which stalls the other reading threads.
_READ_IN_ONE_PIECE = {"PCM_16": ("int16", 2.0**-15), "FLOAT": ("float32", 1.0)}

Samples = NDArray[np.float64]


@dataclass(frozen=True)
class Clip:
    samples: Samples  # Frames by channels, at full scale ±1.
    rate: int
    peak: float
    read_since: int = 1  # The scoring revision since which its file has been read as it is today.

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
    """Files that were joined are read whole. Raises `Unscorable`."""
    if not data:
        raise Unscorable(Fault.EMPTY)
    parts, blocks, forms = parts_of(data), list[Samples](), set()
    read_since = 2 if len(parts) > 1 else parts[0].read_since
    for part in parts:
        with _opened(part) as stream:
            forms.add((stream.samplerate, stream.channels))
            if len(forms) > 1:
                raise Unscorable(Fault.UNREAD_TAIL)
            own = _read_to_end(stream, part.promised_frames, sum(map(len, blocks)))
        frames = sum(map(len, own))
        if frames < part.promised_frames:
            raise Unscorable(Fault.TRUNCATED)
        if frames > part.promised_frames > 0:
            read_since = 2
        blocks += own
    samples = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
    if not len(samples):
        raise Unscorable(Fault.EMPTY)
    peak = float(np.maximum(samples.max(), -samples.min()))
    if not math.isfinite(peak):
        raise Unscorable(Fault.NON_FINITE)
    return Clip(samples, stream.samplerate, peak, read_since)


def _opened(part: Part) -> _Stream:
    try:
        stream = _Stream(io.BytesIO(part.data))
    except soundfile.SoundFileError:
        raise Unscorable(Fault.UNREADABLE) from None
    if stream.format not in _FORMATS or stream.samplerate not in RATES:
        fault = Fault.UNSUPPORTED_RATE if stream.format in _FORMATS else Fault.UNSUPPORTED_FORMAT
        stream.close()
        raise Unscorable(fault)
    return stream


def _read_to_end(stream: _Stream, promised_frames: int, earlier_frames: int) -> list[Samples]:
    most_frames = min(MOST_SECONDS * stream.samplerate, MOST_SAMPLES // stream.channels) - earlier_frames
    expected = stream.frames if stream.frames < _UNKNOWN_LENGTH else promised_frames
    if expected > most_frames:
        raise Unscorable(Fault.TOO_LONG)
    stored_as, scale = _READ_IN_ONE_PIECE.get(stream.subtype, ("float64", 1.0))
    blocks: list[Samples] = []
    wanted = expected + 1 if expected else _BLOCK_FRAMES
    while True:
        try:
            blocks.append(np.multiply(stream.read(wanted, stored_as, always_2d=True), scale, dtype=np.float64))
        except soundfile.SoundFileError:
            raise Unscorable(Fault.TRUNCATED) from None
        if len(blocks[-1]) < wanted:
            return blocks
        if sum(map(len, blocks)) > most_frames:
            raise Unscorable(Fault.TOO_LONG)
        wanted = _BLOCK_FRAMES
