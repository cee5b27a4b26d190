"""`run` and `score`: verify the inputs and the models, score, and write a bundle."""

import shlex
from collections.abc import Callable, Mapping
from functools import partial

from harness.arguments import Names, PathLike, as_path
from harness.bundle.archive import Archive
from harness.bundle.contents import Facts
from harness.bundle.manifest import ExclusionIndex
from harness.bundle.rules.copies import with_copy_flags
from harness.bundle.rules.tables import ROLES
from harness.container.gpu_requests import device_inside
from harness.container.launcher import NO_PLUGINS_IN_THE_IMAGE, launch
from harness.engine.executor import Executor, ExecutorOptions
from harness.engine.provenance import make_provenance, run_record
from harness.engine.scoring import score_rows
from harness.engine.shards import parse_shard
from harness.errors import BadInput
from harness.evaluation.generation import generations_of
from harness.evaluation.mounts import paths_that_show_takes, pins_in_image, readable_paths
from harness.evaluation.neighbours import with_neighbouring_audio
from harness.evaluation.preflight import Preflight, preflight
from harness.evaluation.request import RunRequest, Selection
from harness.evaluation.scored_bundle import with_locations
from harness.inputs.columns import Columns
from harness.installation import require_whole_install
from harness.locating.evaluation import evaluation_of_folder, open_evaluation
from harness.locating.takes import describe_takes
from harness.metrics.plugin_loading import Plugins
from harness.models.store.choices import Model, ModelChoice, as_options, provide_models
from harness.models.store.model_store import ModelStore
from harness.progress import QUIET, Progress
from harness.publishing.bundles import Bundle, assemble, opened, save
from harness.publishing.folders import require_free
from harness.workflows.checking import checked_inputs

DEFAULT_SYSTEM = "system"


def run(
    manifest: PathLike,
    out: PathLike | None = None,
    *,
    data: PathLike | None = None,
    systems: Names = (),
    sets: Names | None = None,
    columns: str | Columns | None = None,
    models: str = "official",
    metrics: Names | None = None,
    model: Names = (),
    plugins: Plugins = (),
    device: str = "auto",
    precision: str = "auto",
    cache: bool = True,
    shard: str | None = None,
    ray: str | None = None,
    container: bool = False,
    force: bool = False,
    progress: Progress = QUIET,
) -> Bundle:
    """Score every system of a manifest. With no `out`, the bundle stays in memory."""
    request = RunRequest(
        evaluation=open_evaluation(manifest, data, systems, sets, columns),
        selection=Selection.parse(models, metrics, model, plugins),
        executor=ExecutorOptions.parse(device, precision, cache, ray),
        shard=parse_shard(shard) if shard else None,
    )
    return _written(request, partial(_in_container, manifest) if container else execute, out, force, progress)


def score(
    utterances: PathLike,
    audio: PathLike,
    out: PathLike | None = None,
    *,
    language: str | None = None,
    protocol: str = "seed-tts",
    name: str | None = None,
    data: PathLike | None = None,
    columns: str | Columns | None = None,
    list_format: str | None = None,
    models: str = "official",
    metrics: Names | None = None,
    model: Names = (),
    plugins: Plugins = (),
    device: str = "auto",
    precision: str = "auto",
    cache: bool = True,
    shard: str | None = None,
    ray: str | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> Bundle:
    """Score one folder of audio against a list, with no manifest."""
    system = name or DEFAULT_SYSTEM
    request = RunRequest(
        evaluation=evaluation_of_folder(utterances, audio, language, protocol, system, data, columns, list_format),
        selection=Selection.parse(models, metrics, model, plugins),
        executor=ExecutorOptions.parse(device, precision, cache, ray),
        shard=parse_shard(shard) if shard else None,
    )
    return _written(request, execute, out, force, progress)


def _written(
    request: RunRequest,
    make: Callable[[RunRequest, Progress], Bundle],
    out: PathLike | None,
    force: bool,
    progress: Progress,
) -> Bundle:
    require_whole_install()
    if out is not None:
        require_free(as_path(out, "--out"), force)
    return save(make(request, progress), out, force, progress)


def execute(request: RunRequest, progress: Progress) -> Bundle:
    found = preflight(request.evaluation, request.selection, progress, request.shard)
    store = ModelStore(progress=progress)
    store.start_hashing(path for choice in found.choices.values() for path in choice.paths_in(store).values())
    with Executor(request.executor, progress) as executor:
        if found.choices:
            role, choice = next(iter(found.choices.items()))
            audio = (row.files["audio"].location for row in found.located)
            executor.import_early(ROLES[role].job, choice.pin.architecture, audio)
        bundle = execute_on(executor, partial(provide_models, store=store), request, found, progress)
    return with_locations(bundle, found)


def execute_on(
    executor: Executor,
    provide: Callable[[Mapping[str, ModelChoice]], dict[str, Model]],
    request: RunRequest,
    found: Preflight,
    progress: Progress,
) -> Bundle:
    evaluation, manifest = request.evaluation, request.evaluation.manifest
    for line in describe_takes(found.takes):
        progress.note(line)
    unscored, rated = checked_inputs(evaluation, found, progress)
    sets = [with_neighbouring_audio(test_set, found.neighbours) for test_set in found.sets]
    answers = rated.answers_about(unscored, progress)
    answers.require_own_names(list(found.plan.scales))
    executor.require_devices(found.choices.values())
    models = provide(found.choices)
    scored = score_rows(unscored, found.plan, models, ExclusionIndex(manifest.exclude), executor)
    rows = with_copy_flags(scored.rows)
    provenance = make_provenance(
        manifest,
        found.plan,
        {role: model.record for role, model in models.items()},
        sets,
        run_record(scored, request.shard),
        rows,
    )
    generations = generations_of(found.takes, rows)
    return assemble(answers.added_to(Facts(evaluation.manifest_text, manifest, rows, (), provenance, generations)))


def _in_container(manifest: PathLike, request: RunRequest, progress: Progress) -> Bundle:
    if request.selection.plugins:
        raise BadInput(NO_PLUGINS_IN_THE_IMAGE)
    if request.executor.ray:
        raise BadInput("--ray cannot go with --container, which has no network. Use one of them.")
    selection, device = request.selection, device_inside(request.executor.device)
    found = preflight(request.evaluation, selection, QUIET, request.shard)
    build = ["speech-harness", "image", str(manifest), "--models", selection.models, *as_options(selection.chosen)]
    if selection.metrics:
        build += ["--metrics", ",".join(selection.metrics)]
    evaluation = request.evaluation
    named = [evaluation.data.locate(spec.utterances) for spec in evaluation.manifest.lists.values()]
    named += map(evaluation.data.locate, evaluation.manifest.ratings)
    named += paths_that_show_takes(found.takes)
    # The container cannot ask the Hub what the manifest's models are, so it is given the answers.
    pinned = {role: choice for role, choice in found.choices.items() if role in evaluation.manifest.models}
    inside = {
        "executor": request.executor.model_copy(update={"device": device}),
        "selection": selection.model_copy(update={"chosen": {**selection.chosen, **pinned}}),
    }
    files = launch(
        "run",
        request.model_copy(update=inside),
        readable_paths(evaluation.data, named, found.located, found.choices.values(), evaluation.checksums),
        pins_in_image(found.choices.values()),
        device,
        shlex.join(build),
        progress,
    )
    return with_locations(opened(Archive(files, [], ""), "What the container wrote"), found)
