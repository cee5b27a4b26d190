"""Where and how models run: the device, the precision and the cache."""

import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from harness.engine.cache import Cache, RecentEmbeddings
from harness.engine.pool import Pool
from harness.engine.process_pool import process_pool
from harness.engine.ray_pool import ray_pool
from harness.engine.tasks import ModelJob, Outputs, Placement, Precision, Task
from harness.engine.worker import Worker
from harness.errors import BadInput
from harness.models.adapter import adapter_class, uses_torch
from harness.models.store.choices import ModelChoice
from harness.models.store.model_store import ModelStore
from harness.progress import Progress
from harness.records import Record

_DEVICE = re.compile(r"auto|cpu|cuda(:\d{1,3})?")


class ExecutorOptions(Record):
    device: str = "auto"  # Several, separated by commas, get a process each.
    precision: Precision = "auto"
    cache: bool = True
    ray: str | None = None

    @classmethod
    def parse(cls, device: str, precision: str, cache: bool, ray: str | None) -> Self:
        devices = device.replace(" ", "").split(",")
        if not all(map(_DEVICE.fullmatch, devices)) or (ray and devices not in (["auto"], ["cpu"], ["cuda"])):
            raise BadInput(f"--device {device}: give auto, cpu or cuda; without --ray, also cuda:1 or cuda:0,cuda:1.")
        if precision != "auto" and precision != "fp32":
            raise BadInput(f"--precision {precision}: give fp32, or drop the option for the quickest exact way.")
        return cls(device=",".join(devices), precision=precision, cache=cache, ray=ray)


class Executor:
    """Gives outputs for tasks. Nothing heavy is imported or started until one is not in the cache."""

    def __init__(self, options: ExecutorOptions, progress: Progress, keep_loaded: bool = False) -> None:
        self.options = options
        self._placements = [Placement(device, options.precision) for device in options.device.split(",")]
        self._progress = progress
        self._keep_loaded = keep_loaded
        self._cache = Cache(self._placements[0]) if options.cache else None
        self._can_write_cache = True
        self._recent = RecentEmbeddings()
        self._runner: Worker | Pool | None = None
        self._importing: threading.Thread | None = None

    def import_early(self, job: str, architecture: str | None, audio: Iterable[Path]) -> None:
        """Imports an adapter's libraries while files are hashed, if this process is likely to need them."""
        is_local = not self.options.ray and len(self._placements) == 1
        with suppress(OSError):
            if is_local and (self._cache is None or self._cache.is_older_than_any(audio)):
                self._importing = threading.Thread(target=_try_to_import, args=(job, architecture))
                self._importing.start()

    def require_devices(self, choices: Iterable[ModelChoice]) -> None:
        """Call this before the models are provided, so that a device that cannot run them costs no download.

        With nothing to download it does nothing, since a run whose outputs are all cached needs no device.
        """
        choices = list(choices)
        if not ModelStore().missing(file for choice in choices for file in choice.stored_files()):
            return
        sizes = [choice.weights_bytes for choice in choices if uses_torch(choice.pin.architecture)]
        if sizes:
            self._started().require_device(max(sizes))

    def outputs(self, model_job: ModelJob, tasks: Sequence[Task]) -> Outputs:
        """Those that came from the cache are marked `cached`."""
        keys = {task.key for task in tasks}
        stored: Outputs = {}
        with self._doing_without_a_failed_cache():
            stored = self._cache.read(model_job, keys) if self._cache else {}
        outputs = self._recent.read(model_job, keys)
        outputs |= {key: {**output, "cached": True} for key, output in stored.items()}
        if new := [task for task in tasks if task.key not in outputs]:
            with self._progress.stage(model_job.label.capitalize(), len(new)) as advance:
                for batch in self._started().run(model_job, new):
                    if self._cache and self._can_write_cache:
                        with self._doing_without_a_failed_cache():
                            self._cache.write(model_job, batch)
                    outputs |= batch
                    advance(len(batch))
        if self._keep_loaded:
            self._recent.write(model_job, outputs)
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
        if self._importing:
            self._importing.join()  # Libraries whose modules import each other must not be imported by two threads.
        if self._runner is None:
            if self.options.ray:
                self._runner = ray_pool(self.options.ray, self._placements[0], self._keep_loaded, self._progress)
            elif len(self._placements) > 1:
                self._runner = process_pool(self._placements, self._keep_loaded, self._progress)
            else:
                self._runner = Worker(self._placements[0], self._keep_loaded, self._progress)
        return self._runner

    def close(self) -> None:
        if self._runner:
            self._runner.close()
        self._runner = None
        self._recent = RecentEmbeddings()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()


def _try_to_import(job: str, architecture: str | None) -> None:
    with suppress(Exception):  # It is raised again where the adapter is needed.
        adapter_class(job, architecture)
