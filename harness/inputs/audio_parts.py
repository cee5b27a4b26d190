"""An audio file as whole streams that libsndfile reads to their ends.

Left alone, it reads most files that were cut short without complaint, and only the first of several that were joined.
"""

import re
import struct
from dataclasses import dataclass

from harness.inputs.faults import Fault, Unscorable
from harness.inputs.mp3_frames import mp3_parts, tag_length

MOST_SECONDS = 30 * 60

_WAV_START = re.compile(rb"(?:RIFF|RF64)....WAVE(?=[ -~]{4})", re.DOTALL)
_FLAC_START = re.compile(rb"fLaC[\x00\x80]\x00\x00\x22")
_CHUNK_NAME = re.compile(rb"[ -~]{4}")
_HARMLESS_TAIL_BYTES = 128  # Too few to hold a sound.
_FLAC_LENGTH = slice(18, 26)  # Its last 36 bits count the samples.
_LONG_KNOWN_PLACEHOLDERS = (range(0x7FFF0000, 0x80000001), range(0xFFFF0000, 0x100000000))


@dataclass(frozen=True)
class Part:
    data: bytes
    promised_frames: int = 0  # Where the count was taken out of `data`, so that the decoder goes on past it.
    read_since: int = 1  # The scoring revision since which it has been read as it is today.


def parts_of(data: bytes) -> list[Part]:
    """Raises `Unscorable` for a file that was cut short, or that ends in unreadable bytes which may be sound."""
    try:
        if data[:4] in (b"RIFF", b"RF64"):
            parts = _split(data, _WAV_START) if data.find(b"WAVE", 12) > 0 else [data]  # `find` is far quicker.
            return [_whole_wav(part) for part in parts]
        if data[4:8] == b"ftyp":  # MP4 and its kin.
            raise Unscorable(Fault.UNSUPPORTED_FORMAT)
        if data[:4] == b"OggS":
            return _ogg_parts(data)
        if _FLAC_START.match(data, tag_length(data, 0)):
            return [_uncounted_flac(part) for part in _split(data[tag_length(data, 0) :], _FLAC_START)]
        parts, was_miscounted = mp3_parts(data)
        return [Part(part, read_since=2 if was_miscounted else 1) for part in parts]
    except (struct.error, IndexError):
        raise Unscorable(Fault.TRUNCATED) from None


def _split(data: bytes, start: re.Pattern[bytes]) -> list[bytes]:
    starts = [0, *(match.start() for match in start.finditer(data, 1))]
    return [data[first:last] for first, last in zip(starts, [*starts[1:], len(data)], strict=True)]


def _require_no_sound_in(tail: bytes) -> None:
    position = 0
    while length := tag_length(tail, position):
        position += length
    if len(tail[position:].strip(b"\0")) > _HARMLESS_TAIL_BYTES:
        raise Unscorable(Fault.UNREAD_TAIL)


def _whole_wav(data: bytes) -> Part:
    position, long_size, frame_bytes, bytes_per_second = 12, 0, 1, 2**32
    while True:
        name, size = struct.unpack_from("<4sI", data, position)
        position += 8
        if name == b"data":
            break
        if name == b"ds64":
            (long_size,) = struct.unpack_from("<Q", data, position + 8)
        if name == b"fmt ":
            bytes_per_second, frame_bytes = struct.unpack_from("<IH", data, position + 8)
        position += size + size % 2
    present = len(data) - position
    size = long_size if data[:4] == b"RF64" else size
    (riff_size,) = struct.unpack_from("<I", data, 4)
    # A program that streams cannot know the length, and writes none, or one far longer than any clip.
    is_long_known = any(size in sizes for sizes in _LONG_KNOWN_PLACEHOLDERS) or (
        size == 0 and riff_size != len(data) - 8
    )
    if is_long_known or size > max(present, MOST_SECONDS * bytes_per_second):
        left_over = present % (frame_bytes or 1)
        if left_over and not (left_over == 1 and present % 2 == 0):  # One byte may be padding.
            raise Unscorable(Fault.TRUNCATED)
        header = b"RIFF" + struct.pack("<I", len(data) - 8) + data[8 : position - 4] + struct.pack("<I", present)
        return Part(header + data[position:], read_since=1 if is_long_known else 2)
    if size > present:
        raise Unscorable(Fault.TRUNCATED)
    _require_no_sound_in(_after_the_chunks(data[position + size :]))
    return Part(data)


def _after_the_chunks(tail: bytes) -> bytes:
    """Notes and cue points may follow the samples. A second chunk of samples is not passed over."""
    while True:
        tail = tail.removeprefix(b"\0")  # Padding, which not every program writes.
        if len(tail) < 8 or not _CHUNK_NAME.match(tail) or tail.startswith(b"data"):
            return tail
        (size,) = struct.unpack_from("<I", tail, 4)
        if 8 + size > len(tail):
            return tail
        tail = tail[8 + size :]


def _ogg_parts(data: bytes) -> list[Part]:
    parts, start, position = [], 0, 0
    while data.startswith(b"OggS", position):
        is_last_page, segments = bool(data[position + 5] & 4), data[position + 26]
        position += 27 + segments + sum(data[position + 27 : position + 27 + segments])
        if is_last_page:
            parts.append(Part(data[start:position]))
            start = position
    if position > len(data) or start != position:
        raise Unscorable(Fault.TRUNCATED)
    _require_no_sound_in(data[position:])
    return parts


def _uncounted_flac(data: bytes) -> Part:
    (fields,) = struct.unpack(">Q", data[_FLAC_LENGTH])
    frames = fields % 2**36
    if data[-128:].startswith(b"TAG"):
        data = data[:-128]
    return Part(data[: _FLAC_LENGTH.start] + struct.pack(">Q", fields - frames) + data[_FLAC_LENGTH.stop :], frames)
