"""Pins: the exact files that a model's name stands for, today and in each earlier edition."""

from functools import cache
from typing import Annotated, Literal

import yaml
from pydantic import Field

from harness.files import SHIPPED, sha256_json
from harness.records import Record, Sha256

HUGGING_FACE = "hf:"
LOCAL_MODEL = "hf:local"  # A folder's path is not recorded, since it could name the user.


class PinnedFile(Record):
    size: int
    sha256: Sha256
    equivalents: dict[Sha256, int] = {}  # Other files that give the same outputs, with their sizes.

    @property
    def accepted(self) -> dict[str, int]:
        return {self.sha256: self.size, **self.equivalents}


class Edition(Record):
    """What a pin accepted at one time."""

    revision: str
    files: dict[str, list[Sha256]]  # Each file's hash, then its equivalents'.
    corrected_because: str | None = None

    def accepts(self, hashes: dict[str, str]) -> bool:
        if hashes.keys() != self.files.keys():
            return False
        return all(hashes[name] in self.files[name] for name in hashes)

    @property
    def identity(self) -> dict[str, str]:
        return {name: hashes[0] for name, hashes in self.files.items()}


class Pin(Record):
    name: str
    architecture: str
    origin: dict[str, str]  # Where the store fetches it from.
    revision: str
    licence: str
    licence_note: str
    hashes_from: Literal["the files", "public records"]
    lacks_languages: list[str] = []
    weights: str
    files: dict[str, PinnedFile]
    superseded: list[Edition] = []  # Oldest first. Any change to `revision` or `files` adds one.

    @property
    def editions(self) -> list[Edition]:
        files = {name: list(file.accepted) for name, file in self.files.items()}
        return [*self.superseded, Edition(revision=self.revision, files=files)]


class ModelFile(Record):
    size: int
    sha256: Sha256
    source: str


class ModelRecord(Record):
    """The files that a run loaded for one role: a pin's, or the user's own in their place."""

    name: str
    edition: Annotated[int, Field(ge=1)] = 1
    revision: str | None  # None: not all the files are the pin's.
    files: dict[str, ModelFile]

    @property
    def hashes(self) -> dict[str, str]:
        return {name: file.sha256 for name, file in self.files.items()}

    @property
    def sha256(self) -> str:
        """One hash for all the files, by which a manifest pins the model."""
        return sha256_json(self.hashes)

    @property
    def is_hugging_face(self) -> bool:
        """Whether the user brought it, as `hf:OWNER/NAME` or `hf:local`. No pin describes such a model."""
        return self.name.startswith(HUGGING_FACE)

    @property
    def shown_name(self) -> str:
        if self.is_hugging_face and self.revision:
            return f"{self.name}@{self.revision[:7]}"
        return self.name

    @property
    def known_edition(self) -> Edition | None:
        """None if only a later version knows it."""
        pin = all_pins().get(self.name)
        if pin is None or self.edition > len(pin.editions):
            return None
        return pin.editions[self.edition - 1]

    @property
    def is_pinned(self) -> bool:
        """Judged by the hashes, whatever the record says of itself."""
        edition = self.known_edition
        return edition is not None and edition.accepts(self.hashes)


@cache
def all_pins() -> dict[str, Pin]:
    pins = {}
    for path in sorted(SHIPPED.glob("pinned_models/*.yaml")):
        pin = Pin.model_validate(yaml.safe_load(path.read_bytes()))
        pins[pin.name] = pin
    return pins
