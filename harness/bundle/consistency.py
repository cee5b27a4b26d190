"""Whether a bundle adds up. Each check gives a line for each fault, and may assume that those before it gave none."""

import math
from collections.abc import Iterator
from typing import Any

from harness.bundle.contents import MANIFEST, PROVENANCE, RATINGS, RESULTS, ROWS, Contents
from harness.bundle.fingerprint import listed_as
from harness.bundle.provenance import excluded_files
from harness.bundle.totals import Results, by_system
from harness.engine.plan import Plan, claim_faults, make_plan
from harness.engine.shards import Shard
from harness.errors import BadInput, Unscorable
from harness.inputs.manifest import ExclusionIndex
from harness.inputs.utterances import MOST_TEXT_CHARACTERS
from harness.metrics import METRICS
from harness.metrics.metric import Metric, Settings
from harness.metrics.wer import score_transcript
from harness.models.pins import all_pins
from harness.protocols import protocol_named
from harness.rows import Row

_ROUNDING = 1e-9


def plan_of(contents: Contents) -> Plan:
    manifest = contents.manifest
    return make_plan(protocol_named(manifest.protocol), manifest.settings, contents.provenance.metrics, None)


def recipe_faults(contents: Contents) -> Iterator[str]:
    provenance = contents.provenance
    try:
        plan = plan_of(contents)
    except BadInput as error:
        yield f"{MANIFEST} and {PROVENANCE}: {error}"
        return
    if (provenance.protocol, provenance.settings) != (plan.protocol.name, plan.settings):
        yield f"{PROVENANCE}: its protocol or settings are not those of {MANIFEST}"
    yield from (f"{MANIFEST}: {fault}" for fault in claim_faults(contents.manifest))
    if provenance.metrics != [metric.name for metric in plan.metrics]:
        yield f"{PROVENANCE}: its metrics are repeated, missing or out of order"
    languages = {row.language for row in contents.rows}
    if not languages <= set(plan.protocol.languages):
        yield f"{ROWS}: it has a language that the protocol lacks"
    roles, needed = set(provenance.models), set(plan.roles(languages))
    if not needed <= roles <= (set(plan.roles(plan.protocol.languages)) if provenance.is_shard else needed):
        yield f"{PROVENANCE}: the rows need models for {', '.join(sorted(needed)) or 'no role'}, and it names others"
    for role, model in provenance.models.items():
        pin = all_pins().get(model.name)
        if pin is None or model.revision != (pin.revision if model.is_pinned else None):
            yield f"{PROVENANCE}: the files recorded for {role} are not those of a pin {model.name}@{model.revision}"


def accounting_faults(contents: Contents) -> Iterator[str]:
    manifest, provenance = contents.manifest, contents.provenance
    systems = by_system(contents.rows)
    if list(systems) != list(manifest.systems):
        yield f"{ROWS}: its systems are not those of {MANIFEST}"
        return
    shards = [run.shard for run in provenance.runs]
    whole = [[None], [Shard(number, len(shards)) for number in range(1, len(shards) + 1)]]
    own = shards[0] if provenance.is_shard and shards[0] else Shard(1, 1)
    if (shards not in whole and not provenance.is_shard) or not 1 <= own.number <= own.of:
        yield f"{PROVENANCE}: its shards do not make a whole"
        return
    expected = len(own.share_of(range(min(provenance.utterances.rows, 2**62))))
    if manifest.rows not in (None, provenance.utterances.rows):
        yield f"{PROVENANCE}: the list has {provenance.utterances.rows} rows, and {MANIFEST} requires {manifest.rows}"
    first = [listed_as(row) for row in next(iter(systems.values()))]
    for system, rows in systems.items():
        if len(rows) != expected or len({row.id for row in rows}) != expected:
            yield f"{ROWS}: {system} does not have one row for each of the list's {expected}"
        elif [listed_as(row) for row in rows] != first:
            yield f"{ROWS}: {system} was scored on another list than the first system"
    declared = ExclusionIndex(manifest.exclude)
    faults = [f"{_naming(row)}: {fault}" for row in contents.rows for fault in _row_faults(row, contents, declared)]
    yield from faults
    if not faults and provenance.excluded_files != excluded_files(contents.rows):
        yield f"{PROVENANCE}: its excluded files are not those of the rows"
    yield from _rating_faults(contents)


def _naming(row: Row) -> str:
    return f"{ROWS}: {row.system}/{row.id}"


