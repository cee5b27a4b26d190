"""The frames of an MP3 file, and the tags around them."""

import struct

from harness.inputs.faults import Fault, Unscorable

_KILOBITS = {  # By whether the frame is MPEG-1.
    True: (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0),
    False: (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0),
}
_RATES = {3: (44100, 48000, 32000, 0), 2: (22050, 24000, 16000, 0), 0: (11025, 12000, 8000, 0), 1: (0, 0, 0, 0)}
_COUNT_TAGS = (b"Xing", b"Info")
_FRAMES_TO_TRUST = 3
_HARMLESS_GAP_BYTES = 1024


def tag_length(data: bytes, position: int) -> int:
    """Of the ID3 or APE tag that starts here, or 0."""
    if data.startswith(b"ID3", position):
        return 10 + sum(data[position + 6 + index] << 7 * (3 - index) for index in range(4))
    if data.startswith(b"TAG", position):
        return 128
    if data.startswith(b"APETAGEX", position):
        size, _, flags = struct.unpack_from("<III", data, position + 12)
        return 32 + int(size) if flags & 1 << 29 else 32  # A header, or a footer alone.
    return 0


def _frame_length(data: bytes, position: int) -> int:
    """Of the Layer III frame that starts here, or 0."""
    header = data[position : position + 3]
    if len(header) < 3 or header[0] != 0xFF or header[1] & 0xE6 != 0xE2:
        return 0
    version = header[1] >> 3 & 3
    kilobits, rate = _KILOBITS[version == 3][header[2] >> 4], _RATES[version][header[2] >> 2 & 3]
    if not (kilobits and rate):
        return 0
    return (144_000 if version == 3 else 72_000) * kilobits // rate + (header[2] >> 1 & 1)


def _count_offset(frame: bytes) -> int:
    """Where a first frame says how many follow it."""
    is_mono, is_mpeg1 = frame[3] >> 6 == 3, frame[1] >> 3 & 3 == 3
    if is_mpeg1:
        return 21 if is_mono else 36
    return 13 if is_mono else 21


def _holds_count(frame: bytes) -> bool:
    return frame.startswith(_COUNT_TAGS, _count_offset(frame))


def _form(frame: bytes) -> tuple[int, int, bool]:
    """The version, the rate, and whether it is mono."""
    return frame[1] >> 3 & 3, frame[2] >> 2 & 3, frame[3] >> 6 == 3


def _next_stream(data: bytes, start: int) -> int:
    """Where frames go on after bytes that are none, or the end of the file."""
    position = start
    while (position := data.find(b"\xff", position)) >= 0:
        end, frames = position, 0
        while frames < _FRAMES_TO_TRUST and (length := _frame_length(data, end)):
            end, frames = end + length, frames + 1
        if frames == _FRAMES_TO_TRUST:
            return position
        position += 1
    return len(data)


def mp3_parts(data: bytes) -> tuple[list[bytes], bool]:
    """Each stream that was joined into the file, and whether one held more frames than it says."""
    streams: list[list[bytes]] = []
    position, in_stream = 0, False
    while position < len(data):
        if length := _frame_length(data, position):
            frame = data[position : position + length]
            if len(frame) < length:
                raise Unscorable(Fault.TRUNCATED)
            if not in_stream or _holds_count(frame) or _form(frame) != _form(streams[-1][0]):
                streams.append([])
            streams[-1].append(frame)
        elif not (length := tag_length(data, position)):
            if in_stream and data[position] == 0xFF and len(data) - position < 3:
                raise Unscorable(Fault.TRUNCATED)
            if not streams and data[position] != 0:
                return [data], False  # Another format, perhaps; the decoder will say.
            length = _next_stream(data, position) - position
            if len(data[position : position + length].strip(b"\0")) > _HARMLESS_GAP_BYTES:
                raise Unscorable(Fault.UNREAD_TAIL)
        in_stream = bool(_frame_length(data, position))
        position += length
    counted = [_with_true_count(frames) for frames in streams]
    return [stream for stream, _ in counted] or [data], any(was_miscounted for _, was_miscounted in counted)


def _with_true_count(frames: list[bytes]) -> tuple[bytes, bool]:
    """libsndfile stops at the count. With none, it estimates one from the first frame's bit rate."""
    first, offset = frames[0], _count_offset(frames[0])
    fields, promised = struct.unpack_from(">II", first, offset + 4) if _holds_count(first) else (0, 0)
    promised = promised if fields & 1 else 0
    if len(frames) < promised:
        raise Unscorable(Fault.TRUNCATED)
    has_one_bit_rate = len({frame[2] >> 4 for frame in frames}) == 1
    if (len(frames) <= promised + 1) if promised else has_one_bit_rate:
        return b"".join(frames), False
    sound = frames[1:] if _holds_count(first) else frames
    header = bytes([0xFF, first[1] | 1, 0x90 | first[2] & 0x0C, first[3]])
    count = header.ljust(offset, b"\0") + struct.pack(">4sII", b"Xing", 1, len(sound))
    return count.ljust(_frame_length(header, 0), b"\0") + b"".join(sound), bool(promised)
