"""Re-scores a bundle's rows and says which hold. Nothing that the bundle asserts excuses a row."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from harness.bundle.consistency import nearly_equal
from harness.bundle.provenance import ContainerRecord, HarnessRecord
from harness.bundle.totals import by_system, total_of
from harness.engine.executor import Executor
from harness.engine.plan import Plan
from harness.engine.tasks import ModelJob, Task
from harness.inputs.dataset import UnscoredRow
from harness.metrics import METRICS
from harness.metrics.metric import Need
from harness.models.adapter import has_adapter
from harness.models.store.choices import Model
from harness.records import Record, Sha256
from harness.rows import DUPLICATE_FLAG, Row

AUDIT_FILE = "audit.json"
DEFAULT_SAMPLE = 300
FALSE_SHARE = 0.01


class RowFinding(Record):
    system: str
    id: str
    differences: list[str]
    claimed_transcript: str | None
    found_transcript: str | None


class SampleTotal(Record):
    system: str
    metric: str
    rows: int
    claimed: float | None
    found: float | None
    claimed_excluded: int
    found_excluded: int


class AuditRecord(Record):
    format: Literal[1]
    bundle_id: Sha256
    fingerprint: str
    standing: str  # The audited bundle's own.
    outcome: Literal["passed", "failed", "stopped early"]
    finished: str
    harness: HarnessRecord
    container: ContainerRecord | None
    devices: list[str]
    seed: int
    rows: int
    rescored: int
    chance_to_find_one_percent: float
    tolerances: dict[str, float]
    input_faults: list[str]
    differing: list[RowFinding]
    near_ties: list[RowFinding]
    totals: list[SampleTotal]


def chance_to_find(rows: int, sampled: int, false_share: float = FALSE_SHARE) -> float:
    """That a sample without replacement holds at least one false row, if this share of all rows is false."""
    true_rows = rows - math.ceil(round(rows * false_share, 9))
    return 1 - math.prod(max(true_rows - drawn, 0) / (rows - drawn) for drawn in range(sampled))


def input_faults(rows: Sequence[Row], items: Sequence[UnscoredRow]) -> Iterator[str]:
    """How the bundle's rows differ from the auditor's list and files."""
    claimed = {(row.system, row.id): row for row in rows}
    said = set()
    for item in items:
        utterance = item.utterance
        if (row := claimed.pop((item.system, utterance.id), None)) is None:
            yield f"{item.system}/{utterance.id}: in your list, but not in the bundle"
            continue
        if (row.text, row.language, row.source_text) != (utterance.text, utterance.language, utterance.source_text):
            yield f"{item.system}/{utterance.id}: its text or language is not that of your list"
        for kind in sorted(row.inputs.keys() | item.files.keys()):
            if kind not in row.inputs or kind not in item.files:
                yield f"{item.system}/{utterance.id}: only one side has a file for its {kind}"
            elif (recorded := row.sha256_of(kind)) != (file := item.files[kind]).sha256 and file.path not in said:
                said.add(file.path)
                yield f"{file.path}: the bundle has {recorded or 'no file'}, and you have {file.sha256 or 'no file'}"
    for system, utterance_id in claimed:
        yield f"{system}/{utterance_id}: in the bundle, but not in your list"


def row_differences(claimed: Row, found: Row, plan: Plan) -> dict[str, str]:
    """By metric; the transcript counts as part of WER."""
    differences = {}
    for metric in plan.metrics:
        name = metric.name
        said, got = (_outcome(row, name) for row in (claimed, found))
        same_counts = nearly_equal(claimed.counts.get(name), found.counts.get(name), metric.tolerance)
        if not nearly_equal(said, got, metric.tolerance):
            differences[name] = f"{metric.label}: claimed {_shown(name, said)}, found {_shown(name, got)}"
        elif name == "wer" and claimed.transcript != found.transcript:
            differences[name] = f"{metric.label}: the transcripts differ"
        elif not same_counts:
            differences[name] = f"{metric.label}: claimed {claimed.counts.get(name)}, found {found.counts.get(name)}"
    if not differences and (flags := (set(claimed.flags) ^ set(found.flags)) - {DUPLICATE_FLAG}):
        differences["flags"] = f"only one side has the flags {', '.join(sorted(flags))}"
    return differences


def _outcome(row: Row, metric: str) -> float | str:
    return row.scores[metric] if metric in row.scores else f"no score ({row.excluded[metric].reason})"


def _shown(metric: str, outcome: float | str) -> str:
    return outcome if isinstance(outcome, str) else f"{METRICS[metric].scaled(outcome):.6g}"


def is_near_tie(
    claimed: Row, found: Row, item: UnscoredRow, plan: Plan, models: Mapping[str, Model], executor: Executor
) -> bool:
    """Whether the auditor's own model could give the claimed transcript, within fp32 rounding at every token."""
    if "wer" not in claimed.scores or "wer" not in found.scores or claimed.transcript == found.transcript:
        return False
    need: Need = METRICS["wer"].needs(item, plan.settings)["heard"]
    model_job, task = ModelJob.of("near-ties", models[need.role or ""]), Task(item.files[need.kind], need.options)
    if need.job != "transcribe" or not has_adapter(model_job.job, model_job.architecture):
        return False
    return claimed.transcript in executor.outputs(model_job, [task])[task.key].get("transcripts", ())


def sample_totals(claimed: Sequence[Row], found: Sequence[Row], plan: Plan) -> Iterator[SampleTotal]:
    theirs, ours = by_system(claimed), by_system(found)
    for system in sorted(theirs):
        for metric in plan.metrics:
            yield SampleTotal(
                system=system,
                metric=metric.name,
                rows=len(theirs[system]),
                claimed=total_of(theirs[system], metric, plan.settings),
                found=total_of(ours[system], metric, plan.settings),
                claimed_excluded=sum(metric.name in row.excluded for row in theirs[system]),
                found_excluded=sum(metric.name in row.excluded for row in ours[system]),
            )
