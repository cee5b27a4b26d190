"""`listen`: a blind A/B listening test."""

from pathlib import Path

from harness.arguments import Names, PathLike, as_path
from harness.bundle.manifest import ExclusionIndex
from harness.errors import BadInput, listing
from harness.evaluation.preflight import preflight
from harness.evaluation.request import Selection
from harness.inputs.dataset import without_scores
from harness.inputs.ratings import listening_test_id
from harness.locating.evaluation import open_evaluation
from harness.progress import QUIET, Progress
from harness.report.listening import PAGE, listening_files, make_trials
from harness.workflows.checking import checked_inputs
from harness.writing import write_empty_folder


def listen(
    manifest: PathLike,
    out: PathLike,
    *,
    data: PathLike | None = None,
    systems: Names = (),
    seed: int = 0,
    progress: Progress = QUIET,
) -> Path:
    """Write a test of a manifest's systems into a folder. Returns the page's path."""
    evaluation = open_evaluation(manifest, data, systems)
    found = preflight(evaluation, Selection(), progress, with_models=False)
    rows, _ = checked_inputs(evaluation, found, progress, with_ratings=False)
    trials, left_out = make_trials(rows, ExclusionIndex(evaluation.manifest.exclude), seed)
    if left_out:
        progress.note(f"These clips are left out of the test:{listing(left_out, 10)}")
    if not trials:
        raise BadInput(f"{manifest} gives no pair to compare. It needs two systems with different, readable clips.")
    test = listening_test_id([without_scores(row) for row in rows])
    write_empty_folder(listening_files(trials, test), as_path(out, "--out"))
    return Path(out) / PAGE
