"""Manifests on disk: the user's own, and those that ship."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from harness.bundle.manifest import MOST_MANIFEST_BYTES, ListSpec, Manifest, parse_manifest
from harness.errors import BadInput
from harness.files import SHIPPED, decode_text, read_limited
from harness.inputs.utterances import UtteranceList, read_list


@dataclass(frozen=True)
class ManifestFile:
    manifest: Manifest
    text: str
    path: Path

    @property
    def is_shipped(self) -> bool:
        return self.path.resolve().parent == (SHIPPED / "manifests").resolve()


def read_manifest(path_or_name: Path | str) -> ManifestFile:
    """Read a manifest from a path or, given a bare name such as `lemas`, from those that ship."""
    path = Path(path_or_name)
    if not path.is_file() and str(path) in shipped_manifests():
        path = SHIPPED / "manifests" / f"{path}.yaml"
    if not path.exists():
        raise BadInput(f"{path}: no such manifest. Give a path, or one of: {', '.join(shipped_manifests())}.")
    text = decode_text(read_limited(path, MOST_MANIFEST_BYTES), path)
    return ManifestFile(parse_manifest(text, path), text, path)


def read_list_as(spec: ListSpec, path: Path, languages: Collection[str], compose: bool) -> UtteranceList:
    """Read a list, or someone's own copy of it, in the way that the manifest says."""
    return read_list(path, spec.language, languages, compose, columns=spec.columns, list_format=spec.list_format)


def shipped_manifests() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("manifests/*.yaml"))


def manifest_text(document: dict[str, Any]) -> str:
    """For a manifest that the tool writes or changes. A key with no value is left out."""
    filled = {key: value for key, value in document.items() if value}
    text = yaml.safe_dump(filled, sort_keys=False, allow_unicode=True, width=MOST_MANIFEST_BYTES)
    require_fitting_size(text)
    return text


def require_fitting_size(text: str) -> None:
    """A bundle holds the manifest as it was run, and `verify` refuses one that is past the limit."""
    if len(text.encode()) > MOST_MANIFEST_BYTES:
        raise BadInput(
            f"Written out with this command's changes, the manifest is larger than the limit of "
            f"{MOST_MANIFEST_BYTES / 2**20:g} MiB. Shorten it."
        )
