"""Joins the shards of one run."""

from collections import defaultdict
from collections.abc import Mapping

from harness.bundle.contents import Contents, Facts
from harness.bundle.generation import Generation, GenerationSettings, Invocation
from harness.bundle.origins import SystemGeneration
from harness.bundle.provenance import Shard, excluded_files
from harness.bundle.rows import Row, grouped
from harness.bundle.rules.copies import with_copy_flags
from harness.bundle.standing import listed_in, model_label, recognised
from harness.engine.shards import interleave
from harness.errors import BadInput, CheckFailed
from harness.progress import Progress
from harness.publishing.same_audio import require_same_audio


def merge_shards(shards: Mapping[str, Contents], progress: Progress) -> Facts:
    """The rows in list order, and a provenance that keeps each shard's record. Shards are keyed by their paths."""
    by_path = _in_order(shards)
    require_same_audio(by_path, progress)
    ordered = list(by_path.values())
    takes = [grouped(shard.rows, lambda row: (row.set, row.system, row.take)) for shard in ordered]
    rows = [row for key in takes[0] for row in interleave([shard[key] for shard in takes])]
    _require_same_files(rows)
    runs = [shard.provenance.runs[0] for shard in ordered]
    if len(runs) == 1:  # A run split one way is whole as it stands.
        runs = [runs[0].model_copy(update={"shard": None})]
    first, by_set = ordered[0], grouped(rows, lambda row: row.set)
    sets = []
    for test_set in first.provenance.sets:
        known_list = recognised(listed_in(by_set[test_set.name]))
        sets.append(test_set.model_copy(update={"recognised_as": known_list, "neighbouring_audio": None}))
    changes = {"runs": runs, "sets": sets, "excluded_files": excluded_files(rows)}
    provenance = first.provenance.model_copy(update=changes)
    return Facts(
        first.manifest_text, first.manifest, with_copy_flags(rows), (), provenance, _generations(by_path, rows)
    )


def _in_order(shards: Mapping[str, Contents]) -> dict[str, Contents]:
    numbered: dict[Shard, str] = {}
    for path, contents in shards.items():
        shard = contents.provenance.shard
        if shard is None:
            raise BadInput(f"{path} is not a shard. Merge the shards first, and then add it to their result.")
        if numbered.setdefault(shard, path) != path:
            raise BadInput(f"Shard {shard.number}/{shard.of} is given twice: {numbered[shard]} and {path}.")
    _require_one_run(shards)
    totals = dict.fromkeys(shard.of for shard in numbered)
    if len(totals) > 1:
        raise BadInput(f"The shards are of runs split {' and '.join(map(str, totals))} ways. Give those of one run.")
    (total,) = totals
    if missing := [f"{number}/{total}" for number in range(1, total + 1) if Shard(number, total) not in numbered]:
        raise BadInput(f"Shard {', '.join(missing[:20])} is missing. Score it with --shard, and give it too.")
    return {numbered[shard]: shards[numbered[shard]] for shard in sorted(numbered)}


def _what_must_agree(shard: Contents) -> dict[str, str]:
    provenance = shard.provenance
    models = [f"{role}:{model_label(model)}" for role, model in provenance.models.items()]
    scorer = [provenance.protocol, *models, ",".join(provenance.metrics), f"scoring:{provenance.scoring_revision}"]
    return {
        "fingerprints": "|".join(scorer),
        "plug-ins": str(provenance.plugins),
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
        if _generation_settings(first) != _generation_settings(other):
            raise BadInput(
                f"{first_path} and {path} scored audio that was generated with different settings, or only one of them "
                "has a record of it. Give the shards of one run."
            )
        if first.manifest != other.manifest:
            raise BadInput(f"{first_path} and {path} were run from different manifests. Give the shards of one run.")


def _generation_settings(shard: Contents) -> dict[tuple[str, str | None], GenerationSettings]:
    return {(each.system, each.set): each.generation.settings for each in shard.generations}


def _generations(shards: Mapping[str, Contents], rows: list[Row]) -> list[SystemGeneration]:
    """Shards that were scored from one folder each hold all of its invocations, which must not be repeated."""
    parts: dict[tuple[str, str | None], list[Generation]] = defaultdict(list)
    for shard in shards.values():
        for each in shard.generations:
            parts[each.system, each.set].append(each.generation)
    rows_by_system = grouped(rows, lambda row: (row.system, row.set))
    joined = []
    for (system, set_name), own in parts.items():
        invocations: list[Invocation] = []
        for part in own:
            invocations += [invocation for invocation in part.invocations if invocation not in invocations]
        generated_rows = [row for part in own for row in part.rows]
        generation = Generation(settings=own[0].settings, invocations=invocations, rows=generated_rows)
        whole = SystemGeneration(system=system, set=set_name, generation=generation)
        joined.append(whole.for_rows(rows_by_system[system, set_name]))
    return joined


def _require_same_files(rows: list[Row]) -> None:
    hashes: dict[tuple[str | None, str], str | None] = {}
    for row in rows:
        for file in row.inputs.values():
            if hashes.setdefault((row.set, file.path), file.sha256) != file.sha256:
                raise CheckFailed(f"{file.path} changed between shards. Score them again from the same files.")
