"""Distinct clips for timing, made from any folder of speech by changing speed and adding noise."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from harness.files import SHIPPED
from harness.inputs.audio import decode

_SECONDS = (1.5, 12)
_NOISE_LEVELS = (0.0005, 0.002, 0.005, 0.01, 0.02, 0.04)
_PROMPTS_PER_CLIP = 0.1
_TEXTS = {"zh": "只看时间。", "ru": "Важно только время."}


@dataclass(frozen=True)
class Case:
    audio: Path
    prompt: Path
    language: str


def make_cases(folder: Path, count: int, source: Path | None, seed: int, language: str | None = None) -> list[Case]:
    """Writes the clips, `list.jsonl` and `paper.yaml`. A source named as the LEMAS clips are keeps its language."""
    draws = np.random.default_rng(seed)
    originals = []
    for path in sorted((source or SHIPPED / "sample").rglob("*.wav")):
        clip = decode(path.read_bytes())
        if _SECONDS[0] < clip.seconds < _SECONDS[1] and clip.samples.any():
            originals.append((clip, match[1] if (match := re.search(r"--([a-z]{2})_", path.name)) else "en"))

    def write(path: Path) -> str:
        clip, spoken = originals[draws.integers(len(originals))]
        noisy = 0.8 * clip.mono() + draws.normal(0, draws.choice(_NOISE_LEVELS), len(clip.samples))
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, noisy, round(clip.rate * draws.choice([0.9, 1, 1.1]) / 50) * 50)
        return language or spoken

    prompts = [folder / "prompts" / f"{number}.wav" for number in range(max(1, int(count * _PROMPTS_PER_CLIP)))]
    for prompt in prompts:
        write(prompt)
    paths = [folder / "ours" / f"{number}.wav" for number in range(count)]
    cases = [Case(path, prompts[number % len(prompts)], write(path)) for number, path in enumerate(paths)]
    rows = (
        {
            "id": case.audio.stem,
            "text": _TEXTS.get(case.language, "Only the time matters."),
            "language": case.language,
            "prompt": f"prompts/{case.prompt.name}",
        }
        for case in cases
    )
    (folder / "list.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    (folder / "paper.yaml").write_text(
        "format: 1\nname: bench\nprotocol: lemas\nutterances: list.jsonl\nsystems: {ours: ours}\n"
    )
    return cases
