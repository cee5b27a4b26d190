"""From the names that a user or a protocol gives to verified files on disk."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from harness.bundle.pins import ModelFile, ModelRecord, Pin
from harness.errors import BadInput, OutOfReach
from harness.models.store.model_store import FilesOutOfReach, ModelStore, Wanted, pin_named
from harness.models.store.origins import address_of

OWN_FILE = "supplied by the user"


@dataclass(frozen=True)
class ModelChoice:
    """A pin, with the user's own weights in its place if there is a path."""

    name: str
    path: Path | None = None
    has_small_stand_in: bool = field(default=False, compare=False)  # Whether `--models small` would replace it.

    def __str__(self) -> str:
        return f"{self.name}@{self.path}" if self.path else self.name

    @property
    def pin(self) -> Pin:
        return pin_named(self.name)

    @property
    def weights_bytes(self) -> int:
        """The size of the pinned weights, or 0 where the user's own file could hold more than weights."""
        return 0 if self.path else self.pin.files[self.pin.weights].size

    def own_files(self) -> dict[str, Path]:
        """A file stands in for the pin's weights; a folder, for each of the pin's files that it holds."""
        if self.path is None:
            return {}
        if self.path.is_file():
            return {self.pin.weights: self.path}
        if not (self.path / self.pin.weights).is_file():
            raise BadInput(f"{self.path}: expected a weights file, or a folder that holds {self.pin.weights}.")
        return {name: self.path / name for name in self.pin.files if (self.path / name).is_file()}

    def lacks(self, language: str) -> bool:
        """Known before any file is fetched or loaded."""
        if own := self.own_files().get("generation_config.json"):
            try:
                return f"<|{language}|>" not in json.loads(own.read_bytes()).get("lang_to_id", {})
            except (ValueError, AttributeError):
                raise BadInput(f"{own}: not a model's JSON settings. Check the path given to --model.") from None
        return language in self.pin.lacks_languages

    def paths_in(self, store: ModelStore) -> dict[str, Path]:
        return {name: store.path_of(self.pin, name) for name in self.pin.files} | self.own_files()

    def stored_files(self) -> list[Wanted]:
        own = self.own_files()
        return [Wanted(self.pin, name) for name in self.pin.files if name not in own]


@dataclass(frozen=True)
class Model:
    choice: ModelChoice
    record: ModelRecord
    paths: Mapping[str, Path]


def parse_choices(written: Iterable[str]) -> dict[str, ModelChoice]:
    """Each as `ROLE=NAME` or `ROLE=NAME@PATH`."""
    choices = {}
    for text in written:
        role, _, rest = text.partition("=")
        name, at, path = rest.partition("@")
        if not (role and name) or (at and not path) or role in choices:
            raise BadInput(
                f"--model {text}: give each role once, as ROLE=NAME or ROLE=NAME@PATH, like asr=whisper-small."
            )
        choices[role] = ModelChoice(pin_named(name).name, Path(path).expanduser().absolute() if at else None)
    return choices


def as_options(choices: Mapping[str, ModelChoice]) -> list[str]:
    return [word for role, choice in choices.items() for word in ("--model", f"{role}={choice}")]


def provide_models(choices: Mapping[str, ModelChoice], store: ModelStore) -> dict[str, Model]:
    """Fetch what is missing and hash every file."""
    distinct = dict.fromkeys(choices.values())
    try:
        hashes = store.provide([file for choice in distinct for file in choice.stored_files()])
    except FilesOutOfReach as error:
        raise OutOfReach(f"{error}{_advice_on_stand_ins(distinct, error.models)}") from None
    hashes |= store.hashes_of([path for choice in distinct for path in choice.own_files().values()])
    models = {choice: _model(choice, store, hashes) for choice in distinct}
    return {role: models[choice] for role, choice in choices.items()}


def _advice_on_stand_ins(choices: Iterable[ModelChoice], out_of_reach: Collection[str]) -> str:
    replaceable = [choice.name for choice in choices if choice.has_small_stand_in and choice.name in out_of_reach]
    if not replaceable:
        return ""
    return (
        f"\nTo try the tool without {' and '.join(replaceable)}, use --models small; "
        "its numbers are not comparable with published ones."
    )


def _model(choice: ModelChoice, store: ModelStore, hashes: Mapping[Path, str]) -> Model:
    pin, paths = choice.pin, choice.paths_in(store)
    files = {}
    for name, path in paths.items():
        digest = hashes[path]
        origin = address_of(pin, name) if digest in pin.files[name].accepted else OWN_FILE
        files[name] = ModelFile(size=path.stat().st_size, sha256=digest, source=origin)
    revision = None if any(file.source == OWN_FILE for file in files.values()) else pin.revision
    return Model(choice, ModelRecord(name=pin.name, edition=len(pin.editions), revision=revision, files=files), paths)
