"""What is wrong with the inputs, found with no model."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from harness.bundle.manifest import ExclusionIndex
from harness.bundle.rules.copies import with_copy_flags
from harness.bundle.rules.tables import WER
from harness.bundle.rules.transcripts import flags_of_text
from harness.engine.scoring import needs_and_faults
from harness.errors import CheckFailed, listing
from harness.evaluation.generation import generation_mismatches
from harness.evaluation.preflight import Preflight, checksum_mismatches
from harness.inputs.data_folder import DataFolder
from harness.inputs.dataset import LocatedRow, UnscoredRow, inspect_rows, inspect_rows_with_cache, without_scores
from harness.inputs.input_files import InputFile
from harness.inputs.ratings import RatingsFiles
from harness.locating.evaluation import Evaluation
from harness.locating.listed import AbsentFiles
from harness.locating.takes import describe_takes
from harness.progress import Progress
from harness.records import Record, omitted_if_none


class Problem(Record):
    system: str
    set: str | None = omitted_if_none()
    id: str
    path: str
    metrics: list[str]
    reason: str
    failure: str | None = omitted_if_none()  # Why `generate` made no audio for the row.


class InputCheck(Record):
    rows: int
    systems: int
    metrics: list[str]
    takes: list[str]  # Those that were found, in words.
    mismatches: list[str]
    problems: list[Problem]  # Each would be an undeclared exclusion.
    absent: list[AbsentFiles]  # Each stands for many of those problems.
    declared: int
    flags: dict[str, list[str]]  # The paths of the generated files of the rows with each.


def checked_inputs(
    evaluation: Evaluation, found: Preflight, progress: Progress, with_ratings: bool = True, cache: bool = True
) -> tuple[list[UnscoredRow], RatingsFiles]:
    """Raises unless every input is the one that was pinned, and that was generated."""
    inspect = inspect_rows_with_cache if cache else inspect_rows
    rows = inspect(found.located, progress)
    rated = RatingsFiles.read(evaluation.manifest.ratings if with_ratings else (), evaluation.data)
    if faults := checksum_mismatches(evaluation, found, rows, rated):
        raise CheckFailed(
            f"Inputs differ from {evaluation.checksums}:{listing(faults)}\n"
            "Restore them or, if the change is meant, run `speech-harness pin` again."
        )
    if faults := generation_mismatches(found.takes, rows):
        raise CheckFailed(
            f"Rows differ from the record that `generate` wrote:{listing(faults)}\n"
            "Restore the files, or generate into a new folder."
        )
    return rows, rated


def check_inputs(evaluation: Evaluation, found: Preflight, progress: Progress) -> InputCheck:
    rows = inspect_rows_with_cache(found.located, progress)
    bare = with_copy_flags([without_scores(row) for row in rows])
    rated = RatingsFiles.read(evaluation.manifest.ratings, evaluation.data)
    mismatches = checksum_mismatches(evaluation, found, rows, rated) + generation_mismatches(found.takes, rows)
    if evaluation.manifest.ratings and not mismatches:
        rated.answers_about(rows, progress)
    architectures = {role: choice.pin.architecture for role, choice in found.choices.items()}
    rules, declared, problems = ExclusionIndex(evaluation.manifest.exclude), 0, []
    flags: dict[str, list[str]] = defaultdict(list)
    for located, row, flagged in zip(found.located, rows, bare, strict=True):
        own = found.plan.metrics_by_set[row.set]
        kept = [name for name in own if not rules.reason_for(row.system, row.set, flagged.language, flagged.id, name)]
        declared += len(own) - len(kept)
        problems += _problems(row, located, kept, found, architectures, evaluation.data)
        text_flags = flags_of_text(flagged, found.plan.languages[flagged.language]) if WER in own else ()
        for flag in (*flagged.flags, *text_flags):
            flags[flag].append(_shown(row.files["audio"], evaluation.data))
    return InputCheck(
        rows=sum(test_set.rows for test_set in found.sets),
        systems=len(evaluation.manifest.systems),
        metrics=list(found.plan.scales),
        takes=describe_takes(found.takes),
        mismatches=mismatches,
        problems=problems,
        absent=found.absent,
        declared=declared,
        flags=flags,
    )


def _shown(file: InputFile, data: DataFolder) -> str:
    """Where the file lies, which need not be how a bundle records it."""
    if not isinstance(file.location, Path):
        return file.path
    return data.name_of(file.location) or str(file.location)


def _problems(
    row: UnscoredRow,
    located: LocatedRow,
    metrics: list[str],
    found: Preflight,
    architectures: Mapping[str, str],
    data: DataFolder,
) -> list[Problem]:
    """Every fault, so that mending one does not bring the next to light."""
    touched: dict[tuple[str, str | None], list[str]] = defaultdict(list)
    for metric in metrics:
        for fault in needs_and_faults(row, metric, found.plan, architectures)[1]:
            touched[fault.reason, fault.kind].append(metric)
    problems = []
    for (reason, kind), names in touched.items():
        path = _shown(row.files.get(kind or "audio", row.files["audio"]), data)
        where = {"system": row.system, "set": row.set, "id": row.utterance.id, "path": path}
        failure = located.files["audio"].failure if kind == "audio" else None
        problems.append(Problem(**where, metrics=list(dict.fromkeys(names)), reason=reason, failure=failure))
    return problems
