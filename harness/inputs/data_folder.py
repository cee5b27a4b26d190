"""The folder that a manifest's paths are relative to, and how paths lead to files."""

import os
import unicodedata
from pathlib import Path

from pydantic import PrivateAttr

from harness.records import Record


def absolute(path: Path | str) -> Path:
    """Links stay as they are named, except that `..` after one leads where the system would go."""
    whole = Path(path).absolute()
    if ".." not in whole.parts:
        return whole
    walked = Path(whole.anchor)
    for part in whole.parts[1:]:
        if part != "..":
            walked /= part
        else:
            walked = (walked.resolve() if walked.is_symlink() else walked).parent
    return walked


def composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def names_in(folder: Path) -> list[str]:
    """Without the `._*` file that macOS leaves beside each that it copies."""
    if not os.path.isdir(folder):  # noqa: PTH112 (unlike `Path.is_dir`, it takes a name that is too long)
        return []
    return sorted(name for name in os.listdir(folder) if not name.startswith("._"))  # noqa: PTH208


def as_stored(path: Path) -> Path:
    """The path with each name spelt as the file system has it: macOS stores accents decomposed."""
    if str(path).isascii() or os.path.lexists(path) or path == path.parent:
        return path
    parent = as_stored(path.parent)
    spellings = [name for name in names_in(parent) if composed(name) == composed(path.name)]
    return parent / (spellings[0] if spellings else path.name)


class DataFolder(Record):
    root: Path
    _folders: dict[Path, Path | None] = PrivateAttr(default_factory=dict)  # Following links is slow.

    @classmethod
    def at(cls, folder: Path | str) -> "DataFolder":
        return cls(root=absolute(folder))

    def locate(self, path: str) -> Path:
        return as_stored(absolute(self.root / path))

    def name_of(self, location: Path) -> str | None:
        """The path from here, or None for a file that lies outside. Either may be reached through a link."""
        if location == self.root:
            return "."
        if location.parent not in self._folders:
            self._folders[location.parent] = self._folder_from_here(location.parent)
        folder = self._folders[location.parent]
        return None if folder is None else composed((folder / location.name).as_posix())

    def _folder_from_here(self, folder: Path) -> Path | None:
        if folder.is_relative_to(self.root):
            return folder.relative_to(self.root)
        real_root = self.root.resolve()
        for start in reversed([folder, *folder.parents]):
            if start.resolve().is_relative_to(real_root):
                return start.resolve().relative_to(real_root) / folder.relative_to(start)
        return None
