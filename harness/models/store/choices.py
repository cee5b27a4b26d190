"""From the names that a user or a protocol gives to verified files on disk."""

import shlex
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.bundle.model_spec import ModelSpec
from harness.bundle.pins import HUGGING_FACE, LOCAL_MODEL, ModelFile, ModelRecord, Pin, all_pins
from harness.bundle.provenance import LicenceNote
from harness.bundle.rules.tables import ROLES
from harness.errors import BadInput, CheckFailed, OutOfReach
from harness.models.languages import knows_language
from harness.models.store.hub_pins import COMMIT, HUB_MODEL, REPOSITORY, hub_pin
from harness.models.store.model_store import FilesOutOfReach, ModelStore, Wanted, pin_named
from harness.models.store.origins import address_of
from harness.models.store.transformers_layout import Layout, layout_of

OWN_FILE = "supplied by the user"


@dataclass(frozen=True)
class ModelChoice:
    """A pin, with the user's own weights in its place if there is a path; or a Hugging Face model."""

    name: str
    path: Path | None = None
    own_pin: Pin | None = field(default=None, compare=False)  # Of an `hf:` model. That of a folder has no files.
    has_small_stand_in: bool = field(default=False, compare=False)  # Whether `--models small` would replace it.
    required_sha256: str | None = None  # From the manifest.

    def __str__(self) -> str:
        if self.name == LOCAL_MODEL:
            return f"{HUGGING_FACE}{self.path}"
        return f"{self.name}@{self.path}" if self.path else self.name

    @property
    def pin(self) -> Pin:
        return self.own_pin or pin_named(self.name)

    @property
    def weights_bytes(self) -> int:
        """The size of the pinned weights, or 0 where the user's own file could hold more than weights."""
        return 0 if self.path else self.pin.files[self.pin.weights].size

    def own_files(self) -> dict[str, Path]:
        """A file stands in for the pin's weights; a folder, for each of the pin's files that it holds."""
        if self.path is None:
            return {}
        if self.name == LOCAL_MODEL:
            layout = _layout_of_folder(self.path)
            return {name: self.path / name for name in (*layout.weights, *layout.side_files)}
        if self.path.is_file():
            return {self.pin.weights: self.path}
        if not (self.path / self.pin.weights).is_file():
            raise BadInput(f"{self.path}: expected a weights file, or a folder that holds {self.pin.weights}.")
        return {name: self.path / name for name in self.pin.files if (self.path / name).is_file()}

    def lacks(self, language: str) -> bool:
        """Known before any weights are fetched or loaded."""
        files = self.paths_in(ModelStore()) if self.own_pin else self.own_files()
        if language in self.pin.lacks_languages and "generation_config.json" not in files:
            return True
        at_hand = {name: path for name, path in files.items() if path.is_file()}
        return not knows_language(self.pin.architecture, at_hand, language)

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
    """Each as `ROLE=NAME`, `ROLE=NAME@PATH` or `ROLE=hf:...`. The first use of a model on the Hub pins it."""
    choices = {}
    for text in written:
        role, _, model = text.partition("=")
        name, at, path = model.partition("@")
        if text in ("small", "official"):
            raise BadInput(f"--model {text}: did you mean --models {text}? --model names one model, as ROLE=NAME.")
        if not (role and name) or (at and not path) or role in choices:
            raise BadInput(
                f"--model {text}: give each role once, as ROLE=NAME, ROLE=NAME@PATH or ROLE=hf:OWNER/NAME, "
                "like asr=whisper-small."
            )
        if role not in ROLES:
            raise BadInput(f"--model: there is no role {role}. The roles are: {', '.join(ROLES)}.")
        if model.startswith(HUGGING_FACE):
            choices[role] = _hugging_face_choice(model)
        else:
            choices[role] = ModelChoice(pin_named(name).name, Path(path).expanduser().absolute() if at else None)
    return choices


def _hugging_face_choice(written: str) -> ModelChoice:
    """As in transformers, a folder comes before a repository of the same name. A revision always means the Hub."""
    on_hub = HUB_MODEL.fullmatch(written)
    place = written.removeprefix(HUGGING_FACE)
    folder = Path(place).expanduser().absolute()
    if on_hub and (on_hub["revision"] or not folder.is_dir()):
        return _hub_choice(written)
    if not (place and folder.is_dir()):
        raise BadInput(f"{written}: give a model's folder, or hf:OWNER/NAME with an optional @REVISION.")
    layout = _layout_of_folder(folder)
    pin = Pin(
        name=LOCAL_MODEL,
        architecture=layout.architecture,
        origin={},
        revision="",
        licence="not stated",
        licence_note="",
        hashes_from="the files",
        weights=layout.weights[0],
        files={},
    )
    return ModelChoice(LOCAL_MODEL, folder, pin)


