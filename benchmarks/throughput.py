"""`make bench`: the product beside the reference's way and the best peers' way, on the same clips, in one run."""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import torch

from benchmarks import full_size
from benchmarks.clips import make_cases
from benchmarks.ways import DEFAULT, PEERS, PLAIN, REFERENCE, WARM_UP_CLIPS, Job, Timing, measure
from harness.bundle.rules.chinese import simplified
from harness.cli.table import Table
from harness.cli.terminal import say, say_tables
from harness.models.store.choices import Model, parse_choices, provide_models
from harness.models.store.model_store import ModelStore
from harness.models.whisper.near_ties import WhisperNearTies

_MOST_SIM_DRIFT = {REFERENCE: 1e-4, DEFAULT: 1e-5}  # Their transcripts must also be those of plain fp32.
_HEADER = ["Way", "Clips", "ms a clip", "Speed-up", "Peak GB", "Distinct", "Differ", "Ties", "SIM drift", "Arithmetic"]
_LEGEND = (
    "From files to rows, with the models loaded. Distinct and Differ count transcripts; Differ is against plain fp32, "
    "and Ties are those of them that an audit excuses."
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, help="default: 384 on a GPU, 48 on a CPU")
    parser.add_argument("--source", type=Path, help="a folder of WAV files to vary; default: the sample")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--asr", default="whisper-tiny", help="a pin, such as whisper-large-v3 or seaco-paraformer-zh")
    parser.add_argument("--speaker", help="a pin, such as wavlm-large-sv; default: WER alone")
    parser.add_argument("--full-size", action="store_true", help="seeded weights of the official sizes, en and zh")
    parser.add_argument("--agreement", action="store_true", help="only the default against plain fp32, on 2,000 clips")
    return parser.parse_args()


def model_for(option: str) -> Model:
    (model,) = provide_models(parse_choices([option]), ModelStore()).values()
    return model


def models_for(arguments: argparse.Namespace, folder: Path, device: str) -> tuple[dict[str, Model], Model | None]:
    """The recognisers, by title, and the speaker model."""
    if not arguments.full_size:
        speaker = model_for(f"speaker={arguments.speaker}") if arguments.speaker else None
        return {arguments.asr: model_for(f"asr={arguments.asr}")}, speaker
    tiny = model_for("asr=whisper-tiny").paths["config.json"].parent
    options = {
        f"seeded large Whisper, {full_size.TOKENS} tokens a clip": full_size.write_whisper(folder / "en", tiny, device),
        "seeded SeACo-Paraformer": full_size.write_paraformer(folder / "zh"),
    }
    speaker = model_for(full_size.write_speaker(folder / "speaker.pth"))
    return {title: model_for(option) for title, option in options.items()}, speaker


def ways_for(job: Job, arguments: argparse.Namespace) -> list[str]:
    ways = [] if arguments.agreement else [REFERENCE, PEERS] if job.by_whisper else [REFERENCE]
    return [*ways, PLAIN, DEFAULT] if job.device == "cuda" or arguments.agreement else [*ways, PLAIN]


def count_ties(job: Job, timing: Timing, differing: Sequence[int]) -> int:
    if not (differing and job.by_whisper):
        return 0
    whisper, ties = WhisperNearTies(job.recogniser.paths, job.device), 0
    for index in differing:
        case = job.cases[index]
        (output,) = whisper.infer([whisper.prepare(case.audio.read_bytes(), {"language": case.language})])
        ties += simplified(timing.transcripts[index]) in map(simplified, output["transcripts"])
    return ties


def compare_ways(job: Job, ways: Sequence[str]) -> tuple[list[list[str]], bool]:
    """The table's lines, and whether the exact ways agree."""
    results = {way: measure(job, way) for way in ways}
    plain, first = results[PLAIN][0], results[ways[0]][0]
    lines, agree = [], True
    for way, (timing, gigabytes) in results.items():
        count = len(timing.transcripts)
        differing = [index for index in range(count) if timing.transcripts[index] != plain.transcripts[index]]
        drift = max((abs(a - b) for a, b in zip(timing.similarities, plain.similarities, strict=False)), default=0)
        ties = count_ties(job, timing, differing) if way in _MOST_SIM_DRIFT else 0
        if way in _MOST_SIM_DRIFT and (len(differing) > ties or drift > _MOST_SIM_DRIFT[way]):
            agree = False
        each = timing.seconds / count
        speed = [f"{1000 * each:.1f}", f"{first.seconds / len(first.transcripts) / each:.2f}"]
        counts = [str(len(set(timing.transcripts))), str(len(differing)), str(ties or "")]
        peak, moved = f"{gigabytes:.1f}" if gigabytes else "", f"{drift:.0e}" if timing.similarities else ""
        lines.append([way, str(count), *speed, peak, *counts, moved, timing.note])
    return lines, agree


def main() -> int:
    arguments, all_agree = parse_arguments(), True
    device = "cuda" if torch.cuda.is_available() else "cpu"
    hardware = torch.cuda.get_device_name() if device == "cuda" else f"{torch.get_num_threads()} CPU threads"
    count = arguments.clips or (2000 if arguments.agreement else 384 if device == "cuda" else 48)
    with tempfile.TemporaryDirectory() as scratch:
        recognisers, speaker = models_for(arguments, Path(scratch), device)
        for number, (title, recogniser) in enumerate(recognisers.items()):
            folder = Path(scratch, f"clips-{number}")
            language = None if recogniser.choice.pin.architecture == "whisper" else "zh"
            make_cases(folder / "warm-up", WARM_UP_CLIPS, arguments.source, arguments.seed + 1, language)
            cases = make_cases(folder, count, arguments.source, arguments.seed, language)
            job = Job(folder, cases, recogniser, speaker, device)
            lines, agree = compare_ways(job, ways_for(job, arguments))
            say_tables([Table(f"{title}, on {hardware}", _HEADER, lines)])
            all_agree = all_agree and agree
    say(_LEGEND)
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
