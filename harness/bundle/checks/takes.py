"""Do the takes' labels, and a shard's hashes of its neighbours' audio, belong to the bundle's systems and takes?"""

from collections.abc import Iterator

from harness.bundle.contents import PROVENANCE
from harness.bundle.findings import Failure
from harness.bundle.provenance import Provenance


def check_takes(provenance: Provenance) -> Iterator[Failure]:
    for test_set in provenance.sets:
        for system, labels in (test_set.take_labels or {}).items():
            if len(labels) != test_set.takes.get(system):
                yield Failure(f"{PROVENANCE}: {system} does not have one label for each of its takes")
        if test_set.neighbouring_audio is not None and provenance.shard is None:
            yield Failure(f"{PROVENANCE}: only a shard has neighbouring_audio")
        for file in test_set.neighbouring_audio or ():
            if file.take > test_set.takes.get(file.system, 0):
                yield Failure(f"{PROVENANCE}: its neighbouring_audio names a take that {file.system} does not have")
