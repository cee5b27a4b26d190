"""One input file: its hash and its state, found before any model loads."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from harness.errors import CheckFailed, Unscorable
from harness.files import sha256_bytes
from harness.inputs import audio
from harness.inputs.textgrid import TextGrid, parse_textgrid

MOST_FILE_BYTES = 2**30
AUDIO_KINDS = ("audio", "prompt", "source", "reference")
FILE_KINDS = (*AUDIO_KINDS, "alignment", "audio_alignment")  # TextGrids: from the list, and beside a generated file.

_SILENCE_PEAK = 1e-4  # -80 dBFS: three steps of 16-bit audio, so dithered silence counts.
_FULL_BAND_RATE = 16_000


@dataclass(frozen=True, slots=True)
class InputFile:
    path: str  # Relative to the data folder.
    location: Path | bytes
    sha256: str | None = None
    fault: str | None = None
    seconds: float = 0.0
    flags: tuple[str, ...] = ()
    grid: TextGrid | None = None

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


Files = Mapping[str, InputFile]


def inspect_file(path: str, location: Path | bytes, is_audio: bool = True) -> InputFile:
    if isinstance(location, bytes):
        data = location
    else:
        try:
            if not location.is_file():
                return InputFile(path, location, fault="unreadable" if location.exists() else "missing")
            if location.stat().st_size > MOST_FILE_BYTES:
                return InputFile(path, location, fault="too-long")
            data = location.read_bytes()
        except OSError:
            return InputFile(path, location, fault="unreadable")
    digest = sha256_bytes(data)
    try:
        if not is_audio:
            return InputFile(path, location, digest, grid=parse_textgrid(data))
        clip = audio.decode(data)
    except Unscorable as fault:
        return InputFile(path, location, digest, fault.reason)
    traits = {
        "silent": clip.peak < _SILENCE_PEAK,
        "stereo": clip.samples.shape[1] > 1,
        "narrowband": clip.rate < _FULL_BAND_RATE,
    }
    return InputFile(path, location, digest, None, clip.seconds, tuple(name for name in traits if traits[name]))
