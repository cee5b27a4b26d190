"""The ways a command can stop, each with its exit code."""

from collections.abc import Iterable
from typing import ClassVar

INCOMPLETE_EXIT_CODE = 3
INTERRUPTED_EXIT_CODE = 130


class HarnessError(Exception):
    """A failure whose message names the cause and the next step."""

    exit_code: ClassVar[int]


class CheckFailed(HarnessError):
    """A checksum, signature, audit or claim does not hold."""

    exit_code = 1


class BadInput(HarnessError):
    """The command or one of its files is malformed."""

    exit_code = 2


class OutOfReach(HarnessError):
    """A model, the data, the container engine or disk space is not available."""

    exit_code = 4


class NeedsNewerVersion(OutOfReach):
    """A file names a format or a rule that only a later version knows. It is neither valid nor forged."""


def listing(lines: Iterable[str], most: int = 50) -> str:
    """Indented lines for a message, with a count of those left out."""
    every = list(lines)
    shown = every[:most] + ([f"... and {len(every) - most} more"] if len(every) > most else [])
    return "".join(f"\n  {line}" for line in shown)
