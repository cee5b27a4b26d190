"""`run` and `score`: verify the inputs and the models, score, and write a bundle."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from harness.bundle.archive import require_free
from harness.bundle.provenance import ListRecord, make_provenance, run_record
from harness.container.launcher import launch
from harness.engine.executor import Executor, ExecutorOptions
from harness.engine.scoring import score_items
from harness.engine.shards import Shard
from harness.errors import BadInput, CheckFailed, listing
from harness.inputs.data_folder import DataFolder, absolute
from harness.inputs.dataset import inspect_items
from harness.inputs.manifest import MANIFEST_FORMAT, ExclusionIndex, Manifest, parse_manifest
from harness.inputs.utterances import read_list
from harness.models.store.choices import Model, ModelChoice, as_options, provide_models
from harness.models.store.model_store import ModelStore
from harness.progress import QUIET, Progress
from harness.protocols import protocol_named
from harness.rows import flag_duplicates
from harness.workflows.bundles import Bundle, assemble, opened, save
from harness.workflows.images import pins_in_image, readable_paths
from harness.workflows.request import PathLike, RunRequest, Selection, Source, open_source
from harness.workflows.survey import RatingsFiles, checksum_mismatches, survey


def run(
    manifest: PathLike,
    out: PathLike | None = None,
    *,
    data: PathLike | None = None,
    systems: Sequence[str] = (),
    models: str = "official",
    metrics: Sequence[str] | None = None,
    model: Sequence[str] = (),
    device: str = "auto",
    precision: str = "fp32",
    cache: bool = True,
    shard: str | None = None,
    ray: str | None = None,
    container: bool = False,
    force: bool = False,
    progress: Progress = QUIET,
) -> Bundle:
    """Score every system of a manifest. With no `out`, the bundle stays in memory."""
    request = RunRequest(
        source=open_source(manifest, data, systems),
        selection=Selection.parse(models, metrics, model),
        executor=ExecutorOptions.parse(device, precision, cache, ray),
        shard=Shard.parse(shard) if shard else None,
    )
    if out is not None:
        require_free(Path(out), force)
    bundle = _in_container(request, manifest, progress) if container else execute(request, progress)
    return bundle if out is None else save(bundle, out, force)


def score(
    utterances: PathLike,
    audio: PathLike,
    out: PathLike | None = None,
    *,
    language: str | None = None,
    protocol: str = "seed-tts",
    name: str | None = None,
    data: PathLike | None = None,
    models: str = "official",
    metrics: Sequence[str] | None = None,
    model: Sequence[str] = (),
    device: str = "auto",
    precision: str = "fp32",
    cache: bool = True,
    shard: str | None = None,
    ray: str | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> Bundle:
    """Score one folder of audio against a list, with no manifest."""
    request = RunRequest(
        source=source_for(utterances, audio, language, protocol, name, data, progress),
        selection=Selection.parse(models, metrics, model),
        executor=ExecutorOptions.parse(device, precision, cache, ray),
        shard=Shard.parse(shard) if shard else None,
    )
    if out is not None:
        require_free(Path(out), force)
    bundle = execute(request, progress)
    return bundle if out is None else save(bundle, out, force)


def source_for(
    utterances: PathLike,
    audio: PathLike,
    language: str | None,
    protocol: str,
    name: str | None,
    data: PathLike | None,
    progress: Progress,
) -> Source:
    list_path, audio_folder = absolute(utterances), absolute(audio)
    entries = read_list(Path(utterances), language, protocol_named(protocol).languages, compose=False).entries
    if not audio_folder.is_dir():
        raise BadInput(f"{audio}: no such folder. Give the folder that holds ID.wav for each row of the list.")
    if data is None:
        named = {path.rpartition("/")[0] for entry in entries for path in entry.paths.values()}
        folder = DataFolder.spanning([list_path.parent, audio_folder, *(list_path.parent / path for path in named)])
        if "" not in folder.roots:
            lines = listing(f"{label}/ is {root}" for label, root in folder.roots.items())
            progress.note(f"To keep this machine's layout private, the bundle's paths begin with these names:{lines}")
    else:
        folder = DataFolder.at(Path(data))
    list_name, audio_name = folder.name_of(list_path), folder.name_of(audio_folder)
    if list_name is None or audio_name is None:
        raise BadInput(f"--data {data} must hold both {utterances} and {audio}.")
    system = name or Path(audio_name).name or "system"
    text = Manifest.model_construct(
        format=MANIFEST_FORMAT,
        name=system,
        protocol=protocol,
        utterances=list_name,
        language=language,
        systems={system: audio_name},
    ).to_yaml()
    return Source(manifest_text=text, manifest=parse_manifest(text, "score"), checksums=None, data=folder)


def execute(request: RunRequest, progress: Progress) -> Bundle:
    with Executor(request.executor, progress) as executor:
        return execute_on(executor, partial(provide_models, store=ModelStore(progress=progress)), request, progress)


def execute_on(
    executor: Executor,
    provide: Callable[[Mapping[str, ModelChoice]], dict[str, Model]],
    request: RunRequest,
    progress: Progress,
) -> Bundle:
    source = request.source
    found = survey(source, request.selection, progress, request.shard)
    items = inspect_items(found.located, source.data, progress)
    rated = RatingsFiles.read(source)
    if faults := checksum_mismatches(source, found, items, rated):
        raise CheckFailed(
            f"Inputs differ from {source.checksums}:{listing(faults)}\n"
            "Restore them or, if the change is meant, run `speech-harness pin` again."
        )
    ratings = rated.matched(items)
    models = provide(found.choices)
    scored = score_items(items, found.plan, models, ExclusionIndex(source.manifest.exclude), executor)
    provenance = make_provenance(
        source.manifest,
        found.plan,
        {role: model.record for role, model in models.items()},
        ListRecord(sha256=found.utterances.sha256, rows=len(found.utterances.entries)),
        list(rated.hashes.values()),
        run_record(scored, executor, request.shard),
        scored.rows,
    )
    return assemble(source.manifest_text, source.manifest, flag_duplicates(scored.rows), ratings, provenance)


def _in_container(request: RunRequest, manifest: PathLike, progress: Progress) -> Bundle:
    if request.executor.ray:
        raise BadInput("--ray cannot go with --container, which has no network. Use one of them.")
    selection = request.selection
    found = survey(request.source, selection, QUIET, request.shard)
    build = ["speech-harness", "image", str(manifest), "--models", selection.models, *as_options(selection.chosen)]
    build += ["--metrics", ",".join(selection.metrics)] if selection.metrics else []
    files = launch(
        "run",
        request,
        readable_paths(request.source, found.located, found.choices.values()),
        pins_in_image(found.choices.values()),
        request.executor.device,
        shlex.join(build),
        progress,
    )
    return opened(files)
