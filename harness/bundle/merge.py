"""Joins the shards of one run."""

from collections import Counter
from collections.abc import Mapping

from harness.bundle.contents import Contents
from harness.bundle.fingerprint import recipe
from harness.bundle.provenance import Provenance, excluded_files
from harness.bundle.totals import by_system
from harness.engine.shards import Shard, interleave
from harness.errors import BadInput, CheckFailed
from harness.rows import Row


def merge_shards(shards: Mapping[str, Contents]) -> tuple[list[Row], Provenance]:
    """The rows in list order, and a provenance that keeps each shard's record. Shards are keyed by their paths."""
    numbered: dict[Shard, str] = {}
    for path, contents in shards.items():
        shard = contents.provenance.runs[0].shard
        if shard is None or not contents.provenance.is_shard:
            raise BadInput(f"{path} is not a shard. Give the bundles that `run --shard I/N` wrote.")
        if numbered.setdefault(shard, path) != path:
            raise BadInput(f"Shard {shard.number}/{shard.of} is given twice: {numbered[shard]} and {path}.")
    _require_one_run(shards)
    totals = Counter(shard.of for shard in numbered)
    if len(totals) > 1:
        raise BadInput(f"The shards are of runs split {' and '.join(map(str, totals))} ways. Give those of one run.")
    (total,) = totals
    if missing := [f"{number}/{total}" for number in range(1, total + 1) if Shard(number, total) not in numbered]:
        raise BadInput(f"Shard {', '.join(missing[:20])} is missing. Score it with --shard, and give it too.")
    ordered = [shards[numbered[shard]] for shard in sorted(numbered)]
    grouped = [by_system(contents.rows) for contents in ordered]
    rows = [row for system in grouped[0] for row in interleave([shard[system] for shard in grouped])]
    hashes: dict[str, str | None] = {}
    for file in (file for row in rows for file in row.inputs.values()):
        if hashes.setdefault(file.path, file.sha256) != file.sha256:
            raise CheckFailed(f"{file.path} changed between shards. Score them again from the same files.")
    # A run split one way is whole as it stands.
    runs = [c.provenance.runs[0].model_copy(update={} if total > 1 else {"shard": None}) for c in ordered]
    return rows, ordered[0].provenance.model_copy(update={"runs": runs, "excluded_files": excluded_files(rows)})


def _require_one_run(shards: Mapping[str, Contents]) -> None:
    (first_path, first), *others = shards.items()
    for path, other in others:
        sides = {
            "fingerprints": [f"{side.provenance.protocol}|{recipe(side.provenance)}" for side in (first, other)],
            "lists": [side.provenance.utterances.sha256 for side in (first, other)],
        }
        for what, (one, another) in sides.items():
            if one != another:
                raise BadInput(f"{first_path} and {path} have different {what}:\n  {one}\n  {another}")
        if first.manifest != other.manifest:
            raise BadInput(f"{first_path} and {path} were run from different manifests. Give the shards of one run.")
