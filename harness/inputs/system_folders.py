"""Where a system's audio lies: a folder or a pattern for each set and take."""

import glob
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.bundle.names import AUDIO_SUFFIXES
from harness.inputs.data_folder import DataFolder, absolute, composed, names_in
from harness.inputs.utterances import Entry

ID, SET = "{id}", "{set}"
READABLE_SUFFIXES = (*AUDIO_SUFFIXES, ".opus")
OTHER_SUFFIXES = (".m4a", ".mp4", ".aac", ".aif", ".aiff", ".wma", ".webm", ".caf", ".amr")

_WILDCARD = re.compile(r"[*?\[]")
_PROBES = 20


@dataclass(frozen=True)
class Take:
    """One synthesis of one set."""

    pattern: str  # An absolute path with {id} in it, and without the file's ending.
    suffix: str | None = None  # Where only one ending counts.

    @classmethod
    def of(cls, path: str) -> "Take":
        if ID not in path:
            return cls(f"{path}/{ID}")
        stem, suffix = posixpath.splitext(path)
        return cls(stem, suffix.lower()) if suffix.lower() in READABLE_SUFFIXES else cls(path)

    @property
    def folder(self) -> Path:
        return Path(self.pattern.partition(ID)[0] + "_").parent

    def stem_for(self, utterance_id: str) -> Path:
        return Path(self.pattern.replace(ID, utterance_id))


def has_wildcard(path: str) -> bool:
    return _WILDCARD.search(path) is not None


def takes_of(written: str, set_name: str | None, entries: Sequence[Entry], data: DataFolder) -> list[Take]:
    """One for a folder or a pattern, and one for each match if it has a wildcard. None if nothing is there."""
    written = written.replace(SET, set_name) if set_name else written
    literal = Take.of(str(data.locate(written)))
    varies_by_file = ID in written and has_wildcard(written[written.rfind("/", 0, written.index(ID)) + 1 :])
    if not varies_by_file and os.path.isdir(literal.folder):  # noqa: PTH112
        return [literal]
    found = set()
    if ID not in written:
        found = {path for path in _matches(written, data) if Path(path).is_dir()}
    else:
        for entry in entries[:_PROBES]:
            utterance_id = entry.utterance.id
            for path in _matches(written.replace(ID, glob.escape(utterance_id)), data):
                head, _, tail = path.rpartition(utterance_id)
                if path.lower().endswith(READABLE_SUFFIXES):
                    found.add(f"{head}{ID}{tail}")
    return [Take.of(path) for path in sorted(found, key=_in_natural_order)]


def _matches(pattern: str, data: DataFolder) -> list[str]:
    return [str(absolute(data.root / path)) for path in glob.glob(pattern, root_dir=data.root)]  # noqa: PTH207


def _in_natural_order(path: str) -> list[str]:
    """seed2 comes before seed10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", path)]


class Listings:
    """Folders' files by their names without the ending, each folder read once."""

    def __init__(self) -> None:
        self._folders: dict[Path, dict[str, list[Path]]] = {}

    def of(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._folders:
            stems, stored = defaultdict(list), DataFolder(root=folder).locate("")
            for name in names_in(stored):
                stems[composed(posixpath.splitext(name)[0])].append(stored / name)
            self._folders[folder] = dict(stems)
        return self._folders[folder]

    def named(self, stem: Path, suffixes: Sequence[str]) -> list[Path]:
        return [path for path in self.of(stem.parent).get(composed(stem.name), []) if path.suffix.lower() in suffixes]

    def audio_of(self, take: Take, entry: Entry) -> list[Path]:
        """More than one is ambiguous. An ID may itself end like an audio file, as `a.mp3` does in `a.mp3.wav`."""
        stems = [take.stem_for(name) for name in dict.fromkeys([entry.utterance.id, entry.written_id])]
        for suffixes in [(take.suffix,)] if take.suffix else [AUDIO_SUFFIXES, READABLE_SUFFIXES, OTHER_SUFFIXES]:
            if found := [path for stem in stems for path in self.named(stem, suffixes)]:
                return found
        whole_name = stems[-1]
        return self.named(whole_name.with_suffix(""), [".opus"]) if whole_name.suffix.lower() == ".opus" else []
