"""Is every row of the list there for every system and take, and either scored or excluded as the manifest declares?"""

from collections.abc import Iterator, Sequence

from harness.bundle.checks.listening import check_listening
from harness.bundle.checks.ranges import score_problems
from harness.bundle.checks.takes import check_takes
from harness.bundle.contents import MANIFEST, PROVENANCE, RATINGS, ROWS, Facts
from harness.bundle.findings import Failure
from harness.bundle.manifest import ExclusionIndex
from harness.bundle.provenance import Provenance, SetRecord, Shard, excluded_files
from harness.bundle.rows import LISTED_FILES, MOST_TEXT_CHARACTERS, Row, grouped
from harness.bundle.rules.copies import copy_flags

_WHOLE = Shard(number=1, of=1)


def check_accounting(facts: Facts) -> Iterator[Failure]:
    failures = [*_shards(facts.provenance), *_set_names(facts)]
    if not failures:
        failures = list(_sets_and_rows(facts))
    if not failures:
        failures = list(_excluded_files(facts))
    yield from failures
    yield from check_takes(facts.provenance)
    yield from _copies(facts)
    yield from _ratings(facts)
    yield from check_listening(facts)


def _shards(provenance: Provenance) -> Iterator[Failure]:
    """A bundle is one shard, or a whole run, or several whole runs that were merged."""
    if len(provenance.runs) == 1 and not provenance.merged_bundles:
        shard = provenance.shard or _WHOLE
        if not 1 <= shard.number <= shard.of:
            yield Failure(f"{PROVENANCE}: there can be no shard {shard.number} of {shard.of}")
        return
    shards_by_bundle: dict[str | None, list[Shard | None]] = {}
    for run in provenance.runs:
        shards_by_bundle.setdefault(run.merged_from.bundle_id if run.merged_from else None, []).append(run.shard)
    if provenance.merged_bundles and (None in shards_by_bundle or len(shards_by_bundle) < 2):
        yield Failure(f"{PROVENANCE}: each run of a merged bundle must name one of two or more bundles")
    for shards in shards_by_bundle.values():
        count = len(shards)
        if shards != [None] and shards != [Shard(number, count) for number in range(1, count + 1)]:
            found = ", ".join(f"{shard.number}/{shard.of}" if shard else "a whole run" for shard in shards[:20])
            yield Failure(f"{PROVENANCE}: expected shards 1 to {count} of {count}, found {found}")


def _set_names(facts: Facts) -> Iterator[Failure]:
    if [test_set.name for test_set in facts.provenance.sets] != list(facts.manifest.lists):
        yield Failure(f"{PROVENANCE}: its sets are not those of {MANIFEST}")


def _sets_and_rows(facts: Facts) -> Iterator[Failure]:
    rows_by_set = facts.rows_by_set()
    exclusions = ExclusionIndex(facts.manifest.exclude)
    for test_set in facts.provenance.sets:
        rows = rows_by_set[test_set.name]
        yield from _one_set(test_set, rows, facts)
        for row in rows:
            for problem in _row_problems(row, test_set, facts.provenance, exclusions):
                yield Failure(f"{ROWS}: {row.name}: {problem}")


def _one_set(test_set: SetRecord, rows: Sequence[Row], facts: Facts) -> Iterator[Failure]:
    manifest = facts.manifest
    rows_by_system = grouped(rows, lambda row: row.system)
    systems = list(manifest.systems)
    if list(rows_by_system) != systems or list(test_set.takes) != systems:
        yield Failure(f"{ROWS}: its systems are not those of {MANIFEST}")
        return
    required_rows = manifest.lists[test_set.name].rows
    if required_rows is not None and required_rows != test_set.rows:
        yield Failure(f"{PROVENANCE}: the list has {test_set.rows} rows, and {MANIFEST} requires {required_rows}")

    for system, of_system in rows_by_system.items():
        yield from _takes(system, of_system, test_set, facts)

    share = facts.provenance.shard or _WHOLE
    rows_due = len(share.share_of(range(test_set.rows)))
    takes = list(grouped(rows, lambda row: (row.system, row.take)).values())
    first_list = [_as_listed(row) for row in takes[0]]
    for take in takes:
        system = take[0].system
        distinct_ids = {row.id for row in take}
        if len(take) != rows_due or len(distinct_ids) != rows_due:
            yield Failure(f"{ROWS}: {system} does not have one row for each of the list's {rows_due}")
        elif [_as_listed(row) for row in take] != first_list:
            yield Failure(f"{ROWS}: {system} was scored on another list than the first system")


