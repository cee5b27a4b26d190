"""Finds a bundle's files in someone else's copy of its data, where they may have other folders, names or formats."""

import itertools
import os
import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.arguments import Names, as_list
from harness.bundle.contents import Contents
from harness.bundle.rows import Row, RowInput, grouped, row_name
from harness.errors import BadInput, OutOfReach
from harness.inputs.data_folder import DataFolder, composed
from harness.inputs.generated import journals_in
from harness.inputs.listed_files import FileRef
from harness.inputs.manifests import read_list_as
from harness.inputs.system_folders import ID, SET, Listings, Take
from harness.inputs.utterances import Entry, Utterance
from harness.locating.by_content import FolderSearch, Hashes
from harness.locating.listed import FilesByEntry
from harness.locating.patterns import find_matches
from harness.locating.systems import folders_in_set, start_of_given

NOT_FOUND = Path(os.devnull, "not found")
"""The location of a file that has no place where it should lie."""

_ROWS_THAT_SHOW_A_PATTERN = 50


@dataclass(frozen=True)
class _Places:
    """Where one take of the bundle may lie."""

    expected: Take | None  # By the auditor's word, or else by the bundle's.
    others: list[Take]  # The auditor's other takes, which may be numbered otherwise than the author's.
    search: FolderSearch


def entries_of(rows: Sequence[Row]) -> list[Entry]:
    """The list of one set, as the bundle gives it."""
    entries = []
    for line, row in enumerate({row.id: row for row in rows}.values(), 1):
        entries.append(Entry(Utterance(row.id, row.text, row.language, row.source_text, row.edit), line, {}, row.id))
    return entries


def require_systems(bundle: Contents, names: Sequence[str]) -> None:
    if unknown := [name for name in names if name not in bundle.manifest.systems]:
        raise BadInput(
            f"--system: the bundle has no system {unknown[0]}. It has: {', '.join(bundle.manifest.systems)}."
        )


