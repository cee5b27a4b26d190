"""Runs the models on the auditor's files, as `run` does."""

import time
from collections.abc import Iterator, Mapping, Sequence

from harness.audit.models import as_recorded as model_as_recorded
from harness.audit.models import recorded_choices
from harness.audit.records import provenance_faults
from harness.bundle.audit_record import AuditedList
from harness.bundle.contents import Contents
from harness.bundle.manifest import ExclusionIndex
from harness.bundle.rows import Row, RowKey
from harness.bundle.standing import model_label
from harness.engine.executor import Executor
from harness.engine.plan import Plan
from harness.engine.scoring import score_rows
from harness.engine.tasks import ModelJob, Task
from harness.inputs.dataset import UnscoredRow
from harness.metrics.wer import as_recorded
from harness.models.adapter import has_adapter
from harness.models.store.choices import Model, ModelChoice, provide_models
from harness.models.store.model_store import ModelStore
from harness.progress import Progress

_FIRST_STEP = 4


class Rescorer:
    """Scores each row at most once, and with no exclusions declared."""

    def __init__(self, plan: Plan, models: Mapping[str, Model], executor: Executor) -> None:
        self.plan = plan
        self.models = models
        self.devices: set[str] = set()
        self._executor = executor
        self._done: dict[RowKey, Row] = {}

    @property
    def labels(self) -> dict[str, str]:
        """Of its models, by role."""
        return {role: model_label(model.record) for role, model in self.models.items()}

    def score(self, rows: Sequence[UnscoredRow]) -> list[Row]:
        new = [row for row in rows if row.key not in self._done]
        scored = score_rows(new, self.plan, self.models, ExclusionIndex(()), self._executor)
        self.devices.update(scored.devices)
        self._done.update((row.key, row) for row in scored.rows)
        return [self._done[row.key] for row in rows]

    def seconds_a_row(self, rows: Sequence[UnscoredRow]) -> float:
        """Timed on the first few of these rows. The very first only loads the models, unless it is alone."""
        timed = rows[1:_FIRST_STEP]
        if timed:
            self.score(rows[:1])
        else:
            timed = rows
        started = time.monotonic()
        self.score(timed)
        return (time.monotonic() - started) / len(timed)

    def could_hear(self, row: UnscoredRow, metric: str, transcript: str) -> bool:
        """Whether the model gives this transcript if each near-tie between two tokens may fall either way."""
        context = self.plan.context(metric, row.utterance.language)
        need = self.plan.metric(metric).needs(row, context)["heard"]
        near_ties = ModelJob.of("near-ties", self.models[need.role or ""])
        if need.job != "transcribe" or not has_adapter(near_ties.job, near_ties.architecture):
            return False
        task = Task(row.files[need.kind], need.options)
        reachable = self._executor.outputs(near_ties, [task])[task.key].get("transcripts", ())
        return any(as_recorded(each, context.language) == transcript for each in reachable)


def recorded_rescorer(
    bundle: Contents,
    plan: Plan,
    chosen: Mapping[str, ModelChoice],
    rows: Sequence[UnscoredRow],
    lists: Sequence[AuditedList],
    executor: Executor,
    progress: Progress,
) -> tuple[Rescorer, list[str]]:
    """With the bundle's models at hand, its provenance can be derived too. Returns also how that differs."""
    provenance = bundle.provenance
    choices = recorded_choices(plan, provenance, chosen, rows)
    executor.require_devices(choices.values())
    models = provide_models(choices, ModelStore(progress=progress))
    found = {}
    for role, recorded in provenance.models.items():
        if role in models:
            found[role] = model_as_recorded(role, models[role], recorded)
    return Rescorer(plan, models, executor), provenance_faults(bundle, plan, lists, found)


def in_steps(rows: Sequence[UnscoredRow], largest: int) -> Iterator[Sequence[UnscoredRow]]:
    """Steps grow as the work goes on, since stopping early loses the step in hand."""
    start = 0
    while start < len(rows):
        size = min(max(_FIRST_STEP, start // 4), largest)
        yield rows[start : start + size]
        start += size
