"""Derives a bundle's ratings and listening tests again from the listeners' files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.bundle.contents import LISTENING, RATINGS, Contents
from harness.bundle.listening import ListeningTest
from harness.errors import BadInput, CheckFailed
from harness.inputs.data_folder import DataFolder
from harness.inputs.rated_clips import RatedClips
from harness.inputs.ratings import Answers, RatedFile, RatingsFiles, latest_of_each_listener
from harness.inputs.ratings_files import RatingsFile

_FilesByHash = Mapping[str, tuple[Path, RatingsFile]]


@dataclass
class RatingsFindings:
    faults: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)


def check_ratings(bundle: Contents, data: DataFolder) -> RatingsFindings:
    findings = RatingsFindings()
    if not (bundle.manifest.ratings or bundle.ratings or bundle.listening):
        return findings
    at_hand = _files_at_hand(bundle.manifest.ratings, data)
    clips = RatedClips(bundle.rows)
    recorded = bundle.provenance.ratings_files
    # A listener's number is the place of their file among the recorded ones.
    found = {number: digest for number, digest in enumerate(recorded, 1) if digest in at_hand}
    is_whole = len(found) == len(recorded)

    if not is_whole:
        lacking = f"{len(recorded) - len(found)} of the {len(recorded)} listeners' files"
        findings.unchecked.append(f"you lack {lacking}, so those ratings were not checked")
    if further := _further_files(at_hand, recorded, clips):
        findings.unchecked.append(f"{len(further)} of your listeners' files are not in the bundle: {further[0].name}")

    derived = _derived(found, at_hand, clips)
    lacking_listeners = {f"listener-{number}" for number in range(1, len(recorded) + 1) if number not in found}
    claimed = [rating for rating in bundle.ratings if rating.listener not in lacking_listeners]
    if derived is None or derived.ratings != claimed:
        findings.faults.append(f"{RATINGS}: it is not what the listeners' files give")
    elif _listeners_in(derived.tests, at_hand) != _listeners_in(bundle.listening, at_hand) or (
        is_whole and derived.tests != list(bundle.listening)
    ):
        findings.faults.append(f"{LISTENING}: it is not what the listeners' files give")
    return findings


def _files_at_hand(written: Sequence[str], data: DataFolder) -> _FilesByHash:
    """Each of the manifest's entries is read alone, since the auditor may lack some."""
    files = {}
    for entry in written:
        try:
            read = RatingsFiles.read([entry], data)
        except BadInput:
            continue
        for path, file in read.files.items():
            files[read.hashes[path]] = (path, file)
    return files


def _further_files(at_hand: _FilesByHash, recorded: Sequence[str], clips: RatedClips) -> list[Path]:
    """Those that a run would have used or refused. It passes over a listener's earlier files, and other sets'."""
    in_order = sorted(at_hand, key=lambda digest: digest not in recorded)
    latest, _ = latest_of_each_listener(dict(at_hand[digest] for digest in in_order))
    further = []
    for digest, (path, file) in at_hand.items():
        if digest in recorded or path not in latest:
            continue
        try:
            if clips.match(file).opinions:
                further.append(path)
        except (BadInput, CheckFailed):
            further.append(path)
    return further


def _derived(found: Mapping[int, str], at_hand: _FilesByHash, clips: RatedClips) -> Answers | None:
    """None if a run would refuse these files for these rows, or would count only some of them."""
    files = dict(at_hand[digest] for digest in found.values())
    latest, faults = latest_of_each_listener(files)
    if faults or len(latest) < len(found):
        return None
    rated = {}
    for number, digest in found.items():
        path, file = at_hand[digest]
        try:
            rated[number] = RatedFile(path, digest, file, clips.match(file).opinions)
        except (BadInput, CheckFailed):
            return None
    return Answers.of(rated)


def _listeners_in(tests: Sequence[ListeningTest], at_hand: _FilesByHash) -> dict[str, object]:
    """Those whose files the auditor has, each with the test that they took."""
    return {each.file: (test.design.series, each) for test in tests for each in test.listeners if each.file in at_hand}
