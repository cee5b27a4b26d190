"""Writes the checksums of a manifest's inputs."""

from pathlib import Path

from harness.bundle.manifest import parse_manifest
from harness.errors import BadInput
from harness.evaluation.preflight import input_hashes, preflight
from harness.evaluation.request import Selection
from harness.files import format_checksums
from harness.inputs.checksums import read_checksums
from harness.inputs.dataset import inspect_rows_with_cache
from harness.inputs.manifests import ManifestFile, require_fitting_size
from harness.inputs.ratings import RatingsFiles
from harness.locating.evaluation import Evaluation
from harness.progress import Progress
from harness.records import Record
from harness.writing import write_atomically

_DEFAULT_CHECKSUMS = "inputs.sha256"


class Pinned(Record):
    path: Path
    files: int
    changed: list[str]
    missing: list[str]


def pin_inputs(file: ManifestFile, evaluation: Evaluation, progress: Progress) -> Pinned:
    found = preflight(evaluation, Selection(), progress, every_file=True, with_models=False)
    rated = RatingsFiles.read(evaluation.manifest.ratings, evaluation.data)
    hashes, _ = input_hashes(evaluation, found, inspect_rows_with_cache(found.located, progress), rated)
    present = {path: digest for path, digest in hashes.items() if digest}
    path = evaluation.checksums or file.path.with_name(_DEFAULT_CHECKSUMS)
    if evaluation.checksums is None and path.exists():  # It may be another manifest's.
        path = file.path.with_name(f"{file.path.name}.sha256")
    before = read_checksums(path) if path.exists() else {}
    text = file.text if evaluation.checksums else _naming_checksums(file, path.name)
    write_atomically(path, format_checksums(present).encode())
    if text != file.text:
        write_atomically(file.path, text.encode())
    changed = sorted(name for name in before if present.get(name) != before[name])
    return Pinned(path=path, files=len(present), changed=changed, missing=sorted(hashes.keys() - present.keys()))


def _naming_checksums(file: ManifestFile, name: str) -> str:
    """Adds a line, so that the user's comments and layout stay."""
    end = "\r\n" if "\r\n" in file.text else "\n"
    text = f"{file.text}{'' if file.text.endswith(end) else end}checksums: {name}{end}"
    require_fitting_size(text)
    try:
        if parse_manifest(text, file.path) == file.manifest.model_copy(update={"checksums": name}):
            return text
    except BadInput:
        pass
    raise BadInput(f"{file.path}: add `checksums: {name}` to it, and run pin again.")
