"""Whether a bundle adds up. Each check gives a line for each fault, and may assume that those before it gave none."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from harness.bundle.contents import MANIFEST, PROVENANCE, RATINGS, RESULTS, ROWS, Facts
from harness.bundle.manifest import ExclusionIndex
from harness.bundle.provenance import LARGEST_SCORE, Provenance, Scale, SetRecord, Shard, excluded_files
from harness.bundle.results import Cell
from harness.bundle.rows import LISTED_FILES, MOST_TEXT_CHARACTERS, Row, grouped
from harness.bundle.rules import tables
from harness.bundle.rules.copies import copy_flags
from harness.bundle.rules.estimate import pooled
from harness.bundle.rules.text import TEXT_RULES
from harness.bundle.rules.transcripts import TRANSCRIPT_RULES, Heard
from harness.bundle.standing import listed_in, recognised, roles_needed

ROUNDING = 1e-9

Stages = Iterator[tuple[str, Iterable[str]]]
"""Each check's name, with its faults."""


class Unknown(str):
    """Among a check's faults: something that only a later version knows. It is neither a pass nor a forgery."""


def unknown_to_the_scorer(provenance: Provenance) -> list[str]:
    """What the standing rests on, and this version lacks."""
    names = [] if provenance.protocol in tables.PROTOCOLS else [f"the protocol {provenance.protocol}"]
    for name, value in provenance.settings.items():
        if name not in tables.SETTINGS or value not in tables.SETTINGS[name].values:
            names.append(f"the setting {name}={value}")
    names += [f"the metric {name}" for name in provenance.metrics if name not in tables.METRIC_RULES]
    for model in provenance.models.values():
        if model.known_edition is None:
            names.append(f"edition {model.edition} of the pin {model.name}")
    for test_set in provenance.sets:
        if test_set.recognised_as not in (None, *tables.KNOWN_LISTS):
            names.append(f"the list {test_set.recognised_as}")
    return names


def faults_of_the_facts(facts: Facts) -> Stages:
    yield "models", scorer_faults(facts)
    yield "rows", accounting_faults(facts)
    yield "wer", transcript_faults(facts)


def scorer_faults(facts: Facts) -> Iterator[str]:
    manifest, provenance = facts.manifest, facts.provenance
    if tables.without_revision(provenance.protocol) != manifest.protocol:
        yield f"{PROVENANCE}: its protocol is not that of {MANIFEST}"
    for name, value in manifest.settings.items():
        recorded = provenance.settings.get(name, value)
        if value not in (recorded, tables.without_revision(recorded)):
            yield f"{PROVENANCE}: its setting {name} is not that of {MANIFEST}"
    for role, model in provenance.models.items():
        edition = model.known_edition
        if edition and model.revision != (edition.revision if model.is_pinned else None):
            yield f"{PROVENANCE}: the files recorded for {role} are not those of a pin {model.name}@{model.revision}"
    scored = {metric for test_set in provenance.sets for metric in test_set.metrics}
    if scored | ({tables.PREFERENCE} if facts.ratings else set()) != provenance.scales.keys():
        yield f"{PROVENANCE}: its scales are not those of its metrics"
    elif not {row.language for row in facts.rows} <= provenance.languages.keys():
        yield f"{ROWS}: it has a language that the protocol lacks"
    elif facts.rows_by_set().keys() != {test_set.name for test_set in provenance.sets}:
        yield f"{ROWS}: its sets are not those of {PROVENANCE}"
    elif not unknown_to_the_scorer(provenance):
        yield from _description_faults(facts)


def _description_faults(facts: Facts) -> Iterator[str]:
    """A bundle describes itself, but may not call a known protocol or metric something else."""
    provenance = facts.provenance
    protocol, settings = tables.PROTOCOLS[provenance.protocol], tables.with_first_values(provenance.settings)
    languages = protocol.languages_under(provenance.settings)
    if any(languages.get(code) != rules for code, rules in provenance.languages.items()):
        yield f"{PROVENANCE}: its languages' rules are not those of its protocol and settings"
        return
    for name, scale in provenance.scales.items():
        if name == tables.PREFERENCE:
            expected = tables.PREFERENCE_SCALE.model_copy(update={"total": scale.total})
        else:
            expected = tables.METRIC_RULES[name].scale_under(settings)
        if scale != expected:
            yield f"{PROVENANCE}: it describes {name} otherwise than its settings do"
    if provenance.our_choices != protocol.choices_left_open(provenance.settings, provenance.models):
        yield f"{PROVENANCE}: our_choices is not what its protocol leaves open"
    rows, needed = facts.rows_by_set(), set()
    for test_set in provenance.sets:
        if test_set.metrics != [name for name in tables.METRIC_RULES if name in test_set.metrics]:
            yield f"{PROVENANCE}: its metrics are repeated or out of order"
        if test_set.recognised_as not in (None, recognised(listed_in(rows[test_set.name]))):
            yield f"{PROVENANCE}: its rows are not those of the list {test_set.recognised_as}"
        needed |= roles_needed(rows[test_set.name], test_set.metrics, provenance)
    if provenance.imported and (provenance.models or provenance.metrics != [tables.WER]):
        yield f"{PROVENANCE}: imported transcripts have no models, and no metric but {tables.WER}"
    if not provenance.imported and not needed <= provenance.models.keys() <= tables.ROLES.keys():
        yield f"{PROVENANCE}: the rows need models for {', '.join(sorted(needed)) or 'no role'}, and it names others"


