"""Works out a bundle's results from its facts. `run` writes what this gives, and `verify` requires it."""

from collections import Counter
from collections.abc import Sequence

from harness.bundle.contents import Facts
from harness.bundle.manifest import ExclusionIndex
from harness.bundle.opinion_totals import opinion_cells
from harness.bundle.origins import AudioOrigin, summary_of
from harness.bundle.results import Results, Standing, Status
from harness.bundle.rows import Row, grouped
from harness.bundle.rules.intervals import INTERVALS
from harness.bundle.rules.preference import PREFERENCE_RULES
from harness.bundle.rules.tables import PREFERENCE
from harness.bundle.standing import DIGEST_LENGTH, standing_of
from harness.bundle.totals import preference_cells, row_cells
from harness.files import sha256_json


def derive_results(facts: Facts) -> Results:
    provenance = facts.provenance
    cells = row_cells(facts.rows, provenance.scales, INTERVALS[provenance.intervals])
    if facts.ratings:
        rule = PREFERENCE_RULES[provenance.scales[PREFERENCE].total]
        cells += preference_cells(facts.ratings, facts.rows, ExclusionIndex(facts.manifest.exclude), rule)
    cells += opinion_cells(facts)
    return derive_standing(facts).model_copy(update={"cells": cells})


def derive_standing(facts: Facts, *, as_format_2_did: bool = False) -> Results:
    """Status, fingerprint and standing: everything in results.json except the totals.

    Format 2 called a recognised list comparable under any protocol.
    """
    provenance = facts.provenance
    rows_by_set = facts.rows_by_set()
    standings = []
    for test_set in provenance.sets:
        rows = rows_by_set[test_set.name]
        standing = standing_of(test_set, rows, provenance, any_protocol=as_format_2_did)
        history = {"audio": _origins(facts, test_set.name, rows), "merged_bundles": provenance.merged_bundles or None}
        standings.append(standing.model_copy(update=history))
    departures = [departure for standing in standings for departure in standing.departures]
    return Results(
        format=provenance.format,
        status=status_of(facts),
        comparable=all(standing.comparable for standing in standings),
        departures=list(dict.fromkeys(departures)),
        fingerprint=_fingerprint_of(standings, provenance.protocol),
        sets=standings,
        cells=[],
        flags=flag_counts(facts.rows),
    )


def _origins(facts: Facts, set_name: str | None, rows: Sequence[Row]) -> list[AudioOrigin] | None:
    origins = []
    for system, own in grouped(rows, lambda row: row.system).items():
        generation = facts.generation_of(system, set_name)
        if generation is not None:
            origins.append(AudioOrigin(system=system, kind="generated", generated=summary_of(generation, len(own))))
        else:
            origins.append(AudioOrigin(system=system, kind="recordings" if own[0].recording else "unrecorded"))
    return origins if any(origin.generated for origin in origins) else None


def _fingerprint_of(standings: Sequence[Standing], protocol: str) -> str:
    if len(standings) == 1:
        return standings[0].fingerprint
    digest = sha256_json(sorted(standing.fingerprint for standing in standings))
    return f"{protocol}|sets:{len(standings)}@{digest[:DIGEST_LENGTH]}"


def status_of(facts: Facts) -> Status:
    if facts.provenance.shard:
        return "shard"
    has_undeclared_exclusion = any(not why.declared for row in facts.rows for why in row.excluded.values())
    return "incomplete" if has_undeclared_exclusion else "complete"


def flag_counts(rows: Sequence[Row]) -> dict[str, int]:
    counts = Counter(flag for row in rows for flag in row.flags)
    return dict(sorted(counts.items()))
