"""`merge`: join the shards of one run, or add bundles to a result."""

from collections.abc import Sequence
from pathlib import Path

from harness.arguments import PathLike, as_list
from harness.errors import BadInput, listing
from harness.progress import QUIET, Progress
from harness.publishing.adding import add_bundles
from harness.publishing.bundles import Bundle, assemble, load, save, verify
from harness.publishing.folders import require_apart, require_free
from harness.publishing.merge import merge_shards


def merge(
    shards: Sequence[PathLike], out: PathLike | None = None, *, force: bool = False, progress: Progress = QUIET
) -> Bundle:
    """Join the shards of one run, or add whole bundles' systems, sets or metrics to the first."""
    paths = as_list(shards)
    if out is not None:
        for path in paths:
            require_apart(Path(out), Path(path))
        require_free(Path(out), force)
    bundles = {path: load(path) for path in paths}
    if not paths or len({bundle.id for bundle in bundles.values()}) < len(paths):
        raise BadInput("A bundle is given twice, or none is given. Name each one once.")
    if any(bundle.provenance.shard for bundle in bundles.values()):
        return save(assemble(merge_shards(bundles, progress)), out, force, progress)
    if len(paths) == 1:
        raise BadInput(f"{paths[0]} is not a shard. Name the bundles to add to it too.")
    merged = assemble(add_bundles(bundles))
    # Bundles can disagree in ways that only their union shows, such as on the exclusions of a system that both have.
    if faults := [fault for check in verify(merged).checks for fault in check.faults]:
        raise BadInput(f"These bundles do not add up to one result:{listing(faults, 10)}")
    return save(merged, out, force, progress)
