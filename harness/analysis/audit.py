"""Says which of a bundle's rows hold when they are scored again. Nothing that the bundle asserts excuses a row."""

import math
from collections.abc import Iterator, Mapping, Sequence

from harness.analysis.significance import p_value, paired_difference
from harness.bundle.audit_record import SampleTotal
from harness.bundle.checks.results import nearly_equal
from harness.bundle.provenance import Provenance
from harness.bundle.rows import Row, grouped
from harness.bundle.rules import tables
from harness.bundle.rules.estimate import Estimate
from harness.bundle.rules.tables import rules_of
from harness.bundle.rules.text import words_of
from harness.bundle.rules.variance import TooFew
from harness.bundle.totals import total_of
from harness.engine.executor import Executor
from harness.engine.plan import Plan
from harness.engine.tasks import ModelJob, Task
from harness.inputs.dataset import UnscoredRow
from harness.inputs.faults import Fault
from harness.metrics import METRICS
from harness.metrics.wer import as_recorded
from harness.models.adapter import has_adapter
from harness.models.store.choices import Model

FALSE_SHARE = 0.01

_ACROSS_ROWS = {"duplicate-audio", "identical-takes"}
_SECONDS_APART = 0.01
_BEYOND_DOUBT = 0.001


def chance_to_find(rows: int, sampled: int, false_share: float = FALSE_SHARE) -> float:
    """That a sample without replacement holds at least one false row, if this share of all rows is false."""
    true_rows = rows - math.ceil(round(rows * false_share, 9))
    return 1 - math.prod(max(true_rows - drawn, 0) / (rows - drawn) for drawn in range(sampled))


def input_faults(claimed: Sequence[Row], found: Sequence[UnscoredRow], provenance: Provenance) -> list[str]:
    """How the bundle's rows differ from the auditor's list and files."""
    plan, unmatched, faults = Plan.recorded_in(provenance), {row.key: row for row in claimed}, []
    kinds = {set_name: sorted(plan.files_read(set_name)) for set_name in plan.metrics_by_set}
    for ours in found:
        theirs, utterance = unmatched.pop(ours.key, None), ours.utterance
        if theirs is None:
            faults.append(f"{ours.name}: in your list, but not in the bundle")
        elif (theirs.text, theirs.language, theirs.source_text) != (
            utterance.text,
            utterance.language,
            utterance.source_text,
        ):
            faults.append(f"{ours.name}: its text or language is not that of your list")
        elif not provenance.imported:
            faults += _file_faults(theirs, ours, kinds[ours.set], provenance.scoring_revision)
    faults += [f"{row.name}: in the bundle, but not in your list" for row in unmatched.values()]
    return list(dict.fromkeys(faults))


def _file_faults(theirs: Row, ours: UnscoredRow, kinds: Sequence[str], revision: int) -> Iterator[str]:
    for kind in kinds:
        recorded, file = theirs.inputs.get(kind), ours.files.get(kind)
        if recorded is None or file is None:
            if (recorded is None) != (file is None) and (file or kind != "audio_alignment"):
                yield f"{ours.name}: only one side has a file for its {kind}"
        elif file.sha256 is None or (recorded.sha256 is None and file.read_since > revision):
            continue  # `why_inconclusive` takes these up.
        elif not file.is_recorded_as(recorded):
            yield f"{recorded.path}: the bundle has {recorded.sha256 or 'no file'}, and you have {file.sha256}"
        elif revision > 1 and (
            recorded.rate != file.rate or abs((recorded.seconds or 0) - file.seconds) > _SECONDS_APART
        ):
            yield f"{recorded.path}: its rate or length is not what the bundle records"


def files_lacking(theirs: Row, ours: UnscoredRow, provenance: Provenance, plan: Plan) -> list[str]:
    """Those that the row was scored from, and the auditor does not have."""
    lacking = []
    for kind in sorted(plan.files_read(ours.set) & theirs.inputs.keys()):
        was_there = theirs.inputs[kind].sha256 or (provenance.imported and kind == "audio" and theirs.scores)
        if was_there and (kind not in ours.files or ours.files[kind].sha256 is None):
            lacking.append(f"you lack {theirs.inputs[kind].path}")
    return lacking


def row_differences(claimed: Row, found: Row, provenance: Provenance) -> dict[str, str]:
    """By metric, and for the flags. A row is held only to what its scoring revision gave."""
    if provenance.imported:
        return _imported_differences(claimed, found, provenance)
    differences = {}
    for metric in (name for name in provenance.metrics if name in claimed.scores or name in claimed.excluded):
        scale, tolerance = provenance.scales[metric], rules_of(metric).tolerance
        said, got = _outcome(claimed, metric), _outcome(found, metric)
        has_counts = metric in claimed.counts or provenance.scoring_revision > 1  # Pitch DTW had none at first.
        if not nearly_equal(said, got, tolerance):
            shown = [each if isinstance(each, str) else f"{scale.scaled(each):.6g}" for each in (said, got)]
            differences[metric] = f"{scale.label}: claimed {shown[0]}, found {shown[1]}"
        elif scale.from_transcript and claimed.transcript != found.transcript:
            differences[metric] = f"{scale.label}: the transcripts differ"
        elif has_counts and not nearly_equal(claimed.counts.get(metric), found.counts.get(metric), tolerance):
            differences[metric] = (
                f"{scale.label}: claimed {claimed.counts.get(metric)}, found {found.counts.get(metric)}"
            )
    unlike = set(claimed.flags) ^ set(found.flags)
    if flags := sorted(f for f in unlike if _is_held_to(f, claimed, found, provenance, bool(differences))):
        differences["flags"] = f"only one side has the flags {', '.join(flags)}"
    return differences


