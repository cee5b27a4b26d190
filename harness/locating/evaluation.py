"""A manifest as the command line changed it, with the folders where its files lie."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from harness.arguments import Names, PathLike, as_list, as_path, split_names
from harness.bundle.manifest import Manifest, parse_document, parse_manifest
from harness.errors import BadInput
from harness.inputs.data_folder import DataFolder, absolute
from harness.inputs.manifests import ManifestFile, manifest_text, read_manifest
from harness.inputs.system_folders import SET, has_wildcard
from harness.records import Record

EVERY_TAKE = "take-*"


class Evaluation(Record):
    """A manifest, and where the files that it names lie."""

    manifest_text: str
    manifest: Manifest
    data: DataFolder
    checksums: Path | None = None
    given_folders: dict[str, str] = {}  # By system. Where they lie is not recorded, since it could name the user.
    working_folder: Path | None = None  # With no data folder given, a list may name files anywhere, also from here.


def open_evaluation(
    manifest: PathLike, data: PathLike | None = None, systems: Names = (), sets: Names | None = None
) -> Evaluation:
    return evaluation_of(read_manifest(as_path(manifest, "The manifest")), data, systems, sets)


def evaluation_of(
    file: ManifestFile, data: PathLike | None, systems: Names = (), sets: Names | None = None
) -> Evaluation:
    """`systems` replace the manifest's, and `sets` picks some of its sets. One that ships has no data beside it."""
    folder = absolute(file.path).parent
    root = Path.cwd() if file.is_shipped else folder
    if data is not None:
        root = as_path(data, "--data")
    if not root.is_dir():
        raise BadInput(f"{root}: no such folder. Give --data the folder that holds the manifest's list.")
    text, folders = file.text, parse_systems(as_list(systems))
    if folders or sets:
        document = parse_document(text, file.path)
        if sets:
            _keep_sets(document, split_names(sets) or [])
        if folders:
            _replace_systems(document, folders)
        text = manifest_text(document)
    manifest = parse_manifest(text, file.path)
    checksums = folder / manifest.checksums if manifest.checksums else None
    given = {name: _at_home(path) for name, path in folders.items() if not manifest.systems[name].recordings}
    return Evaluation(
        manifest_text=text, manifest=manifest, data=DataFolder.at(root), checksums=checksums, given_folders=given
    )


def evaluation_of_folder(
    utterances: PathLike, audio: PathLike, language: str | None, protocol: str, name: str, data: PathLike | None
) -> Evaluation:
    """For one system and one list, with no manifest."""
    list_path, folder = absolute(as_path(utterances, "The list")), absolute(_at_home(str(as_path(audio, "The audio"))))
    if not list_path.exists():
        raise BadInput(f"{utterances}: no such file. Check the path.")
    if not (folder.is_dir() or has_wildcard(str(folder)) or "{id}" in str(folder)):
        raise BadInput(f"{audio}: no such folder. Give the folder that holds ID.wav for each row of the list.")
    data_folder = DataFolder.at(list_path.parent if data is None else as_path(data, "--data"))
    if (list_name := data_folder.name_of(list_path)) is None:
        raise BadInput(f"--data {data} must hold {utterances}.")
    document = {"format": 1, "name": name, "protocol": protocol, "utterances": list_name, "language": language}
    _replace_systems(document, {name: str(folder)})
    text = manifest_text(document)
    return Evaluation(
        manifest_text=text,
        manifest=parse_manifest(text, "score"),
        data=data_folder,
        given_folders={name.strip(): str(folder)},
        working_folder=Path.cwd() if data is None else None,
    )


def _at_home(path: str) -> str:
    """A shell leaves `~` alone after NAME=."""
    return os.path.expanduser(path)  # noqa: PTH111


def parse_systems(written: Sequence[str], folder_is_optional: bool = False) -> dict[str, str]:
    systems = {}
    for text in written:
        name, equals, folder = (part.strip(" ") for part in text.partition("="))
        if not name or name in systems or not (folder or (folder_is_optional and not equals)):
            raise BadInput(f"--system {text}: give each name once, as NAME=FOLDER. Quote a pattern that has a *.")
        systems[name] = _at_home(folder)
    return systems


def _keep_sets(document: dict[str, Any], names: Sequence[str]) -> None:
    sets = document.get("sets", {})
    if unknown := [name for name in names if name not in sets]:
        raise BadInput(f"--sets: the manifest has no set {unknown[0]}. It has: {', '.join(sets) or 'none'}.")
    document["sets"] = {name: spec for name, spec in sets.items() if name in names}
    for key in ("exclude", "claims"):
        document[key] = [entry for entry in document.get(key, []) if entry.get("set") in (None, *names)]


def _replace_systems(document: dict[str, Any], folders: Mapping[str, str]) -> None:
    """Each is recorded under a folder of its own name."""
    document["systems"], labels = {}, set()
    for number, (name, folder) in enumerate(folders.items(), 1):
        label = re.sub(r"[^\w.+-]|^\.", "_", name)
        parts = [f"{label}.{number}" if label in labels else label]
        labels.add(label)
        if document.get("sets"):
            parts.append(SET)
        if has_wildcard(folder) and not Path(folder).is_dir():
            parts.append(EVERY_TAKE)
        is_recording = folder in ("@reference", "@source")
        document["systems"][name] = {"recordings": folder[1:]} if is_recording else "/".join(parts)
    document["exclude"] = [rule for rule in document.get("exclude", []) if rule.get("system") in (None, *folders)]
    document["generation"] = {name: how for name, how in document.get("generation", {}).items() if name in folders}
