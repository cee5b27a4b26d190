"""Errors that are not ours, as errors that name the next step."""

import errno

from harness.errors import BadInput, HarnessError, OutOfReach

EXPECTED = (HarnessError, OSError, MemoryError)

_MISNAMED = (errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.ENAMETOOLONG, errno.ELOOP)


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
