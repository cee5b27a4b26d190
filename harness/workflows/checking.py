"""`check` and `pin`: the inputs alone, with no model."""

from harness.arguments import Names, PathLike, as_path
from harness.errors import BadInput
from harness.evaluation.input_check import InputCheck, check_inputs
from harness.evaluation.pinning import Pinned, pin_inputs
from harness.evaluation.preflight import preflight
from harness.evaluation.request import Selection
from harness.inputs.columns import Columns
from harness.inputs.manifests import read_manifest
from harness.locating.evaluation import evaluation_of, open_evaluation
from harness.metrics.plugin_loading import Plugins
from harness.progress import QUIET, Progress


def check(
    manifest: PathLike,
    *,
    data: PathLike | None = None,
    systems: Names = (),
    sets: Names | None = None,
    columns: str | Columns | None = None,
    models: str = "official",
    metrics: Names | None = None,
    model: Names = (),
    plugins: Plugins = (),
    progress: Progress = QUIET,
) -> InputCheck:
    """Find what a run would refuse, exclude or flag in the inputs."""
    evaluation = open_evaluation(manifest, data, systems, sets, columns)
    found = preflight(evaluation, Selection.parse(models, metrics, model, plugins), progress)
    return check_inputs(evaluation, found, progress)


def pin(manifest: PathLike, *, data: PathLike | None = None, progress: Progress = QUIET) -> Pinned:
    """Write the checksum of every input. A manifest that names no checksum file gets a line that does."""
    file = read_manifest(as_path(manifest, "The manifest"))
    if file.is_shipped:
        raise BadInput(f"This manifest ships with the tool. Copy {file.path} beside your data, and pin the copy.")
    return pin_inputs(file, evaluation_of(file, data), progress)