def _row_faults(row: Row, contents: Contents, declared: ExclusionIndex) -> Iterator[str]:
    metrics = contents.provenance.metrics
    if "audio" not in row.inputs or (row.scores and row.sha256_of("audio") is None):
        yield "it names no audio"
    if "sim" in row.scores and "sim" in metrics and row.sha256_of(contents.provenance.settings["sim.against"]) is None:
        yield "it has a SIM and no voice to match"
    if max(len(row.text), len(row.transcript or "") // 2) > MOST_TEXT_CHARACTERS:
        yield "its text is past the limit"
    if {*row.scores, *row.excluded} != set(metrics):
        yield "not every metric is either scored or excluded"
    for metric in metrics:
        if metric in row.scores and not _fits_counts(row, metric, contents.provenance.settings):
            yield f"its {metric} is out of range, or does not follow from its counts"
        why = row.excluded.get(metric)
        if declared.reason_for(row.system, row.language, row.id, metric) != (
            why.reason if why and why.declared else None
        ):
            yield f"its declared exclusion from {metric} is not that of {MANIFEST}"
        elif why and not why.declared and metric in row.scores:
            yield f"it has a score for {metric} and is excluded as unscorable"


def _fits_counts(row: Row, name: str, settings: Settings) -> bool:
    metric, value, counts = METRICS[name], row.scores[name], row.counts.get(name, {})
    if abs(value) > metric.largest or any(abs(count) > Metric.largest for count in counts.values()):
        return False
    try:
        term, weight = metric.ratio(value, counts, settings)
    except KeyError:
        return False
    return weight > 0 and math.isclose(term / weight, value, abs_tol=_ROUNDING)


def _rating_faults(contents: Contents) -> Iterator[str]:
    if not contents.ratings:
        return
    languages = {row.id: row.language for row in contents.rows}
    systems = list(contents.manifest.systems)
    for number, rating in enumerate(contents.ratings, 1):
        in_order = {rating.a, rating.b} <= set(systems) and systems.index(rating.a) < systems.index(rating.b)
        if languages.get(rating.id) != rating.language or not in_order:
            yield f"{RATINGS}, line {number}: it rates no pair of rows"
    if len({(r.listener, r.id, r.a, r.b) for r in contents.ratings}) < len(contents.ratings):
        yield f"{RATINGS}: a listener rates one pair twice"
    if len({rating.listener for rating in contents.ratings}) > len(contents.manifest.ratings):
        yield f"{RATINGS}: it has more listeners than {MANIFEST} has files"


def wer_faults(contents: Contents) -> Iterator[str]:
    for row in (row for row in contents.rows if "wer" in row.scores):
        if row.transcript is None:
            yield f"{_naming(row)}: it has a WER and no transcript"
            continue
        try:
            score = score_transcript(row.text, row.transcript, row.language, contents.provenance.settings)
        except Unscorable:
            yield f"{_naming(row)}: it has a WER and no words"
            continue
        if score.value != row.scores["wer"]:
            yield f"{_naming(row)}: its WER is {row.scores['wer']}, and its text and transcript give {score.value}"
        elif score.counts != row.counts.get("wer") or not set(score.flags) <= set(row.flags):
            yield f"{_naming(row)}: its word counts or flags do not follow from its text and transcript"


def total_faults(stored: Results, derived: Results) -> Iterator[str]:
    if len(stored.cells) != len(derived.cells):
        yield f"{RESULTS}: it has {len(stored.cells)} cells, and the rows give {len(derived.cells)}"
        return
    for said, found in zip(stored.cells, derived.cells, strict=True):
        yield from _differences(f"{found.system}/{found.language}/{found.metric} ", dict(said), dict(found))
    yield from _differences("", *({"status": side.status, "flags": side.flags} for side in (stored, derived)))


def standing_faults(stored: Results, derived: Results) -> Iterator[str]:
    fields = {"fingerprint", "comparable", "departures"}
    yield from _differences("", stored.model_dump(include=fields), derived.model_dump(include=fields))


def _differences(where: str, said: dict[str, Any], found: dict[str, Any]) -> Iterator[str]:
    for name in found:
        if not nearly_equal(said[name], found[name], _ROUNDING):
            yield f"{RESULTS}: {where}{name} is {said[name]}, and the bundle gives {found[name]}"


def nearly_equal(a: object, b: object, tolerance: float) -> bool:
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(nearly_equal(a[key], b[key], tolerance) for key in a)
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=tolerance and _ROUNDING, abs_tol=tolerance)
    return a == b
