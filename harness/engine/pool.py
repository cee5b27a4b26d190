"""Shares tasks among workers in other processes, and redoes the tasks of one that is lost."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, Protocol

from harness.engine.tasks import ModelJob, Outputs, Task
from harness.engine.worker import running_note
from harness.errors import OutOfReach, listing
from harness.progress import Progress

_MOST_TASKS_AT_ONCE = 256
_TURNS_PER_WORKER = 4
_SECONDS_BETWEEN_NOTES = 20


class WorkerLost(Exception):
    """The worker's process or node is gone. Holds the cause."""


class RemoteWorker(Protocol):
    """A `Worker` in another process. Each future may end in `WorkerLost`."""

    def start(self) -> Future[Any]:
        """Done once the worker can take work."""

    def require_device(self, weights_bytes: int) -> Future[Any]: ...

    def run(self, model_job: ModelJob, tasks: Sequence[Task]) -> Future[Outputs]: ...

    def stop(self) -> None: ...


def passed_on(answer: Future[Any], result_of: Callable[[Future[Any]], Any]) -> Future[Any]:
    """A future of what `result_of` returns or raises, once the answer is there."""
    translated: Future[Any] = Future()

    def settle(done: Future[Any]) -> None:
        try:
            translated.set_result(result_of(done))
        except BaseException as error:  # Anything that is dropped here would leave the run waiting.
            translated.set_exception(error)

    answer.add_done_callback(settle)
    return translated


class Pool:
    def __init__(self, workers: Sequence[RemoteWorker], progress: Progress) -> None:
        self._every_worker = workers
        self._progress = progress
        self._starting = {worker.start(): worker for worker in workers}
        self._ready: list[RemoteWorker] = []
        self._failures: list[str] = []

    def require_device(self, weights_bytes: int) -> None:
        """For each worker that has started. A busy cluster may find room for the others only much later."""
        while not self._ready:
            self._wait_for([])
        for answer in [worker.require_device(weights_bytes) for worker in self._ready]:
            if not isinstance(answer.exception(), WorkerLost):  # That is reported once it is given work.
                answer.result()

    def run(self, model_job: ModelJob, tasks: Sequence[Task]) -> Iterator[Outputs]:
        chunks = self._chunks(tasks)
        busy: dict[Future[Outputs], tuple[RemoteWorker, list[Task]]] = {}
        notes: set[str] = set()
        while chunks or busy:
            working = [worker for worker, _ in busy.values()]
            for worker in self._ready:
                if chunks and worker not in working:
                    chunk = chunks.popleft()
                    busy[worker.run(model_job, chunk)] = worker, chunk
            for answer in self._wait_for(list(busy)):
                worker, chunk = busy.pop(answer)
                if isinstance(cause := answer.exception(), WorkerLost):
                    self._ready.remove(worker)
                    self._report(f"A worker was lost: {cause}")
                    chunks.append(chunk)
                    continue
                for note in {running_note(model_job, output) for output in answer.result().values()} - notes:
                    notes.add(note)
                    self._progress.note(note)
                yield answer.result()

    def close(self) -> None:
        for worker in self._every_worker:
            worker.stop()

    def _chunks(self, tasks: Sequence[Task]) -> deque[list[Task]]:
        ordered = sorted(tasks, key=lambda task: -task.file.seconds)
        turns = _TURNS_PER_WORKER * max(1, len(self._ready) + len(self._starting))
        size = min(_MOST_TASKS_AT_ONCE, math.ceil(len(tasks) / turns))
        return deque(ordered[start : start + size] for start in range(0, len(ordered), size))

    def _wait_for(self, answers: list[Future[Outputs]]) -> list[Future[Outputs]]:
        """Until one of these is done, or a worker has started or failed to. Returns those that are done."""
        if not (self._ready or self._starting):
            raise OutOfReach(
                f"No worker is left:{listing(dict.fromkeys(self._failures), 10)}\n"
                "Put that right and run again, to go on from the cache."
            )
        done = wait([*answers, *self._starting], _SECONDS_BETWEEN_NOTES, FIRST_COMPLETED).done
        if not (done or answers):
            self._progress.note("Waiting for the cluster to free or add a GPU or CPU. Ctrl-C stops the run.")
        for started in [future for future in self._starting if future in done]:
            worker = self._starting.pop(started)
            if cause := started.exception():
                self._report(f"A worker failed to start: {cause}")
            else:
                self._ready.append(worker)
        return [answer for answer in answers if answer in done]

    def _report(self, failure: str) -> None:
        """The last worker's failure is shown in the error that follows."""
        self._failures.append(failure)
        if self._ready or self._starting:
            self._progress.note(f"{failure}\nThe other workers take its share.")
