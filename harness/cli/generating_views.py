"""What `generate` prints."""

from collections import Counter

from harness.bundle.generation import Percentiles, Speed
from harness.bundle.rows import row_name
from harness.cli.terminal import say, say_json
from harness.generating.invocation import Generated


def show_generated(generated: Generated, as_json: bool) -> None:
    if as_json:
        say_json(_summary(generated))
        return
    say(f"{generated.spoken} of {generated.listed} rows have audio in {generated.folder}.")
    if generated.failed:
        reasons = Counter(row.attempts[-1].outcome for row in generated.failed)
        counts = ", ".join(f"{count} {reason}" for reason, count in reasons.most_common())
        say(f"{len(generated.failed)} failed ({counts}). They stay in the record, and `run` excludes them.")
    if cut_short := sum(bool(row.audio and row.audio.cut_short) for row in generated.record.rows):
        say(f"The server cut {cut_short} short at its limit on tokens. They are kept, and will be scored as they are.")
    if generated.stopped:
        say(f"Stopped early, since the system is not working: {generated.stopped}")
    if generated.resumable:
        say(f"Run the same command again to go on with the {generated.resumable} that the system has not answered.")
    if speed := generated.speed:
        say(_speed_line(speed))


def _summary(generated: Generated) -> dict[str, object]:
    return {
        "folder": generated.folder,
        "listed": generated.listed,
        "spoken": generated.spoken,
        "made_now": generated.made_now,
        "failed": {row_name("", *row.key): row.attempts[-1].outcome for row in generated.failed},
        "resumable": generated.resumable,
        "stopped": generated.stopped,
        "effects": generated.record.effects,
        "speed": generated.speed,
    }


def _speed_line(speed: Speed) -> str:
    line = f"Real-time factor: {_percentiles(speed.real_time_factor, '')}."
    if speed.first_audio_seconds:
        line += f" Time to first audio: {_percentiles(speed.first_audio_seconds, ' s')}."
    return f"{line} ({speed.method})"


def _percentiles(values: Percentiles, unit: str) -> str:
    median = f"median {values.median:.3g}{unit}"
    return median if values.p95 is None else f"{median}, p95 {values.p95:.3g}{unit}"
