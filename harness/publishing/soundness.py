"""Nothing is signed, loaded or exported unless it verifies."""

from pathlib import Path

from harness.bundle.archive import Archive
from harness.bundle.contents import Contents
from harness.bundle.verification import NEWER, Verification, verify_archive
from harness.errors import CheckFailed, NeedsNewerVersion, listing


def require_sound(archive: Archive, name: Path | str) -> tuple[Verification, Contents | None]:
    """The record of an audit has no contents."""
    verification, contents = verify_archive(archive, {})
    faults = [fault for check in verification.checks if check.outcome == verification.outcome for fault in check.faults]
    if verification.outcome == "failed":
        raise CheckFailed(f"{name} does not pass `verify`:{listing(faults, 20)}")
    if verification.outcome == NEWER:
        raise NeedsNewerVersion(f"{name} needs a newer version of speech-harness, for:{listing(faults, 20)}")
    return verification, contents
