"""`make bench`: the product beside the reference's way and the best peers' way, on the same clips, in one run."""

import argparse
import multiprocessing
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import torch

from benchmarks.clips import make_cases
from benchmarks.full_size import TOKENS, write_full_size
from benchmarks.ways import FIXED_SHARE, GUARDED, PEERS, REFERENCE, STRICT, WARM_UP_CLIPS, Job, Timing, measure
from harness.cli.table import Table
from harness.cli.terminal import say, say_tables
from harness.models.store.choices import ModelChoice, parse_choices, provide_models
from harness.models.store.model_store import ModelStore

_MOST_SIM_DRIFT = 1e-4
_HEADER = ["Way", "ms a clip", "Clips a second", "Speed-up", "Peak GB", "Transcripts unlike fp32", "SIM drift", "Note"]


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


def ways_for(arguments: argparse.Namespace, device: str) -> list[str]:
    if arguments.guard_test:
        return [STRICT, GUARDED]
    if arguments.full_size:  # Seeded weights leave the guard nothing real to calibrate on.
        return [REFERENCE, PEERS, STRICT, FIXED_SHARE]
    return [REFERENCE, PEERS, STRICT, *[GUARDED, FIXED_SHARE] * (device == "cuda")]


def departures(timing: Timing, strict: Timing) -> tuple[int, float]:
    """How many transcripts differ, and the most that SIM moves."""
    moves = (abs(a - b) for a, b in zip(timing.similarities, strict.similarities, strict=True))
    return sum(a != b for a, b in zip(timing.transcripts, strict.transcripts, strict=True)), max(moves, default=0)


def table_of(title: str, results: dict[str, tuple[Timing, float]]) -> Table:
    (first, _), *_ = results.values()
    rows = []
    for way, (timing, gigabytes) in results.items():
        differing, drift = departures(timing, results[STRICT][0])
        each = timing.seconds / len(timing.transcripts)
        figures = (f"{value:.2f}" for value in (1000 * each, 1 / each, first.seconds / timing.seconds, gigabytes))
        rows.append([way, *figures, str(differing), f"{drift:.0e}" if timing.similarities else "", timing.note])
    return Table(title, _HEADER, rows).without_empty_columns()


def without_the_guard(guarded: Timing, strict: Timing) -> str:
    pairs = zip(guarded.in_fp16, strict.transcripts, strict=True)
    gaps = [output["gaps"].min() for output, transcript in pairs if output["transcript"] != transcript]
    needed = f" The least threshold that catches them all is {max(gaps):.4f}." if gaps else ""
    return f"Without the guard, fp16 changes {len(gaps)} transcript(s).{needed}"


def main() -> int:
    arguments = parse_arguments()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    count = arguments.clips or (2000 if arguments.guard_test else 512 if device == "cuda" else 48)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        named = {role: ModelChoice(name) for role in ("asr", "speaker") if (name := getattr(arguments, role))}
        models, weights = provide_models(named, ModelStore()), " and ".join(map(str, named.values()))
        if arguments.full_size:
            tiny = provide_models({"asr": ModelChoice("whisper-tiny")}, ModelStore())["asr"].paths["config.json"].parent
            models = provide_models(parse_choices(write_full_size(folder, tiny)), ModelStore())
            weights = f"seeded full-size weights, {TOKENS} tokens a clip"
        make_cases(folder / "warm-up", WARM_UP_CLIPS, arguments.source, arguments.seed + 1)
        job = Job(folder, make_cases(folder, count, arguments.source, arguments.seed), models, device)
        results = {}
        for way in ways_for(arguments, device):  # A process each, so that peak memory is its own.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                results[way] = process.submit(measure, job, way).result()
    hardware = torch.cuda.get_device_name() if device == "cuda" else f"{torch.get_num_threads()} CPU threads"
    say_tables([table_of(f"{count} clips, {weights}, {hardware}", results)])
    say("From files to rows, with the models already loaded.")
    strict = results[STRICT][0]
    if GUARDED in results:
        say(without_the_guard(results[GUARDED][0], strict))
    must_agree = [departures(results[way][0], strict) for way in (REFERENCE, GUARDED) if way in results]
    return int(any(differing or drift > _MOST_SIM_DRIFT for differing, drift in must_agree) and not arguments.full_size)


if __name__ == "__main__":
    sys.exit(main())
