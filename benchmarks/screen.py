"""How often an audit's screen finds five hidden failures, with whisper-small as the recorded model.

    python -m benchmarks.screen measure LIST VOICE.onnx scores.json [FIRST COUNT]
    python -m benchmarks.screen simulate scores.json

`measure` has Piper speak a Seed-TTS list's texts, spoils every third clip in one of four ways, and scores them all
with whisper-small and whisper-tiny. `simulate` builds bundles from those scores by seeded resampling.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from harness import api
from harness.audit.screen import MOST_SUSPECTS, Screened, suspects
from harness.bundle.rows import Row

FAULTS = ("cut", "silent", "wrong", "runaway")
HIDDEN = 5


def spoiled(fault, samples, other):
    return {
        "cut": samples[: len(samples) // 2],
        "silent": np.zeros_like(samples),
        "wrong": other,
        "runaway": np.concatenate([samples, other, samples[len(samples) // 2 :]]),
    }[fault]


def measure(list_path, voice_path, out, first=0, count=150):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from piper import PiperVoice

    voice = PiperVoice.load(voice_path)
    texts = [line.split("|")[3] for line in Path(list_path).read_text("utf-8").splitlines()][::5]
    texts = texts[int(first) : int(first) + int(count)]
    speech = [np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text)]) for text in texts]
    clips = {f"honest-{n}": (text, samples) for n, (text, samples) in enumerate(zip(texts, speech, strict=True))}
    for n in range(0, len(texts), 3):
        fault = FAULTS[n // 3 % len(FAULTS)]
        clips[f"{fault}-{n}"] = (texts[n], spoiled(fault, speech[n], speech[n - 1]))
    with tempfile.TemporaryDirectory() as folder:
        for name, (_, samples) in clips.items():
            soundfile.write(Path(folder, f"{name}.wav"), samples, voice.config.sample_rate)
        listed = Path(folder, "list.lst")
        listed.write_text("".join(f"{name}|{text}\n" for name, (text, _) in clips.items()), "utf-8")
        small, tiny = (
            api.score(listed, folder, language="en", metrics="wer", model=f"asr={name}").rows
            for name in ("whisper-small", "whisper-tiny")
        )
    scores = json.loads(Path(out).read_bytes()) if Path(out).exists() else {}
    for recorded, screen in zip(small, tiny, strict=True):
        pair = [round(recorded.scores["wer"], 4), round(screen.scores["wer"], 4)]
        scores.setdefault(recorded.id.partition("-")[0], []).append(pair)
    Path(out).write_text(json.dumps(scores) + "\n")


def _row(number, wer):
    fields = {"inputs": {}, "counts": {}, "flags": (), "excluded": {}, "transcript": None, "text": ""}
    return Row(system="s", id=str(number), language="en", scores={"wer": wer}, **fields)


def simulate(scores, rows, trials, seed=0):
    """The share of trials in which any hidden row is picked, the share of hidden rows picked, and the rows picked.

    Each hidden row claims the WER of an honest one. The random sample, which could also find it, is left out.
    """
    draws = np.random.default_rng(seed)
    honest = scores["honest"]
    failures = [pair for fault in FAULTS for pair in scores[fault]]
    others = [
        Screened(_row(number, honest[place][0]), _row(number, honest[place][1]))
        for number, place in enumerate(draws.integers(len(honest), size=2 * rows))
    ]
    found, picked = [], []
    for _ in range(trials):
        hidden = []
        for number in range(HIDDEN):
            claimed = honest[draws.integers(len(honest))][0]
            screen = failures[draws.integers(len(failures))][1]
            hidden.append(Screened(_row(f"hidden-{number}", claimed), _row(f"hidden-{number}", screen)))
        bundle = [others[place] for place in draws.choice(len(others), rows - HIDDEN, replace=False)]
        chosen = suspects([*bundle, *hidden])[:MOST_SUSPECTS]
        found.append(sum(row.id.startswith("hidden") for row in chosen))
        picked.append(len(chosen))
    return float(np.mean(np.array(found) > 0)), float(np.mean(found)) / HIDDEN, float(np.mean(picked))


if __name__ == "__main__":
    if sys.argv[1] == "measure":
        measure(*sys.argv[2:])
    else:
        for size, count in ((1088, 1000), (21_048, 300)):
            caught, each, rescored = simulate(json.loads(Path(sys.argv[2]).read_bytes()), size, count)
            print(
                f"{size:,} rows: {caught:.1%} of {count} trials, {each:.1%} of hidden rows, {rescored:.0f} rows picked"
            )
