"""Guarded precision: decode in fp16, and again in fp32 wherever rounding could have changed a token."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from harness.engine.tasks import ModelJob, Outputs, Task
from harness.metrics.outputs import Output
from harness.records import Record

SAMPLE_SIZE = 96
SAFETY_FACTOR = 3.0
SAMPLE_SEED = 0


class GuardRecord(Record):
    model: str
    clips: int
    sample_size: int
    sample_seed: int
    largest_drift: float
    safety_factor: float
    threshold: float
    sample_held: bool  # False: a sampled clip passed the guard and still differed, so all went to fp32.
    decoded_in_fp32: int


def run_guarded(
    model_job: ModelJob, tasks: Sequence[Task], run: Callable[[ModelJob, Sequence[Task]], Outputs]
) -> tuple[Outputs, GuardRecord]:
    half = run(replace(model_job, half=True), tasks)
    sample = random.Random(SAMPLE_SEED).sample(sorted(tasks, key=lambda task: task.key), min(SAMPLE_SIZE, len(tasks)))
    full = run(model_job, sample)
    # Half of the sample sets the threshold. The other half can then show that it is too low.
    drift = max((drift_between(half[task.key], full[task.key]) for task in sample[::2]), default=0.0)
    threshold = SAFETY_FACTOR * drift
    passed = {key for key, output in half.items() if "gaps" in output and output["gaps"].min() > threshold}
    held = all(half[key]["transcript"] == full[key].get("transcript") for key in passed & full.keys())
    full |= run(model_job, [task for task in tasks if task.key not in full and not (held and task.key in passed)])
    record = GuardRecord(
        model=model_job.model.record.name if model_job.model else "",
        clips=len(tasks),
        sample_size=len(sample),
        sample_seed=SAMPLE_SEED,
        largest_drift=drift,
        safety_factor=SAFETY_FACTOR,
        threshold=threshold,
        sample_held=held,
        decoded_in_fp32=len(full),
    )
    return half | full, record


def drift_between(half: Output, full: Output) -> float:
    """How far fp16 moved the lead of the best token, up to and at the first step where the two part."""
    if "gaps" not in half or "gaps" not in full:
        return 0.0
    steps = min(len(half["tokens"]), len(full["tokens"]))
    agree = half["tokens"][:steps] == full["tokens"][:steps]
    moves = np.abs(half["gaps"][:steps] - np.where(agree, 1, -1) * full["gaps"][:steps])
    return float(moves[: steps if agree.all() else agree.argmin() + 1].max())
