"""Shares tasks among workers in other processes, and redoes the tasks of one that is lost."""

import math
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from harness.engine.tasks import ModelJob, Outputs, Placement, Task
from harness.engine.worker import Worker, running_note
from harness.errors import OutOfReach
from harness.progress import Progress

_MOST_TASKS_AT_ONCE = 256
_TURNS_PER_WORKER = 4
_SECONDS_BETWEEN_NOTES = 20

Submit = Callable[[ModelJob, Sequence[Task]], Future[Outputs]]


@dataclass
class Pool:
    workers: list[Submit]
    lost_errors: tuple[type[BaseException], ...]
    close: Callable[[], None]
    progress: Progress
    joining: dict[Future[Any], Submit] = field(default_factory=dict)  # Each gets work only once it has started.

    def run(self, model_job: ModelJob, tasks: Sequence[Task]) -> Iterator[Outputs]:
        ordered = sorted(tasks, key=lambda task: -task.file.seconds)
        turns = _TURNS_PER_WORKER * max(1, len(self.workers) + len(self.joining))
        size = min(_MOST_TASKS_AT_ONCE, math.ceil(len(tasks) / turns))
        chunks = deque(ordered[start : start + size] for start in range(0, len(ordered), size))
        busy: dict[Future[Outputs], tuple[Submit, list[Task]]] = {}
        idle = list(self.workers)
        notes: set[str] = set()
        while chunks or busy:
            if not (self.workers or self.joining):
                raise OutOfReach(
                    "Every worker was lost, perhaps for lack of memory. Run again to go on from the cache."
                )
            while idle and chunks:
                worker, chunk = idle.pop(), chunks.popleft()
                busy[self._started(worker, model_job, chunk)] = worker, chunk
            done = wait([*busy, *self.joining], _SECONDS_BETWEEN_NOTES, FIRST_COMPLETED).done
            if not (done or busy):
                self.progress.note("Waiting for the cluster to free or add a GPU or CPU. Ctrl-C stops the run.")
            for future in done:
                if future in self.joining:
                    worker = self.joining.pop(future)
                    if not future.exception():
                        self.workers.append(worker)
                        idle.append(worker)
                    continue
                worker, chunk = busy.pop(future)
                if isinstance(future.exception(), self.lost_errors):
                    self.progress.note(f"A worker was lost; its {len(chunk)} clip(s) go to the others.")
                    self.workers.remove(worker)
                    chunks.append(chunk)
                    continue
                idle.append(worker)
                for note in {running_note(model_job, output) for output in future.result().values()} - notes:
                    notes.add(note)
                    self.progress.note(note)
                yield future.result()

    def _started(self, worker: Submit, model_job: ModelJob, chunk: Sequence[Task]) -> Future[Outputs]:
        try:
            return worker(model_job, chunk)
        except self.lost_errors as error:  # It died while idle.
            failed: Future[Outputs] = Future()
            failed.set_exception(error)
            return failed


def run_all(worker: Worker, model_job: ModelJob, tasks: Sequence[Task]) -> Outputs:
    return {key: output for outputs in worker.run(model_job, tasks) for key, output in outputs.items()}


def process_pool(placements: Sequence[Placement], progress: Progress) -> Pool:
    """One process for each device."""
    context = multiprocessing.get_context("spawn")  # CUDA does not survive a fork.
    threads = max(1, (os.cpu_count() or 1) // len(placements))
    executors = [ProcessPoolExecutor(1, context, _start_child, (threads,)) for _ in placements]

    def close() -> None:
        for executor in executors:
            for process in executor._processes.values():  # Otherwise Ctrl-C would wait for a whole chunk.
                process.kill()
            executor.shutdown(cancel_futures=True)

    workers: list[Submit] = [
        partial(_submit, executor, placement) for executor, placement in zip(executors, placements, strict=True)
    ]
    return Pool(workers, (BrokenProcessPool,), close, progress)


def _submit(
    executor: ProcessPoolExecutor, placement: Placement, model_job: ModelJob, tasks: Sequence[Task]
) -> Future[Outputs]:
    return executor.submit(_run_in_child, placement, model_job, tasks)


def _start_child(threads: int) -> None:
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    """A parent that is killed outright must not leave a process holding a GPU."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


_worker_on = cache(Worker)


def _run_in_child(placement: Placement, model_job: ModelJob, tasks: Sequence[Task]) -> Outputs:
    return run_all(_worker_on(placement), model_job, tasks)
