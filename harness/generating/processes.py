"""Starts a system's programs so that they, and all that they start, end when `generate` does."""

import os
import signal
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from harness.errors import BadInput
from harness.generating.synthesiser import AttemptFailed, Failure

STANDARD_ERROR = 2
"""Where a model's own messages go. Standard output is kept for the result."""

_GUARD = ["/bin/sh", "-c", "read _; kill -s KILL 0"]


class Program:
    """A process in a group of its own. The group's guard ends the group when our end of its pipe closes.

    So even a SIGKILL of `generate` leaves no model behind that holds a GPU or goes on writing audio.
    """

    def __init__(self, arguments: Sequence[str], **streams: Any) -> None:
        self._guard = subprocess.Popen(_GUARD, stdin=subprocess.PIPE, process_group=0)
        try:
            self.process = subprocess.Popen(arguments, process_group=self._guard.pid, **streams)
        except BaseException:
            self._guard.communicate()
            raise
        self._lock = threading.Lock()

    def end(self) -> None:
        with self._lock:
            if self._guard.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(self._guard.pid, signal.SIGKILL)
                self._guard.communicate()
                self.process.kill()  # It may have left the group.
                self.process.wait()


class Programs:
    """Those that one synthesiser has running."""

    def __init__(self) -> None:
        self._running: set[Program] = set()
        self._lock = threading.Lock()
        self._is_stopped = False

    def start(self, arguments: Sequence[str], **streams: Any) -> Program:
        try:
            program = Program(arguments, **streams)
        except (FileNotFoundError, PermissionError) as error:
            raise BadInput(f"{arguments[0]} cannot be run: {error.strerror}. Check the program's path.") from None
        with self._lock:
            self._running.add(program)
        if self._is_stopped:
            self.end(program)
            raise AttemptFailed(Failure.INTERRUPTED, "the run was stopped")
        return program

    def end(self, program: Program) -> None:
        program.end()
        with self._lock:
            self._running.discard(program)

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
            running = list(self._running)
        for program in running:
            self.end(program)


def how_it_ended(exit_code: int) -> str:
    return f"was ended by signal {-exit_code}" if exit_code < 0 else f"exited with code {exit_code}"
