"""Runs tasks on one device, in batches by length, while threads read the next ones."""

import gc
import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from harness.engine.tasks import OUT_OF_MEMORY, Outputs, Station, Task
from harness.errors import OutOfReach, Unscorable
from harness.models.adapter import Adapter, Conveyor, adapter_class

_MOST_READERS = 8

_Read = tuple[Task, Future[object]]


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
        reading: deque[_Read] = deque()
        under_way: dict[str, _Read] = {}
        conveyor = adapter.conveyor(share := 1.0)
        readers = ThreadPoolExecutor(max(1, min((os.cpu_count() or 1) // 2, _MOST_READERS)))
        try:
            while waiting or reading:
                longest = reading[0][0] if reading else waiting[0]
                size = conveyor.capacity(longest.file.seconds)
                while waiting and len(reading) < 2 * size + 1:
                    task = waiting.popleft()
                    reading.append((task, readers.submit(_prepare, adapter, task)))
                batch = [reading.popleft() for _ in range(min(size - len(under_way), len(reading)))]
                under_way |= {task.key: (task, future) for task, future in batch}
                outputs = _advance(conveyor, batch, more=bool(waiting or reading))
                if outputs is None and size > 1:
                    conveyor = adapter.conveyor(share := share * 0.5 * len(under_way) / size)
                    reading.extendleft(reversed(under_way.values()))
                    under_way.clear()
                    continue
                if outputs is None:
                    conveyor = adapter.conveyor(share)
                    outputs = {key: {"fault": OUT_OF_MEMORY} for key in under_way}
                for key in outputs:
                    del under_way[key]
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


def _advance(conveyor: Conveyor[object], batch: Sequence[_Read], more: bool) -> Outputs | None:
    """None if memory ran out, after which the conveyor is not to be used."""
    outputs: Outputs = {}
    prepared = {}
    try:
        for task, future in batch:
            try:
                prepared[task.key] = future.result()
            except Unscorable as fault:
                outputs[task.key] = {"fault": fault.reason}
        return outputs | conveyor.advance(prepared, more)
    except MemoryError:
        return None
