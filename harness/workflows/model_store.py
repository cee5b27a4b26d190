"""`models list`, `fetch` and `verify`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from harness.errors import OutOfReach, listing
from harness.models.pins import Pin, all_pins, pin_named
from harness.models.store.model_store import ModelStore, every_file, pins_in
from harness.progress import QUIET, Progress
from harness.protocols import PROTOCOLS
from harness.protocols.protocol import OFFICIAL_MODELS, SMALL_MODELS
from harness.records import Record
from harness.workflows.request import PathLike

_SETS = {
    "official": [
        *(OFFICIAL_MODELS[role] for role in ("asr", "asr-zh", "speaker")),
        PROTOCOLS["lemas"].models["asr-zh"],
    ],
    "small": list(SMALL_MODELS.values()),
}


class StoredModel(Record):
    name: str
    revision: str
    licence: str
    size: int
    stored: Literal["yes", "partly", "no"]
    source: str


def _pins(names: Sequence[str]) -> list[Pin]:
    """`official` and `small` stand for the models that WER and SIM need."""
    return [pin_named(name) for name in dict.fromkeys(name for word in names for name in _SETS.get(word, [word]))]


def list_models() -> list[StoredModel]:
    store = ModelStore()
    return [
        StoredModel(
            name=pin.name,
            revision=pin.revision,
            licence=pin.licence,
            size=sum(file.size for file in pin.files.values()),
            stored="no"
            if (lacks := len(store.missing(every_file([pin])))) == len(pin.files)
            else "partly"
            if lacks
            else "yes",
            source=pin.address_of(pin.weights),
        )
        for pin in all_pins().values()
    ]


def fetch_models(names: Sequence[str] = (), folder: PathLike | None = None, progress: Progress = QUIET) -> list[str]:
    """Fetch or repair these models, from their sources or from a folder. Returns their names.

    With none named: the official models or, given a folder, those whose weights it holds.
    """
    pins = _pins(names or ["official"]) if names or folder is None else pins_in(Path(folder), all_pins().values())
    ModelStore(progress=progress).fetch(every_file(pins), None if folder is None else Path(folder))
    return [pin.name for pin in pins]


def verify_models(names: Sequence[str] = (), progress: Progress = QUIET) -> list[str]:
    """Hash these models or, with none named, every stored file. Returns the names of those that are whole."""
    store, pins = ModelStore(progress=progress), _pins(names or list(all_pins()))
    store.verify(every_file(pins))
    missing = store.missing(every_file(pins))
    if names and missing:
        paths = listing(str(store.path_of(pin, name)) for pin, name in missing)
        raise OutOfReach(
            f"Model files are missing:{paths}\nGet them with: speech-harness models fetch {' '.join(names)}"
        )
    return [pin.name for pin in pins if all(pin is not other for other, _ in missing)]
