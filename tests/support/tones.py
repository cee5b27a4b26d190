"""A quick synthesiser whose tone follows from its request, and which misbehaves when a text tells it to.

It needs only the standard library, and is a function (`speak`), a command, and a batch command.
"""

import argparse
import array
import hashlib
import json
import os
import sys
import time
import wave
from pathlib import Path

RATE = 16_000


def tone(*parts, frames=1600):
    period = array.array("h", hashlib.sha256(repr(parts).encode()).digest())
    return period * (frames // len(period))


def log(**fields):
    if "TONES_LOG" in os.environ:
        with Path(os.environ["TONES_LOG"]).open("a") as stream:
            stream.write(json.dumps(fields) + "\n")


def obey(text):
    if text == "Hang.":
        time.sleep(60)
    if text == "Crash.":
        os._exit(7)
    if text == "Raise.":
        raise ValueError(f"cannot say this, in {__file__}")
    while text == "Wait." and not Path(os.environ["TONES_LOG"]).with_name("go").exists():
        time.sleep(0.01)


def speak(request):
    log(**vars(request), pid=os.getpid(), python=sys.prefix)
    print("A model's own chatter.")
    obey(request.text)
    prompt = Path(request.prompt).read_bytes() if request.prompt else None
    return tone(request.text, request.seed, prompt, request.options), RATE


def write(path, samples):
    with wave.open(str(path), "wb") as stream:
        stream.setparams((1, 2, RATE, len(samples), "NONE", ""))
        stream.writeframes(samples.tobytes())


def main():
    parser = argparse.ArgumentParser()
    for name in ("text", "seed", "out", "list", "separator", "steps", "api-key", "checkpoint"):
        parser.add_argument(f"--{name}")
    arguments = parser.parse_args()
    if arguments.list is None:
        text = sys.stdin.read() if arguments.text is None else arguments.text
        log(**vars(arguments) | {"text": text}, pid=os.getpid())
        obey(text)
        write(arguments.out, tone(text, arguments.seed))
        return
    rows = [line.split(arguments.separator or "|") for line in Path(arguments.list).read_text("utf-8").splitlines()]
    log(rows=rows, seed=arguments.seed, pid=os.getpid())
    for row in rows:
        obey(row[-1])
        if row[-1] != "Skip.":
            write(Path(arguments.out, f"{row[0]}.wav"), tone(row[-1], arguments.seed))


if __name__ == "__main__":
    main()
