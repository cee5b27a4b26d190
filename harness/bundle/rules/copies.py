"""Generated files that are copies, as the rows' own hashes show."""

from collections import Counter
from collections.abc import Sequence

from harness.bundle.rows import Row
from harness.bundle.rules.tables import FLAGS

GIVEN_AUDIO = ("prompt", "source", "reference")
COPY_FLAGS = frozenset(name for name, flag in FLAGS.items() if flag.is_copy)


def copy_flags(rows: Sequence[Row]) -> list[set[str]]:
    """For each row. The list's own recordings, scored as a system, are no copies."""
    generated = [row for row in rows if row.recording is None]
    uses = Counter(row.sound_of("audio") for row in generated)
    uses_in_takes = Counter((row.system, row.set, row.id, row.sound_of("audio")) for row in generated)
    every = []
    for row in rows:
        flags, sound = set(), row.sound_of("audio")
        if sound and row.recording is None:
            takes = uses_in_takes[row.system, row.set, row.id, sound]
            if takes > 1:
                flags.add("identical-takes")
            if uses[sound] > takes:
                flags.add("duplicate-audio")
            for kind in GIVEN_AUDIO:
                if sound == row.sound_of(kind) or row.sha256_of("audio") == row.sha256_of(kind):
                    flags.add(f"same-as-{kind}")
        every.append(flags)
    return every


def with_copy_flags(rows: Sequence[Row]) -> list[Row]:
    flagged = []
    for row, flags in zip(rows, copy_flags(rows), strict=True):
        flagged.append(row.model_copy(update={"flags": tuple(sorted({*row.flags, *flags}))}) if flags else row)
    return flagged
