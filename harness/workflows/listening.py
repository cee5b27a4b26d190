"""`listen`: a blind listening test."""

from pathlib import Path

from harness.arguments import Names, PathLike, as_path
from harness.bundle.manifest import ExclusionIndex
from harness.errors import listing
from harness.evaluation.input_check import checked_inputs
from harness.evaluation.preflight import preflight
from harness.evaluation.request import Selection
from harness.locating.evaluation import open_evaluation
from harness.progress import QUIET, Progress
from harness.report.listening import PAGE, listening_files
from harness.report.listening_design import RATINGS_A_TRIAL, parse_options, plan_test
from harness.writing import write_empty_folder


def listen(
    manifest: PathLike,
    out: PathLike,
    *,
    test: str = "preference",
    question: str | None = None,
    data: PathLike | None = None,
    systems: Names = (),
    sets: Names | None = None,
    sample: int | None = None,
    per_listener: int | None = None,
    ratings_per_trial: int = RATINGS_A_TRIAL,
    checks: int | None = None,
    most_failed: int = 0,
    level: bool = True,
    seed: int = 0,
    progress: Progress = QUIET,
) -> Path:
    """Write a preference, MOS, CMOS or SMOS test of a manifest's systems into a folder. Returns the page's path."""
    options = parse_options(test, question, sample, per_listener, ratings_per_trial, checks, most_failed, level, seed)
    evaluation = open_evaluation(manifest, data, systems, sets)
    found = preflight(evaluation, Selection(), progress, with_models=False)
    rows, _ = checked_inputs(evaluation, found, progress, with_ratings=False)
    plan = plan_test(rows, ExclusionIndex(evaluation.manifest.exclude), options)
    if plan.left_out:
        progress.note(f"These clips are left out of the test:{listing(plan.left_out, 10)}")
    write_empty_folder(listening_files(plan), as_path(out, "--out"))
    progress.note(plan.summary)
    return Path(out) / PAGE
