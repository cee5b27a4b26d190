"""Everything that is settled about a run before a model loads."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from harness.bundle.manifest import Manifest
from harness.bundle.provenance import SetRecord, Shard
from harness.bundle.rules import tables
from harness.bundle.rules.transcripts import fits_script
from harness.bundle.standing import recognised
from harness.engine.plan import Plan, choose_models, current_protocol, make_plan, require_languages, settings_under
from harness.errors import BadInput, OutOfReach
from harness.evaluation.manifest_faults import may_select_rows_of_any_set, require_sound_manifest
from harness.evaluation.neighbours import neighbouring_rows
from harness.evaluation.request import Selection
from harness.files import sha256_file
from harness.inputs.checksums import mismatches, read_checksums
from harness.inputs.data_folder import DataFolder
from harness.inputs.dataset import LocatedRow, UnscoredRow
from harness.inputs.input_files import FILE_KINDS
from harness.inputs.kept_columns import kept_column_names
from harness.inputs.manifests import read_list_as
from harness.inputs.other_lists import side_files
from harness.inputs.ratings import RatingsFiles
from harness.inputs.utterances import UtteranceList
from harness.locating.evaluation import Evaluation
from harness.locating.listed import AbsentFiles
from harness.locating.rows import locate_rows
from harness.locating.takes import SystemTakes
from harness.models.store.choices import ModelChoice, with_manifest_models
from harness.progress import Progress

Lists = Mapping[str | None, UtteranceList]


@dataclass(frozen=True)
class Preflight:
    lists: Lists  # By set.
    plan: Plan
    choices: dict[str, ModelChoice]
    located: list[LocatedRow]
    sets: list[SetRecord]
    takes: list[SystemTakes]
    absent: list[AbsentFiles]
    neighbours: list[LocatedRow]  # For a shard: rows of other shards, which are hashed and not scored.


def read_set_list(manifest: Manifest, set_name: str | None, path: Path, protocol: tables.Protocol) -> UtteranceList:
    compose = settings_under(protocol, manifest.settings)["list.accents"] == "composed"
    return read_list_as(manifest.lists[set_name], path, protocol.languages, compose)


def read_lists(manifest: Manifest, data: DataFolder) -> dict[str | None, UtteranceList]:
    protocol, lists = tables.PROTOCOLS[current_protocol(manifest.protocol)], {}
    for set_name, spec in manifest.lists.items():
        path = data.locate(spec.utterances)
        if not path.exists():
            raise OutOfReach(f"{path}: the manifest's test list is not there. Give --data the folder that holds it.")
        lists[set_name] = read_set_list(manifest, set_name, path, protocol)
        if spec.rows not in (None, len(lists[set_name].entries)):
            raise BadInput(f"{path} has {len(lists[set_name].entries)} rows, and the manifest requires {spec.rows}.")
    return lists


def _lists_left_out(evaluation: Evaluation) -> dict[str | None, UtteranceList]:
    """Those that --sets took away, where an exclusion may be about their rows and they can be read."""
    whole = evaluation.with_every_set
    if whole is None or not any(map(may_select_rows_of_any_set, evaluation.manifest.exclude)):
        return {}
    protocol = tables.PROTOCOLS[current_protocol(whole.protocol)]
    lists: dict[str | None, UtteranceList] = {}
    for set_name, spec in whole.sets.items():
        if set_name not in evaluation.manifest.sets:
            with suppress(BadInput):
                lists[set_name] = read_set_list(whole, set_name, evaluation.data.locate(spec.utterances), protocol)
    return lists


def preflight(
    evaluation: Evaluation,
    selection: Selection,
    progress: Progress,
    shard: Shard | None = None,
    every_file: bool = False,
    with_models: bool = True,
) -> Preflight:
    """`every_file` also finds the files that only other metrics would read. Choosing models may ask the Hub."""
    manifest = evaluation.manifest
    lists = read_lists(manifest, evaluation.data)
    every_list = lists | _lists_left_out(evaluation)
    require_sound_manifest(manifest, evaluation.with_every_set or manifest, every_list, selection.plugins)
    if shard and (manifest.ratings or any(shard.of > len(each.entries) for each in lists.values())):
        raise BadInput("--shard needs at least as many rows as shards, and a manifest with no ratings.")
    columns = {set_name: utterances.columns for set_name, utterances in lists.items()}
    try:
        plan = make_plan(manifest.protocol, manifest.settings, selection.metrics, columns, selection.plugins)
    except BadInput as error:
        raise BadInput(f"{error}{''.join(dict.fromkeys(each.renaming_advice for each in lists.values()))}") from None
    known = {set_name: recognised(each.listed) for set_name, each in lists.items()}
    for set_name, utterances in lists.items():
        path = evaluation.data.locate(manifest.lists[set_name].utterances)
        require_fitting_script(path, utterances, plan.metrics_by_set[set_name])
        for note in _notes_on_list(utterances, plan, set_name, selection):
            progress.note(f"{path}: {note}")
        if manifest.lists[set_name].known_list not in (None, known[set_name]):
            meant = tables.KNOWN_LISTS[manifest.lists[set_name].known_list or ""].title
            progress.note(f"{path}: its IDs, texts or prompts are not those of {meant}, so it counts as your own list.")
    found = locate_rows(evaluation, lists, plan, FILE_KINDS if every_file else (), progress)
    located = found.rows
    choices = _choices(manifest, selection, plan, located) if with_models else {}
    for role, chosen in selection.chosen.items():
        if with_models and role not in choices and chosen not in choices.values():
            progress.note(
                f"--model {role}= is not used. These rows and metrics need: {', '.join(choices) or 'no model'}."
            )
    sets = []
    for set_name, utterances in lists.items():
        labels = {each.system: each.labels for each in found.takes if each.set == set_name and each.labels}
        record = SetRecord(
            name=set_name,
            sha256=utterances.sha256,
            rows=len(utterances.entries),
            recognised_as=None if shard else known[set_name],
            metrics=list(plan.metrics_by_set[set_name]),
            takes={row.system: row.take for row in located if row.set == set_name},
            take_labels=labels or None,
        )
        sets.append(record)
    neighbours = []
    if shard:
        neighbours = neighbouring_rows(located, lists, shard)
        own = {(name, entry.utterance.id) for name in lists for entry in shard.share_of(lists[name].entries)}
        located = [row for row in located if (row.set, row.utterance.id) in own]
    return Preflight(lists, plan, choices, located, sets, found.takes, found.absent, neighbours)


def _choices(
    manifest: Manifest, selection: Selection, plan: Plan, rows: Sequence[LocatedRow]
) -> dict[str, ModelChoice]:
    roles = plan.roles(rows)
    unused_roles = tables.ROLES.keys() - set(roles)
    pinned = {role: spec for role, spec in manifest.models.items() if role not in unused_roles}
    choices = choose_models(plan.protocol, roles, selection.models, with_manifest_models(pinned, selection.chosen))
    require_languages(plan, choices, rows)
    return choices


def require_fitting_script(path: Path, utterances: UtteranceList, metrics: Collection[str]) -> None:
    if tables.WER in metrics:
        unfit = [
            entry for entry in utterances.entries if not fits_script(entry.utterance.text, entry.utterance.language)
        ]
        if 2 * len(unfit) > len(utterances.entries):
            raise BadInput(
                f"{path}: {len(unfit)} of {len(utterances.entries)} texts are not in the script of their language, "
                f"such as line {unfit[0].line} in {unfit[0].utterance.language}. Check --language (`language:`)."
            )


def _notes_on_list(utterances: UtteranceList, plan: Plan, set_name: str | None, selection: Selection) -> Iterator[str]:
    metrics = plan.metrics_by_set[set_name]
    kept = kept_column_names(utterances.entries)
    if dropped := [name for name in utterances.ignored_columns if name not in kept]:
        yield f"these columns are not used: {', '.join(dropped)}.{utterances.renaming_advice}"
    if not selection.metrics and (skipped := [name for name in plan.protocol.metrics if name not in metrics]):
        yield f"Not available, since the list lacks the column that each needs: {', '.join(skipped)}."
    uses_aligner = "wdtw.aligner" in tables.settings_for(metrics)
    if uses_aligner and "alignment" in utterances.columns and plan.settings["wdtw.aligner"] == "ctc":
        yield "WDTW does not use its TextGrids. The setting wdtw.aligner: textgrids-or-ctc does, as a departure."


def input_hashes(
    evaluation: Evaluation, found: Preflight, rows: Sequence[UnscoredRow], ratings: RatingsFiles
) -> tuple[dict[str, str | None], set[str]]:
    """By path from the data folder; and the paths of those that no metric reads."""
    data, hashes, read = evaluation.data, dict[str, str | None](), set()

    def enter(location: Path, digest: str | None, is_read: bool = True) -> None:
        name = data.name_of(location) or str(location)
        hashes[name] = digest
        if is_read:
            read.add(name)

    for set_name, spec in evaluation.manifest.lists.items():
        enter(data.locate(spec.utterances), found.lists[set_name].sha256)
        for side in side_files(data.locate(spec.utterances)):
            enter(side, sha256_file(side))
    for path, digest in ratings.hashes.items():
        enter(path, digest)
    kinds_read = {set_name: found.plan.files_read(set_name) for set_name in found.lists}
    # A list's own hash covers the audio inside it.
    inside_lists = tuple(f"{spec.utterances}/" for spec in evaluation.manifest.lists.values())
    files = set()
    for row in rows:
        for kind, file in row.files.items():
            if isinstance(file.location, Path) and not file.path.startswith(inside_lists):
                files.add((file.location, file.sha256, kind in kinds_read[row.set]))
    for location, sha256, is_read in sorted(files, key=str):
        enter(location, sha256, is_read)
    return hashes, hashes.keys() - read


def checksum_mismatches(
    evaluation: Evaluation, found: Preflight, rows: Sequence[UnscoredRow], ratings: RatingsFiles
) -> list[str]:
    if evaluation.checksums is None:
        return []
    pinned, (hashes, unread) = read_checksums(evaluation.checksums), input_hashes(evaluation, found, rows, ratings)
    return mismatches({path: digest for path, digest in hashes.items() if path in pinned or path not in unread}, pinned)