def accounting_faults(facts: Facts) -> Iterator[str]:
    provenance, rows = facts.provenance, facts.rows_by_set()
    shards = [run.shard for run in provenance.runs]
    share = provenance.shard or Shard(1, 1)
    all_shards = [Shard(number, len(shards)) for number in range(1, len(shards) + 1)]
    if not 1 <= share.number <= share.of or (len(shards) > 1 and shards != all_shards):
        yield f"{PROVENANCE}: its shards do not make a whole"
        return
    if [test_set.name for test_set in provenance.sets] != list(facts.manifest.lists):
        yield f"{PROVENANCE}: its sets are not those of {MANIFEST}"
        return
    declared, faults = ExclusionIndex(facts.manifest.exclude), list[str]()
    for test_set in provenance.sets:
        faults += _set_faults(test_set, rows[test_set.name], facts, share)
        for row in rows[test_set.name]:
            faults += [f"{ROWS}: {row.name}: {fault}" for fault in _row_faults(row, test_set, provenance, declared)]
    yield from faults
    if not faults and provenance.excluded_files != excluded_files(facts.rows):
        yield f"{PROVENANCE}: its excluded files are not those of the rows"
    for row, flags in zip(facts.rows, copy_flags(facts.rows), strict=True):
        if lacking := flags - set(row.flags):
            yield f"{ROWS}: {row.name}: it is a copy, and lacks the flag {min(lacking)}"
    yield from _rating_faults(facts)


def _set_faults(test_set: SetRecord, rows: Sequence[Row], facts: Facts, share: Shard) -> Iterator[str]:
    manifest, systems = facts.manifest, grouped(rows, lambda row: row.system)
    if not list(systems) == list(test_set.takes) == list(manifest.systems):
        yield f"{ROWS}: its systems are not those of {MANIFEST}"
        return
    if manifest.lists[test_set.name].rows not in (None, test_set.rows):
        yield f"{PROVENANCE}: the list has {test_set.rows} rows, and {MANIFEST} requires another number"
    expected = len(share.share_of(range(test_set.rows)))
    lists = []
    for system, own in systems.items():
        spec, takes = manifest.systems[system], grouped(own, lambda row: row.take)
        if not len(spec.takes) <= len(takes) == test_set.takes[system] == max(takes):
            yield f"{ROWS}: {system} does not have each of its takes"
        if any(row.recording != spec.recordings for row in own):
            yield f"{ROWS}: {system} is not the kind of system that {MANIFEST} says"
        for take in takes.values():
            lists.append([(r.id, r.text, r.language, r.source_text, *map(r.sha256_of, LISTED_FILES)) for r in take])
            if len(take) != expected or len({row.id for row in take}) != expected:
                yield f"{ROWS}: {system} does not have one row for each of the list's {expected}"
            elif lists[-1] != lists[0]:
                yield f"{ROWS}: {system} was scored on another list than the first system"


