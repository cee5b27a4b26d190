"""Where and how models run: the device, the precision and the cache."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, Self

from harness.engine.cache import Cache
from harness.engine.guard import GuardRecord, run_guarded
from harness.engine.pool import Pool, process_pool
from harness.engine.ray_pool import ray_pool
from harness.engine.tasks import ModelJob, Outputs, Task
from harness.engine.worker import Worker
from harness.errors import BadInput
from harness.models.adapter import HALF_PRECISION_JOBS
from harness.progress import Progress
from harness.records import Record

Precision = Literal["fp32", "guarded"]

_DEVICE = re.compile(r"auto|cpu|cuda(:\d{1,3})?")


class ExecutorOptions(Record):
    device: str = "auto"  # Several, separated by commas, get a process each.
    precision: Precision = "fp32"
    cache: bool = True
    ray: str | None = None

    @classmethod
    def parse(cls, device: str, precision: str, cache: bool, ray: str | None) -> Self:
        devices = device.replace(" ", "").split(",")
        if not all(map(_DEVICE.fullmatch, devices)) or (ray and devices not in (["auto"], ["cpu"], ["cuda"])):
            raise BadInput(f"--device {device}: give auto, cpu or cuda; without --ray, also cuda:1 or cuda:0,cuda:1.")
        if precision != "fp32" and precision != "guarded":
            raise BadInput(f"--precision {precision}: give fp32 or guarded.")
        return cls(device=",".join(devices), precision=precision, cache=cache, ray=ray)


class Executor:
    """Gives outputs for tasks. Nothing heavy is imported or started until one is not in the cache."""

    def __init__(self, options: ExecutorOptions, progress: Progress, keep_loaded: bool = False) -> None:
        self.options = options
        self.guards: list[GuardRecord] = []
        self._devices = options.device.split(",")
        self._progress = progress
        self._keep_loaded = keep_loaded
        self._cache = Cache(self._devices[0]) if options.cache else None
        self._can_write_cache = True
        self._runner: Worker | Pool | None = None

    def outputs(self, model_job: ModelJob, tasks: Sequence[Task]) -> Outputs:
        """Those that came from the cache are marked `cached`."""
        if self.options.precision == "guarded" and (model_job.job, model_job.architecture) in HALF_PRECISION_JOBS:
            outputs, record = run_guarded(model_job, tasks, self._run)
            self.guards.append(record)
            return outputs
        return self._run(model_job, tasks)

    def _run(self, model_job: ModelJob, tasks: Sequence[Task]) -> Outputs:
        stored: Outputs = {}
        with self._doing_without_a_failed_cache():
            stored = self._cache.read(model_job, {task.key for task in tasks}) if self._cache else {}
        outputs: Outputs = {key: {**output, "cached": True} for key, output in stored.items()}
        if new := [task for task in tasks if task.key not in outputs]:
            with self._progress.stage(model_job.label.capitalize(), len(new)) as advance:
                for batch in self._started().run(model_job, new):
                    if self._cache and self._can_write_cache:
                        with self._doing_without_a_failed_cache():
                            self._cache.write(model_job, batch)
                    outputs |= batch
                    advance(len(batch))
        return outputs

    @contextmanager
    def _doing_without_a_failed_cache(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if self._can_write_cache:
                self._progress.note(f"The cache cannot be used ({error.strerror}), so the run goes on without it.")
            self._can_write_cache = False

    def _started(self) -> Worker | Pool:
        if self._runner is None:
            if self.options.ray:
                self._runner = ray_pool(self.options.ray, self._devices[0], self._progress)
            elif len(self._devices) > 1:
                self._runner = process_pool(self._devices, self._progress)
            else:
                self._runner = Worker(self._devices[0], self._keep_loaded, self._progress)
        return self._runner

    def close(self) -> None:
        if self._runner:
            self._runner.close()
        self._runner = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()