class RecordedFiles:
    """Searches only the folders given for a system, or else the data folder, whatever paths the bundle holds."""

    def __init__(self, bundle: Contents, data: DataFolder, given: Mapping[str, Names]) -> None:
        self._bundle = bundle
        self._data = data
        self._given = {system: [each for each in as_list(folders) if each] for system, folders in given.items()}
        self._hashes = Hashes()
        self._listings = Listings()
        self._data_search = FolderSearch([data.root], self._hashes)
        self._rows_by_take = grouped(bundle.rows, lambda row: (row.system, row.set, row.take))
        self._given_takes: dict[tuple[str, str | None], tuple[list[Take], FolderSearch]] = {}
        self._list_names = {name: spec.utterances for name, spec in bundle.manifest.lists.items()}
        self._unpacked: dict[str | None, FolderSearch] = {}
        self._places: dict[tuple[str, str | None, int], _Places] = {}

    def list_file(self, path: str, sha256: str) -> Path | None:
        """Where the manifest says, or else a file of that name and hash."""
        named = self._data.locate(path)
        if named.exists():
            return named
        namesakes = self._data_search.namesakes(path)
        return next((file for file in namesakes if self._hashes.of_bytes(file) == sha256), None)

    def listed_file(self, recorded: RowInput) -> Path | None:
        """A prompt or another of the list's files, by its hash."""
        named = self._data.locate(recorded.path)
        is_in_data = os.path.isfile(named) and self._data.name_of(named) is not None  # noqa: PTH113
        at_its_path = [named] if is_in_data else []
        found = itertools.chain(
            self._hashes.matching(at_its_path, recorded), self._data_search.matching(recorded, recorded.path)
        )
        return next(found, None)

    def file_inside_list(self, set_name: str | None, recorded: RowInput) -> Path | None:
        """For audio that the set's Parquet or Arrow list holds."""
        prefix = f"{self._list_names[set_name]}/"
        if not recorded.path.startswith(prefix):
            return None
        if set_name not in self._unpacked:
            self._unpacked[set_name] = self._unpack(set_name)
        return next(self._unpacked[set_name].matching(recorded, recorded.path), None)

    def _unpack(self, set_name: str | None) -> FolderSearch:
        spec = self._bundle.manifest.lists[set_name]
        path = self.list_file(spec.utterances, self._bundle.provenance.set_named(set_name).sha256)
        if path is None:
            raise OutOfReach(f"The bundle's list, {spec.utterances}, holds audio and is not under --data.")
        utterances = read_list_as(spec, path, self._bundle.provenance.languages, compose=False)
        return FolderSearch([utterances.unpack_audio()] if utterances.embedded_audio else [], self._hashes)

    def audio_file(self, row: Row) -> Path:
        """A row's generated audio by its hash or, if no file has that, the place where it should lie."""
        (entry,) = entries_of([row])
        if path := next(self._audio_matching(row, entry), None):
            return path
        entries = entries_of(self._rows_by_take[row.system, row.set, row.take])
        files = self.take_files(row.system, row.set, row.take, entries, ())
        ids = [each.utterance.id for each in entries]
        return files[ids.index(row.id)]["audio"].location

    def take_files(
        self, system: str, set_name: str | None, take: int, entries: Sequence[Entry], kinds: Collection[str]
    ) -> FilesByEntry:
        """For each entry, the file with the recorded hash or, if there is none, whatever lies where it should."""
        rows = {row.id: row for row in self._rows_by_take[system, set_name, take]}
        found = {}
        for entry in entries:
            row = rows.get(entry.utterance.id)
            if row and (path := next(self._audio_matching(row, entry), None)):
                found[row.id] = path
        homes = []
        if len(found) < len(entries):
            homes = self._homes(list(rows.values()), [entry for entry in entries if entry.utterance.id in found])

        every: FilesByEntry = []
        for entry in entries:
            row_id = entry.utterance.id
            recorded = rows[row_id].inputs if row_id in rows else {}
            location = found.get(row_id) or self._lying_in(homes, entry)
            name = recorded["audio"].path if recorded else f"{row_name(system, set_name, take, row_id)}.wav"
            stem, ending = posixpath.splitext(name)
            files = {"audio": FileRef(stem + (location.suffix or ending), location)}
            if "audio_alignment" in kinds and (grid := self._textgrid(location, recorded.get("audio_alignment"))):
                files["audio_alignment"] = FileRef(stem + grid.suffix, grid)
            every.append(files)
        return every

    def _audio_matching(self, row: Row, entry: Entry) -> Iterator[Path]:
        """Every file with the row's recorded content, the likeliest first."""
        recorded = row.inputs["audio"]
        places = self._places_of(row)
        for take in filter(None, [places.expected, *places.others]):
            yield from self._hashes.matching(self._audio_in(take, entry), recorded)
        yield from places.search.matching(recorded, f"{row.id}.wav")

    def _audio_in(self, take: Take, entry: Entry) -> list[Path]:
        """In any format, since the audio may have been released in another than the pattern names."""
        return self._listings.audio_of(Take(take.folder, take.name), entry)

    def _places_of(self, row: Row) -> _Places:
        key = (row.system, row.set, row.take)
        if key not in self._places:
            if self._given.get(row.system):
                takes, search = self._takes_given_for(row)
                is_numbered_alike = len(takes) == self._bundle.provenance.set_named(row.set).takes[row.system]
                expected = takes[row.take - 1] if is_numbered_alike else None
                self._places[key] = _Places(expected, [take for take in takes if take != expected], search)
            else:
                self._places[key] = _Places(self._take_at_recorded_paths(key), [], self._data_search)
        return self._places[key]

    def _takes_given_for(self, row: Row) -> tuple[list[Take], FolderSearch]:
        if (row.system, row.set) not in self._given_takes:
            entries = entries_of(self._rows_by_take[row.system, row.set, row.take])
            start = start_of_given(self._given[row.system], self._data.root)
            takes = []
            for pattern in folders_in_set(self._given[row.system], row.set, self._bundle.manifest.sets):
                takes += [match.take for match in find_matches(pattern, row.set, entries, start)]
            # A pattern that says which files of a folder are meant rules out the folder's other files.
            search = FolderSearch([take.folder for take in takes if take.name == ID], self._hashes)
            if len(takes) == 1 and journals_in(takes[0].folder):
                takes = _takes_of_generated_folder(takes[0].folder, row.set, entries)
            self._given_takes[row.system, row.set] = takes, search
        return self._given_takes[row.system, row.set]

    def _take_at_recorded_paths(self, key: tuple[str, str | None, int]) -> Take | None:
        votes: Counter[Take] = Counter()
        for row in self._rows_by_take[key][:_ROWS_THAT_SHOW_A_PATTERN]:
            votes.update(_takes_holding(self._data.locate(row.inputs["audio"].path), row.id))
        for take, _ in votes.most_common(1):
            if os.path.isdir(take.folder) and self._data.name_of(take.folder) is not None:  # noqa: PTH112
                return take
        return None

    def _homes(self, rows: Sequence[Row], found: Sequence[Entry]) -> list[Take]:
        """Where a take's other files should lie: with most of those that were found. Several places may tie."""
        places = self._places_of(rows[0])
        by_id = {row.id: row for row in rows}
        expected = places.expected
        if expected and all(self._holds(expected, by_id[entry.utterance.id], entry) for entry in found):
            return [expected]

        held: dict[Take, set[Path]] = defaultdict(set)
        for entry in found:
            row = by_id[entry.utterance.id]
            for path in self._audio_matching(row, entry):
                for take in _takes_holding(path, row.id):
                    held[take].add(path)
        most = max(map(len, held.values()), default=0)
        # Two readings of the same files are one place, and the first is the likelier.
        homes_by_files: dict[frozenset[Path], Take] = {}
        for take, paths in held.items():
            if len(paths) == most:
                homes_by_files.setdefault(frozenset(paths), take)
        homes = list(homes_by_files.values())
        if expected and Take(expected.folder, expected.name) in homes:
            return [expected]
        has_audio = self._bundle.provenance.imported or any(row.sha256_of("audio") for row in rows)
        if has_audio and not found:
            raise self._absence_of(rows[0])
        return homes

    def _holds(self, take: Take, row: Row, entry: Entry) -> bool:
        return any(self._hashes.matching(self._audio_in(take, entry), row.inputs["audio"]))

    def _lying_in(self, homes: Sequence[Take], entry: Entry) -> Path:
        """A stale backup can tie with the true folder, so a file counts only if each of the places has one."""
        for take in homes:
            if not self._audio_in(take, entry):
                stem = take.stem_for(entry.utterance.id)
                return stem.with_name(stem.name + (take.suffix or ".wav"))
        return self._audio_in(homes[0], entry)[0] if homes else NOT_FOUND

    def _textgrid(self, audio: Path, recorded: RowInput | None) -> Path | None:
        beside = self._listings.named(audio.with_suffix(""), [".textgrid"])
        if recorded is None:
            return next(iter(beside), None)
        with_hash = itertools.chain(
            self._hashes.matching(beside, recorded), self._data_search.matching(recorded, recorded.path)
        )
        return next(itertools.chain(with_hash, beside), None)

    def _absence_of(self, row: Row) -> OutOfReach:
        where = f" in {row.set}" if row.set else ""
        searched = " or ".join(self._given.get(row.system) or [str(self._data.root)])
        return OutOfReach(
            f"The audio of {row.system}{where} (take {row.take}) is not under {searched}. "
            f"Say where it is with --system {row.system}=FOLDER, or name only the systems that you have."
        )


def _takes_of_generated_folder(folder: Path, set_name: str | None, entries: Sequence[Entry]) -> list[Take]:
    """Its record is not read: what counts is the bundle's, and the hashes find what lies under another set's name."""
    matches = find_matches(f"{SET}/take-*", set_name, entries, folder) or find_matches("take-*", None, entries, folder)
    return [match.take for match in matches]


def _takes_holding(path: Path, row_id: str) -> list[Take]:
    """Each take in which this would be the row's file, the likeliest first. With the ID 1, 1_1.wav fits two."""
    stem = composed(posixpath.splitext(path)[0])
    takes = []
    for start in reversed(range(len(stem))):
        if stem.startswith(row_id, start):
            folder, _, before = stem[:start].rpartition("/")
            takes.append(Take(Path(folder or "/"), before + ID + stem[start + len(row_id) :]))
    return takes
