"""Finds a bundle's files in someone else's copy of its data, where they may have other folders or formats."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from harness.bundle.contents import Contents
from harness.bundle.rows import Row, RowInput
from harness.errors import BadInput, OutOfReach
from harness.files import sha256_file
from harness.inputs.data_folder import DataFolder, composed
from harness.inputs.input_files import AUDIO_KINDS, inspect_file
from harness.inputs.system_folders import ID, READABLE_SUFFIXES, Listings, Take, takes_of
from harness.inputs.utterances import Entry, Utterance

_MOST_FILES_SEARCHED = 2_000_000
_PROBES = 5


def entries_of(rows: Sequence[Row]) -> list[Entry]:
    """The list of one set, as the bundle gives it."""
    entries = []
    for line, row in enumerate({row.id: row for row in rows}.values(), 1):
        entries.append(Entry(Utterance(row.id, row.text, row.language, row.source_text), line, {}, row.id))
    return entries


def require_systems(bundle: Contents, names: Sequence[str]) -> None:
    if unknown := [name for name in names if name not in bundle.manifest.systems]:
        raise BadInput(
            f"--system: the bundle has no system {unknown[0]}. It has: {', '.join(bundle.manifest.systems)}."
        )


class RecordedFiles:
    """Only the data folder is searched, whatever paths the bundle holds."""

    def __init__(self, bundle: Contents, data: DataFolder) -> None:
        self._bundle, self._data = bundle, data
        self._found: dict[RowInput, Path | None] = {}
        self.listings = Listings()

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        stems: dict[str, list[Path]] = defaultdict(list)
        seen: set[str] = set()
        count = 0
        for parent, folders, names in os.walk(self._data.root, followlinks=True):
            is_new = os.path.realpath(parent) not in seen and count < _MOST_FILES_SEARCHED
            seen.add(os.path.realpath(parent))
            folders[:] = sorted(name for name in folders if is_new and not name.startswith("."))
            count += len(names)
            for name in sorted(names) if is_new else ():
                stems[composed(posixpath.splitext(name)[0])].append(Path(parent, name))
        return stems

    def _namesakes(self, path: str) -> list[Path]:
        return self._by_stem.get(posixpath.splitext(posixpath.basename(path))[0], [])

    def list_file(self, path: str, sha256: str) -> Path | None:
        """Where the manifest says, or else a file of that name and hash."""
        if (named := self._data.locate(path)).exists():
            return named
        return next((file for file in self._namesakes(path) if file.is_file() and sha256_file(file) == sha256), None)

    def listed_file(self, kind: str, recorded: RowInput) -> Path | None:
        """A file of the recorded name and content."""
        if recorded not in self._found:
            fitting = (path for path in self._candidates(recorded.path) if _is(path, recorded, kind))
            self._found[recorded] = next(fitting, None) if recorded.sha256 else None
        return self._found[recorded]

    def _candidates(self, path: str) -> Iterator[Path]:
        if self._data.name_of(named := self._data.locate(path)) is not None:
            yield named
        yield from self._namesakes(path)

    def take_of(self, rows: Sequence[Row], given: str | None) -> Take:
        """For the rows of one system, set and take: where the user says, or the manifest, or else their hashes."""
        first, entries = rows[0], entries_of(rows)
        candidates = []
        for written in [given] if given else self._bundle.manifest.systems[first.system].takes:
            candidates += takes_of(written, first.set, entries, self._data)
        recorded = [(row, entry) for row, entry in zip(rows, entries, strict=True) if row.sha256_of("audio")]
        probes = recorded[:: len(recorded) // _PROBES + 1]
        in_its_place = candidates[first.take - 1 : first.take]
        best = self._best(in_its_place + candidates, probes)
        if best is None and not given:
            best = self._best([take for row, _ in probes for take in self._takes_with(row.id)], probes)
        if best is None and not in_its_place:
            where = f" in {first.set}" if first.set else ""
            raise OutOfReach(
                f"The audio of {first.system}{where} (take {first.take}) is not under {given or self._data.root}. "
                f"Say where it is with --system {first.system}=FOLDER, or name only the systems that you have."
            )
        return best or in_its_place[0]

    def _best(self, takes: Sequence[Take], probes: Sequence[tuple[Row, Entry]]) -> Take | None:
        """The first of those that hold the most of these rows' audio, if any holds some."""
        held = {}
        for take in dict.fromkeys(takes):
            held[take] = 0
            for row, entry in probes:
                held[take] += any(
                    _is(path, row.inputs["audio"], "audio") for path in self.listings.audio_of(take, entry)
                )
            if probes and held[take] == len(probes):
                break
        return max(held, key=held.__getitem__) if any(held.values()) else None

    def _takes_with(self, utterance_id: str) -> Iterator[Take]:
        name = posixpath.basename(utterance_id)
        for stem, paths in self._by_stem.items():
            for path in paths if name in stem else ():
                head, found, tail = composed(str(path.with_suffix(""))).rpartition(utterance_id)
                if found and path.suffix.lower() in READABLE_SUFFIXES:
                    yield Take(f"{head}{ID}{tail}")


def _is(path: Path, recorded: RowInput, kind: str) -> bool:
    return inspect_file("", path, kind in AUDIO_KINDS).is_recorded_as(recorded)
