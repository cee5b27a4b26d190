"""Scores rows. Each metric of each row ends as a score, or as an exclusion with its reason."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from harness.bundle.manifest import ExclusionIndex
from harness.bundle.provenance import LARGEST_SCORE
from harness.bundle.rows import Exclusion, Row
from harness.bundle.rules.tables import rules_of
from harness.engine.executor import Executor
from harness.engine.plan import Plan
from harness.engine.tasks import ModelJob, Outputs, Task
from harness.inputs.dataset import UnscoredRow, without_scores
from harness.inputs.faults import Fault, Unscorable
from harness.metrics.metric import Need, Score
from harness.metrics.outputs import Output
from harness.metrics.plugins import PLUGIN_JOB
from harness.models.adapter import length_fault
from harness.models.store.choices import Model

Needs = Mapping[str, Need]


@dataclass(frozen=True)
class Scored:
    rows: list[Row]
    rows_from_cache: int
    devices: list[str]
    arithmetics: list[str]


def needs_and_faults(
    row: UnscoredRow, metric: str, plan: Plan, architectures: Mapping[str, str]
) -> tuple[Needs, list[Unscorable]]:
    """With every fault that shows without a model. The first is the reason for the row's exclusion."""
    needs: Needs = {}
    faults = []
    try:
        needs = plan.metric(metric).needs(row, plan.context(metric, row.utterance.language))
    except Unscorable as fault:
        faults.append(fault)
    for kind in dict.fromkeys(["audio", *(need.kind for need in needs.values())]):
        if state := (row.files[kind].fault if kind in row.files else Fault.MISSING):
            faults.append(Unscorable(state, kind))
    for need in needs.values():
        if need.job == PLUGIN_JOB:
            continue
        seconds = row.files[need.kind].seconds if need.kind in row.files else 0
        if state := length_fault(need.job, need.role and architectures[need.role], seconds):
            faults.append(Unscorable(state, need.kind))
    return needs, faults


def score_rows(
    rows: Sequence[UnscoredRow], plan: Plan, models: Mapping[str, Model], declared: ExclusionIndex, executor: Executor
) -> Scored:
    """Each model is loaded once, whatever the sets, systems and takes that need it."""

    @cache
    def model_job_for(metric: str, job: str, role: str | None) -> ModelJob:
        if job == PLUGIN_JOB:
            return ModelJob.of_plugin(plan.plugins[metric])
        return ModelJob.of(job, models[role] if role else None)

    architectures = {role: model.choice.pin.architecture for role, model in models.items()}
    planned: list[dict[str, Needs | Unscorable]] = []
    tasks: dict[ModelJob, dict[str, Task]] = defaultdict(dict)
    for row in rows:
        planned.append({})
        for metric in plan.metrics_by_set[row.set]:
            needs, faults = needs_and_faults(row, metric, plan, architectures)
            planned[-1][metric] = faults[0] if faults else needs
            for need in () if faults else needs.values():
                task = _task_for(row, need)
                tasks[model_job_for(metric, need.job, need.role)][task.key] = task
    outputs: dict[ModelJob, Outputs] = {}
    for model_job in list(tasks):
        outputs[model_job] = executor.outputs(model_job, list(tasks.pop(model_job).values()))

    def output_for(row: UnscoredRow, metric: str, need: Need) -> Output:
        return outputs[model_job_for(metric, need.job, need.role)][_task_for(row, need).key]

    scored, from_cache = [], 0
    for row, own in zip(rows, planned, strict=True):
        scored_row, used = _scored(row, own, plan, models, declared, output_for)
        scored.append(scored_row)
        if used and all(output.get("cached") for output in used):
            from_cache += 1
    every = [output for each in outputs.values() for output in each.values()]
    devices, arithmetics = ({output[fact] for output in every} for fact in ("device", "arithmetic"))
    return Scored(scored, from_cache, sorted(devices), sorted(arithmetics))


def _task_for(row: UnscoredRow, need: Need) -> Task:
    further = tuple((kind, row.files[kind]) for kind in need.further_kinds)
    return Task(row.files[need.kind], need.options, further)


def _counts_of(score: Score) -> dict[str, float]:
    counts = score.counts._asdict() if score.counts else {}
    return {name: count for name, count in counts.items() if count is not None}


def _score(
    row: UnscoredRow, metric: str, plan: Plan, models: Mapping[str, Model], needs: Needs, outputs: Mapping[str, Output]
) -> Score:
    for name, output in outputs.items():
        if "fault" in output:
            raise Unscorable(Fault(output["fault"]), needs[name].kind)
    context = plan.context(metric, row.utterance.language)
    score = plan.metric(metric).score(row, context, outputs)
    if not all(abs(number) <= LARGEST_SCORE for number in (score.value, *_counts_of(score).values())):
        raise Unscorable(Fault.NON_FINITE_SCORE)
    model = models.get(context.role or "")
    if rules_of(metric).is_out_of_range(score.value, model.record if model else None):  # `verify` would refuse it.
        raise Unscorable(Fault.NON_FINITE_SCORE)
    return score


def _scored(
    row: UnscoredRow,
    planned: Mapping[str, Needs | Unscorable],
    plan: Plan,
    models: Mapping[str, Model],
    declared: ExclusionIndex,
    output_for: Callable[[UnscoredRow, str, Need], Output],
) -> tuple[Row, list[Output]]:
    scores: dict[str, Score] = {}
    excluded: dict[str, Exclusion] = {}
    used: list[Output] = []
    for metric, needs in planned.items():
        if isinstance(needs, Unscorable):
            excluded[metric] = needs.exclusion
        else:
            outputs = {name: output_for(row, metric, need) for name, need in needs.items()}
            used += outputs.values()
            try:
                scores[metric] = _score(row, metric, plan, models, needs, outputs)
            except Unscorable as fault:
                excluded[metric] = fault.exclusion
        if reason := declared.reason_for(row.system, row.set, row.utterance.language, row.utterance.id, metric):
            excluded[metric] = Exclusion(reason=reason, declared=True)
    bare = without_scores(row)
    flags = set(bare.flags).union(*(score.flags for score in scores.values()), *(o.get("flags", ()) for o in used))
    filled = {
        "transcript": next((score.transcript for score in scores.values() if score.transcript is not None), None),
        "scores": {metric: score.value for metric, score in scores.items()},
        "counts": {metric: _counts_of(score) for metric, score in scores.items() if score.counts},
        "flags": tuple(sorted(flags)),
        "excluded": excluded,
    }
    return bare.model_copy(update=filled), used
