"""Finds a file by its hash: the same bytes, or the same samples in another lossless format."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import soundfile

from harness.bundle.rows import RowInput
from harness.files import sha256_file
from harness.inputs.data_folder import composed
from harness.inputs.input_files import MOST_FILE_BYTES, inspect_file
from harness.inputs.system_folders import OTHER_SUFFIXES, READABLE_SUFFIXES

_MOST_FILES_SEARCHED = 2_000_000
_LOSSLESS_SUFFIXES = (".wav", ".flac")
_SEARCHED_SUFFIXES = (*READABLE_SUFFIXES, *OTHER_SUFFIXES, ".textgrid")

Length = tuple[int | None, float | None]
"""A clip's rate and seconds, as a bundle records them."""


class Hashes:
    """Each file is hashed once, and decoded only if its bytes are not the recorded ones."""

    def __init__(self) -> None:
        self._of_bytes: dict[Path, str | None] = {}
        self._of_samples: dict[Path, str | None] = {}

    def of_bytes(self, path: Path) -> str | None:
        if path not in self._of_bytes:
            try:
                is_readable = path.is_file() and path.stat().st_size <= MOST_FILE_BYTES
                self._of_bytes[path] = sha256_file(path) if is_readable else None
            except OSError:
                self._of_bytes[path] = None
        return self._of_bytes[path]

    def of_samples(self, path: Path) -> str | None:
        if path not in self._of_samples:
            self._of_samples[path] = inspect_file("", path).samples_sha256
        return self._of_samples[path]

    def matching(self, paths: Sequence[Path], recorded: RowInput) -> Iterator[Path]:
        """Those with the recorded bytes, and then those with the recorded samples."""
        if recorded.sha256 is None:
            return
        others = []
        for path in paths:
            if self.of_bytes(path) == recorded.sha256:
                yield path
            else:
                others.append(path)
        if recorded.samples_sha256 is not None:
            yield from (path for path in others if self.of_samples(path) == recorded.samples_sha256)


class FolderSearch:
    """The files below some folders. Each index is built only when the cheaper ones have not found a file."""

    def __init__(self, roots: Iterable[Path], hashes: Hashes) -> None:
        self._roots = list(dict.fromkeys(roots))
        self._hashes = hashes

    def namesakes(self, path: str) -> list[Path]:
        """The files of that name, whatever their folder and ending."""
        return self._by_stem.get(_stem_of(path), [])

    def matching(self, recorded: RowInput, likely_name: str) -> Iterator[Path]:
        """Files with the recorded content: first those of the likely name, then any other."""
        if recorded.sha256 is None:
            return
        yield from self._hashes.matching(self.namesakes(likely_name), recorded)
        yield from self._by_bytes.get(recorded.sha256, [])
        if recorded.samples_sha256 is not None:
            yield from self._hashes.matching(self._by_length.get((recorded.rate, recorded.seconds), []), recorded)

    @cached_property
    def _files(self) -> list[Path]:
        files: list[Path] = []
        seen = set()
        for root in self._roots:
            for parent, folders, names in os.walk(root, followlinks=True):
                real_parent = os.path.realpath(parent)
                if real_parent in seen or len(files) >= _MOST_FILES_SEARCHED:
                    folders.clear()
                    continue
                seen.add(real_parent)
                folders[:] = sorted(name for name in folders if not name.startswith("."))
                folder = Path(parent)
                files += [folder / name for name in sorted(names)]
        return files

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for path in self._files:
            index[_stem_of(path.name)].append(path)
        return index

    @cached_property
    def _by_bytes(self) -> dict[str | None, list[Path]]:
        index = defaultdict(list)
        for path in self._files:
            if path.suffix.lower() in _SEARCHED_SUFFIXES:
                index[self._hashes.of_bytes(path)].append(path)
        return index

    @cached_property
    def _by_length(self) -> dict[Length | None, list[Path]]:
        """From the files' headers, so that only the few of the recorded length are decoded."""
        index = defaultdict(list)
        for path in self._files:
            if path.suffix.lower() in _LOSSLESS_SUFFIXES and self._hashes.of_bytes(path):
                index[_length_in_header(path)].append(path)
        return index


def _stem_of(path: str) -> str:
    return composed(posixpath.splitext(posixpath.basename(path))[0])


def _length_in_header(path: Path) -> Length | None:
    try:
        with soundfile.SoundFile(os.fsencode(path)) as file:
            return file.samplerate, round(file.frames / file.samplerate, 6)
    except soundfile.SoundFileError:
        return None
