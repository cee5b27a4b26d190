"""The rows to generate: read from a manifest's lists or from one list, with the files that each names."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.arguments import Names, PathLike, as_path
from harness.bundle.generation import GeneratedSet
from harness.bundle.rules.tables import LANGUAGES
from harness.errors import BadInput
from harness.evaluation.preflight import read_lists
from harness.inputs.columns import parse_columns
from harness.inputs.data_folder import DataFolder, absolute
from harness.inputs.list_lines import LineFault
from harness.inputs.listed_files import ListedFiles
from harness.inputs.manifests import shipped_manifests
from harness.inputs.utterances import Utterance, UtteranceList, read_list
from harness.locating.evaluation import open_evaluation

GIVEN_FILES = ("prompt", "source")
"""The files that a system gets. A list's `reference` is the answer, and is never passed on."""

_MOST_NAME_BYTES = 250


@dataclass(frozen=True)
class ListedRow:
    set: str | None
    utterance: Utterance
    prompt_text: str | None
    files: dict[str, Path]  # By kind. Only those of GIVEN_FILES go to the system.


@dataclass(frozen=True)
class ListedSet:
    record: GeneratedSet
    rows: Sequence[ListedRow]


@dataclass(frozen=True)
class ListReading:
    """How to read a list that has no manifest."""

    language: str | None = None
    columns: str | Mapping[str, str] | None = None
    list_format: str | None = None


def is_manifest(manifest_or_list: PathLike) -> bool:
    return str(manifest_or_list) in shipped_manifests() or Path(manifest_or_list).suffix.lower() in (".yaml", ".yml")


def read_sets(
    manifest_or_list: PathLike, data: PathLike | None, sets: Names | None, reading: ListReading
) -> list[ListedSet]:
    path = as_path(manifest_or_list, "The manifest or list")
    if not is_manifest(path):
        if sets:
            raise BadInput(f"--sets picks from a manifest, and {path} is a list. Leave it out.")
        return [_read_one_list(path, data, reading)]
    if reading != ListReading():
        raise BadInput("--language, --columns and --list-format are for a list. A manifest has keys for them.")
    evaluation = open_evaluation(path, data, (), sets)
    listed_sets = []
    for name, utterances in read_lists(evaluation.manifest, evaluation.data).items():
        list_path = evaluation.data.locate(evaluation.manifest.lists[name].utterances)
        listed_sets.append(listed_set(name, utterances, list_path, evaluation.data))
    return listed_sets


def _read_one_list(path: Path, data: PathLike | None, reading: ListReading) -> ListedSet:
    """As for `score`: with no data folder given, the list may name files anywhere."""
    if not path.exists():
        raise BadInput(f"{path}: no such file. Give a list, a manifest, or one of: {', '.join(shipped_manifests())}.")
    path = absolute(path)
    columns = parse_columns(reading.columns or {})
    utterances = read_list(path, reading.language, LANGUAGES, False, columns=columns, list_format=reading.list_format)
    if data is None:
        return listed_set(None, utterances, path, DataFolder.at(path.parent), Path.cwd())
    return listed_set(None, utterances, path, DataFolder.at(as_path(data, "--data")))


def listed_set(
    name: str | None,
    utterances: UtteranceList,
    path: Path,
    data: DataFolder,
    working_folder: Path | None = None,
    kinds: Collection[str] = GIVEN_FILES,
) -> ListedSet:
    finder = ListedFiles(path, data, [working_folder] if working_folder else [])
    locations: dict[str, Path] = {}
    rows = []
    for entry in utterances.entries:
        if any(len(part.encode()) > _MOST_NAME_BYTES for part in entry.utterance.id.split("/")):
            raise LineFault(path, entry.line, f"the ID is too long for a file's name: over {_MOST_NAME_BYTES} bytes")
        given = {kind: entry.paths[kind] for kind in kinds if kind in entry.paths}
        for kind, written in given.items():
            if kind in entry.embedded:
                locations[written] = utterances.unpack_audio() / written
            if written in locations:
                continue
            if not (working_folder or finder.is_inside_data(written)):
                raise LineFault(
                    path, entry.line, f"{written} lies outside the data folder. Give a --data that holds it"
                )
            locations[written] = finder.find(written).location
        files = {kind: locations[written] for kind, written in given.items()}
        rows.append(ListedRow(name, entry.utterance, entry.prompt_text, files))
    return ListedSet(GeneratedSet(name=name, sha256=utterances.sha256, rows=len(rows)), rows)