def _hub_choice(written: str) -> ModelChoice:
    pin = hub_pin(written)
    return ModelChoice(pin.name, own_pin=pin)


def _layout_of_folder(folder: Path) -> Layout:
    names = [path.name for path in folder.iterdir() if path.is_file()]
    return layout_of(str(folder), names, folder.joinpath)


def with_manifest_models(specs: Mapping[str, ModelSpec], chosen: Mapping[str, ModelChoice]) -> dict[str, ModelChoice]:
    """`--model` replaces the manifest's name for a role, and must still have its hash. This may ask the Hub."""
    choices = dict(chosen)
    for role, spec in specs.items():
        if role not in ROLES:
            raise BadInput(f"The manifest's `models`: there is no role {role}. The roles are: {', '.join(ROLES)}.")
        if role in chosen:
            choice = chosen[role]
        elif spec.name is None:
            raise BadInput(f"The manifest pins {role} only by its hash. Give its files with --model {role}=hf:FOLDER.")
        elif spec.name.startswith(HUGGING_FACE):
            choice = _hub_choice(spec.name)
        else:
            choice = ModelChoice(pin_named(spec.name).name)
        choices[role] = replace(choice, required_sha256=spec.sha256)
    return choices


def as_options(choices: Mapping[str, ModelChoice]) -> list[str]:
    return [word for role, choice in choices.items() for word in ("--model", f"{role}={choice}")]


def recorded_choice(role: str, record: ModelRecord) -> ModelChoice:
    """The choice of one of our own pins. Any other model that a bundle names must be asked for by its reader."""
    option = model_option(role, record)
    if record.is_pinned:
        return ModelChoice(record.name)
    if _hub_name(record):
        raise OutOfReach(
            f"The bundle's {role} is a model from the Hugging Face Hub, which is fetched only if you ask for it. "
            f"To fetch the same files, add {option}"
        )
    raise OutOfReach(f"The author's own weights served as {role}. Get them, and add {option}")


def model_option(role: str, record: ModelRecord) -> str:
    """For a shell. A stranger wrote the record, so only what has the form of a name gets into it."""
    if role not in ROLES:
        raise CheckFailed("The bundle records a model for a role that does not exist.")
    if record.name in all_pins():
        model = record.name if record.is_pinned else f"{record.name}@PATH"
    else:
        model = _hub_name(record) or f"{HUGGING_FACE}FOLDER"
    return shlex.join(["--model", f"{role}={model}"])


def _hub_name(record: ModelRecord) -> str | None:
    is_repository = record.is_hugging_face and REPOSITORY.fullmatch(record.name.removeprefix(HUGGING_FACE))
    return f"{record.name}@{record.revision}" if is_repository and COMMIT.fullmatch(record.revision or "") else None


def licence_note(record: ModelRecord) -> LicenceNote:
    if record.is_hugging_face:
        return LicenceNote(covers=f"model {record.name}", licence="not checked", note="The user chose this model.")
    pin = pin_named(record.name)
    return LicenceNote(covers=f"model {pin.name}", licence=pin.licence, note=pin.licence_note)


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
        is_pinned = name in pin.files and hashes[path] in pin.files[name].accepted
        source = address_of(pin, name) if is_pinned else OWN_FILE
        files[name] = ModelFile(size=path.stat().st_size, sha256=hashes[path], source=source)
    revision = None if any(file.source == OWN_FILE for file in files.values()) else pin.revision
    name = pin.name.removesuffix(f"@{pin.revision}")
    record = ModelRecord(name=name, edition=len(pin.editions), revision=revision, files=files)
    if choice.required_sha256 not in (None, record.sha256):
        raise CheckFailed(
            f"{choice} is not the model that the manifest pins: its files have the hash {record.sha256}, and the "
            f"manifest has {choice.required_sha256}. Give the pinned model, or change the manifest's `models`."
        )
    return Model(choice, record, paths)
