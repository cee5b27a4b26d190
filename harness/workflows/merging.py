"""`merge`: join the shards of one run."""

from collections.abc import Sequence
from pathlib import Path

from harness.arguments import PathLike, as_list
from harness.errors import BadInput
from harness.progress import QUIET, Progress
from harness.publishing.bundles import Bundle, assemble, load, save
from harness.publishing.folders import require_apart, require_free
from harness.publishing.merge import merge_shards


def merge(
    shards: Sequence[PathLike], out: PathLike | None = None, *, force: bool = False, progress: Progress = QUIET
) -> Bundle:
    """Join the shards of one run into the bundle that a single process would have written."""
    paths = as_list(shards)
    if out is not None:
        for path in paths:
            require_apart(Path(out), Path(path))
        require_free(Path(out), force)
    if not paths or len(set(paths)) < len(paths):
        raise BadInput("A shard is given twice, or none is given. Name each shard once.")
    facts = merge_shards({path: load(path) for path in paths}, progress)
    return save(assemble(facts), out, force, progress)
