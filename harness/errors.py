"""The ways a command can stop, each with its exit code."""

import errno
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


class Unscorable(Exception):
    """One row cannot get one score. It is excluded with this reason and the run goes on."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


def listing(lines: Iterable[str], most: int = 50) -> str:
    """Indented lines for a message, with a count of those left out."""
    every = list(lines)
    shown = every[:most] + ([f"... and {len(every) - most} more"] if len(every) > most else [])
    return "".join(f"\n  {line}" for line in shown)


def from_os_error(error: OSError) -> HarnessError:
    """A full disk or a failing one is out of reach; a path of the wrong kind is bad input."""
    where = f"{error.filename}: " if error.filename else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return OutOfReach(f"{where}no space left. Free some, or move SPEECH_HARNESS_HOME or --out, and run again.")
    misnamed = error.errno in (errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.ENAMETOOLONG, errno.ELOOP)
    return (BadInput if misnamed else OutOfReach)(
        f"{where}{error.strerror or error}. Check the path and its permissions."
    )
