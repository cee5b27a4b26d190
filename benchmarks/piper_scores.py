"""Makes the real scores that `benchmarks.regeneration` resamples: Piper tries each text several times.

It can be stopped and started again, and then goes on where it was.
"""

import argparse
import json
import random
from pathlib import Path

from harness import api
from harness.cli.bars import Bars
from harness.inputs.utterances import read_list
from tests.support import piper_speech


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path, help="an English list, such as Seed-TTS's en/meta.lst")
    parser.add_argument("--work", type=Path, required=True, help="a folder for the audio")
    parser.add_argument("--out", type=Path, default=Path("tests/known_answers/piper-tries.json"))
    parser.add_argument("--texts", type=int, default=100)
    parser.add_argument("--tries", type=int, default=6)
    arguments = parser.parse_args()

    every_text = dict.fromkeys(entry.utterance.text for entry in read_list(arguments.list, "en", ["en"], False).entries)
    texts = random.Random(0).sample(list(every_text), arguments.texts)
    arguments.work.mkdir(parents=True, exist_ok=True)
    drawn = arguments.work / "meta.lst"
    drawn.write_text("".join(f"u{number}|{text}\n" for number, text in enumerate(texts)), "utf-8")

    audio = arguments.work / "audio"
    api.generate(drawn, audio, language="en", python=piper_speech.speak, takes=arguments.tries, progress=Bars())
    bundle = api.score(drawn, audio / "take-*", language="en", models="small", metrics="wer", progress=Bars())

    by_text: dict[str, list[float]] = {}
    for row in bundle.rows:
        by_text.setdefault(row.id, []).append(round(row.scores["wer"], 6))
    lines = ",\n".join(f"  {json.dumps(tries)}" for tries in by_text.values())
    about = (
        "Each line is one text: its WER in each of Piper's tries, as whisper-tiny heard them. benchmarks.piper_scores"
    )
    arguments.out.write_text(f'{{"about": "{about}",\n "wer": [\n{lines}\n]}}\n')


if __name__ == "__main__":
    main()
