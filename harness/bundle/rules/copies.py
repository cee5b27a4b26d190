"""Scored files that are copies of other files, as the rows' own hashes show."""

from collections import Counter
from collections.abc import Sequence

from harness.bundle.rows import Row
from harness.bundle.rules.tables import FLAGS, SCORING_REVISION

GIVEN_AUDIO = ("prompt", "source", "reference")
COPY_FLAGS = frozenset(name for name, flag in FLAGS.items() if flag.is_copy)

# These are scoring revisions.
_RECORDINGS_ARE_FLAGGED_SINCE = 3
_LISTS_MAY_OVERLAP_SINCE = 3


def is_copy(row: Row) -> bool:
    return not COPY_FLAGS.isdisjoint(row.flags)


def could_gain_by_copying(row: Row) -> bool:
    """A system that ignores its seed repeats its takes, which cannot move a mean."""
    return any(flag in COPY_FLAGS and flag != "identical-takes" for flag in row.flags)


def copy_flags(rows: Sequence[Row], scoring_revision: int = SCORING_REVISION) -> list[set[str]]:
    """The flags that each row is due. The list's own recordings may repeat, and yet may not be its prompts."""
    generated = [row for row in rows if row.recording is None]
    if scoring_revision >= _LISTS_MAY_OVERLAP_SINCE:  # One file then serves the same request in several sets.
        requests = list({_request_and_sound(row): row for row in generated}.values())
    else:
        requests = generated
    rows_with_sound = Counter(row.sound_of("audio") for row in requests)
    takes_with_sound = Counter((row.system, row.set, row.id, row.sound_of("audio")) for row in generated)

    flags_of_rows = []
    for row in rows:
        sound = row.sound_of("audio")
        flags = set()
        if sound and row.recording is None:
            takes = takes_with_sound[row.system, row.set, row.id, sound]
            if takes > 1:
                flags.add("identical-takes")
            if rows_with_sound[sound] > takes:
                flags.add("duplicate-audio")
        if sound and (row.recording is None or scoring_revision >= _RECORDINGS_ARE_FLAGGED_SINCE):
            flags |= _same_as_given_audio(row)
        flags_of_rows.append(flags)
    return flags_of_rows


def _request_and_sound(row: Row) -> tuple[object, ...]:
    given = [row.sound_of(kind) for kind in GIVEN_AUDIO]
    return row.system, row.take, row.id, row.text, *given, row.sound_of("audio")


def _same_as_given_audio(row: Row) -> set[str]:
    flags = set()
    for kind in GIVEN_AUDIO:
        has_same_samples = row.sound_of("audio") == row.sound_of(kind)
        has_same_bytes = row.sha256_of("audio") == row.sha256_of(kind)
        if kind != row.recording and (has_same_samples or has_same_bytes):
            flags.add(f"same-as-{kind}")
    return flags


def with_copy_flags(rows: Sequence[Row]) -> list[Row]:
    flagged = []
    for row, flags in zip(rows, copy_flags(rows), strict=True):
        if flags.issubset(row.flags):
            flagged.append(row)
        else:
            flagged.append(row.model_copy(update={"flags": tuple(sorted({*row.flags, *flags}))}))
    return flagged
