"""Pins: the exact files that a model's name stands for."""

from functools import cache
from typing import Annotated, Literal

import yaml
from pydantic import Field

from harness.errors import BadInput
from harness.installation import SHIPPED
from harness.records import Record, Sha256


class HubSource(Record):
    kind: Literal["hub"]
    repository: str


class UrlSource(Record):
    kind: Literal["url"]
    url: str  # With {revision} and {file} in it.


class WheelSource(Record):
    kind: Literal["wheel"]
    package: str  # Its version is the pin's revision.
    folder: str


class PinnedFile(Record):
    size: int
    sha256: Sha256


class Pin(Record):
    name: str
    architecture: str
    source: Annotated[HubSource | UrlSource | WheelSource, Field(discriminator="kind")]
    revision: str
    licence: str
    licence_note: str
    hashes_from: Literal["the files", "public records"]
    weights: str
    files: dict[str, PinnedFile]

    def address_of(self, file: str, hub: str = "https://huggingface.co") -> str:
        match self.source:
            case HubSource(repository=repository):
                return f"{hub}/{repository}/resolve/{self.revision}/{file}"
            case UrlSource(url=url):
                return url.format(revision=self.revision, file=file)
            case WheelSource(package=package, folder=folder):
                return f"{folder}/{file} in the wheel {package}=={self.revision}"


class ModelFile(PinnedFile):
    source: str


class ModelRecord(Record):
    """The files that a run loaded for one role: a pin's, or the user's own in their place."""

    name: str
    revision: str | None  # None: not all the files are the pin's.
    files: dict[str, ModelFile]

    @property
    def hashes(self) -> dict[str, str]:
        return {name: file.sha256 for name, file in self.files.items()}

    @property
    def is_pinned(self) -> bool:
        """Judged by the hashes, whatever the record says of itself."""
        pin = all_pins().get(self.name)
        return pin is not None and self.hashes == {name: file.sha256 for name, file in pin.files.items()}


@cache
def all_pins() -> dict[str, Pin]:
    paths = sorted(SHIPPED.glob("pinned_models/*.yaml"))
    return {pin.name: pin for pin in (Pin.model_validate(yaml.safe_load(path.read_bytes())) for path in paths)}


def pin_named(name: str) -> Pin:
    if name not in all_pins():
        raise BadInput(f"No model is pinned as {name}. The pins are: {', '.join(all_pins())}.")
    return all_pins()[name]
