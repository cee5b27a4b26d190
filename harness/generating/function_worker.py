"""Calls a user's function in the model's own Python, which may be as old as 3.8 and need not have this package.

It is run as a script, with the function's name and two pipes. Each request is a line of JSON. Each answer is a line
of JSON, followed by as many bytes of a WAV file as that line says.
"""

from __future__ import annotations

import array
import importlib
import importlib.util
import json
import os
import struct
import sys
import time
import traceback
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

_INTEGER_SAMPLES = 1
_FLOAT_SAMPLES = 3
_MOST_CHANNELS = 8


def wav_file(frames: bytes, rate: int, channels: int = 1, bits: int = 16, coding: int = _INTEGER_SAMPLES) -> bytes:
    """The same samples always give the same bytes, which libsndfile's time stamp would prevent."""
    frame_bytes = channels * bits // 8
    layout = struct.pack("<IHHIIHH", 16, coding, channels, rate, rate * frame_bytes, frame_bytes, bits)
    sizes = struct.pack("<I", 36 + len(frames)), struct.pack("<I", len(frames))
    return b"".join([b"RIFF", sizes[0], b"WAVEfmt ", layout, b"data", sizes[1], frames])


def wav_of(returned: Any) -> bytes:
    """From `(samples, rate)`. The samples are a list, an array or a tensor, of floats or of 16-bit integers."""
    if not isinstance(returned, (tuple, list)) or len(returned) != 2:
        raise TypeError(f"the function must return (samples, rate), and returned a {type(returned).__name__}")
    samples, rate = returned
    is_one_number = getattr(rate, "ndim", 0) == 0 and hasattr(rate, "__int__")
    if not is_one_number or rate != int(rate) or not 0 < rate < 10**6:
        raise TypeError("the function must return (samples, rate), with the rate second, as a whole number of hertz")
    if isinstance(samples, array.array) and samples.typecode == "h":
        return wav_file(samples.tobytes(), int(rate))
    if isinstance(samples, (list, tuple, array.array)):
        return wav_file(array.array("f", samples).tobytes(), int(rate), 1, 32, _FLOAT_SAMPLES)
    return _wav_of_array(samples, int(rate))


def _wav_of_array(samples: Any, rate: int) -> bytes:
    import numpy as np

    if hasattr(samples, "detach"):  # A torch tensor, perhaps on a GPU or in bfloat16.
        samples = samples.detach().cpu()
        samples = samples.float() if samples.is_floating_point() else samples
    frames = np.atleast_1d(np.squeeze(np.asarray(samples)))
    if frames.ndim == 2 and frames.shape[0] < frames.shape[1]:
        frames = frames.T
    channels = frames.shape[1] if frames.ndim == 2 else 1
    if frames.ndim > 2 or channels > _MOST_CHANNELS:
        raise TypeError(f"samples of the shape {frames.shape} are not one clip")
    if frames.dtype == np.int16:
        return wav_file(frames.astype("<i2").tobytes(), rate, channels)
    if frames.dtype.kind != "f":
        raise TypeError(f"samples must be floats or 16-bit integers, and are {frames.dtype}")
    return wav_file(frames.astype("<f4").tobytes(), rate, channels, 32, _FLOAT_SAMPLES)


def call(function: Any, request: Any) -> tuple[bytes, float]:
    """The time includes taking the samples from a GPU, since only then has its work ended."""
    started = time.perf_counter()
    wav = wav_of(function(request))
    return wav, time.perf_counter() - started


def described(error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = "" if frame.filename == __file__ else f" ({frame.filename}, line {frame.lineno})"
    return f"{type(error).__name__}: {error}{where}"


def _load(name: str) -> Any:
    """As `python FILE` and `python -m MODULE` would find the modules beside it."""
    place, _, function_name = name.rpartition(":")
    sys.argv = [place]
    sys.path.insert(0, str(Path.cwd()))
    if place.endswith(".py"):
        path = Path(place).resolve()
        sys.path.insert(0, str(path.parent))
        spec: Any = importlib.util.spec_from_file_location(path.stem, path)
        module = importlib.util.module_from_spec(spec)
        sys.modules.setdefault(path.stem, module)
        spec.loader.exec_module(module)
    else:
        module = importlib.import_module(place)
    function = getattr(module, function_name, None)
    if not callable(function):
        raise TypeError(f"{place} has no function {function_name}")
    return function


def _answer(answers: IO[bytes], fields: dict[str, Any], wav: bytes = b"") -> None:
    answers.write(json.dumps({**fields, "bytes": len(wav)}).encode() + b"\n")
    answers.write(wav)
    answers.flush()


def _serve(name: str, requests: IO[bytes], answers: IO[bytes]) -> None:
    try:
        function = _load(name)
    except (Exception, SystemExit) as error:
        _answer(answers, {"error": described(error)})
        return
    _answer(answers, {})
    for line in requests:
        try:
            wav, seconds = call(function, SimpleNamespace(**json.loads(line)))
        except (Exception, SystemExit) as error:
            _answer(answers, {"error": described(error)})
        else:
            _answer(answers, {"seconds": seconds}, wav)


if __name__ == "__main__":
    # The files beside this one must not stand in for the model's own modules.
    sys.path[:] = [folder for folder in sys.path if Path(folder).resolve() != Path(__file__).resolve().parent]
    _requests, _answers = int(sys.argv[2]), int(sys.argv[3])
    for _pipe in (_requests, _answers):
        os.set_inheritable(_pipe, False)
    _serve(sys.argv[1], os.fdopen(_requests, "rb"), os.fdopen(_answers, "wb"))
