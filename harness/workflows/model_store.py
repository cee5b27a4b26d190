"""`models list`, `fetch` and `verify`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from harness.arguments import Names, PathLike, as_list
from harness.bundle.pins import HUGGING_FACE, Pin, all_pins
from harness.bundle.rules.tables import PROTOCOLS, ROLES
from harness.errors import OutOfReach, listing
from harness.files import sha256_json
from harness.installation import require_whole_install
from harness.models.store.hub_pins import hub_pin, stored_hub_pins
from harness.models.store.model_store import ModelStore, every_file, pin_named, pins_in
from harness.models.store.origins import address_of
from harness.progress import QUIET, Progress
from harness.records import Record

_SETS = {
    "official": [
        *(ROLES[role].official for role in ("asr", "asr-zh", "speaker")),
        *PROTOCOLS["lemas/1"].models.values(),
    ],
    "small": [role.small for role in ROLES.values() if role.small],
}


class StoredModel(Record):
    name: str
    revision: str
    licence: str
    size: int
    stored: Literal["yes", "partly", "no"]
    source: str


def _pins(names: Sequence[str], ask_again: bool = False) -> list[Pin]:
    """`official` and `small` stand for the models that WER and SIM need."""
    distinct = dict.fromkeys(name for word in names for name in _SETS.get(word, [word]))
    return [hub_pin(name, ask_again) if name.startswith(HUGGING_FACE) else pin_named(name) for name in distinct]


def _every_pin() -> list[Pin]:
    return [*all_pins().values(), *stored_hub_pins().values()]


def _stored(pin: Pin) -> Literal["yes", "partly", "no"]:
    lacking = len(ModelStore().missing(every_file([pin])))
    if lacking == len(pin.files):
        return "no"
    return "partly" if lacking else "yes"


def list_models() -> list[StoredModel]:
    return [
        StoredModel(
            name=pin.name,
            revision=pin.revision,
            licence=pin.licence,
            size=sum(file.size for file in pin.files.values()),
            stored=_stored(pin),
            source=address_of(pin, pin.weights),
        )
        for pin in _every_pin()
    ]


def fetch_models(names: Names = (), folder: PathLike | None = None, progress: Progress = QUIET) -> list[str]:
    """Fetch or repair these models, from their sources or from a folder. Returns their names.

    With none named: the official models or, given a folder, those whose weights it holds. A model named as
    `hf:OWNER/NAME` moves to its newest commit.
    """
    require_whole_install()
    names = as_list(names)
    if names or folder is None:
        pins = _pins(names or ["official"], ask_again=folder is None)
    else:
        pins = pins_in(Path(folder), _every_pin())
    ModelStore(progress=progress).fetch(every_file(pins), None if folder is None else Path(folder))
    for pin in pins:
        if pin.name.startswith(HUGGING_FACE):
            spec = f'{{name: "{pin.name}", sha256: {sha256_json(pin.editions[-1].identity)}}}'
            progress.note(f"To pin it in a manifest, give its role under `models` as: {spec}")
    return [pin.name for pin in pins]


def verify_models(names: Names = (), progress: Progress = QUIET) -> list[str]:
    """Hash these models or, with none named, every stored file. Returns the names of those that are whole."""
    names = as_list(names)
    store = ModelStore(progress=progress)
    pins = _pins(names) if names else _every_pin()
    store.verify(every_file(pins))
    missing = store.missing(every_file(pins))
    if names and missing:
        paths = listing(str(store.path_of(pin, name)) for pin, name in missing)
        raise OutOfReach(
            f"Model files are missing:{paths}\nGet them with: speech-harness models fetch {' '.join(names)}"
        )
    return [pin.name for pin in pins if all(pin is not other for other, _ in missing)]
