"""Times each metric on a clip of 3 s and one of 60 s: in Python with the small models loaded, and as a command."""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.commands import time_command
from harness import api
from harness.cli.table import Table
from harness.cli.terminal import say_tables
from harness.files import SHIPPED
from harness.metrics import METRICS

_TEXT = "A well-known painter once lived above the bakery. "


def sample_of(seconds: int) -> api.Sample:
    samples, rate = soundfile.read(SHIPPED / "sample" / "generated" / "hyphen.wav")
    repeats = seconds // 3
    recorded = np.tile(np.pad(samples, (0, 3 * rate - len(samples))), repeats)
    given, text = (recorded, rate), _TEXT * repeats
    return api.Sample((0.9 * recorded, rate), text, "en", prompt=given, source=given, source_text=text, reference=given)


def time_in_python(evaluator: api.Evaluator, metric: str, seconds: int) -> str:
    sample, started = sample_of(seconds), time.perf_counter()
    (row,) = evaluator.score_arrays([sample]).rows
    return f"{time.perf_counter() - started:.3f}" if metric in row.scores else row.excluded[metric].reason


def time_as_command(options: list[str], seconds: int) -> str:
    sample = sample_of(seconds)
    with tempfile.TemporaryDirectory() as scratch:
        soundfile.write(Path(scratch, "clip.wav"), *sample.audio)
        soundfile.write(Path(scratch, "given.wav"), *sample.prompt)
        row = {"id": "clip", "language": "en", "text": sample.text, "source_text": sample.text}
        listed = Path(scratch, "list.jsonl")
        listed.write_text(json.dumps(row | dict.fromkeys(["prompt", "source", "reference"], "given.wav")))
        return time_command(["score", listed, scratch, *options, "--no-cache", "--out", Path(scratch, "bundle")])[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("metrics", nargs="*", default=list(METRICS))
    parser.add_argument("--protocol", default="seed-tts")
    parser.add_argument("--model", action="append", default=[])
    arguments, lines = parser.parse_args(), []
    options = ["--protocol", arguments.protocol, "--models", "small", *(f"--model={each}" for each in arguments.model)]
    for name in arguments.metrics:
        with api.Evaluator(arguments.protocol, models="small", metrics=name, model=arguments.model) as evaluator:
            _, *loaded = (time_in_python(evaluator, name, seconds) for seconds in (3, 3, 60))
        lines.append([name, *loaded, *(time_as_command([*options, "--metrics", name], seconds) for seconds in (3, 60))])
    say_tables([Table("Seconds for one row", ["Metric", "3 s", "60 s", "3 s, command", "60 s, command"], lines)])


if __name__ == "__main__":
    main()
