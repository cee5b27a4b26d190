"""Derives a bundle's ratings again from the listeners' files."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.bundle.contents import RATINGS, Contents
from harness.bundle.rows import Rating
from harness.errors import BadInput, CheckFailed
from harness.inputs.data_folder import DataFolder
from harness.inputs.ratings import RatingsFile, RatingsFiles


@dataclass
class RatingsFindings:
    faults: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)


def check_ratings(bundle: Contents, data: DataFolder) -> RatingsFindings:
    findings = RatingsFindings()
    if not bundle.manifest.ratings and not bundle.ratings:
        return findings
    at_hand = _files_at_hand(bundle.manifest.ratings, data)
    recorded = bundle.provenance.ratings_files
    # A listener's number is the place of their file among the recorded ones.
    found = {number: at_hand[digest] for number, digest in enumerate(recorded, 1) if digest in at_hand}

    if len(found) < len(recorded):
        lacking = f"{len(recorded) - len(found)} of the {len(recorded)} listeners' files"
        findings.unchecked.append(f"you lack {lacking}, so those ratings were not checked")
    further = [path for digest, (path, file) in at_hand.items() if digest not in recorded and file.answers]
    if further:
        findings.unchecked.append(f"{len(further)} of your listeners' files are not in the bundle: {further[0].name}")

    lacking_listeners = {f"listener-{number}" for number in range(1, len(recorded) + 1) if number not in found}
    claimed = [rating for rating in bundle.ratings if rating.listener not in lacking_listeners]
    if _derived(found, bundle) != claimed:
        findings.faults.append(f"{RATINGS}: it is not what the listeners' files give")
    return findings


def _files_at_hand(written: Sequence[str], data: DataFolder) -> dict[str, tuple[Path, RatingsFile]]:
    """By hash. Each of the manifest's entries is read alone, since the auditor may lack some."""
    files = {}
    for entry in written:
        try:
            read = RatingsFiles.read([entry], data)
        except BadInput:
            continue
        for path, file in read.files.items():
            files[read.hashes[path]] = (path, file)
    return files


def _derived(found: dict[int, tuple[Path, RatingsFile]], bundle: Contents) -> list[Rating] | None:
    """None if a run would refuse these files for these rows."""
    try:
        ratings = RatingsFiles(dict(found.values()), {}, []).matched(bundle.rows, None)
    except (BadInput, CheckFailed):
        return None
    names = {f"listener-{place}": f"listener-{number}" for place, number in enumerate(found, 1)}
    return [rating.model_copy(update={"listener": names[rating.listener]}) for rating in ratings]
