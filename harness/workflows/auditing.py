"""`audit`: hash every input against a bundle, then re-score its rows."""

import random
import secrets
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from harness.analysis.audit import (
    AUDIT_FILE,
    DEFAULT_SAMPLE,
    AuditRecord,
    RowFinding,
    chance_to_find,
    input_faults,
    is_near_tie,
    row_differences,
    sample_totals,
)
from harness.bundle.archive import require_free, sealed, write_folder
from harness.bundle.contents import document
from harness.bundle.provenance import BUNDLE_FORMAT, container_record, harness_record, now
from harness.container.launcher import launch
from harness.engine.executor import Executor, ExecutorOptions
from harness.engine.scoring import score_items
from harness.errors import BadInput, CheckFailed, OutOfReach
from harness.inputs.data_folder import DataFolder, absolute
from harness.inputs.dataset import UnscoredRow, inspect_items
from harness.inputs.manifest import ExclusionIndex
from harness.models.store.choices import Model, ModelChoice, as_options, parse_choices, provide_models
from harness.models.store.model_store import ModelStore
from harness.progress import QUIET, Progress
from harness.records import Record
from harness.rows import Row
from harness.workflows.bundles import Bundle, load
from harness.workflows.images import pins_in_image, readable_paths
from harness.workflows.request import PathLike, Selection, Source
from harness.workflows.survey import RatingsFiles, Survey, survey

_FIRST_STEP, _LARGEST_STEP = 4, 64  # Rows scored at once; stopping early loses the step in hand.


class AuditRequest(Record):
    bundle: Path
    data: DataFolder
    sample: int | None
    seed: int
    chosen: Mapping[str, ModelChoice]
    device: str


