"""`audit`: hash every input against a bundle, then re-score its rows."""

import random
import secrets
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from harness.analysis import audit as judging
from harness.arguments import Names, PathLike, as_list, as_path
from harness.audit.inputs import AuditInputs, find_inputs, parse_lists
from harness.bundle.audit_record import AuditRecord, Outcome, RowFinding
from harness.bundle.contents import AUDIT, RATINGS
from harness.bundle.manifest import ExclusionIndex
from harness.bundle.provenance import BUNDLE_FORMAT, Provenance
from harness.bundle.rows import Row
from harness.bundle.rules.copies import copy_flags
from harness.bundle.rules.tables import rules_of
from harness.bundle.standing import model_label
from harness.bundle.summary import status_text
from harness.container.gpu_requests import device_inside
from harness.container.launcher import launch
from harness.engine.executor import Executor, ExecutorOptions
from harness.engine.plan import Plan, choose_models, require_languages
from harness.engine.provenance import container_record, harness_record, now
from harness.engine.scoring import score_rows
from harness.errors import BadInput, CheckFailed, OutOfReach
from harness.evaluation.mounts import pins_in_image, readable_paths
from harness.inputs.data_folder import DataFolder, absolute
from harness.inputs.dataset import LocatedRow, UnscoredRow, inspect_rows, without_scores
from harness.inputs.ratings import RatingsFiles
from harness.installation import require_whole_install
from harness.locating.evaluation import parse_systems
from harness.locating.recorded import require_systems
from harness.models.store.choices import Model, ModelChoice, as_options, parse_choices, provide_models
from harness.models.store.model_store import ModelStore
from harness.progress import QUIET, NotesOnly, Progress
from harness.publishing.bundles import Bundle, document, load
from harness.publishing.folders import require_apart, require_free, sealed, write_folder
from harness.records import Record

DEFAULT_SAMPLE = 300

_FIRST_STEP, _LARGEST_STEP = 4, 64  # Rows scored at once; stopping early loses the step in hand.


class AuditRequest(Record):
    bundle: Path
    data: DataFolder
    systems: dict[str, str]  # Those to audit, each with its folder or nothing. None named: all.
    lists: list[tuple[str | None, Path]]
    sample: int | None
    seed: int
    chosen: Mapping[str, ModelChoice]
    device: str


@dataclass
class _Findings:
    claimed: list[Row] = field(default_factory=list)
    found: list[Row] = field(default_factory=list)
    differing: list[RowFinding] = field(default_factory=list)
    inconclusive: list[RowFinding] = field(default_factory=list)
    near_ties: list[RowFinding] = field(default_factory=list)
    devices: set[str] = field(default_factory=set)
    models: dict[str, Model] = field(default_factory=dict)


