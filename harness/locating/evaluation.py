"""A manifest as the command line changed it, with the folders where its files lie."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from harness.arguments import Names, PathLike, as_list, as_path, split_names
from harness.bundle.manifest import Manifest, parse_document, parse_manifest
from harness.errors import BadInput
from harness.inputs.columns import Columns, parse_columns
from harness.inputs.data_folder import DataFolder, absolute
from harness.inputs.manifests import ManifestFile, manifest_text, read_manifest
from harness.inputs.system_folders import ID, SET, WILDCARD
from harness.locating.each_system import expand_systems
from harness.locating.systems import (
    RECORDINGS,
    SYSTEM,
    at_home,
    folders_in_set,
    parse_system_folders,
    start_of_given,
    without_sets,
)
from harness.records import Record

_EVERY_TAKE = "take-*"


class Evaluation(Record):
    """A manifest, and where the files that it names lie."""

    manifest_text: str
    manifest: Manifest
    data: DataFolder
    checksums: Path | None = None
    with_every_set: Manifest | None = None  # The manifest before --sets took some of its sets away.
    given_folders: dict[str, list[str]] = {}  # By system. Where they lie is not recorded, since it could name the user.
    passed_over: list[str] = []  # What {system} matched that lacks the rest of its pattern.
    given_from: Path | None = None  # Where a relative one of those starts, if not at the data folder.
    working_folder: Path | None = None  # With no data folder given, a list may name files anywhere, also from here.

    def list_path(self, set_name: str | None) -> Path:
        return self.data.locate(self.manifest.lists[set_name].utterances)


def open_evaluation(
    manifest: PathLike,
    data: PathLike | None = None,
    systems: Names = (),
    sets: Names | None = None,
    columns: str | Columns | None = None,
) -> Evaluation:
    return evaluation_of(read_manifest(as_path(manifest, "The manifest")), data, systems, sets, columns)


def evaluation_of(
    file: ManifestFile,
    data: PathLike | None,
    systems: Names = (),
    sets: Names | None = None,
    columns: str | Columns | None = None,
) -> Evaluation:
    """`systems` and `columns` replace the manifest's, and `sets` picks some of its sets.

    A manifest that ships has no data beside it, so its paths start at the current folder.
    """
    folder = absolute(file.path).parent
    root = Path.cwd() if file.is_shipped else folder
    if data is not None:
        root = as_path(data, "--data")
    if not root.is_dir():
        raise BadInput(f"{root}: no such folder. Give --data the folder that holds the manifest's list.")
    text = file.text
    manifest = file.manifest
    given = parse_system_folders(as_list(systems))
    start = start_of_given([folder for folders in given.values() for folder in folders], absolute(root))
    passed_over: list[str] = []
    by_pattern = {name: spec.takes for name, spec in manifest.systems.items() if SYSTEM in name}
    if given or sets or columns or by_pattern:
        document = parse_document(text, file.path)
        if columns:
            _replace_columns(document, parse_columns(columns))
        if sets:
            _keep_sets(document, split_names(sets) or [])
            left_out = manifest.sets.keys() - document["sets"].keys()
            given = {name: without_sets(folders, left_out) for name, folders in given.items()}
        expanded = expand_systems(given or by_pattern, list(document.get("sets", {})), start)
        passed_over = expanded.passed_over
        if given:
            given = expanded.systems
            _replace_systems(document, given)
        elif by_pattern:
            named = {name: spec for name, spec in document["systems"].items() if name not in by_pattern}
            if twice := named.keys() & expanded.systems.keys():
                raise BadInput(f"{file.path}: {SYSTEM} matches {min(twice)}, and another system has that name.")
            document["systems"] = named | expanded.systems
        text = manifest_text(document)
        manifest = parse_manifest(text, file.path)
    return Evaluation(
        manifest_text=text,
        manifest=manifest,
        data=DataFolder.at(root),
        checksums=folder / manifest.checksums if manifest.checksums else None,
        with_every_set=file.manifest if sets else None,
        given_folders=given,
        passed_over=passed_over,
        given_from=None if start == absolute(root) else start,
    )


def evaluation_of_folder(
    utterances: PathLike,
    audio: PathLike,
    language: str | None,
    protocol: str,
    name: str,
    data: PathLike | None,
    columns: str | Columns | None = None,
    list_format: str | None = None,
) -> Evaluation:
    """For one system and one list, with no manifest."""
    list_path = absolute(as_path(utterances, "The list"))
    folder = at_home(str(as_path(audio, "The audio")))
    if folder in RECORDINGS:  # Here it is the name of a folder.
        folder = f"./{folder}"
    if not list_path.exists():
        raise BadInput(f"{utterances}: no such file. Check the path.")
    if not (Path(folder).is_dir() or any(part in folder for part in (WILDCARD, ID, SYSTEM))):
        raise BadInput(f"{audio}: no such folder. Give the folder that holds ID.wav for each row of the list.")
    data_folder = DataFolder.at(list_path.parent if data is None else as_path(data, "--data"))
    if (list_name := data_folder.name_of(list_path)) is None:
        raise BadInput(f"--data {data} must hold {utterances}.")
    document = {
        "format": 1,
        "name": name,
        "protocol": protocol,
        "utterances": list_name,
        "language": language,
        "columns": parse_columns(columns or {}),
        "list_format": list_format,
    }
    expanded = expand_systems({SYSTEM if SYSTEM in folder else name.strip(): [folder]}, [], Path.cwd())
    _replace_systems(document, expanded.systems)
    text = manifest_text(document)
    return Evaluation(
        manifest_text=text,
        manifest=parse_manifest(text, "score"),
        data=data_folder,
        given_folders=expanded.systems,
        passed_over=expanded.passed_over,
        given_from=Path.cwd(),
        working_folder=Path.cwd() if data is None else None,
    )


def _keep_sets(document: dict[str, Any], names: Sequence[str]) -> None:
    sets = document.get("sets", {})
    if unknown := [name for name in names if name not in sets]:
        raise BadInput(f"--sets: the manifest has no set {unknown[0]}. It has: {', '.join(sets) or 'none'}.")
    document["sets"] = {name: spec for name, spec in sets.items() if name in names}
    for key in ("exclude", "claims"):
        document[key] = [entry for entry in document.get(key, []) if entry.get("set") in (None, *names)]


def _replace_columns(document: dict[str, Any], columns: Columns) -> None:
    document["columns"] = columns
    for spec in document.get("sets", {}).values():
        spec.pop("columns", None)


def _replace_systems(document: dict[str, Any], given: Mapping[str, Sequence[str]]) -> None:
    """Each is recorded under a folder of its own name."""
    document["systems"] = {}
    set_names = list(document.get("sets", {}))
    used = set()
    for number, (name, folders) in enumerate(given.items(), 1):
        folder_name = re.sub(r"[^\w.+-]|^\.", "_", name)
        parts = [f"{folder_name}.{number}" if folder_name in used else folder_name]
        used.add(folder_name)
        if set_names:
            parts.append(SET)
        if _has_takes(folders, set_names):
            parts.append(_EVERY_TAKE)
        if folders and folders[0] in RECORDINGS:
            document["systems"][name] = {"recordings": RECORDINGS[folders[0]]}
        else:
            document["systems"][name] = "/".join(parts)
    document["exclude"] = [rule for rule in document.get("exclude", []) if rule.get("system") in (None, *given)]
    document["generation"] = {name: how for name, how in document.get("generation", {}).items() if name in given}


def _has_takes(folders: Sequence[str], set_names: Sequence[str]) -> bool:
    if any(WILDCARD in folder for folder in folders):
        return True
    return any(len(folders_in_set(folders, name, set_names)) > 1 for name in (None, *set_names))


def recorded_place(evaluation: Evaluation, system: str, set_name: str | None, take: int, takes: int) -> str:
    """The folder under which a bundle names a take that the command line gave."""
    (written,) = evaluation.manifest.systems[system].takes
    folder = written.replace(SET, set_name or SET).removesuffix(f"/{_EVERY_TAKE}")
    if written.endswith(_EVERY_TAKE) or takes > 1:
        return f"{folder}/take-{take}"
    return folder
