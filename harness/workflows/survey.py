"""Everything that is settled about a run before a model loads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from harness.engine.plan import Plan, choose_models, claim_faults, make_plan
from harness.engine.shards import Shard
from harness.errors import BadInput, OutOfReach, listing
from harness.inputs.checksums import hashes_of, mismatches, read_checksums
from harness.inputs.dataset import LocatedRow, UnscoredRow, locate_items
from harness.inputs.input_files import FILE_KINDS
from harness.inputs.manifest import Manifest
from harness.inputs.ratings import Rating, RatingsFile, match_ratings, read_ratings_file
from harness.inputs.utterances import UtteranceList, read_list
from harness.metrics import METRICS
from harness.models.store.choices import ModelChoice
from harness.progress import Progress
from harness.protocols import protocol_named
from harness.workflows.request import Selection, Source


@dataclass(frozen=True)
class Survey:
    utterances: UtteranceList
    plan: Plan
    choices: dict[str, ModelChoice]
    located: list[LocatedRow]


def read_utterances(source: Source) -> UtteranceList:
    manifest = source.manifest
    protocol, path = protocol_named(manifest.protocol), source.data.locate(manifest.utterances)
    if not path.exists():
        raise OutOfReach(f"{path}: the manifest's test list is not there. Give --data the folder that holds it.")
    compose = protocol.settings_with((), manifest.settings)["list.accents"] == "composed"
    return read_list(path, manifest.language, protocol.languages, compose)


def survey(
    source: Source, selection: Selection, progress: Progress, shard: Shard | None = None, every_slot: bool = False
) -> Survey:
    """`every_slot` also finds the files that only other metrics would read."""
    manifest, utterances = source.manifest, read_utterances(source)
    entries, list_path = utterances.entries, source.data.locate(manifest.utterances)
    if manifest.rows not in (None, len(entries)):
        raise BadInput(f"{list_path} has {len(entries)} rows, and the manifest requires {manifest.rows}.")
    if faults := list(_manifest_faults(manifest, utterances)):
        raise BadInput(f"The manifest names things that do not exist:{listing(faults)}")
    if shard and (shard.of > len(entries) or manifest.ratings):
        raise BadInput("--shard needs at least as many rows as shards, and a manifest with no ratings.")
    if utterances.ignored_columns:
        progress.note(f"{list_path}: these columns are not used: {', '.join(utterances.ignored_columns)}.")
    protocol = protocol_named(manifest.protocol)
    plan = make_plan(protocol, manifest.settings, selection.metrics, utterances.columns)
    if not selection.metrics and (skipped := [name for name in protocol.metrics if METRICS[name] not in plan.metrics]):
        progress.note(f"Not available, since the list lacks the column that each needs: {', '.join(skipped)}.")
    roles = plan.roles(entry.utterance.language for entry in entries)
    located = locate_items(manifest, entries, source.data, FILE_KINDS if every_slot else plan.file_kinds, progress)
    if shard:
        own = {entry.utterance.id for entry in shard.share_of(entries)}
        located = [item for item in located if item.utterance.id in own]
    return Survey(utterances, plan, choose_models(plan, roles, selection.models, selection.chosen), located)


def _manifest_faults(manifest: Manifest, utterances: UtteranceList) -> Iterator[str]:
    """A misspelt exclusion would otherwise exclude nothing, in silence."""
    languages = {entry.utterance.id: entry.utterance.language for entry in utterances.entries}
    known = {"system": manifest.systems, "language": set(languages.values()), "id": languages, "metric": METRICS}
    for number, rule in enumerate(manifest.exclude, 1):
        for field, values in known.items():
            if (value := getattr(rule, field)) is not None and value not in values:
                yield f"exclude.{number}: there is no {field} {value}"
        if rule.id in languages and rule.language not in (None, languages[rule.id or ""]):
            yield f"exclude.{number}: the row {rule.id} is not in the language {rule.language}"
    yield from claim_faults(manifest)


@dataclass(frozen=True)
class RatingsFiles:
    """Read once, so that the ratings used are those that were hashed."""

    files: dict[Path, RatingsFile]
    hashes: dict[str, str]  # By path in the manifest.

    @classmethod
    def read(cls, source: Source) -> Self:
        read = {path: read_ratings_file(source.data.locate(path)) for path in source.manifest.ratings}
        files = {source.data.locate(path): file for path, (file, _) in read.items()}
        return cls(files, {path: digest for path, (_, digest) in read.items()})

    def matched(self, items: Sequence[UnscoredRow]) -> list[Rating]:
        clips = ((i.system, i.utterance.id, i.utterance.language, i.files["audio"].sha256) for i in items)
        return match_ratings(self.files, clips) if self.files else []


def input_hashes(
    source: Source, found: Survey, items: Sequence[UnscoredRow], ratings: RatingsFiles
) -> dict[str, str | None]:
    return {source.manifest.utterances: found.utterances.sha256, **hashes_of(items), **ratings.hashes}


def checksum_mismatches(
    source: Source, found: Survey, items: Sequence[UnscoredRow], ratings: RatingsFiles
) -> list[str]:
    if source.checksums is None:
        return []
    return mismatches(input_hashes(source, found, items, ratings), read_checksums(source.checksums))
