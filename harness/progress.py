"""How long jobs tell their caller what is happening."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

Advance = Callable[[int], None]
Unit = Literal["items", "bytes"]


class Progress:
    """Reports nothing. The command line subclasses it to draw bars."""

    @contextmanager
    def stage(self, label: str, total: int, unit: Unit = "items") -> Iterator[Advance]:
        yield lambda amount: None

    def note(self, message: str) -> None:
        """Something the user should know, which does not stop the job."""


class NotesOnly(Progress):
    """For work inside a stage that is already shown."""

    def __init__(self, outer: Progress) -> None:
        self._outer = outer

    def note(self, message: str) -> None:
        self._outer.note(message)


QUIET = Progress()
