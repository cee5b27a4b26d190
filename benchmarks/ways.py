"""Each way to score a job, timed from files to rows with its models already loaded."""

import resource
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import torch
import transformers

from benchmarks.baselines import PlainScorer
from benchmarks.clips import Case
from harness.engine.executor import Executor, ExecutorOptions
from harness.engine.tasks import ModelJob, Outputs, Task
from harness.metrics.outputs import Output
from harness.models.store.choices import Model
from harness.progress import QUIET
from harness.workflows.request import RunRequest, Selection, open_evaluation
from harness.workflows.running import execute_on

SHARE_AGAIN = 0.15
REFERENCE, PEERS, STRICT, GUARDED = "the reference's way", "the best peers' way", "fp32", "guarded"
FIXED_SHARE = f"fp16, and {SHARE_AGAIN:.0%} again in fp32"
WARM_UP_CLIPS = 4

_PEER_BATCHES = {"cuda": (16, 64, 128), "cpu": (4, 16)}


@dataclass(frozen=True)
class Job:
    folder: Path
    cases: list[Case]
    models: dict[str, Model]
    device: str


@dataclass(frozen=True)
class Timing:
    seconds: float
    transcripts: list[str]
    similarities: list[float]
    note: str = ""
    in_fp16: list[Output] = field(default_factory=list)  # Each clip's output before the guard.


class _Watched(Executor):
    """Keeps what fp16 gave. With `fixed_share`, does the guard's work for the share that the speed target names."""

    def __init__(self, options: ExecutorOptions, fixed_share: bool) -> None:
        super().__init__(options, QUIET, keep_loaded=True)
        self.in_fp16: dict[str | None, Output] = {}
        self._fixed_share = fixed_share

    def outputs(self, model_job: ModelJob, tasks: Sequence[Task]) -> Outputs:
        if self._fixed_share and model_job.job == "transcribe":
            again = tasks[: max(1, round(SHARE_AGAIN * len(tasks)))]
            return super()._run(replace(model_job, half=True), tasks) | super()._run(model_job, again)
        return super().outputs(model_job, tasks)

    def _run(self, model_job: ModelJob, tasks: Sequence[Task]) -> Outputs:
        outputs = super()._run(model_job, tasks)
        if model_job.half:
            self.in_fp16 = {task.file.sha256: outputs[task.key] for task in tasks}
        return outputs


def measure(job: Job, way: str) -> tuple[Timing, float]:
    """With the peak memory in GB: the GPU's, or else the process's."""
    timing = _time_baseline(job, way) if way in (REFERENCE, PEERS) else _time_product(job, way)
    in_process = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return timing, (torch.cuda.max_memory_allocated() if job.device == "cuda" else in_process) / 1e9


def _time_baseline(job: Job, way: str) -> Timing:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.backends.cudnn.allow_tf32 = False
    half = way == PEERS and job.device == "cuda"  # On a CPU, fp16 is slower.
    whisper = job.models["asr"].paths["model.safetensors"].parent
    scorer = PlainScorer(whisper, job.models.get("speaker"), job.device, torch.float16 if half else torch.float32)
    scorer.transcripts(job.cases[:WARM_UP_CLIPS], 1)
    scorer.similarities(job.cases[:WARM_UP_CLIPS])
    tries = []
    for size in _PEER_BATCHES[job.device] if way == PEERS else (1,):
        started = time.perf_counter()
        try:
            transcripts = scorer.transcripts(job.cases, size)
        except torch.OutOfMemoryError:
            break
        tries.append((time.perf_counter() - started, size, transcripts))
    seconds, size, transcripts = min(tries)
    started = time.perf_counter()
    similarities = scorer.similarities(job.cases)
    note = f"{'fp16' if half else 'fp32'}, batch {size}"
    return Timing(seconds + time.perf_counter() - started, transcripts, similarities, note)


def _time_product(job: Job, way: str) -> Timing:
    options = ExecutorOptions.parse(job.device, "guarded" if way == GUARDED else "fp32", False, None)
    selection = Selection(models="small", metrics=["wer", "sim"] if "speaker" in job.models else ["wer"])
    with _Watched(options, way == FIXED_SHARE) as executor:
        for folder in (job.folder / "warm-up", job.folder):
            request = RunRequest(
                evaluation=open_evaluation(folder / "paper.yaml"), selection=selection, executor=options
            )
            executor.guards.clear()
            started = time.perf_counter()
            rows = execute_on(
                executor, lambda roles: {r: job.models[r.removesuffix("-zh")] for r in roles}, request, QUIET
            ).rows
            seconds = time.perf_counter() - started
        note = "; ".join(
            f"threshold {guard.threshold:.3f}, {guard.decoded_in_fp32 / guard.clips:.0%} also in fp32"
            for guard in executor.guards
        )
    similarities = [row.scores["sim"] for row in rows if "sim" in row.scores]
    in_fp16 = [executor.in_fp16[row.inputs["audio"].sha256] for row in rows if executor.in_fp16]
    return Timing(seconds, [row.transcript or "" for row in rows], similarities, note, in_fp16)
