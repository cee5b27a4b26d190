"""Errors that are not ours, as errors that name the next step; and interrupts."""

import errno
import signal
import sys
import threading

from harness.errors import BadInput, HarnessError, OutOfReach

EXPECTED = (HarnessError, OSError, MemoryError)

_SECONDS_TO_LEAVE_A_FINALISER = 0.01
_MISNAMED = (errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.ENAMETOOLONG, errno.ELOOP)


def keep_interrupts() -> None:
    """Python drops a Ctrl-C that lands in a finaliser, as when a model is unloaded, and the run would go on."""

    def send_again(dropped: "sys.UnraisableHookArgs") -> None:
        if dropped.exc_type is KeyboardInterrupt:
            threading.Timer(_SECONDS_TO_LEAVE_A_FINALISER, signal.raise_signal, [signal.SIGTERM]).start()
        else:
            sys.__unraisablehook__(dropped)

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # As Ctrl-C, so that a container is stopped too.
    sys.unraisablehook = send_again


def as_harness_error(error: HarnessError | OSError | MemoryError) -> HarnessError:
    """A full disk or a failing one is out of reach; a path of the wrong kind is bad input."""
    if isinstance(error, HarnessError):
        return error
    if isinstance(error, MemoryError):
        return OutOfReach("Memory ran out. Free some, or split the list with --shard.")
    where = f"{error.filename}: " if error.filename else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return OutOfReach(f"{where}no space left. Free some, or move SPEECH_HARNESS_HOME or --out, and run again.")
    kind = BadInput if error.errno in _MISNAMED else OutOfReach
    return kind(f"{where}{error.strerror or error}. Check the path and its permissions.")
