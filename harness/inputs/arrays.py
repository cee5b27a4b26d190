"""Audio that a program holds as an array or a tensor."""

import io
from dataclasses import replace
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harness.inputs.audio import RATES
from harness.inputs.input_files import InputFile, inspect_file

Audio = tuple[ArrayLike, int]
"""Samples and their rate: floats at full scale ±1, or 16- or 32-bit integers; mono or stereo."""

_LOUDNESS_WINDOW, _LEAST_WINDOWS = 512, 8
_LEAST_CORRELATION = 0.7  # Below it, two rows are two clips and not two channels.


class FilesInMemory:
    """Makes input files of arrays. Audio that comes again, as a prompt does, is inspected once."""

    def __init__(self) -> None:
        self._inspected: dict[bytes, InputFile] = {}

    def add(self, name: str, audio: Audio) -> InputFile:
        """Raises `ValueError` with the cause."""
        data = _as_wav(*samples_and_rate(audio))
        if data not in self._inspected:
            self._inspected[data] = inspect_file(name, data)
        return replace(self._inspected[data], path=name)


def samples_and_rate(audio: object) -> tuple[NDArray[Any], int]:
    is_pair = isinstance(audio, tuple) and len(audio) == 2
    samples, rate = cast(Audio, audio) if is_pair else ((), 0)
    if not isinstance(rate, int | np.integer) or rate not in RATES:
        raise ValueError("give audio as (samples, rate), with a rate from 4,000 to 384,000")
    return as_array(samples), int(rate)


def as_array(given: Any) -> NDArray[Any]:
    if hasattr(given, "detach"):  # A torch tensor, perhaps on a GPU or in a type that NumPy lacks.
        given = given.detach().cpu()
        given = given.double() if given.is_floating_point() else given
    return np.asarray(given)


def _as_wav(samples: NDArray[Any], rate: int) -> bytes:
    """Exactly, and always as the same bytes. libsndfile would write the time into the file, and so change its hash."""
    from scipy.io import wavfile

    if samples.dtype in (np.int16, np.int32):
        samples = samples / -float(np.iinfo(samples.dtype).min)
    if samples.dtype.kind != "f":
        raise ValueError(f"samples must be floats, int16 or int32, not {samples.dtype}")
    if not samples.size:
        return b""
    buffer = io.BytesIO()
    wavfile.write(buffer, rate, _frames_by_channels(samples).astype(np.float64))
    return buffer.getvalue()


def _frames_by_channels(samples: NDArray[np.floating]) -> NDArray[np.floating]:
    """Axes of length 1 are dropped. A batch must not be averaged as if its clips were channels."""
    frames = np.atleast_1d(np.squeeze(samples))
    if frames.ndim == 1:
        return frames
    frames = frames.T if frames.shape[0] < frames.shape[-1] else frames
    if frames.ndim > 2 or frames.shape[1] > 2 or _are_unrelated(*frames.T):
        raise ValueError(
            f"the shape {samples.shape} looks like a batch. Give it to score_batch, or average the channels first"
        )
    return frames


def _are_unrelated(left: NDArray[np.floating], right: NDArray[np.floating]) -> bool:
    """By their loudness over time, which a delay between two microphones does not change."""
    windows = len(left) // _LOUDNESS_WINDOW
    if windows < _LEAST_WINDOWS or not (np.isfinite(left).all() and np.isfinite(right).all()):
        return False
    loudness = [side[: windows * _LOUDNESS_WINDOW].reshape(windows, -1).std(axis=1) for side in (left, right)]
    return bool(all(side.std() > 0 for side in loudness) and np.corrcoef(*loudness)[0, 1] < _LEAST_CORRELATION)
