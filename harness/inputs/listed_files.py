"""The files that a list names: prompts, sources, references and their TextGrids."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.inputs.data_folder import DataFolder, absolute, as_stored, composed


@dataclass(frozen=True, slots=True)
class FileRef:
    path: str  # As a bundle records it.
    location: Path
    failure: str | None = None  # Why `generate` made no audio for the row. A file that lies there then does not count.


class ListedFiles:
    """A path starts at the list's folder or, if nothing is there, at the first of `other_starts` that has it."""

    def __init__(self, list_path: Path, data: DataFolder, other_starts: Sequence[Path] = ()) -> None:
        self._starts = [list_path.parent, data.root, *other_starts]
        self._data = data
        self._elsewhere: dict[Path, int] = {}
        self._found: dict[str, FileRef] = {}

    def find(self, written: str) -> FileRef:
        if written not in self._found:
            candidates = (as_stored(absolute(start / written)) for start in self._starts)
            location = next(filter(os.path.lexists, candidates), None) or absolute(self._starts[0] / written)
            self._found[written] = FileRef(self._data.name_of(location) or self._name_elsewhere(location), location)
        return self._found[written]

    def is_inside_data(self, written: str) -> bool:
        """Also where only a link inside the data folder leads out of it."""
        as_typed = Path(os.path.normpath(self._starts[0] / written))
        return any(self._data.name_of(path) is not None for path in (self.find(written).location, as_typed))

    def _name_elsewhere(self, location: Path) -> str:
        """Where it lay could name the machine's user."""
        number = self._elsewhere.setdefault(location.parent, len(self._elsewhere) + 1)
        return f"elsewhere-{number}/{composed(location.name)}"
