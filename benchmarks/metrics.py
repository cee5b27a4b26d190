"""Times each metric on a clip of 3 s and one of 60 s, with the small models already loaded."""

import sys
import time

import numpy as np
import soundfile

from harness import api
from harness.cli.terminal import say_tables
from harness.installation import SHIPPED
from harness.metrics import METRICS
from harness.report.table import Table

_TEXT = "A well-known painter once lived above the bakery. "


def sample_of(seconds: int) -> api.Sample:
    samples, rate = soundfile.read(SHIPPED / "sample" / "generated" / "hyphen.wav")
    repeats = seconds // 3
    recorded = np.tile(np.pad(samples, (0, 3 * rate - len(samples))), repeats)
    given, text = (recorded, rate), _TEXT * repeats
    return api.Sample((0.9 * recorded, rate), text, "en", prompt=given, source=given, source_text=text, reference=given)


def main() -> None:
    lines = []
    cases = [("seed-tts", name) for name in sys.argv[1:] or METRICS] + [("librispeech-edit", "wer")]
    for protocol, name in cases:
        with api.Evaluator(protocol, models="small", metrics=[name]) as evaluator:
            times = []
            for seconds in (3, 3, 60):
                sample, started = sample_of(seconds), time.perf_counter()
                (row,) = evaluator.score_arrays([sample]).rows
                times.append(
                    f"{time.perf_counter() - started:.3f}" if name in row.scores else row.excluded[name].reason
                )
        lines.append([name, protocol, *times[1:]])
    say_tables([Table("Seconds for one row", ["Metric", "Protocol", "3 s", "60 s"], lines)])


if __name__ == "__main__":
    main()
