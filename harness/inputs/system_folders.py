"""A take's place on disk, and the audio file that each row has there."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.bundle.names import AUDIO_SUFFIXES
from harness.inputs.data_folder import as_stored, composed, names_in
from harness.inputs.utterances import Entry

ID = "{id}"
SET = "{set}"
WILDCARD = "*"
READABLE_SUFFIXES = (*AUDIO_SUFFIXES, ".opus")
OTHER_SUFFIXES = (".m4a", ".mp4", ".aac", ".aif", ".aiff", ".wma", ".webm", ".caf", ".amr")


@dataclass(frozen=True)
class Take:
    """One synthesis of one set."""

    folder: Path
    name: str = ID  # Of a row's file, from the folder and without its ending.
    suffix: str | None = None  # Where only one ending counts.

    def stem_for(self, utterance_id: str) -> Path:
        return self.folder / self.name.replace(ID, utterance_id)

    def __str__(self) -> str:
        if self.name == ID and self.suffix is None:
            return str(self.folder)
        return f"{self.folder / self.name}{self.suffix or ''}"


class Listings:
    """Folders' files by their names without the ending, each folder read once."""

    def __init__(self) -> None:
        self._folders: dict[Path, dict[str, list[Path]]] = {}

    def of(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._folders:
            stems = defaultdict(list)
            stored = as_stored(folder)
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
