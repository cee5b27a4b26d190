"""A shard hashes a few files of the shards beside it, so that `merge` can tell whether all saw the same audio.

A folder's path would not do: it can name the user, and honest shards run where the same audio has other paths.
"""

from collections.abc import Mapping, Sequence

from harness.bundle.provenance import NeighbouringAudio, SetRecord, Shard
from harness.inputs.dataset import LocatedRow
from harness.inputs.input_files import inspect_file
from harness.inputs.utterances import UtteranceList

_FILES_OF_EACH_NEIGHBOUR = 5


def neighbouring_rows(
    rows: Sequence[LocatedRow], lists: Mapping[str | None, UtteranceList], shard: Shard
) -> list[LocatedRow]:
    """Some rows of the shard before and the shard after, from all over the list, in every system and take."""
    numbers = {(shard.number - 2) % shard.of + 1, shard.number % shard.of + 1} - {shard.number}
    wanted = set()
    for set_name, utterances in lists.items():
        for number in numbers:
            share = Shard(number, shard.of).share_of(utterances.entries)
            step = max(len(share) // _FILES_OF_EACH_NEIGHBOUR, 1)
            wanted |= {(set_name, entry.utterance.id) for entry in share[::step][:_FILES_OF_EACH_NEIGHBOUR]}
    return [row for row in rows if (row.set, row.utterance.id) in wanted and not row.recording]


def with_neighbouring_audio(test_set: SetRecord, rows: Sequence[LocatedRow]) -> SetRecord:
    """A machine may hold only its own shard's audio, and then records none."""
    hashed = []
    for row in rows:
        audio = row.files["audio"]
        if row.set != test_set.name or audio.failure:
            continue
        if digest := inspect_file(audio.path, audio.location).samples_sha256:
            hashed.append(
                NeighbouringAudio(system=row.system, take=row.take, id=row.utterance.id, samples_sha256=digest)
            )
    return test_set.model_copy(update={"neighbouring_audio": hashed or None})