def _row_faults(row: Row, test_set: SetRecord, provenance: Provenance, declared: ExclusionIndex) -> Iterator[str]:
    if "audio" not in row.inputs or (row.scores and row.sha256_of("audio") is None and not provenance.imported):
        yield "it names no audio"
    if row.recording and row.sha256_of("audio") != row.sha256_of(row.recording):
        yield f"its audio is not the list's {row.recording}"
    if max(len(row.text), len(row.source_text or ""), len(row.transcript or "") // 2) > MOST_TEXT_CHARACTERS:
        yield "its text is past the limit"
    if {*row.scores, *row.excluded} != set(test_set.metrics):
        yield "not every metric is either scored or excluded"
    for metric in test_set.metrics:
        if metric in row.scores:
            yield from _score_faults(row, metric, provenance.scales[metric], provenance.settings)
        why = row.excluded.get(metric)
        stated = why.reason if why and why.declared else None
        if stated != declared.reason_for(row.system, row.set, row.language, row.id, metric):
            yield f"its declared exclusion from {metric} is not that of {MANIFEST}"
        elif why and not why.declared and metric in row.scores:
            yield f"it has a score for {metric} and is excluded as unscorable"


def _score_faults(row: Row, metric: str, scale: Scale, settings: tables.Settings) -> Iterator[str]:
    value, counts = row.scores[metric], row.counts.get(metric, {})
    if abs(value) > scale.largest or any(abs(count) > LARGEST_SCORE for count in counts.values()):
        yield f"its {metric} is out of range"
    elif not scale.from_transcript:  # Those are worked out again in full.
        has_counts = scale.ratio is None or {*scale.ratio.terms, scale.ratio.weight} <= counts.keys()
        term, weight = pooled(value, counts, scale) if has_counts else (0.0, 0.0)
        if weight <= 0 or not math.isclose(term / weight, value, abs_tol=ROUNDING):
            yield f"its {metric} does not follow from its counts"
    if metric in tables.METRIC_RULES:
        for column in tables.METRIC_RULES[metric].columns_under(settings):
            if column in LISTED_FILES and row.sha256_of(column) is None:
                yield f"it has a {scale.label} and no {column}"


def _rating_faults(facts: Facts) -> Iterator[str]:
    languages = {(row.set, row.id): row.language for row in facts.rows}
    systems = list(facts.manifest.systems)
    for number, rating in enumerate(facts.ratings, 1):
        in_order = {rating.a, rating.b} <= set(systems) and systems.index(rating.a) < systems.index(rating.b)
        if languages.get((rating.set, rating.id)) != rating.language or not in_order:
            yield f"{RATINGS}, line {number}: it rates no pair of rows"
    if len({(r.listener, r.set, r.id, r.a, r.b) for r in facts.ratings}) < len(facts.ratings):
        yield f"{RATINGS}: a listener rates one pair twice"
    if len({rating.listener for rating in facts.ratings}) > len(set(facts.provenance.ratings_files)):
        yield f"{RATINGS}: it has more listeners than {PROVENANCE} has files"


def transcript_faults(facts: Facts) -> Iterator[str]:
    provenance = facts.provenance
    for metric, scale in provenance.scales.items():
        for row in facts.rows:
            rules, where = provenance.languages[row.language], f"{ROWS}: {row.name}"
            if metric not in row.scores or scale.from_transcript not in TRANSCRIPT_RULES:
                continue
            if rules.text_rules not in TEXT_RULES:
                continue
            heard = Heard(row.spoken_text, row.transcript or "", row.language, rules, (row.source_text or "", row.text))
            errors, flags = TRANSCRIPT_RULES[scale.from_transcript](heard)
            due = {flag for flag in flags if tables.FLAGS[flag].since <= provenance.scoring_revision}
            if row.transcript is None or not errors.words:
                yield f"{where}: it has a {scale.label}, and no transcript or no words"
            elif errors.rate != row.scores[metric]:
                yield f"{where}: its {scale.label} is {row.scores[metric]}, and its transcript gives {errors.rate}"
            elif errors._asdict() != row.counts.get(metric) or not due <= set(row.flags):
                yield f"{where}: its word counts or flags do not follow from its text and transcript"


def cell_faults(stored: Sequence[Cell], derived: Sequence[Cell], unchecked: Collection[str] = ()) -> Iterator[str]:
    if len(stored) != len(derived):
        yield f"{RESULTS}: it has {len(stored)} cells, and the rows give {len(derived)}"
        return
    for said, found in zip(stored, derived, strict=True):
        where = "/".join(filter(None, [found.system, found.set, found.language, found.metric]))
        yield from differences(f"{where} ", dict(said), {k: v for k, v in found if k not in unchecked})


def differences(where: str, said: dict[str, Any], found: dict[str, Any]) -> Iterator[str]:
    for name in found:
        if not nearly_equal(said[name], found[name], ROUNDING):
            yield f"{RESULTS}: {where}{name} is {said[name]}, and the bundle gives {found[name]}"


def nearly_equal(a: object, b: object, tolerance: float) -> bool:
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(nearly_equal(a[key], b[key], tolerance) for key in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(nearly_equal(*pair, tolerance) for pair in zip(a, b, strict=True))
    if isinstance(a, float) and isinstance(b, float) and tolerance:
        return math.isclose(a, b, rel_tol=ROUNDING, abs_tol=tolerance)
    return a == b
