"""Joins the shards of one run."""

from collections.abc import Mapping

from harness.bundle.contents import Contents, Facts
from harness.bundle.provenance import Shard, excluded_files
from harness.bundle.rows import Row, grouped
from harness.bundle.rules.copies import with_copy_flags
from harness.bundle.standing import listed_in, model_label, recognised
from harness.engine.shards import interleave
from harness.errors import BadInput, CheckFailed


def merge_shards(shards: Mapping[str, Contents]) -> Facts:
    """The rows in list order, and a provenance that keeps each shard's record. Shards are keyed by their paths."""
    ordered = _in_order(shards)
    takes = [grouped(shard.rows, lambda row: (row.set, row.system, row.take)) for shard in ordered]
    rows = [row for key in takes[0] for row in interleave([shard[key] for shard in takes])]
    _require_same_files(rows)
    runs = [shard.provenance.runs[0] for shard in ordered]
    if len(runs) == 1:  # A run split one way is whole as it stands.
        runs = [runs[0].model_copy(update={"shard": None})]
    first, by_set = ordered[0], grouped(rows, lambda row: row.set)
    sets = []
    for test_set in first.provenance.sets:
        sets.append(test_set.model_copy(update={"recognised_as": recognised(listed_in(by_set[test_set.name]))}))
    changes = {"runs": runs, "sets": sets, "excluded_files": excluded_files(rows)}
    provenance = first.provenance.model_copy(update=changes)
    return Facts(first.manifest_text, first.manifest, with_copy_flags(rows), (), provenance)


def _in_order(shards: Mapping[str, Contents]) -> list[Contents]:
    numbered: dict[Shard, str] = {}
    for path, contents in shards.items():
        shard = contents.provenance.shard
        if shard is None:
            raise BadInput(f"{path} is not a shard. Give the bundles that `run --shard I/N` wrote.")
        if numbered.setdefault(shard, path) != path:
            raise BadInput(f"Shard {shard.number}/{shard.of} is given twice: {numbered[shard]} and {path}.")
    _require_one_run(shards)
    totals = dict.fromkeys(shard.of for shard in numbered)
    if len(totals) > 1:
        raise BadInput(f"The shards are of runs split {' and '.join(map(str, totals))} ways. Give those of one run.")
    (total,) = totals
    if missing := [f"{number}/{total}" for number in range(1, total + 1) if Shard(number, total) not in numbered]:
        raise BadInput(f"Shard {', '.join(missing[:20])} is missing. Score it with --shard, and give it too.")
    return [shards[numbered[shard]] for shard in sorted(numbered)]


def _what_must_agree(shard: Contents) -> dict[str, str]:
    provenance = shard.provenance
    models = [f"{role}:{model_label(model)}" for role, model in provenance.models.items()]
    scorer = [provenance.protocol, *models, ",".join(provenance.metrics), f"scoring:{provenance.scoring_revision}"]
    return {
        "fingerprints": "|".join(scorer),
        "settings": str(provenance.settings),
        "lists": ", ".join(test_set.sha256 for test_set in provenance.sets),
        "takes": ", ".join(str(test_set.takes) for test_set in provenance.sets),
    }


def _require_one_run(shards: Mapping[str, Contents]) -> None:
    (first_path, first), *others = shards.items()
    for path, other in others:
        theirs = _what_must_agree(other)
        for what, ours in _what_must_agree(first).items():
            if ours != theirs[what]:
                raise BadInput(f"{first_path} and {path} have different {what}:\n  {ours}\n  {theirs[what]}")
        if first.manifest != other.manifest:
            raise BadInput(f"{first_path} and {path} were run from different manifests. Give the shards of one run.")


def _require_same_files(rows: list[Row]) -> None:
    hashes: dict[tuple[str | None, str], str | None] = {}
    for row in rows:
        for file in row.inputs.values():
            if hashes.setdefault((row.set, file.path), file.sha256) != file.sha256:
                raise CheckFailed(f"{file.path} changed between shards. Score them again from the same files.")
