"""Each way to score a job, timed from files to rows with its models already loaded."""

import gc
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
import transformers

from benchmarks.baselines import PlainParaformer, PlainSpeaker, PlainWhisper
from benchmarks.clips import Case
from harness.cli.bars import Bars
from harness.engine.executor import Executor, ExecutorOptions
from harness.evaluation.execution import execute_on
from harness.evaluation.preflight import preflight
from harness.evaluation.request import RunRequest, Selection
from harness.locating.evaluation import open_evaluation
from harness.models.store.choices import Model
from harness.progress import QUIET, NotesOnly

REFERENCE, PEERS, PLAIN, DEFAULT = "the reference's way", "the best peers' way", "--precision fp32", "the default"
WARM_UP_CLIPS = 4

_REFERENCE_CLIPS = {"cuda": 24, "cpu": None}  # On a GPU, all of them would take most of the run.
_PEER_BATCH = {"cuda": 128, "cpu": 8}


@dataclass(frozen=True)
class Job:
    folder: Path
    cases: list[Case]
    recogniser: Model
    speaker: Model | None
    device: str

    @property
    def by_whisper(self) -> bool:
        return self.recogniser.choice.pin.architecture == "whisper"


@dataclass(frozen=True)
class Timing:
    seconds: float
    transcripts: list[str]  # Of the job's first clips, or of all.
    similarities: list[float]
    note: str


def measure(job: Job, way: str) -> tuple[Timing, float | None]:
    """With the most GB that it held on a GPU."""
    gc.collect()
    if job.device == "cuda":
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
    timing = _time_baseline(job, way) if way in (REFERENCE, PEERS) else _time_product(job, way)
    return timing, torch.cuda.max_memory_reserved() / 1e9 if job.device == "cuda" else None


def _time_baseline(job: Job, way: str) -> Timing:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.backends.cudnn.allow_tf32 = False
    half = way == PEERS and job.device == "cuda"  # On a CPU, fp16 is slower.
    if job.by_whisper:
        recogniser = PlainWhisper(job.recogniser, job.device, torch.float16 if half else torch.float32)
    else:
        recogniser = PlainParaformer(job.recogniser, job.device)
    speaker = job.speaker and PlainSpeaker(job.speaker, job.device)

    def timed(cases: Sequence[Case], size: int) -> Timing:
        started = time.perf_counter()
        heard = [text for at in range(0, len(cases), size) for text in recogniser.transcripts(cases[at : at + size])]
        similarities = [speaker.similarity(case) for case in cases] if speaker else []
        return Timing(time.perf_counter() - started, heard, similarities, f"{'fp16' if half else 'fp32'}, batch {size}")

    timed(job.cases[:WARM_UP_CLIPS], 1)
    if way == REFERENCE:
        return timed(job.cases[: _REFERENCE_CLIPS[job.device]], 1)
    try:
        return timed(job.cases, _PEER_BATCH[job.device])
    except torch.OutOfMemoryError:
        pass
    return timed(job.cases, _PEER_BATCH["cpu"])


def _time_product(job: Job, way: str) -> Timing:
    options = ExecutorOptions.parse(job.device, "fp32" if way == PLAIN else "auto", False, None)
    selection = Selection(models="small", metrics=["wer", "sim"] if job.speaker else ["wer"])
    models = {"asr": job.recogniser, "asr-zh": job.recogniser, "speaker": job.speaker}
    with Executor(options, NotesOnly(Bars()), keep_loaded=True) as executor:
        for folder in (job.folder / "warm-up", job.folder):
            evaluation, started = open_evaluation(folder / "paper.yaml"), time.perf_counter()
            request = RunRequest(evaluation=evaluation, selection=selection, executor=options)
            found = preflight(evaluation, selection, QUIET)
            bundle = execute_on(executor, lambda roles: {role: models[role] for role in roles}, request, found, QUIET)
            seconds = time.perf_counter() - started
    similarities = [row.scores["sim"] for row in bundle.rows if "sim" in row.scores]
    transcripts = [row.transcript or "" for row in bundle.rows]
    return Timing(seconds, transcripts, similarities, bundle.provenance.runs[0].precision)
