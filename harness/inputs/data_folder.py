"""The folder that a manifest's paths, and a bundle's, are relative to."""

import getpass
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from harness.records import Record


def absolute(path: Path | str) -> Path:
    """Links are not followed, so a folder of links is recorded under its own names."""
    return Path(os.path.abspath(path))  # noqa: PTH100


class DataFolder(Record):
    """Real folders by the name they have in recorded paths. One ordinary folder has the name ``."""

    roots: dict[str, Path]
    recorded: frozenset[str] = frozenset()  # A bundle's paths, when this is someone else's copy of its data.

    @classmethod
    def at(cls, folder: Path) -> "DataFolder":
        return cls(roots={"": absolute(folder)})

    @classmethod
    def spanning(cls, folders: Iterable[Path]) -> "DataFolder":
        """The folders' common parent, unless paths from there would give away this machine's layout or its user."""
        every = sorted({absolute(folder) for folder in folders})
        outermost = [folder for folder in every if not any(parent in every for parent in folder.parents)]
        private = set()
        with suppress(KeyError, OSError):  # A container's user may have no name.
            private.add(getpass.getuser())
        with suppress(ValueError):  # Folders on two Windows drives share no parent.
            parent = Path(os.path.commonpath(outermost))
            if parent != parent.parent and not any(private & set(f.relative_to(parent).parts) for f in outermost):
                return cls.at(parent)
        roots: dict[str, Path] = {}
        for number, folder in enumerate(outermost, 1):
            roots[f"folder-{number}" if folder.name in {"", *private, *roots} else folder.name] = folder
        return cls(roots=roots)

    def locate(self, path: str) -> Path:
        if "" in self.roots:
            return self.roots[""] / path
        name, _, rest = path.partition("/")
        return self.roots[name] / rest

    def name_of_listed(self, location: Path) -> str | None:
        """A list may name a file by where it lay on its author's machine; that ends in its recorded path."""
        parts = absolute(location).parts
        endings = ("/".join(parts[start:]) for start in range(1, len(parts)))
        return self.name_of(location) or next((ending for ending in endings if ending in self.recorded), None)

    def name_of(self, location: Path) -> str | None:
        """The recorded path of a file, or None if it lies outside."""
        location = absolute(location)
        for name, root in self.roots.items():
            if location.is_relative_to(root):
                return (name / location.relative_to(root)).as_posix()
        return None
