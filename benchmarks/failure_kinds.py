"""How often a row's kind of failure is right, on faults that are planted in real clips.

    python -m benchmarks.failure_kinds DATA WORK --model asr=whisper-small --seed 1

DATA is the folder that `prepare lemas-demo` wrote: human recordings and three systems' outputs, in ten languages.
Faults are planted in the clips that the recogniser hears nearly right, since a label can only describe a transcript.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from harness import api
from harness.bundle import failure_kinds as kinds
from harness.bundle.failure_kinds import kind_of_failure

RATE = 16_000
MOST_WER_OF_A_CLEAN_CLIP = 0.2
SYSTEMS = ("lemas-tts", "openaudio-s1-mini")

Samples = NDArray[np.float32]


@dataclass(frozen=True)
class Clip:
    name: str
    language: str
    text: str
    samples: Samples
    prompt: Path


def read(path: Path) -> Samples:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return np.asarray(soxr.resample(samples.mean(axis=1), rate, RATE), np.float32)


def real_clips(data: Path) -> Iterator[Clip]:
    rows = [json.loads(line) for line in (data / "demo.jsonl").read_text("utf-8").splitlines()]
    for number, row in enumerate(rows):
        prompt = data / row["prompt"]
        for system in SYSTEMS:
            (path,) = (data / system).glob(f"{row['id']}.*")
            yield Clip(f"{system}-{number}", row["language"], row["text"], read(path), prompt)
        # A prompt is a human recording, and its ID starts with its language. Another row's prompt serves as its own.
        other_prompt = data / rows[(number + 3) % len(rows)]["prompt"]
        yield Clip(f"human-{number}", row["id"][:2], row["prompt_text"], read(prompt), other_prompt)


def quietest_near(samples: Samples, share: float) -> int:
    """A place to cut at, which is between two words if there is such a gap within a quarter of a second."""
    loud = np.flatnonzero(np.abs(samples) > 0.05 * np.abs(samples).max())
    middle = int(loud[0] + share * (loud[-1] - loud[0]))
    starts = range(max(middle - RATE // 4, 0), middle + RATE // 4, RATE // 100)
    return min(starts, key=lambda start: float(np.abs(samples[start : start + RATE // 25]).sum())) + RATE // 50


def planted(clip: Clip, random: np.random.Generator) -> Iterator[tuple[str, Clip]]:
    samples = clip.samples
    start = random.uniform(0.2, 0.4)
    first = quietest_near(samples, start)
    second = quietest_near(samples, start + random.uniform(0.3, 0.4))
    ending = samples[quietest_near(samples, random.uniform(0.5, 0.7)) :]
    prompt = read(clip.prompt)
    faulty = {
        kinds.NO_SPEECH: [random.normal(0, 10 ** random.uniform(-4, -2.5), len(samples))],
        kinds.CUT_SHORT: [samples[: quietest_near(samples, random.uniform(0.4, 0.7))]],
        kinds.SKIPPED_WORDS: [samples[:first], samples[second:]],
        kinds.REPEATED_WORDS: [samples[:second], samples[first:]],
        kinds.RUNAWAY: [samples, np.tile(ending, 30)[: 25 * RATE - len(samples)]],
        kinds.LEAKED_PROMPT: [prompt[quietest_near(prompt, random.uniform(0.2, 0.5)) :], samples],
    }
    for kind, parts in faulty.items():
        yield kind, replace(clip, samples=np.concatenate(parts).astype(np.float32))


def reworded(clip: Clip, transcript: str, random: np.random.Generator) -> Iterator[tuple[str, Clip]]:
    """These faults are in the text. It starts as what the recogniser heard, so that they are the only errors."""
    words = transcript.split()
    if len(words) >= 5:
        at = int(random.integers(1, len(words) - 2))
        hyphenated = [*words[:at], "-".join(words[at : at + 2]), *words[at + 2 :]]
        yield kinds.SPELLING_ONLY, replace(clip, text=" ".join(hyphenated))
        yield kinds.OTHER, replace(clip, text=" ".join([*words[:at], words[at][::-1] + "o", *words[at + 1 :]]))


def scored(clips: list[Clip], folder: Path, model: str) -> api.Bundle:
    folder.mkdir(parents=True, exist_ok=True)
    lines = []
    for number, clip in enumerate(clips):
        soundfile.write(folder / f"{number}.wav", clip.samples, RATE)
        row = {"id": str(number), "text": clip.text, "language": clip.language, "prompt": str(clip.prompt)}
        lines.append(f"{json.dumps(row)}\n")
    (folder / "list.jsonl").write_text("".join(lines), "utf-8")
    return api.score(folder / "list.jsonl", folder, protocol="lemas", models="small", metrics="wer", model=model)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--model", default="asr=whisper-small")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", action="append", choices=list(kinds.KINDS), help="plant only this kind")
    options = parser.parse_args()

    clips = list(real_clips(options.data.absolute()))
    random = np.random.default_rng(options.seed)
    clean = scored(clips, options.work / "clean", options.model)
    clean_rows = dict(zip((clip.name for clip in clips), clean.rows, strict=True))
    cases: list[tuple[str, Clip]] = []
    for clip in clips:
        row = clean_rows[clip.name]
        if row.scores["wer"] <= MOST_WER_OF_A_CLEAN_CLIP:
            cases += [*planted(clip, random), *reworded(clip, row.transcript or "", random)]
    cases = [(kind, clip) for kind, clip in cases if not options.only or kind in options.only]

    bundle = scored([clip for _, clip in cases], options.work / f"seed-{options.seed}", options.model)
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    passed_over = 0
    for (kind, clip), row in zip(cases, bundle.rows, strict=True):
        label = kind_of_failure(row, bundle.provenance) or "nothing"
        labels[kind][label] += 1
        if label != kind:
            has_no_more_words = row.counts["wer"]["insertions"] <= clean_rows[clip.name].counts["wer"]["insertions"]
            passed_over += kind == kinds.REPEATED_WORDS and has_no_more_words
            print(f"{clip.name}, {kind}, labelled {label}:\n  {row.text}\n  {(row.transcript or '')[:200]}")
    for kind, counts in labels.items():
        print(f"{kind}: {counts[kind]} of {counts.total()} right ({dict(counts)})")
    print(f"The recogniser left {passed_over} of the repeats out of its transcript.")


if __name__ == "__main__":
    main()
