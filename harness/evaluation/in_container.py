"""Runs a request inside the pinned image."""

import shlex

from harness.arguments import PathLike
from harness.bundle.archive import Archive
from harness.container.gpu_requests import device_inside
from harness.container.launcher import NO_PLUGINS_IN_THE_IMAGE, launch
from harness.errors import BadInput
from harness.evaluation.mounts import paths_that_show_takes, pins_in_image, readable_paths
from harness.evaluation.preflight import preflight
from harness.evaluation.request import RunRequest
from harness.evaluation.scored_bundle import with_locations
from harness.models.store.choices import as_options
from harness.progress import QUIET, Progress
from harness.publishing.bundles import Bundle, opened


def execute_in_container(manifest: PathLike, request: RunRequest, progress: Progress) -> Bundle:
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
