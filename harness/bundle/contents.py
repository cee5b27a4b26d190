"""A bundle's files as typed values, and back."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import ValidationError

from harness.bundle.archive import Files
from harness.bundle.provenance import BUNDLE_FORMAT, Provenance
from harness.bundle.totals import Results
from harness.errors import BadInput, CheckFailed
from harness.files import decode_text
from harness.inputs.manifest import MOST_MANIFEST_BYTES, Manifest, parse_manifest
from harness.inputs.ratings import Rating
from harness.records import Record, faults_of
from harness.rows import Row

MANIFEST, ROWS, RATINGS = "manifest.yaml", "rows.jsonl", "ratings.jsonl"
RESULTS, PROVENANCE, REPORT = "results.json", "provenance.json", "report.html"
MOST_ROW_BYTES = 2**20

R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Contents:
    manifest_text: str
    manifest: Manifest
    rows: Sequence[Row]
    ratings: Sequence[Rating]
    results: Results
    provenance: Provenance

    def to_files(self, report: str) -> dict[str, bytes]:
        return {
            MANIFEST: self.manifest_text.encode(),
            ROWS: _lines(self.rows),
            **({RATINGS: _lines(self.ratings)} if self.ratings else {}),
            RESULTS: document(self.results),
            PROVENANCE: document(self.provenance),
            REPORT: report.encode(),
        }


def document(record: Record) -> bytes:
    return f"{record.model_dump_json(indent=2)}\n".encode()


def _lines(records: Sequence[Record]) -> bytes:
    return "".join(f"{record.model_dump_json()}\n" for record in records).encode()


def parse_contents(files: Files) -> Contents:
    if missing := [name for name in (MANIFEST, ROWS, RESULTS, PROVENANCE, REPORT) if name not in files]:
        raise CheckFailed(f"{missing[0]}: missing")
    if unknown := sorted(files.keys() - {MANIFEST, ROWS, RATINGS, RESULTS, PROVENANCE, REPORT}):
        raise CheckFailed(f"{unknown[0]}: not a file of a bundle of format {BUNDLE_FORMAT}")
    try:
        if len(files[MANIFEST]) > MOST_MANIFEST_BYTES:
            raise BadInput(f"{MANIFEST}: past the limit of a manifest's size")
        text = decode_text(files[MANIFEST], MANIFEST)
        manifest = parse_manifest(text, MANIFEST)
    except BadInput as error:
        raise CheckFailed(str(error)) from None
    results = parse_record(Results, files[RESULTS], RESULTS)
    provenance = parse_record(Provenance, files[PROVENANCE], PROVENANCE)
    ratings = _parse_lines(Rating, files.get(RATINGS, b""), RATINGS)
    return Contents(text, manifest, _parse_lines(Row, files[ROWS], ROWS), ratings, results, provenance)


def _parse_lines(kind: type[R], data: bytes, name: str) -> list[R]:
    records = []
    for number, line in enumerate(io.BytesIO(data), 1):
        if len(line) > MOST_ROW_BYTES:
            raise CheckFailed(f"{name}, line {number}: past the limit of {MOST_ROW_BYTES // 2**20} MiB a line")
        records.append(parse_record(kind, line, f"{name}, line {number}"))
    return records


def parse_record(kind: type[R], data: bytes, name: str) -> R:
    try:
        record = kind.model_validate_json(data, strict=True)
    except ValidationError as error:
        if any(fault["loc"] == ("format",) and fault["type"] == "literal_error" for fault in error.errors()):
            raise BadInput(f"{name}: this version reads format {BUNDLE_FORMAT}. Install a later version.") from None
        raise CheckFailed(f"{name}: {faults_of(error)[0]}") from None
    if data.rstrip() != record.model_dump_json().encode():  # A row as we wrote it needs no second reading.
        json.loads(data, object_pairs_hook=lambda pairs: _refuse_repeated_keys(pairs, name))
    return record


def _refuse_repeated_keys(pairs: list[tuple[str, object]], name: str) -> None:
    """A reader would see the first value where the checks saw the last."""
    if len(dict(pairs)) < len(pairs):
        raise CheckFailed(f"{name}: a key appears twice")
