"""Times the commands that need no model, through the command line and through Python, on lists of any size."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import soundfile

from harness import api
from harness.cli.table import Table
from harness.cli.terminal import say_tables
from harness.engine.cache import Cache
from harness.engine.tasks import ModelJob, Placement, Task
from harness.files import SHIPPED
from harness.inputs.input_files import inspect_file
from harness.installation import home
from harness.models.store.choices import ModelChoice, provide_models
from harness.models.store.model_store import ModelStore

_PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def write_job(folder: Path, rows: int, seconds: float) -> Path:
    """Distinct clips of noise, each with a prompt of its own, and made-up model outputs for them in the cache."""
    words = (SHIPPED / "sample" / "meta.lst").read_text("utf-8").splitlines()[-1].rpartition("|")[2].split()
    draws, noise = random.Random(rows), np.random.default_rng(rows)
    models = provide_models({"asr": ModelChoice("whisper-tiny"), "speaker": ModelChoice("ge2e")}, ModelStore())
    heard, embedded, lines, how = {}, {}, [], {"device": "cpu", "arithmetic": "fp32"}
    for name in ("ours", "prompts"):
        (folder / name).mkdir(parents=True)
    for number in range(rows):
        text = draws.choices(words, k=draws.randint(6, 20))
        for name, channel, length in (("prompts", "first", 0.1), ("ours", "mean", seconds)):
            path = folder / name / f"{number}.wav"
            soundfile.write(path, noise.integers(-999, 999, int(24_000 * length), np.int16), 24_000)
            file = inspect_file("", path)
            embedding = noise.random(256, np.float32)
            embedded[Task(file, (("channel", channel),)).key] = {"embedding": embedding, **how}
        transcript = " ".join(draws.choice([*words, "23"]) if draws.random() < 0.04 else word for word in text)
        heard[Task(file, (("language", "en"),)).key] = {"transcript": f" {transcript}.", **how}
        lines.append(json.dumps({"id": str(number), "text": " ".join(text), "prompt": f"prompts/{number}.wav"}))
    cache = Cache(Placement("auto"))
    cache.write(ModelJob.of("transcribe", models["asr"]), heard)
    cache.write(ModelJob.of("embed", models["speaker"]), embedded)
    (folder / "list.jsonl").write_text("\n".join(lines))
    fields = "format: 1\nname: bench\nprotocol: seed-tts\nutterances: list.jsonl\nlanguage: en\nsystems: {ours: ours}\n"
    (folder / "paper.yaml").write_text(fields)
    wer = 100 * api.run(folder / "paper.yaml", models="small").value("wer")
    (folder / "paper.yaml").write_text(f'{fields}claims: [{{system: ours, metric: wer, value: "{wer:.2f}"}}]\n')
    return folder / "paper.yaml"


def timed(call: Callable[[], object]) -> tuple[str, object]:
    started = time.perf_counter()
    result = call()
    return f"{time.perf_counter() - started:.2f}", result


def time_command(words: Sequence[object]) -> tuple[str, str]:
    """Seconds, and peak megabytes."""
    command = [sys.executable, "-c", _PEAK_MEMORY, sys.executable, "-m", "harness", *map(str, words)]
    seconds, kilobytes = timed(lambda: subprocess.check_output(command))
    return seconds, f"{int(kilobytes) / 1000:.0f}"


def empty_cache_in(folder: Path) -> AbstractContextManager[object]:
    """Beside the user's own model store."""
    store = home() / "models"
    store.mkdir(parents=True, exist_ok=True)
    (folder / "models").symlink_to(store)
    return patch.dict(os.environ, SPEECH_HARNESS_HOME=str(folder))


def time_commands(folder: Path, rows: int, seconds: float) -> Table:
    paper, bundle, key = write_job(folder, rows, seconds), folder / "bundle", api.keygen(folder / "key")[0]
    other, (first, *rest) = folder / "other", sorted((folder / "ours").iterdir())
    (folder / "shifted").mkdir()
    for path, target in zip([first, *rest], [*rest, first], strict=True):  # A second system, worse on every row.
        (folder / "shifted" / path.name).hardlink_to(target)
    api.run(paper, other, systems=["shifted=shifted"], models="small")
    commands: list[tuple[list[object], Callable[[], object] | None]] = [
        (["--help"], None),
        (["check", paper], lambda: api.check(paper)),
        (["pin", paper], lambda: api.pin(paper)),
        (
            ["run", paper, "--models", "small", "--out", bundle],
            lambda: api.run(paper, bundle, models="small", force=True),
        ),
        (["sign", bundle, "--key", key], lambda: api.sign(bundle, key)),
        (["verify", bundle], lambda: api.verify(bundle)),
        (["claims", paper, bundle], lambda: api.claims(paper, bundle)),
        (["compare", other, bundle], lambda: api.compare(other, bundle)),
        (["explain", bundle], lambda: api.explain(bundle)),
        (["export", bundle, "--format", "zip"], lambda: api.export(bundle, "zip", force=True)),
    ]
    lines = [[str(words[0]), *time_command(words), timed(call)[0] if call else ""] for words, call in commands]
    return Table(
        f"{rows:,} rows, clips of {seconds:g} s", ["Command", "Seconds", "Peak MB", "Seconds in Python"], lines
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="+")
    parser.add_argument("--seconds", type=float, default=5)
    arguments = parser.parse_args()
    for rows in arguments.rows:
        with tempfile.TemporaryDirectory() as scratch, empty_cache_in(Path(scratch)):
            say_tables([time_commands(Path(scratch, "job"), rows, arguments.seconds)])


if __name__ == "__main__":
    main()
