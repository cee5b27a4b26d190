"""Runs tasks on one device, in batches by length, while threads read the next ones."""

import gc
import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from harness.engine.tasks import ModelJob, Outputs, Placement, Task
from harness.errors import OutOfReach
from harness.inputs.faults import Fault, Unscorable
from harness.metrics.outputs import Output
from harness.models.adapter import SPLIT, Adapter, BatchScheduler, adapter_class
from harness.models.plugin_adapter import PluginAdapter
from harness.progress import QUIET, Progress

_MOST_READERS = 8

_Read = tuple[Task, Future[object]]


class Worker:
    def __init__(self, placement: Placement, keep_loaded: bool = False, progress: Progress = QUIET) -> None:
        self._progress = progress
        self._placement = placement
        self._keep_loaded = keep_loaded
        self._adapters: dict[ModelJob, tuple[Adapter[object], Output]] = {}

    def run(self, model_job: ModelJob, tasks: Sequence[Task]) -> Iterator[Outputs]:
        """Yields each batch's outputs as soon as they exist."""
        adapter, how = self._loaded(model_job)
        with adapter.running():
            yield from self._batches(adapter, how, tasks)

    def run_all(self, model_job: ModelJob, tasks: Sequence[Task]) -> Outputs:
        return {key: output for outputs in self.run(model_job, tasks) for key, output in outputs.items()}

    def require_device(self, weights_bytes: int) -> None:
        """Raises `OutOfReach` unless the device could take weights of this size."""
        if self._placement.device != "cpu":
            from harness.models.devices import require_room  # It imports torch.

            require_room(self._placement.device, weights_bytes)

    def _batches(self, adapter: Adapter[object], how: Output, tasks: Sequence[Task]) -> Iterator[Outputs]:
        waiting = deque(sorted(tasks, key=lambda task: -task.file.seconds))
        reading: deque[_Read] = deque()
        under_way: dict[str, _Read] = {}
        share = 1.0
        scheduler = adapter.scheduler(share)
        readers = ThreadPoolExecutor(max(1, min((os.cpu_count() or 1) // 2, _MOST_READERS)))
        try:
            while waiting or reading:
                longest = reading[0][0] if reading else waiting[0]
                size = scheduler.capacity(longest.file.seconds)
                while waiting and len(reading) < 2 * size + 1:
                    task = waiting.popleft()
                    reading.append((task, readers.submit(_prepare, adapter, task)))
                batch = [reading.popleft() for _ in range(min(size - len(under_way), len(reading)))]
                under_way |= {task.key: (task, future) for task, future in batch}
                outputs = _advance(scheduler, batch, more=bool(waiting or reading))
                if outputs is None and size > 1:
                    share *= 0.5 * len(under_way) / size
                    scheduler = adapter.scheduler(share)
                    reading.extendleft(reversed(under_way.values()))
                    under_way.clear()
                    continue
                if outputs is None:
                    scheduler = adapter.scheduler(share)
                    outputs = {key: {"fault": Fault.OUT_OF_MEMORY} for key in under_way}
                for key in outputs:
                    del under_way[key]
                yield {key: {**output, **how} for key, output in outputs.items()}
        finally:
            readers.shutdown(cancel_futures=True)

    def close(self) -> None:
        if self._adapters:
            self._adapters.clear()
            gc.collect()

    def _loaded(self, model_job: ModelJob) -> tuple[Adapter[object], Output]:
        """With what each of its outputs says of how it was computed."""
        if model_job not in self._adapters:
            if not self._keep_loaded:
                self.close()
            files = model_job.model.paths if model_job.model else {}
            try:
                adapter = self._adapter_for(model_job)
                why_plain = adapter.use_split_products(files) if self._placement.precision == "auto" else None
            except MemoryError:
                raise OutOfReach(
                    f"Not enough memory to load {model_job.label}. Free some, or use another --device."
                ) from None
            how: Output = {"device": adapter.device_name(), "arithmetic": adapter.arithmetic, "why_plain": why_plain}
            self._adapters[model_job] = adapter, how
            self._progress.note(running_note(model_job, how))
        return self._adapters[model_job]

    def _adapter_for(self, model_job: ModelJob) -> Adapter[Any]:
        if model_job.plugin is not None:
            return PluginAdapter(model_job.plugin.imported(), self._placement.device)
        files = model_job.model.paths if model_job.model else {}
        return adapter_class(model_job.job, model_job.architecture)(files, self._placement.device)


def running_note(model_job: ModelJob, output: Output) -> str:
    running = f"Running {model_job.label} on {output['device']}"
    if output["why_plain"]:
        return f"{running}, in plain fp32: {output['why_plain']}."
    return f"{running}, with split products." if output["arithmetic"] == SPLIT else f"{running}."


def _prepare(adapter: Adapter[object], task: Task) -> object:
    further = {kind: file.read() for kind, file in task.further}
    return adapter.prepare_with(task.file.read(), dict(task.options), further)


def _advance(scheduler: BatchScheduler[object], batch: Sequence[_Read], more: bool) -> Outputs | None:
    """None if memory ran out, after which the scheduler is not to be used."""
    outputs: Outputs = {}
    prepared = {}
    try:
        for task, future in batch:
            try:
                prepared[task.key] = future.result()
            except Unscorable as error:
                outputs[task.key] = {"fault": error.fault}
        return outputs | scheduler.advance(prepared, more)
    except MemoryError:
        return None
