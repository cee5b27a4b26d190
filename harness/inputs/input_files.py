"""One input file: its hashes and its state, found before any model loads."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from harness.bundle.rows import RowInput
from harness.errors import CheckFailed
from harness.files import sha256_bytes
from harness.inputs import audio
from harness.inputs.copies import loudness_contour
from harness.inputs.faults import Fault, Unscorable
from harness.inputs.signals import signal_flags
from harness.inputs.textgrid import TextGrid, parse_textgrid

MOST_FILE_BYTES = 2**30
AUDIO_KINDS = ("audio", "prompt", "source", "reference")
FILE_KINDS = (*AUDIO_KINDS, "alignment", "audio_alignment")  # TextGrids: from the list, and beside a generated file.

_LOSSLESS_FORMATS = (b"RIFF", b"RF64", b"fLaC")
_FAULTS_SINCE_2 = (Fault.UNREAD_TAIL, Fault.UNSUPPORTED_FORMAT, Fault.UNSUPPORTED_RATE)


@dataclass(frozen=True, slots=True)
class InputFile:
    path: str  # As a bundle records it.
    location: Path | bytes
    sha256: str | None = None
    fault: Fault | None = None
    samples_sha256: str | None = None
    rate: int | None = None
    seconds: float = 0.0
    flags: tuple[str, ...] = ()
    contour: bytes = field(default=b"", repr=False)  # Of its loudness, for finding copies.
    is_lossless: bool = True  # Decoders of the other formats may differ in the last bits of a sample.
    grid: TextGrid | None = None
    read_since: int = 1  # The scoring revision since which it has been read as it is today.

    def read(self) -> bytes:
        """The bytes that were hashed, or an error."""
        if isinstance(self.location, bytes):
            return self.location
        try:
            data = self.location.read_bytes()
        except FileNotFoundError:
            data = None
        if data is None or sha256_bytes(data) != self.sha256:
            raise CheckFailed(f"{self.location} changed during the run. Run again once nothing is writing to it.")
        return data

    @property
    def record(self) -> RowInput:
        sound = {"samples_sha256": self.samples_sha256, "rate": self.rate, "seconds": round(self.seconds, 6)}
        return RowInput(path=self.path, sha256=self.sha256, **(sound if self.rate else {}))

    def is_recorded_as(self, recorded: RowInput) -> bool:
        """The same bytes, or the same samples in another lossless format."""
        same_samples = self.samples_sha256 is not None and self.samples_sha256 == recorded.samples_sha256
        return self.sha256 == recorded.sha256 or same_samples


Recall = Callable[[str, Path | bytes, str], InputFile | None]
"""Given a file's path, location and hash, returns what an earlier inspection of the same bytes found."""


def inspect_file(path: str, location: Path | bytes, is_audio: bool = True, recall: Recall | None = None) -> InputFile:
    if isinstance(location, bytes):
        data = location
    else:
        try:
            if not location.is_file():
                return InputFile(path, location, fault=Fault.UNREADABLE if location.exists() else Fault.MISSING)
            if location.stat().st_size > MOST_FILE_BYTES:
                return InputFile(path, location, fault=Fault.TOO_LONG)
            data = location.read_bytes()
        except OSError:
            return InputFile(path, location, fault=Fault.UNREADABLE)
    digest = sha256_bytes(data)
    if recall and (known := recall(path, location, digest)):
        return known
    try:
        if not is_audio:
            return InputFile(path, location, digest, grid=parse_textgrid(data))
        clip = audio.decode(data)
    except Unscorable as error:
        return InputFile(path, location, digest, error.fault, read_since=2 if error.fault in _FAULTS_SINCE_2 else 1)
    return InputFile(
        path,
        location,
        digest,
        samples_sha256=_samples_sha256(clip),
        rate=clip.rate,
        seconds=clip.seconds,
        flags=signal_flags(clip),
        contour=loudness_contour(clip),
        is_lossless=data.startswith(_LOSSLESS_FORMATS),
        read_since=clip.read_since,
    )


def _samples_sha256(clip: audio.Clip) -> str:
    """Of the rate, the channels, and the samples as little-endian 32-bit floats. Adding 0 makes -0.0 plain 0.0."""
    digest = hashlib.sha256(f"{clip.rate} {clip.samples.shape[1]}\n".encode())
    with np.errstate(over="ignore"):
        digest.update(np.add(clip.samples, 0.0, dtype="<f4").data)
    return digest.hexdigest()
