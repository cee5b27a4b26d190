"""Builds the auditor's own rows and provenance, with the code that `run` uses, to set beside the bundle's."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from harness.audit import authors_word
from harness.audit.fields import Difference, differences
from harness.audit.judge import Pair, described
from harness.audit.request import AuditRequest
from harness.bundle.audit_record import AuditedList
from harness.bundle.contents import PROVENANCE, Contents
from harness.bundle.listening import scales_of
from harness.bundle.pins import ModelRecord
from harness.bundle.provenance import BUNDLE_FORMAT, Provenance, SetRecord
from harness.bundle.rows import Row, RowKey, grouped
from harness.bundle.rules import tables
from harness.bundle.rules.copies import copy_flags, is_copy
from harness.bundle.rules.estimate import voice_of
from harness.bundle.summary import status_text
from harness.engine.plan import Plan
from harness.engine.provenance import container_record, harness_record, make_provenance, now
from harness.inputs.dataset import UnscoredRow, without_scores
from harness.publishing.bundles import Bundle


def identity_of_an_audit(bundle: Bundle, request: AuditRequest) -> dict[str, Any]:
    """The fields of an `AuditRecord` that say what was audited, when, and from which seed."""
    return {
        "format": BUNDLE_FORMAT,
        "bundle_id": bundle.id,
        "fingerprint": bundle.format_1_fingerprint or bundle.results.fingerprint,
        "standing": status_text(bundle.results),
        "finished": now(),
        "harness": harness_record(),
        "container": container_record(),
        "skipped_systems": [name for name in bundle.manifest.systems if name not in request.systems],
        "seed": request.seed,
        "seed_by_hand": request.seed_by_hand,
    }


def unmatched_rows(claimed: Collection[Row], found: Collection[UnscoredRow]) -> list[str]:
    claimed_keys = {row.key for row in claimed}
    found_keys = {row.key for row in found}
    lines = [f"{row.name}: in your list, but not in the bundle" for row in found if row.key not in claimed_keys]
    lines += [f"{row.name}: in the bundle, but not in your list" for row in claimed if row.key not in found_keys]
    return lines


def pair_rows(bundle: Contents, unscored: Sequence[UnscoredRow]) -> dict[RowKey, Pair]:
    """Each of the auditor's rows, as yet without scores, with the bundle's row of the same name."""
    plan = Plan.recorded_in(bundle.provenance)
    kinds_read = {set_name: plan.files_read(set_name) for set_name in plan.metrics_by_set}
    found = {row.key: without_scores(row) for row in unscored}
    files = {row.key: row.files for row in unscored}

    # A file may be a copy of one that the auditor does not have, so the bundle's hashes stand in for those.
    best_known = []
    for claimed in bundle.rows:
        has_audio = claimed.key in found and found[claimed.key].sha256_of("audio") is not None
        best_known.append(found[claimed.key] if has_audio else claimed)

    pairs = {}
    for claimed, copies in zip(bundle.rows, copy_flags(best_known), strict=True):
        if claimed.key in found:
            row = found[claimed.key]
            row = row.model_copy(update={"flags": tuple(sorted({*row.flags, *copies}))})
            pairs[claimed.key] = Pair(claimed, row, files[claimed.key], kinds_read[claimed.set], bundle.provenance)
    return pairs


def with_scores(pair: Pair, rescored: Row, unchecked_metrics: Collection[str]) -> Pair:
    """The auditor's row gets its scores, and the exclusions that the manifest declares.

    A metric that the auditor cannot score keeps the author's figures on both sides, and is reported as unchecked.
    """
    claimed = pair.claimed
    scores = dict(rescored.scores)
    excluded = dict(rescored.excluded)
    for metric, why in claimed.excluded.items():
        if why.declared or metric in unchecked_metrics:
            excluded[metric] = why
    for metric in unchecked_metrics:
        if metric in claimed.scores:
            scores[metric] = claimed.scores[metric]
    flags = tuple(sorted({*rescored.flags, *pair.found.flags}))
    return replace(pair, found=rescored.model_copy(update={"scores": scores, "excluded": excluded, "flags": flags}))


def provenance_faults(
    bundle: Contents, plan: Plan, lists: Sequence[AuditedList], models: Mapping[str, ModelRecord]
) -> list[str]:
    """How the bundle's provenance differs from that of a run on the auditor's lists and models."""
    claimed = bundle.provenance
    found = make_provenance(
        bundle.manifest,
        plan,
        {**claimed.models, **models},  # The rows that are audited may not need every model.
        [_set_record(test_set, audited, claimed) for test_set, audited in zip(claimed.sets, lists, strict=True)],
        claimed.runs[0],
        bundle.rows,
        claimed.ratings_files if bundle.ratings else (),  # These are compared with the ratings.
    )
    # A metric that the auditor cannot score keeps the author's description, and is reported as unchecked.
    unchecked_scales = {metric: claimed.scales[metric] for metric in claimed.metrics if metric not in plan.scales}
    unchecked_scales |= scales_of(bundle.listening)  # The tests are compared with the listeners' files.
    plugins = {**(claimed.plugins or {}), **(found.plugins or {})} or None
    found = found.model_copy(update={"scales": found.scales | unchecked_scales, "plugins": plugins})
    if bundle.listening:
        found = found.model_copy(update={"ratings_files": claimed.ratings_files})
    faults = []
    for difference in differences(claimed.model_dump(), found.model_dump()):
        is_the_authors_word = authors_word.is_listed(difference, authors_word.OF_THE_PROVENANCE)
        is_derived_by_verify = authors_word.is_listed(difference, authors_word.DERIVED_BY_VERIFY)
        if not (is_the_authors_word or is_derived_by_verify or _is_a_later_setting(difference)):
            faults.append(f"{PROVENANCE}: {described(difference)}")
    return faults


def _set_record(claimed: SetRecord, audited: AuditedList, provenance: Provenance) -> SetRecord:
    recognised_as = None
    for name, known in tables.KNOWN_LISTS.items():
        could_be_known = claimed.recognised_as is not None or known.since <= provenance.scoring_revision
        if known.title == audited.known_list and could_be_known and not provenance.shard:
            recognised_as = name
    return SetRecord(
        name=audited.set,
        sha256=claimed.sha256,  # The list's hash is compared as it is read, allowing for other line ends.
        rows=audited.rows,
        recognised_as=recognised_as,
        metrics=claimed.metrics,  # The rows are held to these two.
        takes=claimed.takes,
    )


def _is_a_later_setting(difference: Difference) -> bool:
    """A bundle that was made before a setting existed was made with that setting's first value."""
    if not difference.is_under("settings.*") or difference.claimed is not None:
        return False
    return difference.found == tables.SETTINGS[difference.path[1]].values[0]


