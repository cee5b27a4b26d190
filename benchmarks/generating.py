"""Measures what `generate` adds to a system's own time for each row, and how many requests it keeps in flight."""

import argparse
import multiprocessing
import shlex
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from harness import api
from harness.cli.table import Table
from harness.cli.terminal import say_tables
from harness.generating.function_worker import wav_file
from tests.support.generating import write_list
from tests.support.paths import SAMPLE
from tests.support.speech_server import serving

RATE = 24_000
CLIP_SECONDS = 5
SLOW_REPLY_SECONDS = 0.5
IN_FLIGHT = 32
SAMPLES = np.random.default_rng(0).integers(-9000, 9000, RATE * CLIP_SECONDS, dtype=np.int16)
WAV = wav_file(SAMPLES.tobytes(), RATE)

FUNCTION = f"""import numpy
SAMPLES = numpy.ones({len(SAMPLES)}, "float32") / 4
def speak(request):
    return SAMPLES, {RATE}
"""


def _serve(delay: float, addresses: Any, most_at_once: Any) -> None:
    waiting: set[int] = set()

    def answer(reply: Any, fields: Any) -> None:
        reply.server.requests.clear()
        waiting.add(threading.get_ident())
        most_at_once.value = max(most_at_once.value, len(waiting))
        time.sleep(delay)
        waiting.discard(threading.get_ident())
        reply.whole(WAV)

    with serving(answer) as server:
        addresses.put(server.address)
        threading.Event().wait()


@contextmanager
def server_in_another_process(delay: float) -> Iterator[tuple[str, Any]]:
    addresses: Any = multiprocessing.Queue()
    most_at_once = multiprocessing.Value("i", 0)
    process = multiprocessing.Process(target=_serve, args=(delay, addresses, most_at_once))
    process.start()
    try:
        yield addresses.get(), most_at_once
    finally:
        process.kill()


def seconds_to_generate(folder: Path, rows: int, **system: Any) -> float:
    listed = write_list(
        folder, *["The harbour master counted every boat."] * rows, prompt="lj.wav", prompt_text="Rain."
    )
    started = time.perf_counter()
    generated = api.generate(listed, folder / "out", probe=False, **system)
    seconds = time.perf_counter() - started
    assert generated.is_complete
    shutil.rmtree(folder / "out")
    return seconds


def seconds_to_run(arguments: list[str], times: int) -> float:
    started = time.perf_counter()
    for _ in range(times):
        subprocess.run(arguments, check=True)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shutil.copy(SAMPLE / "prompts" / "lj.wav", folder)
        (folder / "clip.wav").write_bytes(WAV)
        (folder / "model.py").write_text(FUNCTION)
        copy = ["cp", str(folder / "clip.wav")]
        added = {"Function": seconds_to_generate(folder, rows, python=f"{folder}/model.py:speak")}
        added["Command"] = seconds_to_generate(folder, rows, command=f"{shlex.join(copy)} {{out}}")
        added["Command"] -= seconds_to_run([*copy, str(folder / "copy.wav")], rows)
        with server_in_another_process(0) as (address, _):
            added["Server, with its own time"] = seconds_to_generate(folder, rows, server=address)
        with server_in_another_process(SLOW_REPLY_SECONDS) as (address, most_at_once):
            seconds = seconds_to_generate(folder, rows, server=address, concurrency=IN_FLIGHT)
    overheads = [[name, f"{1000 * total / rows:.1f}"] for name, total in added.items()]
    in_flight = [[str(most_at_once.value), f"{rows * SLOW_REPLY_SECONDS / seconds:.1f}"]]
    say_tables(
        [
            Table(f"{rows} clips of {CLIP_SECONDS} s", ["System", "Added ms a row"], overheads),
            Table(f"--concurrency {IN_FLIGHT}", ["Most in flight", "Mean in flight"], in_flight),
        ]
    )


if __name__ == "__main__":
    main()
