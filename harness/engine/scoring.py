"""Items to rows. Each metric of each row ends as a score or as an exclusion with its reason."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from harness.engine.executor import Executor
from harness.engine.plan import Plan
from harness.engine.tasks import ModelJob, Outputs, Task
from harness.errors import Unscorable
from harness.inputs.dataset import UnscoredRow
from harness.inputs.manifest import ExclusionIndex
from harness.metrics.metric import Metric, Need, Output, Score, Settings
from harness.models.adapter import length_fault
from harness.models.store.choices import Model
from harness.rows import Exclusion, Row, RowInput


@dataclass(frozen=True)
class Scored:
    rows: list[Row]
    rows_from_cache: int
    devices: list[str]


def usable_needs(
    metric: Metric, item: UnscoredRow, settings: Settings, architectures: Mapping[str, str]
) -> Mapping[str, Need]:
    """Raises `Unscorable` for every fault that shows without a model."""
    needs = metric.needs(item, settings)
    for kind in ("audio", *(need.kind for need in needs.values())):
        if fault := (item.files[kind].fault if kind in item.files else "missing"):
            raise Unscorable(f"{fault}-{kind}")
    for need in needs.values():
        if fault := length_fault(need.job, need.role and architectures[need.role], item.files[need.kind].seconds):
            raise Unscorable(f"{fault}-{need.kind}")
    return needs


def score_items(
    items: Sequence[UnscoredRow], plan: Plan, models: Mapping[str, Model], declared: ExclusionIndex, executor: Executor
) -> Scored:
    @cache
    def model_job_for(job: str, role: str | None) -> ModelJob:
        return ModelJob.of(job, models[role] if role else None)

    architectures = {role: model.choice.pin.architecture for role, model in models.items()}
    tasks: dict[ModelJob, dict[str, Task]] = defaultdict(dict)
    for metric in plan.metrics:
        for item in items:
            with suppress(Unscorable):
                for need in usable_needs(metric, item, plan.settings, architectures).values():
                    task = Task(item.files[need.kind], need.options)
                    tasks[model_job_for(need.job, need.role)][task.key] = task
    outputs: dict[ModelJob, Outputs] = {
        model_job: executor.outputs(model_job, list(tasks.pop(model_job).values())) for model_job in list(tasks)
    }

    def output_for(item: UnscoredRow, need: Need) -> Output:
        return outputs[model_job_for(need.job, need.role)][Task(item.files[need.kind], need.options).key]

    rows, from_cache = [], 0
    for item in items:
        row, used = _row(item, plan, architectures, declared, output_for)
        rows.append(row)
        from_cache += bool(used) and all(output.get("cached") for output in used)
    return Scored(rows, from_cache, sorted({output["device"] for each in outputs.values() for output in each.values()}))


def _row(
    item: UnscoredRow,
    plan: Plan,
    architectures: Mapping[str, str],
    declared: ExclusionIndex,
    output_for: Callable[[UnscoredRow, Need], Output],
) -> tuple[Row, list[Output]]:
    utterance = item.utterance
    scores: dict[str, Score] = {}
    excluded = {}
    used: list[Output] = []
    for metric in plan.metrics:
        try:
            needs = usable_needs(metric, item, plan.settings, architectures)
            outputs = {name: output_for(item, need) for name, need in needs.items()}
            used += outputs.values()
            for name, output in outputs.items():
                if "fault" in output:
                    raise Unscorable(f"{output['fault']}-{needs[name].kind}")
            score = metric.score(item, plan.settings, outputs)
            if not all(abs(number) <= Metric.largest for number in (score.value, *score.counts.values())):
                raise Unscorable("non-finite-score")
            scores[metric.name] = score
        except Unscorable as fault:
            excluded[metric.name] = Exclusion(reason=fault.reason, declared=False)
        if reason := declared.reason_for(item.system, utterance.language, utterance.id, metric.name):
            excluded[metric.name] = Exclusion(reason=reason, declared=True)
    flags = file_flags(item).union(*(score.flags for score in scores.values()), *(o.get("flags", ()) for o in used))
    row = Row(
        system=item.system,
        id=utterance.id,
        language=utterance.language,
        text=utterance.text,
        source_text=utterance.source_text,
        transcript=next((output["transcript"] for output in used if "transcript" in output), None),
        inputs={kind: RowInput(path=file.path, sha256=file.sha256) for kind, file in item.files.items()},
        scores={name: score.value for name, score in scores.items()},
        counts={name: dict(score.counts) for name, score in scores.items() if score.counts},
        flags=tuple(sorted(flags)),
        excluded=excluded,
    )
    return row, used


def file_flags(item: UnscoredRow) -> set[str]:
    flags = {f"{flag}-{kind}" for kind, file in item.files.items() for flag in file.flags}
    digest = item.files["audio"].sha256
    given = (kind for kind in ("prompt", "source") if kind in item.files)
    return flags | {f"same-as-{kind}" for kind in given if digest and item.files[kind].sha256 == digest}