def results_that_move(pairs: Collection[Pair]) -> list[str]:
    """What the auditor's own flags and hashes of samples would change in the standing or the intervals."""
    lines = []
    with_every_file = [pair for pair in pairs if not any(map(pair.lacks, pair.claimed.inputs))]
    for set_name, in_set in grouped(with_every_file, lambda pair: pair.claimed.set).items():
        where = f" in {set_name}" if set_name else ""
        claimed_copies = [is_copy(pair.claimed) for pair in in_set]
        found_copies = [is_copy(pair.found) for pair in in_set]
        if claimed_copies != found_copies:
            lines.append(
                f"{sum(found_copies):,} scored file(s){where} are copies of other files, "
                f"where the bundle says {sum(claimed_copies):,}"
            )
        # An interval rests on which rows share a voice, whatever the voices' hashes are.
        voices = {(voice_of(pair.claimed), voice_of(_with_only_recorded_files(pair))) for pair in in_set}
        claimed_voices = {claimed for claimed, _ in voices}
        found_voices = {found for _, found in voices}
        if not len(voices) == len(claimed_voices) == len(found_voices):
            lines.append(
                f"the intervals{where} treat {len(claimed_voices):,} prompts as distinct, "
                f"and your files group the rows otherwise, into {len(found_voices):,}"
            )
    return lines


def _with_only_recorded_files(pair: Pair) -> Row:
    inputs = {kind: file for kind, file in pair.found.inputs.items() if kind in pair.claimed.inputs}
    return pair.found.model_copy(update={"inputs": inputs})
