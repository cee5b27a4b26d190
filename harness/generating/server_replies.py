"""The body of a server's reply, read as it arrives: a file, a stream of bytes, or server-sent events."""

import base64
import json
import time
from collections.abc import Mapping
from typing import Any

from harness.errors import BadInput
from harness.generating.clips import WAV_STARTS, too_large
from harness.generating.function_worker import wav_file
from harness.generating.synthesiser import AttemptFailed, Failure, Reply
from harness.inputs.audio import RATES
from harness.inputs.input_files import MOST_FILE_BYTES

TOKEN_LIMIT = "length"
"""The finish reason of speech that a server cut off."""

_EVENT_STARTS = (b"data:", b"event:", b"id: ", b"retry:", b": ", b":\n", b":\r")
_OTHER_FILE_STARTS = (b"fLaC", b"OggS", b"ID3")
_ENOUGH_TO_TELL = 6
_MOST_HEADER_BYTES = 4096
_MOST_MESSAGE_CHARACTERS = 300


def message_in(body: bytes) -> str:
    """The servers differ in where they put an error's words, so the whole body is shown, on one line."""
    return " ".join(body[:4096].decode(errors="replace").split())[:_MOST_MESSAGE_CHARACTERS] or "no message"


class ReplyBody:
    """Judged by its bytes, since Content-Type is often wrong."""

    def __init__(self, headers: Mapping[str, str], started: float) -> None:
        self.finish_reason = headers.get("X-Finish-Reason")
        self._headers = headers
        self._started = started
        self._received = 0
        self._unread = bytearray()  # What has arrived, and is not yet known to be audio.
        self._audio = bytearray()
        self._is_events: bool | None = None
        self._event_name = b""
        self._event_lines: list[bytes] = []
        self._has_last_event = False
        self._first_audio_seconds: float | None = None

    def add(self, piece: bytes) -> None:
        self._received += len(piece)
        if self._received > MOST_FILE_BYTES:
            raise too_large()
        self._unread += piece
        if self._is_events is None and len(self._unread) >= _ENOUGH_TO_TELL:
            start = bytes(self._unread[:64]).lstrip(b"\r\n")
            self._is_events = start.startswith(_EVENT_STARTS) and _is_text(start)
        if self._is_events:
            if b"\n" in piece:
                self._read_lines()
        elif self._is_events is not None:
            self._add_audio(self._unread)
            self._unread.clear()

    def reply(self, asked_format: str, is_streamed: bool, sample_rate: int | None) -> Reply:
        """Once the body has ended."""
        seconds = time.perf_counter() - self._started
        if self._is_events:
            self.add(b"\n\n")
            if not self._has_last_event:
                raise AttemptFailed(Failure.CONNECTION_FAILED, "the stream ended before its last event")
        else:
            self._add_audio(self._unread)
        data = bytes(self._audio)
        if _is_message(data):
            raise AttemptFailed(Failure.SYSTEM_ERROR, f"status 200, with text in place of audio: {message_in(data)}")
        may_be_bare = asked_format == "pcm" or (asked_format == "wav" and is_streamed)
        if data and may_be_bare and not data.startswith((*WAV_STARTS, *_OTHER_FILE_STARTS)):
            data = self._as_wav(data, sample_rate)
        first_audio_seconds = self._first_audio_seconds if is_streamed else None
        return Reply(data, seconds, first_audio_seconds, self.finish_reason == TOKEN_LIMIT)

    def _add_audio(self, audio: bytes | bytearray) -> None:
        self._audio += audio
        if self._first_audio_seconds is None and _holds_a_sample(bytes(self._audio[:_MOST_HEADER_BYTES])):
            self._first_audio_seconds = time.perf_counter() - self._started

    def _read_lines(self) -> None:
        *lines, self._unread = self._unread.split(b"\n")
        for line in lines:
            field, _, value = bytes(line).rstrip(b"\r").partition(b":")
            if field == b"data":
                self._event_lines.append(value.strip())
            elif field == b"event":
                self._event_name = value.strip()
            elif not line.strip() and self._event_lines:
                self._read_event(b"\n".join(self._event_lines))
                self._event_lines = []
                self._event_name = b""

    def _read_event(self, text: bytes) -> None:
        if text == b"[DONE]":
            self._has_last_event = True
            return
        try:
            event = json.loads(text)
            kind = str(event.get("type") or self._event_name.decode())
            if kind.endswith("error") or event.get("error"):
                raise AttemptFailed(Failure.SYSTEM_ERROR, f"an error in mid-stream: {message_in(text)}")
            self._add_audio(_audio_of(event))
        except (ValueError, AttributeError, TypeError, RecursionError):
            raise AttemptFailed(Failure.UNREADABLE_AUDIO, f"an event cannot be read: {message_in(text)}") from None
        self.finish_reason = event.get("finish_reason") or self.finish_reason
        if kind == "speech.audio.done" or event.get("finish_reason"):
            self._has_last_event = True

    def _as_wav(self, frames: bytes, sample_rate: int | None) -> bytes:
        """A guessed rate would change the pitch and every score, so none is ever guessed."""
        told_rate = self._headers.get("X-Sample-Rate")
        if told_rate is None and sample_rate is None:
            raise BadInput("The server sends bare samples and does not tell their rate. Give it as --sample-rate.")
        try:
            rate = int(told_rate or sample_rate or 0)
            channels = int(self._headers.get("X-Channels", 1))
            bits = int(self._headers.get("X-Bit-Depth", 16))
        except ValueError:
            raise AttemptFailed(Failure.UNREADABLE_AUDIO, "the headers on the samples are not numbers") from None
        if sample_rate not in (None, rate):
            raise BadInput(f"--sample-rate is {sample_rate}, and the server says {rate}. Leave the option out.")
        if rate not in RATES or channels not in (1, 2) or bits != 16:
            raise AttemptFailed(Failure.UNREADABLE_AUDIO, f"{channels} channel(s) of {bits} bits at {rate} Hz")
        if len(frames) % (2 * channels):
            raise AttemptFailed(Failure.UNREADABLE_AUDIO, "the samples end in the middle of a frame")
        return wav_file(frames, rate, channels)


def _audio_of(event: dict[str, Any]) -> bytes:
    audio = event.get("audio") or ""
    if isinstance(audio, dict):  # Older versions of sglang-omni.
        audio = audio.get("data") or ""
    return base64.b64decode(audio, validate=True)


def _holds_a_sample(start: bytes) -> bool:
    """A WAV header can be sent before any speech has been made, and is not the first audio."""
    if not b"RIFF".startswith(start[:4]):
        return len(start) >= 2
    samples_chunk = start.find(b"data", 12)
    has_long_header = len(start) == _MOST_HEADER_BYTES
    return has_long_header or (samples_chunk > 0 and len(start) >= samples_chunk + 10)


def _is_text(data: bytes) -> bool:
    return not data.translate(None, bytes(range(32, 127)) + b"\t\r\n" + bytes(range(128, 245)))


def _is_message(data: bytes) -> bool:
    """Bare samples have no signature, so an error page would otherwise pass for a short noise."""
    try:
        return bool(data) and _is_text(data[:_MOST_HEADER_BYTES]) and bool(data.decode())
    except UnicodeDecodeError:
        return False