def _takes(system: str, rows: Sequence[Row], test_set: SetRecord, facts: Facts) -> Iterator[Failure]:
    spec = facts.manifest.systems[system]
    takes = {row.take for row in rows}
    recorded_count = test_set.takes[system]
    if len(takes) != recorded_count or max(takes) != recorded_count:
        yield Failure(f"{ROWS}: {system} should have takes 1 to {recorded_count}, and has {sorted(takes)[:20]}")
    if recorded_count < len(spec.takes_in(test_set.name)):  # One pattern can match several takes.
        yield Failure(f"{ROWS}: {system} has fewer takes than {MANIFEST} names folders")
    if any(row.recording != spec.recordings for row in rows):
        yield Failure(f"{ROWS}: {system} is not the kind of system that {MANIFEST} says")


def _as_listed(row: Row) -> tuple[object, ...]:
    """All that the list says of a row, which is the same for every system."""
    hashes = [row.sha256_of(kind) for kind in LISTED_FILES]
    return row.id, row.text, row.language, row.source_text, row.columns, row.edit, *hashes


def _row_problems(row: Row, test_set: SetRecord, provenance: Provenance, exclusions: ExclusionIndex) -> Iterator[str]:
    if "audio" not in row.inputs:
        yield "it names no audio"
    elif row.scores and row.sha256_of("audio") is None and not provenance.imported:
        yield "it has a score, and its audio has no hash"
    if row.recording and row.sha256_of("audio") != row.sha256_of(row.recording):
        yield f"its audio is not the list's {row.recording}"
    if max(len(row.text), len(row.source_text or "")) > MOST_TEXT_CHARACTERS:
        yield "its text is past the limit"
    if len(row.transcript or "") // 2 > MOST_TEXT_CHARACTERS:
        yield "its transcript is past the limit"
    if {*row.scores, *row.excluded} != set(test_set.metrics):
        yield "not every metric is either scored or excluded"
    for metric in test_set.metrics:
        if metric in row.scores:
            yield from score_problems(row, metric, provenance)
        yield from _exclusion_problems(row, metric, exclusions)


def _exclusion_problems(row: Row, metric: str, exclusions: ExclusionIndex) -> Iterator[str]:
    exclusion = row.excluded.get(metric)
    declared_in_the_row = exclusion.reason if exclusion and exclusion.declared else None
    declared_in_the_manifest = exclusions.reason_for(row.system, row.set, row.language, row.id, metric)
    if declared_in_the_row != declared_in_the_manifest:
        yield f"its declared exclusion from {metric} is not that of {MANIFEST}"
    elif exclusion and not exclusion.declared and metric in row.scores:
        yield f"it has a score for {metric} and is excluded as unscorable"


def _excluded_files(facts: Facts) -> Iterator[Failure]:
    if facts.provenance.excluded_files != excluded_files(facts.rows):
        yield Failure(f"{PROVENANCE}: its excluded files are not those of the rows")


def _copies(facts: Facts) -> Iterator[Failure]:
    due_flags = copy_flags(facts.rows, facts.provenance.scoring_revision)
    for row, due in zip(facts.rows, due_flags, strict=True):
        lacking = due.difference(row.flags)
        if lacking:
            yield Failure(f"{ROWS}: {row.name}: it is a copy, and lacks the flag {min(lacking)}")


def _ratings(facts: Facts) -> Iterator[Failure]:
    language_of = {(row.set, row.id): row.language for row in facts.rows}
    place_of = {system: place for place, system in enumerate(facts.manifest.systems)}
    for number, rating in enumerate(facts.ratings, 1):
        names_an_utterance = language_of.get((rating.set, rating.id)) == rating.language
        names_two_systems = rating.a in place_of and rating.b in place_of
        if not (names_an_utterance and names_two_systems and place_of[rating.a] < place_of[rating.b]):
            yield Failure(f"{RATINGS}, line {number}: it rates no pair of rows")
    distinct = {(rating.listener, rating.set, rating.id, rating.a, rating.b) for rating in facts.ratings}
    if len(distinct) < len(facts.ratings):
        yield Failure(f"{RATINGS}: a listener rates one pair twice")
    listeners = {rating.listener for rating in facts.ratings}
    if len(listeners) > len(set(facts.provenance.ratings_files)):
        yield Failure(f"{RATINGS}: it has more listeners than {PROVENANCE} has files")
