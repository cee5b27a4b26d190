"""A bundle's files as typed values, and the results that those give."""

import io
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import ValidationError

from harness.bundle.archive import Files
from harness.bundle.manifest import MOST_MANIFEST_BYTES, ExclusionIndex, Manifest, parse_manifest
from harness.bundle.provenance import BUNDLE_FORMAT, Provenance
from harness.bundle.results import Results, Status
from harness.bundle.rows import Rating, Row, grouped
from harness.bundle.rules.intervals import INTERVALS
from harness.bundle.rules.preference import PREFERENCE_RULES
from harness.bundle.rules.tables import PREFERENCE
from harness.bundle.standing import DIGEST_LENGTH, standing_of
from harness.bundle.totals import preference_cells, row_cells
from harness.errors import BadInput, CheckFailed
from harness.files import decode_text, sha256_json
from harness.records import Record, faults_of

MANIFEST, ROWS, RATINGS = "manifest.yaml", "rows.jsonl", "ratings.jsonl"
RESULTS, PROVENANCE, REPORT = "results.json", "provenance.json", "report.html"
AUDIT = "audit.json"  # The one file of an audit record.
MOST_ROW_BYTES = 2**20

R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Facts:
    """All that the results are derived from."""

    manifest_text: str
    manifest: Manifest
    rows: Sequence[Row]
    ratings: Sequence[Rating]
    provenance: Provenance

    def rows_by_set(self) -> dict[str | None, list[Row]]:
        return grouped(self.rows, lambda row: row.set)


@dataclass(frozen=True)
class Contents(Facts):
    results: Results
    format_1_fingerprint: str | None  # What a bundle of format 1 printed, which its paper may quote.


def status_of(facts: Facts) -> Status:
    if facts.provenance.shard:
        return "shard"
    return "complete" if all(why.declared for row in facts.rows for why in row.excluded.values()) else "incomplete"


def flag_counts(rows: Sequence[Row]) -> dict[str, int]:
    return dict(sorted(Counter(flag for row in rows for flag in row.flags).items()))


def derive_standing(facts: Facts) -> Results:
    """The results but for their cells."""
    provenance, rows = facts.provenance, facts.rows_by_set()
    sets = [standing_of(test_set, rows[test_set.name], provenance) for test_set in provenance.sets]
    fingerprint = sets[0].fingerprint
    if len(sets) > 1:
        digest = sha256_json(sorted(standing.fingerprint for standing in sets))
        fingerprint = f"{provenance.protocol}|sets:{len(sets)}@{digest[:DIGEST_LENGTH]}"
    return Results(
        format=BUNDLE_FORMAT,
        status=status_of(facts),
        comparable=all(standing.comparable for standing in sets),
        departures=list(dict.fromkeys(departure for standing in sets for departure in standing.departures)),
        fingerprint=fingerprint,
        sets=sets,
        cells=[],
        flags=flag_counts(facts.rows),
    )


def derive_results(facts: Facts) -> Results:
    provenance = facts.provenance
    cells = row_cells(facts.rows, provenance.scales, INTERVALS[provenance.intervals])
    if facts.ratings:
        rule = PREFERENCE_RULES[provenance.scales[PREFERENCE].total]
        cells += preference_cells(facts.ratings, facts.rows, ExclusionIndex(facts.manifest.exclude), rule)
    return derive_standing(facts).model_copy(update={"cells": cells})


def read_rows_and_ratings(files: Files) -> tuple[list[Row], list[Rating]]:
    required = (MANIFEST, ROWS, RESULTS, PROVENANCE, REPORT)
    if missing := [name for name in required if name not in files]:
        raise CheckFailed(f"{missing[0]}: missing")
    if unknown := sorted(files.keys() - {*required, RATINGS}):
        raise CheckFailed(f"{unknown[0]}: not a file of a bundle")
    return parse_lines(Row, files[ROWS], ROWS), parse_lines(Rating, files.get(RATINGS, b""), RATINGS)


def read_bundled_manifest(data: bytes) -> tuple[str, Manifest]:
    try:
        if len(data) > MOST_MANIFEST_BYTES:
            raise BadInput(f"{MANIFEST}: past the limit of a manifest's size")
        text = decode_text(data, MANIFEST)
        return text, parse_manifest(text, MANIFEST)
    except BadInput as error:
        raise CheckFailed(str(error)) from None


def parse_lines(kind: type[R], data: bytes, name: str) -> list[R]:
    records = []
    for number, line in enumerate(io.BytesIO(data), 1):
        if len(line) > MOST_ROW_BYTES:
            raise CheckFailed(f"{name}, line {number}: past the limit of {MOST_ROW_BYTES // 2**20} MiB a line")
        records.append(parse_record(kind, line, f"{name}, line {number}"))
    return records


def parse_record(kind: type[R], data: bytes, name: str) -> R:
    def refuse_repeated_keys(pairs: list[tuple[str, object]]) -> None:
        """A reader would see the first value where the checks saw the last."""
        if len(dict(pairs)) < len(pairs):
            raise CheckFailed(f"{name}: a key appears twice")

    try:
        record = kind.model_validate_json(data, strict=True)
    except ValidationError as error:
        raise CheckFailed(f"{name}: {faults_of(error)[0]}") from None
    json.loads(data, object_pairs_hook=refuse_repeated_keys)
    return record