def _is_held_to(name: str, claimed: Row, found: Row, provenance: Provenance, scores_differ: bool) -> bool:
    flag = tables.flag_named(name)
    if flag is None or flag.since > provenance.scoring_revision:
        return False
    if not (flag.of_file or flag.is_copy):
        return not scores_differ  # It follows from the scores, whose difference is already named.
    if flag.is_copy and provenance.scoring_revision == 1:
        return False  # It knew only copies with the same bytes, and `verify` finds those.
    if name in _ACROSS_ROWS:
        return name in found.flags  # The other row may be of a system that is not audited.
    kind = name.rpartition("-")[2]
    return kind in found.inputs and (flag.is_copy or kind in claimed.inputs)


def _imported_differences(claimed: Row, found: Row, provenance: Provenance) -> dict[str, str]:
    """Tools differ in the spaces and marks that they keep, so only the words count."""
    rules = provenance.languages[claimed.language]
    if claimed.transcript is None or words_of(claimed.transcript, rules) == words_of(found.transcript or "", rules):
        return {}
    return {tables.WER: "the imported transcript has other words than ours"}


def _outcome(row: Row, metric: str) -> float | str:
    """A declared exclusion hides the reason for having no score."""
    return row.scores[metric] if metric in row.scores else f"no score ({row.excluded[metric].reason})"


def memory_failures(claimed: Row, found: Row) -> dict[str, str]:
    """By metric, whose machine ran out. That excuses no other metric. `found` must have no declared exclusions."""
    failures = {}
    for row, machine in ((claimed, "the author's machine"), (found, "your machine")):
        for metric, why in row.excluded.items():
            if not why.declared and why.reason.startswith(Fault.OUT_OF_MEMORY):
                failures[metric] = f"{machine} ran out of memory"
    return failures


def why_inconclusive(found: Row, ours: UnscoredRow, provenance: Provenance) -> str | None:
    """Where any difference may be nobody's fault. `found` must have no declared exclusions."""
    if provenance.imported:
        return "another tool's recogniser need not agree with ours"
    is_read_otherwise = any(file.read_since > provenance.scoring_revision for file in ours.files.values())
    has_unfit_grid = any(
        why.reason.startswith(Fault.OTHER_DURATION) and "alignment" in (why.file or "")
        for why in found.excluded.values()
    )
    if is_read_otherwise or (has_unfit_grid and provenance.scoring_revision == 1):
        return "a later fix changed how its files are read"
    return None


def is_near_tie(
    claimed: Row, found: Row, ours: UnscoredRow, plan: Plan, models: Mapping[str, Model], executor: Executor
) -> bool:
    """Whether the auditor's own model could give the claimed transcript, within fp32 rounding at every token."""
    metric = next((name for name in claimed.scores if plan.scales[name].from_transcript), None)
    if metric is None or metric not in found.scores or claimed.transcript == found.transcript:
        return False
    context = plan.context(metric, claimed.language)
    need = METRICS[metric].needs(ours, context)["heard"]
    model_job, task = ModelJob.of("near-ties", models[need.role or ""]), Task(ours.files[need.kind], need.options)
    if need.job != "transcribe" or not has_adapter(model_job.job, model_job.architecture):
        return False
    reachable = executor.outputs(model_job, [task])[task.key].get("transcripts", ())
    return claimed.transcript in [as_recorded(transcript, context.language) for transcript in reachable]


def is_clearly_worse(claimed: Sequence[Row], found: Sequence[Row], provenance: Provenance) -> bool:
    """Whether the audio's WER is above that of imported transcripts by more than rounding could make it."""
    pairs = [pair for pair in zip(claimed, found, strict=True) if all(row.counts_toward(tables.WER) for row in pair)]
    if not pairs:
        return False
    sides = (Estimate.of(rows, tables.WER, provenance.scales[tables.WER]) for rows in zip(*pairs, strict=True))
    change = paired_difference(*sides)
    try:
        return change.value > 0 and p_value(change) <= _BEYOND_DOUBT
    except TooFew:
        return False


def sample_totals(claimed: Sequence[Row], found: Sequence[Row], provenance: Provenance) -> Iterator[SampleTotal]:
    theirs, ours = (grouped(rows, lambda row: (row.set, row.system)) for rows in (claimed, found))
    for test_set in provenance.sets:
        for key in ((test_set.name, system) for system in test_set.takes):
            for metric in test_set.metrics if key in theirs else ():
                yield SampleTotal(
                    system=key[1],
                    set=test_set.name,
                    metric=metric,
                    rows=len(theirs[key]),
                    claimed=total_of(theirs[key], metric, provenance.scales[metric]),
                    found=total_of(ours[key], metric, provenance.scales[metric]),
                    claimed_excluded=sum(metric in row.excluded for row in theirs[key]),
                    found_excluded=sum(metric in row.excluded for row in ours[key]),
                )