def audit(
    bundle: PathLike,
    data: PathLike = ".",
    *,
    systems: Names = (),
    lists: Names | Path = (),
    sample: int | None = DEFAULT_SAMPLE,
    seed: int | None = None,
    model: Names = (),
    device: str = "auto",
    container: bool = False,
    out: PathLike | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> AuditRecord:
    """Re-score `sample` rows, or all with None, in fp32 with no cache. `out` gets a record that can be signed."""
    require_whole_install()
    if sample is not None and sample < 1:
        raise BadInput(f"--sample {sample}: give a number of rows from 1 up.")
    path = as_path(bundle, "The bundle to audit")
    if out is not None:
        require_apart(as_path(out, "--out"), path)
        require_free(Path(out), force)
    loaded = load(path)
    request = AuditRequest(
        bundle=absolute(path),
        data=DataFolder.at(as_path(data, "--data")),
        systems=parse_systems(as_list(systems), folder_is_optional=True),
        lists=list(parse_lists(as_list(lists), loaded).items()),
        sample=sample,
        seed=secrets.randbits(48) if seed is None else seed,
        chosen=parse_choices(as_list(model)),
        device=device,
    )
    require_systems(loaded, list(request.systems))
    record = _in_container(loaded, request, progress) if container else execute_audit(loaded, request, progress)
    if out is not None:
        write_folder(sealed({AUDIT: document(record)}), Path(out), force, progress)
    return record


def _find(bundle: Bundle, request: AuditRequest) -> AuditInputs:
    systems = request.systems or dict.fromkeys(bundle.manifest.systems, "")
    return find_inputs(bundle, request.data, systems, dict(request.lists))


def _model_choices(bundle: Bundle, request: AuditRequest, rows: Sequence[LocatedRow]) -> dict[str, ModelChoice]:
    """The models come from our own pins; the bundle only names them."""
    plan, chosen = Plan.recorded_in(bundle.provenance), dict(request.chosen)
    roles = plan.roles(rows)
    for role, model in bundle.provenance.models.items():
        if role in roles and role not in chosen and not model.is_pinned:
            raise OutOfReach(
                f"The author's own weights served as {role}. Get them, and add --model {role}={model.name}@PATH"
            )
        chosen.setdefault(role, ModelChoice(model.name))
    choices = choose_models(plan.protocol, roles, "official", chosen)
    require_languages(plan, choices, rows)
    return choices


def _recorded_models(bundle: Bundle, choices: Mapping[str, ModelChoice], progress: Progress) -> dict[str, Model]:
    models = provide_models(choices, ModelStore(progress=progress))
    for role in models.keys() & bundle.provenance.models.keys():
        model, recorded = models[role], bundle.provenance.models[role]
        for name, digest in model.record.hashes.items():
            equivalents = (
                model.choice.pin.files[name].accepted if digest in model.choice.pin.files[name].accepted else ()
            )
            if recorded.hashes.get(name) in (digest, *equivalents):
                continue
            if recorded.is_pinned and model.record.is_pinned and recorded.name == model.record.name:
                raise OutOfReach(
                    f"The bundle's {name} is of an earlier edition of the pin {recorded.name}. "
                    f"Get that file, and add --model {role}={recorded.name}@FOLDER"
                )
            raise CheckFailed(f"{model.paths[name]} is not the {name} that the bundle records for {role}.")
    return models


def _ratings_faults(bundle: Bundle, data: DataFolder) -> tuple[list[str], list[str]]:
    """Those that fail the audit, and those that only leave the ratings unchecked."""
    if not bundle.manifest.ratings:
        return [], []
    try:
        rated = RatingsFiles.read(bundle.manifest.ratings, data)
    except BadInput:
        return [], ["you lack the listeners' files, so the ratings were not checked"]
    with suppress(BadInput, CheckFailed):
        if rated.matched(bundle.rows, None) == list(bundle.ratings):
            return [], []
    return [f"{RATINGS}: it is not what the listeners' files give"], []


def _steps(rows: Sequence[UnscoredRow]) -> Iterator[Sequence[UnscoredRow]]:
    start = 0
    while start < len(rows):
        size = min(max(_FIRST_STEP, start // 4), _LARGEST_STEP)
        yield rows[start : start + size]
        start += size


def _finding(claimed: Row, found: Row | None, differences: Sequence[str]) -> RowFinding:
    return RowFinding(
        system=claimed.system,
        set=claimed.set,
        take=claimed.take,
        id=claimed.id,
        differences=list(differences),
        claimed_transcript=claimed.transcript if found else None,
        found_transcript=found.transcript if found else None,
    )


def _rescore(
    bundle: Bundle,
    drawn: Sequence[UnscoredRow],
    every: Sequence[UnscoredRow],
    device: str,
    findings: _Findings,
    progress: Progress,
) -> None:
    """Adds to `findings` row by row, so that they hold whenever it is stopped."""
    provenance, plan = bundle.provenance, Plan.recorded_in(bundle.provenance)
    claimed = {row.key: row for row in bundle.rows}
    copies = dict(zip((row.key for row in every), copy_flags([without_scores(row) for row in every]), strict=True))
    executor = Executor(ExecutorOptions.parse(device, "fp32", False, None), NotesOnly(progress), keep_loaded=True)
    with executor, progress.stage("Re-scoring", len(drawn)) as advance:
        for step in _steps(drawn):
            scored = score_rows(step, plan, findings.models, ExclusionIndex(()), executor)
            findings.devices.update(scored.devices)
            for unscored, bare in zip(step, scored.rows, strict=True):
                theirs = claimed[bare.key]
                declared = {metric: why for metric, why in theirs.excluded.items() if why.declared}
                flags = tuple(sorted({*bare.flags, *copies[bare.key]}))
                ours = bare.model_copy(update={"excluded": bare.excluded | declared, "flags": flags})
                _judge_row(theirs, ours, bare, unscored, provenance, executor, findings)
                findings.claimed.append(theirs)
                findings.found.append(ours)
            advance(len(step))


def _judge_row(
    theirs: Row,
    ours: Row,
    bare: Row,
    unscored: UnscoredRow,
    provenance: Provenance,
    executor: Executor,
    findings: _Findings,
) -> None:
    """`ours` is the re-scored row with the bundle's declared exclusions, and `bare` the same without them."""
    differences = judging.row_differences(theirs, ours, provenance)
    unchecked = []
    for metric, why in judging.memory_failures(theirs, bare).items():
        if metric in differences:
            unchecked += [differences.pop(metric), why]
    if unchecked:
        findings.inconclusive.append(_finding(theirs, ours, list(dict.fromkeys(unchecked))))
    if not differences:
        return
    plan, lines = Plan.recorded_in(provenance), list(differences.values())
    only_words = all(name in plan.scales and plan.scales[name].from_transcript for name in differences)
    if doubt := judging.why_inconclusive(bare, unscored, provenance):
        findings.inconclusive.append(_finding(theirs, ours, [*lines, doubt]))
    elif only_words and judging.is_near_tie(theirs, ours, unscored, plan, findings.models, executor):
        findings.near_ties.append(_finding(theirs, ours, lines))
    else:
        findings.differing.append(_finding(theirs, ours, lines))


def _refutes_import(bundle: Bundle, findings: _Findings) -> bool:
    """Only seed-tts-eval's recogniser is known to be ours, and only with the official models."""
    imported, protocol = bundle.provenance.imported, Plan.recorded_in(bundle.provenance).protocol
    records = {role: model.record for role, model in findings.models.items()}
    is_official = all(
        model.is_pinned and model.name == protocol.official_model(role) for role, model in records.items()
    )
    if imported is None or imported.tool != "seed-tts-eval" or not is_official:
        return False
    return judging.is_clearly_worse(findings.claimed, findings.found, bundle.provenance)


def execute_audit(bundle: Bundle, request: AuditRequest, progress: Progress) -> AuditRecord:
    provenance, plan, inputs = bundle.provenance, Plan.recorded_in(bundle.provenance), _find(bundle, request)
    audited = request.systems or bundle.manifest.systems
    claimed = {row.key: row for row in bundle.rows if row.system in audited}
    rows = inspect_rows(inputs.located, progress)
    ratings_faults, unchecked = _ratings_faults(bundle, request.data)
    faults = inputs.faults + judging.input_faults(list(claimed.values()), rows, provenance) + ratings_faults
    findings, usable = _Findings(), []
    for row in () if faults else rows:
        if lacking := judging.files_lacking(claimed[row.key], row, provenance, plan):
            findings.inconclusive.append(_finding(claimed[row.key], None, lacking))
        else:
            usable.append(row)
    # In random order, so that the rows done so far are a random sample whenever the audit stops.
    drawn = random.Random(request.seed).sample(usable, min(request.sample or len(usable), len(usable)))
    if drawn:
        progress.note(
            f"Seed {request.seed}: re-scoring {len(drawn)} of {len(rows)} rows. Ctrl-C reports on those done."
        )
        findings.models = _recorded_models(bundle, _model_choices(bundle, request, inputs.located), progress)
        with suppress(KeyboardInterrupt):
            _rescore(bundle, drawn, rows, request.device, findings, progress)
    if _refutes_import(bundle, findings):
        findings.differing = [finding for finding in findings.inconclusive if finding.found_transcript is not None]
        findings.inconclusive = [finding for finding in findings.inconclusive if finding.found_transcript is None]
    outcome: Outcome = "passed" if len(findings.found) == len(drawn) else "stopped early"
    if faults or findings.differing:
        outcome = "failed"
    elif findings.inconclusive or unchecked:
        outcome = "inconclusive"
    return AuditRecord(
        format=BUNDLE_FORMAT,
        bundle_id=bundle.id,
        fingerprint=bundle.format_1_fingerprint or bundle.results.fingerprint,
        standing=status_text(bundle.results),
        outcome=outcome,
        finished=now(),
        harness=harness_record(),
        container=container_record(),
        devices=sorted(findings.devices),
        models={role: model_label(model.record) for role, model in findings.models.items()},
        lists=inputs.lists,
        skipped_systems=[name for name in bundle.manifest.systems if name not in audited],
        seed=request.seed,
        rows=len(claimed),
        rescored=len(findings.found),
        chance_to_find_one_percent=judging.chance_to_find(len(claimed), len(findings.found)),
        tolerances={metric: rules_of(metric).tolerance for metric in provenance.metrics},
        input_faults=faults,
        unchecked=unchecked,
        differing=findings.differing,
        inconclusive=findings.inconclusive,
        near_ties=findings.near_ties,
        totals=list(judging.sample_totals(findings.claimed, findings.found, provenance)),
    )


def _in_container(bundle: Bundle, request: AuditRequest, progress: Progress) -> AuditRecord:
    inputs, device = _find(bundle, request), device_inside(request.device)
    choices = _model_choices(bundle, request, inputs.located).values()
    named = [*inputs.list_paths, *map(request.data.locate, bundle.manifest.ratings)]
    files = launch(
        "audit",
        request.model_copy(update={"device": device}),
        readable_paths(request.data, named, inputs.located, choices, request.bundle),
        pins_in_image(choices),
        device,
        shlex.join(["speech-harness", "image", str(request.bundle), *as_options(request.chosen)]),
        progress,
    )
    return AuditRecord.model_validate_json(files[AUDIT])
