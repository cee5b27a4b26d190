"""A system that is a Python function: named, in a process of its own, or given as an object, in this process."""

import copy
import json
import os
import queue
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.errors import BadInput
from harness.files import sha256_file
from harness.generating import function_worker
from harness.generating.processes import STANDARD_ERROR, Programs, how_it_ended
from harness.generating.synthesiser import AttemptFailed, Failure, Reply, SpeechRequest, Synthesiser, timed_out

LOADING_SECONDS = 3600

_SECONDS_TO_EXIT = 2

Speak = Callable[[SpeechRequest], tuple[Any, int]]


class _Worker:
    """One process, with the model loaded."""

    def __init__(self, interpreter: str, name: str, programs: Programs) -> None:
        their_requests, our_requests = os.pipe()
        our_answers, their_answers = os.pipe()
        self._requests = os.fdopen(our_requests, "wb")
        self._answers = os.fdopen(our_answers, "rb")
        self._programs = programs
        self.has_ended = False
        try:
            self._program = programs.start(
                [interpreter, "-u", function_worker.__file__, name, str(their_requests), str(their_answers)],
                stdin=subprocess.DEVNULL,
                stdout=STANDARD_ERROR,
                pass_fds=(their_requests, their_answers),
            )
        finally:
            os.close(their_requests)
            os.close(their_answers)

    def answer_to(self, line: bytes, time_limit: float) -> Reply:
        """An empty line only waits for the answer that says the function has loaded."""
        is_late = threading.Event()

        def give_up() -> None:
            is_late.set()
            self._program.end()

        timer = threading.Timer(time_limit, give_up)
        timer.daemon = True
        timer.start()
        try:
            self._requests.write(line)
            self._requests.flush()
            fields = json.loads(self._answers.readline())
            wav = self._answers.read(fields["bytes"])
            is_whole = len(wav) == fields["bytes"]
        except (BrokenPipeError, ValueError):
            is_whole = False
        finally:
            timer.cancel()
        if is_late.is_set():
            self._end()
            raise timed_out(time_limit)
        if not is_whole:
            self.wait_for_exit()  # For its own exit code.
            self._end()
            exit_code = self._program.process.returncode
            raise AttemptFailed(Failure.SYSTEM_ERROR, f"the function's process {how_it_ended(exit_code)}", exit_code)
        if "error" in fields:
            raise AttemptFailed(Failure.SYSTEM_ERROR, fields["error"])
        return Reply(wav, fields.get("seconds"))

    def _end(self) -> None:
        self.has_ended = True
        self._programs.end(self._program)
        self.close_pipes()

    def wait_for_exit(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._program.process.wait(_SECONDS_TO_EXIT)

    def close_pipes(self) -> None:
        self._answers.close()
        with suppress(BrokenPipeError):
            self._requests.close()


class NamedFunction(Synthesiser):
    """Each of `concurrency` processes loads the function once, and again only after it hung or crashed."""

    def __init__(self, name: str, interpreter: str | None, concurrency: int, time_limit: float) -> None:
        place, _, function_name = name.rpartition(":")
        if not (place and function_name.isidentifier()):
            raise BadInput(f"--python {name}: give FILE.py:FUNCTION or MODULE:FUNCTION.")
        is_file = place.endswith(".py")
        if is_file and not Path(place).is_file():
            raise BadInput(f"--python {name}: there is no file {place}. Check the path.")
        if interpreter is not None and shutil.which(interpreter) is None:
            raise BadInput(f"--interpreter {interpreter}: not a program. Give the python of the model's environment.")
        self.label = f"{Path(place).name}:{function_name}"
        self.code_sha256 = sha256_file(Path(place)) if is_file else None
        self.warm_up_requests = concurrency  # The workers take turns, so each gets one.
        self._name = name
        self._interpreter = interpreter or sys.executable
        self._concurrency = concurrency
        self._time_limit = time_limit
        self._programs = Programs()
        self._idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()

    def start(self) -> None:
        workers = [_Worker(self._interpreter, self._name, self._programs) for _ in range(self._concurrency)]
        for worker in workers:
            self._idle.put(worker)
        for worker in workers:
            try:
                worker.answer_to(b"", LOADING_SECONDS)
            except AttemptFailed as failed:
                raise BadInput(
                    f"--python {self._name} could not be loaded: {failed.detail}.\n"
                    "If the model has packages of its own, give their python as --interpreter."
                ) from None

    def speak(self, request: SpeechRequest) -> Reply:
        worker = self._idle.get()
        try:
            if worker.has_ended:
                worker = self._loaded_again()
            return worker.answer_to(json.dumps(vars(request)).encode() + b"\n", self._time_limit)
        finally:
            self._idle.put(worker)

    def _loaded_again(self) -> _Worker:
        worker = _Worker(self._interpreter, self._name, self._programs)
        try:
            worker.answer_to(b"", LOADING_SECONDS)
        except AttemptFailed as failed:
            raise AttemptFailed(Failure.SYSTEM_DOWN, f"the function no longer loads: {failed.detail}") from None
        return worker

    def stop(self) -> None:
        """Idle workers get a moment to leave by themselves, so that the model's own clean-up runs."""
        idle = []
        with suppress(queue.Empty):
            while True:
                idle.append(self._idle.get_nowait())
        try:
            for worker in idle:
                worker.close_pipes()
            for worker in idle:
                worker.wait_for_exit()
        finally:
            self._programs.stop()


class GivenFunction(Synthesiser):
    """A thread cannot be ended, so a call that passes the time limit is left behind, and its result is dropped."""

    def __init__(self, function: Speak, time_limit: float) -> None:
        self.label = getattr(function, "__qualname__", type(function).__qualname__)
        self._function = function
        self._time_limit = time_limit

    def speak(self, request: SpeechRequest) -> Reply:
        answers: queue.SimpleQueue[Reply | AttemptFailed] = queue.SimpleQueue()
        own_request = replace(request, options=copy.deepcopy(request.options))  # The function may change them.

        def call() -> None:
            try:
                answers.put(Reply(*function_worker.call(self._function, own_request)))
            except (Exception, SystemExit) as error:
                answers.put(AttemptFailed(Failure.SYSTEM_ERROR, function_worker.described(error)))

        threading.Thread(target=call, daemon=True).start()
        try:
            answer = answers.get(timeout=self._time_limit)
        except queue.Empty:
            raise timed_out(self._time_limit) from None
        if isinstance(answer, AttemptFailed):
            raise answer
        return answer
