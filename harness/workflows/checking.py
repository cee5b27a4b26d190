"""`check` and `pin`: the inputs alone, with no model."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from harness.engine.scoring import file_flags, usable_needs
from harness.errors import BadInput, Unscorable
from harness.files import format_checksums, write_atomically
from harness.inputs.checksums import read_checksums
from harness.inputs.dataset import inspect_items
from harness.inputs.manifest import ExclusionIndex, ManifestFile, parse_manifest, read_manifest
from harness.installation import SHIPPED
from harness.progress import QUIET, Progress
from harness.records import Record
from harness.rows import DUPLICATE_FLAG, slot_at_fault
from harness.workflows.request import PathLike, Selection, open_source, source_of
from harness.workflows.survey import RatingsFiles, checksum_mismatches, input_hashes, survey

_DEFAULT_CHECKSUMS = "inputs.sha256"


class Problem(Record):
    system: str
    id: str
    path: str
    metrics: list[str]
    reason: str


class InputCheck(Record):
    rows: int
    systems: int
    metrics: list[str]
    mismatches: list[str]
    problems: list[Problem]  # Each would be an undeclared exclusion.
    declared: int
    flags: dict[str, list[str]]  # The paths of the generated files of the rows with each.


class Pinned(Record):
    path: Path
    files: int
    changed: list[str]
    missing: list[str]


def check(
    manifest: PathLike,
    *,
    data: PathLike | None = None,
    systems: Sequence[str] = (),
    models: str = "official",
    metrics: Sequence[str] | None = None,
    progress: Progress = QUIET,
) -> InputCheck:
    """Find what a run would refuse, exclude or flag in the inputs."""
    source = open_source(manifest, data, systems)
    found = survey(source, Selection.parse(models, metrics, ()), progress)
    items = inspect_items(found.located, source.data, progress)
    rated = RatingsFiles.read(source)
    mismatches = checksum_mismatches(source, found, items, rated)
    if not mismatches:
        rated.matched(items)
    architectures = {role: choice.pin.architecture for role, choice in found.choices.items()}
    rules, declared, problems = ExclusionIndex(source.manifest.exclude), 0, []
    uses = Counter(item.files["audio"].sha256 for item in items)
    flags: dict[str, list[str]] = {}
    for item in items:
        reasons: dict[str, list[str]] = {}
        for metric in found.plan.metrics:
            if rules.reason_for(item.system, item.utterance.language, item.utterance.id, metric.name):
                declared += 1
                continue
            try:
                usable_needs(metric, item, found.plan.settings, architectures)
            except Unscorable as fault:
                reasons.setdefault(fault.reason, []).append(metric.name)
        audio = item.files["audio"]
        for reason, names in reasons.items():
            path = item.files.get(slot_at_fault(reason), audio).path
            problems.append(Problem(system=item.system, id=item.utterance.id, path=path, metrics=names, reason=reason))
        for flag in sorted(file_flags(item)) + [DUPLICATE_FLAG] * bool(audio.sha256 and uses[audio.sha256] > 1):
            flags.setdefault(flag, []).append(audio.path)
    return InputCheck(
        rows=len(found.utterances.entries),
        systems=len(source.manifest.systems),
        metrics=[metric.name for metric in found.plan.metrics],
        mismatches=mismatches,
        problems=problems,
        declared=declared,
        flags=flags,
    )


def pin(manifest: PathLike, *, data: PathLike | None = None, progress: Progress = QUIET) -> Pinned:
    """Write the checksum of every input. A manifest that names no checksum file gets a line that does."""
    file = read_manifest(manifest)
    if file.path.resolve().parent == (SHIPPED / "manifests").resolve():
        raise BadInput(f"This manifest ships with the tool. Copy {file.path} beside your data, and pin the copy.")
    source = source_of(file, data)
    found = survey(source, Selection(), progress, every_slot=True)
    hashes = input_hashes(source, found, inspect_items(found.located, source.data, progress), RatingsFiles.read(source))
    present = {path: digest for path, digest in hashes.items() if digest}
    path = source.checksums or file.path.with_name(_DEFAULT_CHECKSUMS)
    if source.checksums is None and path.exists():  # It may be another manifest's.
        path = file.path.with_name(f"{file.path.name}.sha256")
    before = read_checksums(path) if path.exists() else {}
    text = file.text if source.checksums else _naming_checksums(file, path.name)
    write_atomically(path, format_checksums(present).encode())
    if text != file.text:
        write_atomically(file.path.resolve(), text.encode())
    changed = sorted(name for name in before if present.get(name) != before[name])
    return Pinned(path=path, files=len(present), changed=changed, missing=sorted(hashes.keys() - present.keys()))


def _naming_checksums(file: ManifestFile, name: str) -> str:
    """Adds a line, so that the user's comments and layout stay."""
    end = "\r\n" if "\r\n" in file.text else "\n"
    text = f"{file.text}{'' if file.text.endswith(end) else end}checksums: {name}{end}"
    try:
        if parse_manifest(text, file.path) == file.manifest.model_copy(update={"checksums": name}):
            return text
    except BadInput:
        pass
    raise BadInput(f"{file.path}: add `checksums: {name}` to it, and run pin again.")
