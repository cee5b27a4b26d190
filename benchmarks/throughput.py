"""`make bench`: the product beside the reference's way and the best peers' way, on the same clips, in one run."""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import torch
import transformers

from benchmarks.baselines import PlainScorer
from benchmarks.clips import Case, make_cases
from benchmarks.full_size import TOKENS, write_full_size
from harness.cli.terminal import say, say_tables
from harness.engine.compute import Compute, ComputeOptions
from harness.models.selection import Choice, Model, parse_choices, provide_models
from harness.models.store import Store
from harness.progress import QUIET
from harness.report.table import Table
from harness.workflows.request import RunRequest, Selection, open_source
from harness.workflows.running import execute_on

REFERENCE, PEERS, STRICT, GUARDED = "the reference's way", "the best peers' way", "fp32", "guarded"

_PEER_BATCHES = {"cuda": (16, 64, 128), "cpu": (4, 16)}
_WARM_UP_CLIPS = 4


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


def time_baseline(job: Job, way: str) -> Timing:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.backends.cudnn.allow_tf32 = False
    half = way == PEERS and job.device == "cuda"  # On a CPU, fp16 is slower.
    whisper = job.models["asr"].paths["model.safetensors"].parent
    scorer = PlainScorer(whisper, job.models.get("speaker"), job.device, torch.float16 if half else torch.float32)
    scorer.transcripts(job.cases[:_WARM_UP_CLIPS], 1)
    scorer.similarities(job.cases[:_WARM_UP_CLIPS])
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


def time_product(job: Job, precision: str) -> Timing:
    options = ComputeOptions.parse(job.device, precision, False, None)
    selection = Selection(models="small", metrics=["wer", "sim"] if "speaker" in job.models else ["wer"])
    with Compute(options, QUIET, keep_loaded=True) as compute:
        for folder in (job.folder / "warm-up", job.folder):
            request = RunRequest(source=open_source(folder / "paper.yaml"), selection=selection, compute=options)
            compute.guards.clear()
            started = time.perf_counter()
            rows = execute_on(
                compute, lambda roles: {r: job.models[r.removesuffix("-zh")] for r in roles}, request, QUIET
            ).rows
            seconds = time.perf_counter() - started
        note = "; ".join(
            f"threshold {guard.threshold:.3f}, {guard.decoded_in_fp32 / guard.clips:.0%} also in fp32"
            for guard in compute.guards
        )
    similarities = [row.scores["sim"] for row in rows if "sim" in row.scores]
    return Timing(seconds, [row.transcript or "" for row in rows], similarities, note)


def measure(job: Job, way: str) -> tuple[Timing, float]:
    """With the peak memory in GB: the GPU's, or else the process's."""
    timing = time_baseline(job, way) if way in (REFERENCE, PEERS) else time_product(job, way)
    in_process = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return timing, (torch.cuda.max_memory_allocated() if job.device == "cuda" else in_process) / 1e9


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, help="default: 512 on a GPU, 48 on a CPU")
    parser.add_argument("--source", type=Path, help="a folder of WAV files to vary; default: the sample")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--asr", default="whisper-tiny", help="a pin, such as whisper-large-v3")
    parser.add_argument("--speaker", help="a pin, such as wavlm-large-sv; default: WER alone")
    parser.add_argument("--full-size", action="store_true", help="seeded weights of the official sizes, WER and SIM")
    parser.add_argument("--guard-test", action="store_true", help="only guarded against fp32, on 2,000 clips")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    count = arguments.clips or (2000 if arguments.guard_test else 512 if device == "cuda" else 48)
    ways = [STRICT, GUARDED] if arguments.guard_test else [REFERENCE, PEERS, STRICT, *[GUARDED] * (device == "cuda")]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        named = {role: Choice(name) for role in ("asr", "speaker") if (name := getattr(arguments, role))}
        models = provide_models(named, Store())
        if arguments.full_size:
            tiny = provide_models({"asr": Choice("whisper-tiny")}, Store())["asr"].paths["config.json"].parent
            models = provide_models(parse_choices(write_full_size(folder, tiny)), Store())
        make_cases(folder / "warm-up", _WARM_UP_CLIPS, arguments.source, arguments.seed + 1)
        job = Job(folder, make_cases(folder, count, arguments.source, arguments.seed), models, device)
        results = {}
        for way in ways:  # A process each, so that peak memory is its own.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                results[way] = process.submit(measure, job, way).result()
    strict, first = results[STRICT][0], results[ways[0]][0]
    rows, unequal = [], {}
    for way, (timing, gigabytes) in results.items():
        differing = sum(a != b for a, b in zip(timing.transcripts, strict.transcripts, strict=True))
        drift = max((abs(a - b) for a, b in zip(timing.similarities, strict.similarities, strict=True)), default=None)
        unequal[way] = differing or (drift or 0) > 1e-4
        speeds = (1000 * timing.seconds / count, count / timing.seconds, first.seconds / timing.seconds, gigabytes)
        rows.append(
            [
                way,
                *(f"{value:.2f}" for value in speeds),
                str(differing),
                "" if drift is None else f"{drift:.0e}",
                timing.note,
            ]
        )
    hardware = torch.cuda.get_device_name() if device == "cuda" else f"{torch.get_num_threads()} CPU threads"
    weights = (
        f"seeded full-size weights, {TOKENS} tokens a clip"
        if arguments.full_size
        else " and ".join(map(str, named.values()))
    )
    header = [
        "Way",
        "ms a clip",
        "Clips a second",
        "Speed-up",
        "Peak GB",
        "Transcripts unlike fp32",
        "SIM drift",
        "Note",
    ]
    say_tables([Table(f"{count} clips, {weights}, {hardware}", header, rows).without_empty_columns()])
    say("From files to rows, with the models already loaded.")
    return int(any(unequal.get(way) for way in (REFERENCE, GUARDED)) and not arguments.full_size)


if __name__ == "__main__":
    sys.exit(main())
