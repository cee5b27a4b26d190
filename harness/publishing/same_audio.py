"""Whether the shards of a run scored the same folders, and not those of two checkpoints."""

import itertools
from collections import defaultdict
from collections.abc import Mapping

from harness.bundle.contents import Contents
from harness.errors import BadInput
from harness.progress import Progress

TakeKey = tuple[str, str | None, int]
"""A system, a set and a take."""


def require_same_audio(shards: Mapping[str, Contents], progress: Progress) -> None:
    """Each shard is compared with the next. They are keyed by their paths, and in order."""
    unchecked: dict[str, None] = {}
    for (one_path, one), (other_path, other) in itertools.pairwise(shards.items()):
        views = [_agreement(one, other), _agreement(other, one)]
        for key in dict.fromkeys((row.system, row.set, row.take) for row in one.rows if not row.recording):
            # One shard's view is enough: the other may have run before these files were made again.
            verdicts = [view[key] for view in views if key in view]
            if any(verdicts):
                continue
            system, set_name, take = key
            which = f"{system} (take {take}{f' of {set_name}' if set_name else ''})"
            if verdicts:
                raise BadInput(
                    f"{one_path} and {other_path} saw different audio of {which}, as they would from two "
                    "checkpoints. Score every shard from the same files."
                )
            labels = [_label(one, key), _label(other, key)]
            if None not in labels and labels[0] != labels[1]:
                raise BadInput(
                    f"{which} is {labels[0]} in {one_path} and {labels[1]} in {other_path}. "
                    "Score every shard from the same takes."
                )
            unchecked[system] = None
    if unchecked:
        progress.note(
            f"Some shards of {', '.join(unchecked)} had only their own audio, so nothing shows that all of it is from "
            "one checkpoint."
        )


def _agreement(viewer: Contents, owner: Contents) -> dict[TakeKey, bool]:
    """For each take of which `viewer` hashed some of `owner`'s files: whether at least half of those are the same.

    Some may differ, since an author may mend a few files and score only their shard again.
    """
    scored = {row.key: row.inputs["audio"].samples_sha256 for row in owner.rows}
    are_same: dict[TakeKey, list[bool]] = defaultdict(list)
    for test_set in viewer.provenance.sets:
        for file in test_set.neighbouring_audio or ():
            key = (file.system, test_set.name, file.take)
            if digest := scored.get((*key, file.id)):
                are_same[key].append(digest == file.samples_sha256)
    return {key: 2 * sum(each) >= len(each) for key, each in are_same.items()}


def _label(shard: Contents, key: TakeKey) -> str | None:
    system, set_name, take = key
    labels = (shard.provenance.set_named(set_name).take_labels or {}).get(system)
    return labels[take - 1] if labels else None
