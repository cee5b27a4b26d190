"""A worker process for each device of this machine."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from typing import Any

from harness.engine.pool import Pool, WorkerLost, passed_on
from harness.engine.tasks import ModelJob, Outputs, Placement, Task
from harness.engine.worker import Worker
from harness.progress import Progress

_LOST = (
    "its process ended abruptly, as when memory runs out, or when a script that uses several devices lacks "
    '`if __name__ == "__main__":`'
)


def process_pool(placements: Sequence[Placement], keep_loaded: bool, progress: Progress) -> Pool:
    threads = max(1, (os.cpu_count() or 1) // len(placements))
    return Pool([_ProcessWorker(placement, keep_loaded, threads) for placement in placements], progress)


class _ProcessWorker:
    def __init__(self, placement: Placement, keep_loaded: bool, threads: int) -> None:
        self._placement = placement
        self._keep_loaded = keep_loaded
        context = multiprocessing.get_context("spawn")  # CUDA does not survive a fork.
        self._process = ProcessPoolExecutor(1, context, _start_child, (threads,))

    def start(self) -> Future[None]:
        """There is no queue to wait in: the process starts with its first call."""
        started: Future[None] = Future()
        started.set_result(None)
        return started

    def require_device(self, weights_bytes: int) -> Future[None]:
        return self._call(Worker.require_device, weights_bytes)

    def run(self, model_job: ModelJob, tasks: Sequence[Task]) -> Future[Outputs]:
        return self._call(Worker.run_all, model_job, tasks)

    def stop(self) -> None:
        for process in self._process._processes.values():  # Otherwise Ctrl-C would wait for a whole chunk.
            process.kill()
        self._process.shutdown(cancel_futures=True)

    def _call(self, method: Callable[..., Any], *arguments: object) -> Future[Any]:
        try:
            answer = self._process.submit(_call_in_child, self._placement, self._keep_loaded, method, *arguments)
        except BrokenProcessPool as error:  # It died while idle.
            answer = Future()
            answer.set_exception(error)
        return passed_on(answer, _result_of)


def _result_of(answer: Future[Any]) -> Any:
    try:
        return answer.result()
    except BrokenProcessPool:
        raise WorkerLost(_LOST) from None


def _start_child(threads: int) -> None:
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    """A parent that is killed outright must not leave a process holding a GPU."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


_own_worker = cache(Worker)


def _call_in_child(placement: Placement, keep_loaded: bool, method: Callable[..., Any], *arguments: object) -> Any:
    return method(_own_worker(placement, keep_loaded), *arguments)
