"""Runs tasks on one device, in batches by length, while threads read the next ones."""

import gc
import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from harness.engine.tasks import OUT_OF_MEMORY, Outputs, Station, Task
from harness.errors import OutOfReach, Unscorable
from harness.models.adapter import Adapter, adapter_class

_MOST_READERS = 8


class Worker:
    def __init__(self, device: str, keep_loaded: bool = False) -> None:
        self._device = device
        self._keep_loaded = keep_loaded
        self._adapters: dict[Station, Adapter[object]] = {}

    def run(self, station: Station, tasks: Sequence[Task]) -> Iterator[Outputs]:
        """Yields each batch's outputs as soon as they exist."""
        adapter = self._adapter(station)
        device = adapter.device_name()
        waiting = deque(sorted(tasks, key=lambda task: -task.file.seconds))
        reading: deque[tuple[Task, Future[object]]] = deque()
        share = 1.0
        readers = ThreadPoolExecutor(max(1, min((os.cpu_count() or 1) // 2, _MOST_READERS)))
        try:
            while waiting or reading:
                longest = reading[0][0] if reading else waiting[0]
                size = max(1, int(share * adapter.batch_size(longest.file.seconds)))
                while waiting and len(reading) < 2 * size + 1:
                    task = waiting.popleft()
                    reading.append((task, readers.submit(_prepare, adapter, task)))
                batch = [reading.popleft() for _ in range(min(size, len(reading)))]
                outputs = _infer(adapter, batch)
                if outputs is None and len(batch) > 1:
                    share *= 0.5 * len(batch) / size
                    reading.extendleft(reversed(batch))
                    continue
                outputs = outputs or {batch[0][0].key: {"fault": OUT_OF_MEMORY}}
                yield {key: {**output, "device": device} for key, output in outputs.items()}
        finally:
            readers.shutdown(cancel_futures=True)

    def close(self) -> None:
        if self._adapters:
            self._adapters.clear()
            gc.collect()

    def _adapter(self, station: Station) -> Adapter[object]:
        if station not in self._adapters:
            if not self._keep_loaded:
                self.close()
            files = station.model.paths if station.model else {}
            try:
                self._adapters[station] = adapter_class(station.job, station.architecture)(
                    files, self._device, station.half
                )
            except MemoryError:
                raise OutOfReach(
                    f"Not enough memory to load {station.label}. Free some, or use another --device."
                ) from None
        return self._adapters[station]


def _prepare(adapter: Adapter[object], task: Task) -> object:
    return adapter.prepare(task.file.read(), dict(task.options))


def _infer(adapter: Adapter[object], batch: Sequence[tuple[Task, Future[object]]]) -> Outputs | None:
    """None if memory ran out."""
    outputs: Outputs = {}
    prepared = {}
    try:
        for task, future in batch:
            try:
                prepared[task.key] = future.result()
            except Unscorable as fault:
                outputs[task.key] = {"fault": fault.reason}
        if prepared:
            outputs.update(zip(prepared, adapter.infer(list(prepared.values())), strict=True))
    except MemoryError:
        return None
    return outputs
