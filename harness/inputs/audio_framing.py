"""Whether an audio file is whole. libsndfile reads most files that were cut short without complaint."""

import struct

from harness.errors import Unscorable

# What sox, ffmpeg and others put in the header when they write to a pipe: the largest size, or near it.
_PIPE_SIZES = (range(0x7FFF0000, 0x80000001), range(0xFFFF0000, 0x100000000))
_MP3_KILOBITS = {
    True: (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0),
    False: (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0),
}
_MP3_RATES = {3: (44100, 48000, 32000, 0), 2: (22050, 24000, 16000, 0), 0: (11025, 12000, 8000, 0), 1: (0, 0, 0, 0)}


def whole_stream(data: bytes) -> bytes:
    """The bytes to decode, with a length filled in where a pipe left none. Refuses a file that was cut short."""
    try:
        if data[:4] in (b"RIFF", b"RF64"):
            return _whole_wav(data)
        if data[:4] == b"OggS":
            return _whole_ogg(data)
        return _whole_mp3(data)
    except (struct.error, IndexError):
        raise Unscorable("truncated") from None


def _whole_wav(data: bytes) -> bytes:
    position, long_size, frame_bytes = 12, 0, 1
    while True:
        name, size = struct.unpack_from("<4sI", data, position)
        position += 8
        if name == b"data":
            break
        if name == b"ds64":
            (long_size,) = struct.unpack_from("<Q", data, position + 8)
        if name == b"fmt ":
            frame_bytes = struct.unpack_from("<H", data, position + 12)[0] or 1
        position += size + size % 2
    present = len(data) - position
    size = long_size if data[:4] == b"RF64" else size
    (riff_size,) = struct.unpack_from("<I", data, 4)
    if any(size in sizes for sizes in _PIPE_SIZES) or (size == 0 and riff_size != len(data) - 8):
        if present % frame_bytes and not (present % 2 == 0 and present % frame_bytes == 1):  # One byte may be padding.
            raise Unscorable("truncated")
        length = struct.pack("<I", present)
        return b"RIFF" + struct.pack("<I", len(data) - 8) + data[8 : position - 4] + length + data[position:]
    if size > present:
        raise Unscorable("truncated")
    return data


def _whole_ogg(data: bytes) -> bytes:
    position, ended = 0, False
    while data.startswith(b"OggS", position):
        if ended:  # libsndfile would read only the first of several joined streams.
            raise Unscorable("unreadable")
        ended, segments = bool(data[position + 5] & 4), data[position + 26]
        position += 27 + segments + sum(data[position + 27 : position + 27 + segments])
    if position > len(data) or not ended:
        raise Unscorable("truncated")
    return data


def _mp3_frame_bytes(header: bytes) -> int:
    """The length of the Layer III frame that starts with these bytes, or 0 if none does."""
    if len(header) < 3 or header[0] != 0xFF or header[1] & 0xE6 != 0xE2:
        return 0
    version = header[1] >> 3 & 3
    kilobits, rate = _MP3_KILOBITS[version == 3][header[2] >> 4], _MP3_RATES[version][header[2] >> 2 & 3]
    return kilobits and rate and (144_000 if version == 3 else 72_000) * kilobits // rate + (header[2] >> 1 & 1)


def _whole_mp3(data: bytes) -> bytes:
    start = 0
    while data.startswith(b"ID3", start):
        start += 10 + sum(data[start + 6 + index] << 7 * (3 - index) for index in range(4))
    position, frames, bit_rates = start, 0, set()
    while length := _mp3_frame_bytes(data[position : position + 3]):
        bit_rates.add(data[position + 2] >> 4)
        position, frames = position + length, frames + 1
    if position > len(data) or (frames and data[position : position + 1] == b"\xff" and len(data) - position < 3):
        raise Unscorable("truncated")
    if not frames:
        return data
    mono, mpeg1 = data[start + 3] >> 6 == 3, data[start + 1] >> 3 & 3 == 3
    tag_at = 4 + ((17 if mono else 32) if mpeg1 else (9 if mono else 17))
    tag, fields, promised = struct.unpack_from(">4sII", data, start + tag_at)
    has_tag = tag in (b"Xing", b"Info")
    if has_tag and fields & 1 and promised:
        if frames < promised:
            raise Unscorable("truncated")
        if frames > promised + 1:  # Joined files: the decoder would stop at the end of the first.
            raise Unscorable("unreadable")
        return data
    if len(bit_rates) == 1:
        return data
    # With no frame count, libsndfile estimates one from the first frame's bit rate and stops there. Give it the count.
    header = bytes([0xFF, data[start + 1] | 1, 0x90 | data[start + 2] & 0x0C, data[start + 3]])
    counted = header.ljust(tag_at, b"\0") + struct.pack(">4sII", b"Xing", 1, frames - has_tag)
    audio = data[start + has_tag * _mp3_frame_bytes(data[start : start + 3]) : position]
    return counted.ljust(_mp3_frame_bytes(header), b"\0") + audio
