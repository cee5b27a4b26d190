"""`check` and `pin`: the inputs alone, with no model."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from harness.arguments import Names, PathLike, as_path
from harness.bundle.manifest import ExclusionIndex, parse_manifest
from harness.bundle.rules.copies import with_copy_flags
from harness.bundle.rules.tables import WER
from harness.bundle.rules.transcripts import flags_of_text
from harness.engine.scoring import needs_and_faults
from harness.errors import BadInput, CheckFailed, listing
from harness.evaluation.generation import generation_mismatches
from harness.evaluation.preflight import Preflight, checksum_mismatches, input_hashes, preflight
from harness.evaluation.request import Selection
from harness.files import format_checksums
from harness.inputs.checksums import read_checksums
from harness.inputs.columns import Columns
from harness.inputs.data_folder import DataFolder
from harness.inputs.dataset import LocatedRow, UnscoredRow, inspect_rows, without_scores
from harness.inputs.input_files import InputFile
from harness.inputs.manifests import ManifestFile, read_manifest, require_fitting_size
from harness.inputs.ratings import RatingsFiles
from harness.locating.evaluation import Evaluation, evaluation_of, open_evaluation
from harness.locating.listed import AbsentFiles
from harness.locating.takes import describe_takes
from harness.metrics.plugin_loading import Plugins
from harness.progress import QUIET, Progress
from harness.records import Record, omitted_if_none
from harness.writing import write_atomically

_DEFAULT_CHECKSUMS = "inputs.sha256"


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


class Pinned(Record):
    path: Path
    files: int
    changed: list[str]
    missing: list[str]


def checked_inputs(
    evaluation: Evaluation, found: Preflight, progress: Progress, with_ratings: bool = True
) -> tuple[list[UnscoredRow], RatingsFiles]:
    """Raises unless every input is the one that was pinned, and that was generated."""
    rows = inspect_rows(found.located, progress)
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
    rows = inspect_rows(found.located, progress)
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


def pin(manifest: PathLike, *, data: PathLike | None = None, progress: Progress = QUIET) -> Pinned:
    """Write the checksum of every input. A manifest that names no checksum file gets a line that does."""
    file = read_manifest(as_path(manifest, "The manifest"))
    if file.is_shipped:
        raise BadInput(f"This manifest ships with the tool. Copy {file.path} beside your data, and pin the copy.")
    evaluation = evaluation_of(file, data)
    found = preflight(evaluation, Selection(), progress, every_file=True, with_models=False)
    rated = RatingsFiles.read(evaluation.manifest.ratings, evaluation.data)
    hashes, _ = input_hashes(evaluation, found, inspect_rows(found.located, progress), rated)
    present = {path: digest for path, digest in hashes.items() if digest}
    path = evaluation.checksums or file.path.with_name(_DEFAULT_CHECKSUMS)
    if evaluation.checksums is None and path.exists():  # It may be another manifest's.
        path = file.path.with_name(f"{file.path.name}.sha256")
    before = read_checksums(path) if path.exists() else {}
    text = file.text if evaluation.checksums else _naming_checksums(file, path.name)
    write_atomically(path, format_checksums(present).encode())
    if text != file.text:
        write_atomically(file.path, text.encode())
    changed = sorted(name for name in before if present.get(name) != before[name])
    return Pinned(path=path, files=len(present), changed=changed, missing=sorted(hashes.keys() - present.keys()))


def _naming_checksums(file: ManifestFile, name: str) -> str:
    """Adds a line, so that the user's comments and layout stay."""
    end = "\r\n" if "\r\n" in file.text else "\n"
    text = f"{file.text}{'' if file.text.endswith(end) else end}checksums: {name}{end}"
    require_fitting_size(text)
    try:
        if parse_manifest(text, file.path) == file.manifest.model_copy(update={"checksums": name}):
            return text
    except BadInput:
        pass
    raise BadInput(f"{file.path}: add `checksums: {name}` to it, and run pin again.")