def audit(
    bundle: PathLike,
    data: PathLike,
    *,
    sample: int | None = DEFAULT_SAMPLE,
    seed: int | None = None,
    model: Sequence[str] = (),
    device: str = "auto",
    container: bool = False,
    out: PathLike | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> AuditRecord:
    """Re-score `sample` rows, or all with None, in fp32 with no cache. `out` gets a record that can be signed."""
    if sample is not None and sample < 1:
        raise BadInput(f"--sample {sample}: give a number of rows from 1 up.")
    if out is not None:
        if absolute(out).is_relative_to(absolute(bundle)):
            raise BadInput(f"--out {out} would change the bundle under audit. Choose a folder outside it.")
        require_free(Path(out), force)
    request = AuditRequest(
        bundle=absolute(bundle),
        data=DataFolder.at(Path(data)),
        sample=sample,
        seed=secrets.randbits(48) if seed is None else seed,
        chosen=parse_choices(model),
        device=device,
    )
    record = _in_container(request, progress) if container else execute_audit(request, progress)
    if out is not None:
        write_folder(sealed({AUDIT_FILE: document(record)}), Path(out), force)
    return record


def _survey(bundle: Bundle, request: AuditRequest, progress: Progress) -> tuple[Source, Survey]:
    """The rows come from the auditor's list and the models from our own pins; the bundle only names them."""
    provenance = bundle.provenance
    # A list of another length is a finding of the audit, not a usage error.
    manifest = bundle.manifest.model_copy(update={"rows": None, "exclude": ()})
    recorded = frozenset(file.path for row in bundle.rows for file in row.inputs.values())
    data = request.data.model_copy(update={"recorded": recorded})
    source = Source(manifest_text=bundle.manifest_text, manifest=manifest, checksums=None, data=data)
    for role, model in provenance.models.items():
        if not model.is_pinned and role not in request.chosen:
            raise OutOfReach(
                f"The author's own weights served as {role}. Get them, and add --model {role}={model.name}@PATH"
            )
    chosen = {role: request.chosen.get(role, ModelChoice(model.name)) for role, model in provenance.models.items()}
    shard = provenance.runs[0].shard if provenance.is_shard else None
    return source, survey(source, Selection(metrics=provenance.metrics, chosen=chosen), progress, shard)


def _recorded_models(bundle: Bundle, choices: Mapping[str, ModelChoice], progress: Progress) -> dict[str, Model]:
    models = provide_models(choices, ModelStore(progress=progress))
    for role, model in models.items():
        recorded = bundle.provenance.models[role].hashes
        if name := next((name for name, digest in model.record.hashes.items() if recorded.get(name) != digest), None):
            raise CheckFailed(f"{model.paths[name]} is not the {name} that the bundle records for {role}.")
    return models


def _faults_of_inputs(bundle: Bundle, source: Source, items: Sequence[UnscoredRow]) -> list[str]:
    faults = list(input_faults(bundle.rows, items))
    if not faults and RatingsFiles.read(source).matched(items) != list(bundle.ratings):
        faults.append("ratings.jsonl: it is not what the listeners' files give")
    return faults


def _steps(items: Sequence[UnscoredRow]) -> Iterator[Sequence[UnscoredRow]]:
    start = 0
    while start < len(items):
        size = min(max(_FIRST_STEP, start // 4), _LARGEST_STEP)
        yield items[start : start + size]
        start += size


def execute_audit(request: AuditRequest, progress: Progress) -> AuditRecord:
    bundle = load(request.bundle)
    source, found = _survey(bundle, request, progress)
    items, plan = inspect_items(found.located, source.data, progress), found.plan
    faults = _faults_of_inputs(bundle, source, items)
    claimed = {(row.system, row.id): row for row in bundle.rows}
    # In random order, so that the rows done so far are a random sample whenever the audit stops.
    drawn = [] if faults else random.Random(request.seed).sample(items, min(request.sample or len(items), len(items)))
    results: list[tuple[Row, Row, dict[str, str], bool]] = []
    devices: set[str] = set()
    if drawn:
        progress.note(
            f"Seed {request.seed}: re-scoring {len(drawn)} of {len(items)} rows. Ctrl-C reports on those done."
        )
        models, declared = _recorded_models(bundle, found.choices, progress), ExclusionIndex(bundle.manifest.exclude)
        executor = Executor(ExecutorOptions.parse(request.device, "fp32", False, None), QUIET, keep_loaded=True)
        with executor, suppress(KeyboardInterrupt), progress.stage("Re-scoring", len(drawn)) as advance:
            for step in _steps(drawn):
                scored = score_items(step, plan, models, declared, executor)
                devices.update(scored.devices)
                for item, ours in zip(step, scored.rows, strict=True):
                    theirs = claimed[ours.system, ours.id]
                    differences = row_differences(theirs, ours, plan)
                    excused = set(differences) == {"wer"} and is_near_tie(theirs, ours, item, plan, models, executor)
                    results.append((theirs, ours, differences, excused))
                advance(len(step))
    differing = [_finding(*result[:3]) for result in results if result[2] and not result[3]]
    return AuditRecord(
        format=BUNDLE_FORMAT,
        bundle_id=bundle.id,
        fingerprint=bundle.results.fingerprint,
        standing=bundle.results.standing,
        outcome="failed" if faults or differing else "stopped early" if len(results) < len(drawn) else "passed",
        finished=now(),
        harness=harness_record(),
        container=container_record(),
        devices=sorted(devices),
        seed=request.seed,
        rows=len(bundle.rows),
        rescored=len(results),
        chance_to_find_one_percent=chance_to_find(len(bundle.rows), len(results)),
        tolerances={metric.name: metric.tolerance for metric in plan.metrics},
        input_faults=faults,
        differing=differing,
        near_ties=[_finding(*result[:3]) for result in results if result[3]],
        totals=list(sample_totals([result[0] for result in results], [result[1] for result in results], plan)),
    )


def _finding(claimed: Row, found: Row, differences: Mapping[str, str]) -> RowFinding:
    return RowFinding(
        system=claimed.system,
        id=claimed.id,
        differences=list(differences.values()),
        claimed_transcript=claimed.transcript,
        found_transcript=found.transcript,
    )


def _in_container(request: AuditRequest, progress: Progress) -> AuditRecord:
    source, found = _survey(load(request.bundle), request, QUIET)
    files = launch(
        "audit",
        request,
        {request.bundle, *readable_paths(source, found.located, found.choices.values())},
        pins_in_image(found.choices.values()),
        request.device,
        shlex.join(["speech-harness", "image", str(request.bundle), *as_options(request.chosen)]),
        progress,
    )
    return AuditRecord.model_validate_json(files[AUDIT_FILE])
