"""`run` and `score`: verify the inputs and the models, score, and write a bundle."""

from collections.abc import Callable
from functools import partial

from harness.arguments import Names, PathLike, as_path
from harness.engine.executor import ExecutorOptions
from harness.engine.shards import parse_shard
from harness.evaluation.execution import execute
from harness.evaluation.in_container import execute_in_container
from harness.evaluation.request import RunRequest, Selection
from harness.inputs.columns import Columns
from harness.installation import require_whole_install
from harness.locating.evaluation import evaluation_of_folder, open_evaluation
from harness.metrics.plugin_loading import Plugins
from harness.progress import QUIET, Progress
from harness.publishing.bundles import Bundle, save
from harness.publishing.folders import require_free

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
    return _written(request, partial(execute_in_container, manifest) if container else execute, out, force, progress)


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
