"""Progress bars with the time left or, in a log file, a line now and then."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from harness.cli.terminal import warn
from harness.progress import Advance, Progress, Unit

_SECONDS_BETWEEN_LINES = 15
_SECONDS_OF_HISTORY = 600  # A batch on a CPU can take a minute.


class Bars(Progress):
    def note(self, message: str) -> None:
        warn(message)

    @contextmanager
    def stage(self, label: str, total: int, unit: Unit = "items") -> Iterator[Advance]:
        if not sys.stderr.isatty():
            yield _Lines(label, total).advance
            return
        from rich import console, progress

        columns = (
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.DownloadColumn() if unit == "bytes" else progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("left"),
        )
        with progress.Progress(
            *columns, console=console.Console(stderr=True), transient=True, speed_estimate_period=_SECONDS_OF_HISTORY
        ) as bar:
            task = bar.add_task(label, total=total)
            yield lambda amount: bar.advance(task, amount)


class _Lines:
    def __init__(self, label: str, total: int) -> None:
        self._label, self._total, self._done = label, total, 0
        self._started = self._last_line = time.monotonic()

    def advance(self, amount: int) -> None:
        self._done += amount
        if (now := time.monotonic()) - self._last_line >= _SECONDS_BETWEEN_LINES and 0 < self._done < self._total:
            self._last_line = now
            left = timedelta(seconds=round((now - self._started) * (self._total - self._done) / self._done))
            warn(f"{self._label}: {self._done / self._total:.0%}, {left} left")
