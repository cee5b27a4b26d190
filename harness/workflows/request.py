"""What to score and with which models, in a form that can cross into the container."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from harness.engine.executor import ExecutorOptions
from harness.engine.plan import ModelSet
from harness.engine.shards import Shard
from harness.errors import BadInput
from harness.inputs.data_folder import DataFolder, absolute
from harness.inputs.manifest import Manifest, ManifestFile, parse_manifest, read_manifest
from harness.installation import SHIPPED
from harness.models.store.choices import ModelChoice, parse_choices
from harness.records import Record

PathLike = Path | str


class Source(Record):
    """A manifest, and where the files that it names lie."""

    manifest_text: str
    manifest: Manifest
    checksums: Path | None
    data: DataFolder


class Selection(Record):
    models: ModelSet = "official"
    metrics: Sequence[str] | None = None
    chosen: Mapping[str, ModelChoice] = {}

    @classmethod
    def parse(cls, models: str, metrics: Sequence[str] | None, model: Sequence[str]) -> "Selection":
        if models != "official" and models != "small":
            raise BadInput(f"--models {models}: give official or small.")
        return cls(models=models, metrics=metrics, chosen=parse_choices(model))


class RunRequest(Record):
    source: Source
    selection: Selection
    executor: ExecutorOptions
    shard: Shard | None = None


def open_source(manifest: PathLike, data: PathLike | None = None, systems: Sequence[str] = ()) -> Source:
    return source_of(read_manifest(manifest), data, systems)


def source_of(file: ManifestFile, data: PathLike | None, systems: Sequence[str] = ()) -> Source:
    """`systems`, each as NAME=FOLDER, replace the manifest's. A manifest that ships has no data beside it."""
    folder = absolute(file.path).parent
    root = Path(data) if data is not None else Path.cwd() if folder == SHIPPED / "manifests" else folder
    if not root.is_dir():
        raise BadInput(f"{root}: no such folder. Give --data the folder that holds {file.manifest.utterances}.")
    data_folder, text, manifest = DataFolder.at(root), file.text, file.manifest
    if systems:
        text = _with_systems(manifest, systems, data_folder).to_yaml()
        manifest = parse_manifest(text, "--system")
    checksums = folder / manifest.checksums if manifest.checksums else None
    return Source(manifest_text=text, manifest=manifest, checksums=checksums, data=data_folder)


def _with_systems(manifest: Manifest, written: Sequence[str], data: DataFolder) -> Manifest:
    systems = {}
    for text in written:
        name, _, folder = text.partition("=")
        path = data.name_of(data.locate(folder))
        if not (name and folder and path) or name in systems:
            raise BadInput(f"--system {text}: give each name once, as NAME=FOLDER, with a folder inside --data.")
        systems[name] = path
    kept = tuple(rule for rule in manifest.exclude if rule.system in (None, *systems))
    return manifest.model_copy(update={"systems": systems, "exclude": kept})
