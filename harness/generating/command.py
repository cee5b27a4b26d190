"""A system that is a command, run once for each row."""

import errno
import tempfile
import threading
import time
from pathlib import Path
from typing import IO

from harness.generating.clips import read_written
from harness.generating.processes import Programs, how_it_ended
from harness.generating.synthesiser import (
    INPUTS,
    AttemptFailed,
    Failure,
    Options,
    Reply,
    SpeechRequest,
    Synthesiser,
    timed_out,
)
from harness.generating.templates import CommandTemplate

PLACEHOLDERS = ("text", "language", "prompt", "prompt_text", "source", "source_text", "id", "seed", "out")

_TAIL_BYTES = 400


class Command(Synthesiser):
    warm_up_requests = 0  # Each call loads the model anew.

    def __init__(self, written: str, options: Options, time_limit: float) -> None:
        self.template = CommandTemplate(written, "--command", PLACEHOLDERS, options)
        self.receives = tuple(name for name in INPUTS if name in self.template.placeholders)
        self._time_limit = time_limit
        self._programs = Programs()

    def speak(self, request: SpeechRequest) -> Reply:
        values = {}
        for name in PLACEHOLDERS:
            value = getattr(request, name)
            values[name] = "" if value is None else str(value)
        with tempfile.TemporaryFile() as standard_input, tempfile.TemporaryFile() as messages:
            if "text" not in self.template.placeholders:
                standard_input.write(f"{request.text}\n".encode())
                standard_input.seek(0)
            seconds = self._run(self.template.filled(values), standard_input, messages)
        return Reply(read_written(Path(request.out)), seconds)

    def _run(self, arguments: list[str], standard_input: IO[bytes], messages: IO[bytes]) -> float:
        started = time.perf_counter()
        try:
            program = self._programs.start(arguments, stdin=standard_input, stdout=messages, stderr=messages)
        except OSError as error:
            if error.errno != errno.E2BIG:
                raise
            raise AttemptFailed(Failure.REFUSED, "the text is too long for a command's argument") from None
        # `wait(timeout)` polls, which would add up to 50 ms to each row.
        timer = threading.Timer(self._time_limit, program.end)
        timer.daemon = True
        timer.start()
        try:
            exit_code = program.process.wait()
            seconds = time.perf_counter() - started
        finally:
            timer.cancel()
            self._programs.end(program)
        if exit_code != 0 and seconds >= self._time_limit:
            raise timed_out(self._time_limit)
        if exit_code != 0:
            detail = f"the command {how_it_ended(exit_code)}: {_last_line(messages)}"
            raise AttemptFailed(Failure.SYSTEM_ERROR, detail, exit_code)
        return seconds

    def stop(self) -> None:
        self._programs.stop()


def _last_line(messages: IO[bytes]) -> str:
    length = messages.seek(0, 2)
    messages.seek(max(0, length - _TAIL_BYTES))
    lines = messages.read().decode(errors="replace").strip().splitlines()
    return lines[-1] if lines else "it printed nothing"
