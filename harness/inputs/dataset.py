"""Joins a list to the systems' audio: every row, with the state of each of its files."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

from harness.bundle.rows import Recording, Row, row_name
from harness.bundle.rules.copies import GIVEN_AUDIO
from harness.errors import BadInput, listing
from harness.inputs.audio import decode
from harness.inputs.copies import likely_stretch, likeness
from harness.inputs.data_folder import composed
from harness.inputs.faults import Fault
from harness.inputs.input_files import AUDIO_KINDS, InputFile, inspect_file
from harness.inputs.inspection_cache import InspectionCache
from harness.inputs.listed_files import FileRef
from harness.inputs.system_folders import ID, Listings, Take
from harness.inputs.utterances import Entry, Utterance
from harness.progress import Progress

_FILES_PER_JOB = 32
_MOST_READERS = 8

File = TypeVar("File", FileRef, InputFile)
Job = TypeVar("Job")
Done = TypeVar("Done")


@dataclass(frozen=True)
class _RowOf(Generic[File]):
    system: str
    utterance: Utterance
    files: Mapping[str, File]  # By kind. One that the list does not name is absent.
    set: str | None = None
    take: int = 1
    recording: Recording | None = None
    columns: dict[str, str] | None = None  # Those of the list's further columns that a bundle keeps.
    copy_flags: tuple[str, ...] = ()  # For given audio that the scored file's sound was taken from.

    @property
    def key(self) -> tuple[str, str | None, int, str]:
        return self.system, self.set, self.take, self.utterance.id

    @property
    def name(self) -> str:
        return row_name(*self.key)

    @property
    def spoken_text(self) -> str:
        return (self.utterance.source_text or "") if self.recording == "source" else self.utterance.text


LocatedRow = _RowOf[FileRef]
UnscoredRow = _RowOf[InputFile]


def without_scores(row: UnscoredRow) -> Row:
    """With the flags that its own files give."""
    flags = {f"{flag}-{kind}" for kind, file in row.files.items() for flag in file.flags}
    return Row(
        system=row.system,
        set=row.set,
        take=row.take,
        id=row.utterance.id,
        language=row.utterance.language,
        text=row.utterance.text,
        source_text=row.utterance.source_text,
        columns=row.columns,
        edit=row.utterance.edit,
        recording=row.recording,
        transcript=None,
        inputs={kind: file.record for kind, file in row.files.items()},
        scores={},
        counts={},
        flags=tuple(sorted(flags.union(row.copy_flags))),
        excluded={},
    )


def generated_files(
    take: Take, recorded: str, entries: Sequence[Entry], kinds: Collection[str], listings: Listings
) -> list[dict[str, FileRef]]:
    """For each entry. `recorded` is the pattern under which a bundle names them."""
    every, ambiguous = [], []
    for entry in entries:
        stem, recorded_stem = take.stem_for(entry.utterance.id), recorded.replace(ID, entry.utterance.id)
        found = listings.audio_of(take, entry) or [stem.with_name(stem.name + (take.suffix or ".wav"))]
        if len(found) > 1:
            ambiguous.append(f"line {entry.line}: {' and '.join(map(str, found))}")
        own = {"audio": found[0]}
        if "audio_alignment" in kinds and (grids := listings.named(stem, [".textgrid"])):
            own["audio_alignment"] = grids[0]
        endings = {kind: composed(path.name).removeprefix(composed(stem.name)) for kind, path in own.items()}
        every.append({kind: FileRef(recorded_stem + endings[kind], path) for kind, path in own.items()})
    if ambiguous:
        raise BadInput(f"More than one file has the ID of a row of the list. Keep one of each:{listing(ambiguous)}")
    return every


def inspect_rows_with_cache(located: Iterable[LocatedRow], progress: Progress) -> list[UnscoredRow]:
    """Hashes every file, and decodes only those that are new. An audit must decode them all."""
    with InspectionCache() as cache:
        return inspect_rows(located, progress, cache)


def inspect_rows(
    located: Iterable[LocatedRow], progress: Progress, cache: InspectionCache | None = None
) -> list[UnscoredRow]:
    """Hash and decode each distinct file once."""
    located = list(located)
    wanted = {(ref.location, kind in AUDIO_KINDS): ref.path for row in located for kind, ref in row.files.items()}

    def inspect(key: tuple[Path, bool]) -> InputFile:
        return cache.inspect(wanted[key], *key) if cache else inspect_file(wanted[key], *key)

    def marked(row: UnscoredRow) -> UnscoredRow:
        if cache is None:
            return with_lossy_copies_marked(row)
        hashes = " ".join(f"{kind}={file.sha256}" for kind, file in row.files.items())
        key = f"{hashes} edit={row.utterance.source_text is not None}"
        flags = cache.flags(key, lambda: with_lossy_copies_marked(row).copy_flags)
        return replace(row, copy_flags=flags) if flags else row

    inspected = dict(zip(wanted, _in_threads(inspect, list(wanted), "Checking inputs", progress), strict=True))
    rows = []
    for row in located:
        files = {}
        for kind, ref in row.files.items():
            file = inspected[ref.location, kind in AUDIO_KINDS]
            if ref.failure:
                file = InputFile(ref.path, ref.location, fault=Fault.MISSING)
            files[kind] = file if file.path == ref.path else replace(file, path=ref.path)
        rows.append(UnscoredRow(row.system, row.utterance, files, row.set, row.take, row.recording, row.columns))
    return _in_threads(marked, rows, "Looking for copies", progress)


def with_lossy_copies_marked(row: UnscoredRow) -> UnscoredRow:
    """Exact copies show in the rows' hashes. These are the ones that only the sound shows."""
    audio = row.files["audio"]
    is_an_edit = row.utterance.source_text is not None and "source" in row.files
    flags = []
    for kind in GIVEN_AUDIO:
        given = row.files.get(kind)
        if given is None or audio.fault or given.fault or audio.samples_sha256 == given.samples_sha256:
            continue
        stretch = likely_stretch(audio.contour, given.contour)
        if stretch is None:
            continue
        found = likeness(decode(audio.read()), decode(given.read()), stretch)
        may_hold_a_stretch = is_an_edit or kind == "source"  # An edit keeps most of the audio that it was given.
        if found == "same-as" or (found == "contains" and not may_hold_a_stretch):
            flags.append(f"{found}-{kind}")
    return replace(row, copy_flags=tuple(flags)) if flags else row


def _in_threads(work: Callable[[Job], Done], jobs: Sequence[Job], label: str, progress: Progress) -> list[Done]:
    batches = [jobs[start : start + _FILES_PER_JOB] for start in range(0, len(jobs), _FILES_PER_JOB)]
    done: list[Done] = []
    readers = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_READERS))
    try:
        with progress.stage(label, len(jobs)) as advance:
            for results in readers.map(lambda batch: [work(job) for job in batch], batches):
                done += results
                advance(len(results))
    finally:
        readers.shutdown(cancel_futures=True)
    return done
