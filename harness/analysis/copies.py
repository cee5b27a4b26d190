"""Files that could earn a score without being the system's own speech for their text."""

from collections.abc import Sequence

from harness.bundle.failure_kinds import NO_SPEECH_FLAGS
from harness.bundle.rows import Row, grouped

_MOST_COPIES = 0.01  # Of a system's rows. A few are a fault of the system; more could be what earns its score.


def count_copies(rows: Sequence[Row], metric: str) -> int:
    """Of one system's counted rows: those that hold audio which it was given, or share speech with another text."""
    counted = [row for row in rows if row.counts_toward(metric)]
    copies = {row.key for row in counted if any(flag.startswith(("same-as-", "contains-")) for flag in row.flags)}
    repeated = [row for row in counted if "duplicate-audio" in row.flags and NO_SPEECH_FLAGS.isdisjoint(row.flags)]
    for same_sound in grouped(repeated, lambda row: row.sound_of("audio")).values():
        if len({row.text for row in same_sound}) > 1:
            copies |= {row.key for row in same_sound}
    return len(copies)


def has_too_many_copies(rows: Sequence[Row], metric: str) -> bool:
    return count_copies(rows, metric) > _MOST_COPIES * sum(row.counts_toward(metric) for row in rows)
