"""Joins a list to the systems' folders: every row, with the state of each of its files."""

import os
import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

from harness.errors import BadInput, OutOfReach, listing
from harness.inputs.data_folder import DataFolder
from harness.inputs.input_files import AUDIO_KINDS, Files, InputFile, inspect_file
from harness.inputs.list_formats import LineFault
from harness.inputs.manifest import Manifest
from harness.inputs.utterances import AUDIO_SUFFIXES, Entry, Utterance
from harness.progress import Progress

_FILES_PER_JOB = 32
_MOST_READERS = 8


@dataclass(frozen=True, slots=True)
class UnscoredRow:
    """A row before it is scored."""

    system: str
    utterance: Utterance
    files: Files  # By kind. A kind that the list leaves empty is absent.


@dataclass(frozen=True, slots=True)
class LocatedRow:
    system: str
    utterance: Utterance
    paths: Mapping[str, str]  # By kind, relative to the data folder.


class _Folders:
    """Folder listings, matched to names whether or not a file system stores their accents decomposed."""

    def __init__(self, data: DataFolder) -> None:
        self._data = data
        self.by_stem = cache(self._by_stem)

    def _by_stem(self, folder: str) -> dict[str, list[str]]:
        stems = defaultdict(list)
        location = self._data.locate(folder)
        for name in sorted(os.listdir(location)) if os.path.isdir(location) else ():  # noqa: PTH208, PTH112
            if not name.startswith("._"):  # macOS leaves one such file beside each that it copies.
                stems[_composed(posixpath.splitext(name)[0])].append(name)
        return dict(stems)

    def matching(self, stem_path: str, suffixes: Collection[str]) -> list[str]:
        folder, stem = posixpath.split(stem_path)
        names = self.by_stem(folder).get(_composed(stem), [])
        return [posixpath.join(folder, name) for name in names if posixpath.splitext(name)[1].lower() in suffixes]


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def locate_items(
    manifest: Manifest, entries: Sequence[Entry], data: DataFolder, kinds: Collection[str], progress: Progress
) -> list[LocatedRow]:
    """One item for each system and entry, with the paths of these kinds. Notes audio that no row names."""
    folders = _Folders(data)
    listed = _listed_paths(manifest.utterances, entries, data, kinds, folders)
    if absent := [
        f"{name}: {data.locate(path)}" for name, path in manifest.systems.items() if not data.locate(path).is_dir()
    ]:
        raise OutOfReach(f"These systems have no folder. Put their audio there, or check --data:{listing(absent)}")
    items, ambiguous = [], []
    for system, folder in manifest.systems.items():
        for entry, paths in zip(entries, listed, strict=True):
            stem = posixpath.normpath(posixpath.join(folder, entry.utterance.id))
            found = folders.matching(stem, AUDIO_SUFFIXES) or [f"{stem}.wav"]
            if len(found) > 1:
                ambiguous.append(f"line {entry.line}: {' and '.join(str(data.locate(path)) for path in found)}")
            own = {"audio": found[0]}
            if "audio_alignment" in kinds and (grids := folders.matching(stem, (".textgrid",))):
                own["audio_alignment"] = grids[0]
            items.append(LocatedRow(system, entry.utterance, own | paths))
    if ambiguous:
        where = data.locate(manifest.utterances)
        raise BadInput(f"{where}: more than one file has a row's ID. Keep one of each:{listing(ambiguous)}")
    _note_unnamed_audio(items, entries, folders, manifest, progress)
    return items


def _listed_paths(
    list_path: str, entries: Sequence[Entry], data: DataFolder, kinds: Collection[str], folders: _Folders
) -> list[dict[str, str]]:
    list_location = data.locate(list_path)

    @cache
    def name_of(written: str) -> str | None:
        if (path := data.name_of_listed(list_location.parent / written)) is None:
            return None
        stem, suffix = posixpath.splitext(path)
        spellings = [found for found in folders.matching(stem, (suffix.lower(),)) if found.endswith(suffix)]
        return spellings[0] if spellings and path not in spellings else path

    listed = []
    for entry in entries:
        paths = {}
        for kind in (kind for kind in entry.paths if kind in kinds):
            if (path := name_of(entry.paths[kind])) is None:
                cause = f"{entry.paths[kind]} lies outside the data folder. Give a --data that holds it"
                raise LineFault(list_location, entry.line, cause)
            paths[kind] = path
        listed.append(paths)
    return listed


def _note_unnamed_audio(
    items: Sequence[LocatedRow], entries: Sequence[Entry], folders: _Folders, manifest: Manifest, progress: Progress
) -> None:
    named = {path for item in items for path in item.paths.values()}
    list_folder = posixpath.dirname(manifest.utterances)
    named |= {posixpath.normpath(posixpath.join(list_folder, path)) for e in entries for path in e.paths.values()}
    searched = {posixpath.dirname(item.paths["audio"]) for item in items}
    present = (posixpath.join(f, name) for f in searched for names in folders.by_stem(f).values() for name in names)
    if unnamed := sorted(path for path in present if path.lower().endswith(AUDIO_SUFFIXES) and path not in named):
        progress.note(f"No row names {len(unnamed)} audio file(s), which may be misnamed:{listing(unnamed, 10)}")


def inspect_items(located: Iterable[LocatedRow], data: DataFolder, progress: Progress) -> list[UnscoredRow]:
    """Hash and decode each distinct file once."""
    located = list(located)
    wanted = list(dict.fromkeys((path, kind in AUDIO_KINDS) for item in located for kind, path in item.paths.items()))
    jobs = [wanted[start : start + _FILES_PER_JOB] for start in range(0, len(wanted), _FILES_PER_JOB)]

    def inspect(job: list[tuple[str, bool]]) -> list[InputFile]:
        return [inspect_file(path, data.locate(path), is_audio) for path, is_audio in job]

    files: dict[tuple[str, bool], InputFile] = {}
    readers = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_READERS))
    try:
        with progress.stage("Checking inputs", len(wanted)) as advance:
            for job, inspected in zip(jobs, readers.map(inspect, jobs), strict=True):
                files.update(zip(job, inspected, strict=True))
                advance(len(job))
    finally:
        readers.shutdown(cancel_futures=True)
    return [
        UnscoredRow(
            item.system,
            item.utterance,
            {kind: files[path, kind in AUDIO_KINDS] for kind, path in item.paths.items()},
        )
        for item in located
    ]
