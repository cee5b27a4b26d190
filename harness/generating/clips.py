"""Decodes what a system gave, since neither a status nor an exit code proves that it is audio."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from harness.bundle.generation import GeneratedAudio
from harness.files import sha256_bytes
from harness.generating.synthesiser import AttemptFailed, Failure, Reply
from harness.inputs.audio import Clip, decode
from harness.inputs.audio_parts import parts_of
from harness.inputs.faults import Fault, Unscorable
from harness.inputs.input_files import MOST_FILE_BYTES

WAV_STARTS = (b"RIFF", b"RF64")


@dataclass(frozen=True)
class Speech:
    data: bytes  # The file to keep.
    clip: Clip
    record: GeneratedAudio

    def has_same_samples_as(self, other: "Speech") -> bool:
        return self.clip.rate == other.clip.rate and np.array_equal(self.clip.samples, other.clip.samples)


def read_written(path: Path) -> bytes:
    """The file that a command wrote."""
    if not path.is_file():
        raise AttemptFailed(Failure.NO_AUDIO, "the command ended without writing the row's audio to {out}")
    if path.stat().st_size > MOST_FILE_BYTES:
        raise too_large()
    return path.read_bytes()


def too_large() -> AttemptFailed:
    return AttemptFailed(Failure.UNREADABLE_AUDIO, f"the audio is larger than {MOST_FILE_BYTES // 2**20} MiB")


def decoded(reply: Reply) -> Speech:
    """Raises `AttemptFailed`. Silence and wrong words are speech like any other, and are kept."""
    try:
        clip = decode(reply.data)
    except Unscorable as error:
        if error.fault is Fault.EMPTY:
            raise AttemptFailed(Failure.NO_AUDIO, "the reply holds no samples") from None
        detail = f"the reply is not whole audio ({error.reason}); it begins {reply.data[:60]!r}"
        raise AttemptFailed(Failure.UNREADABLE_AUDIO, detail) from None
    data = _with_true_sizes(reply.data)
    record = GeneratedAudio(
        suffix=_suffix_of(data),
        sha256=sha256_bytes(data),
        seconds=round(clip.seconds, 6),
        cut_short=True if reply.cut_short else None,
    )
    return Speech(data, clip, record)


def _with_true_sizes(data: bytes) -> bytes:
    """A streamed WAV's header holds no length, which other tools misread. The samples stay as they came."""
    if not data.startswith(b"RIFF") or states_its_length(data):
        return data
    parts = parts_of(data)
    return parts[0].data if len(parts) == 1 else data


def states_its_length(wav: bytes) -> bool:
    return int.from_bytes(wav[4:8], "little") == len(wav) - 8


def _suffix_of(data: bytes) -> Literal[".wav", ".flac", ".mp3", ".ogg"]:
    if data.startswith(WAV_STARTS):
        return ".wav"
    if data.startswith(b"fLaC"):
        return ".flac"
    return ".ogg" if data.startswith(b"OggS") else ".mp3"
