"""Verdicts on published numbers, against a bundle."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Literal

from harness.bundle.contents import Contents
from harness.bundle.totals import AVERAGE, Cell
from harness.inputs.manifest import Claim, ExclusionIndex, Manifest
from harness.metrics import SCALES
from harness.records import Record

Verdict = Literal["reproduced", "within the interval", "differs", "not comparable"]

_FLOAT_SLACK = Decimal("1e-12")


class ClaimVerdict(Record):
    claim: Claim
    verdict: Verdict
    reasons: list[str]
    cell: Cell | None


def half_unit(printed: str) -> Decimal:
    """How far rounding can have moved a printed number."""
    return Decimal(5).scaleb(-len(printed.partition(".")[2]) - 1)


def judge_claims(manifest: Manifest, contents: Contents) -> list[ClaimVerdict]:
    cells = {(cell.system, cell.language, cell.metric): cell for cell in contents.results.cells}
    everywhere = list(_general_reasons(manifest, contents))
    disputed = _cells_excluded_otherwise(manifest, contents)
    verdicts = []
    for claim in manifest.claims:
        key = (claim.system, claim.language, claim.metric)
        cell = cells.get(key)
        reasons = [*filter(None, [claim.not_comparable]), *everywhere]
        if cell is None or (cell.value is None and key not in disputed):
            reasons.append("the bundle has no such number")
        if cell and cell.excluded > cell.declared:
            reasons.append("incomplete: rows are excluded that were not declared")
        if key in disputed:
            reasons.append("a subset: the bundle declares other exclusions than the claim's manifest")
        verdict = "not comparable" if reasons or cell is None else _verdict(claim, cell)
        verdicts.append(ClaimVerdict(claim=claim, verdict=verdict, reasons=reasons, cell=cell))
    return verdicts


def _verdict(claim: Claim, cell: Cell) -> Verdict:
    printed, reach = Decimal(claim.value), half_unit(claim.value) + _FLOAT_SLACK

    def overlaps(low: float | None, high: float | None) -> bool:
        if low is None or high is None:
            return False
        scale = SCALES[cell.metric]
        return Decimal(scale.scaled(low)) - reach <= printed <= Decimal(scale.scaled(high)) + reach

    if overlaps(cell.value, cell.value):
        return "reproduced"
    return "within the interval" if overlaps(cell.low, cell.high) else "differs"


def _general_reasons(manifest: Manifest, contents: Contents) -> Iterator[str]:
    provenance = contents.provenance
    if provenance.protocol != manifest.protocol:
        yield f"another protocol: {provenance.protocol}, not {manifest.protocol}"
    if contents.results.departures:
        yield f"other models or settings: {'; '.join(contents.results.departures)}"
    if any(provenance.settings.get(name, value) != value for name, value in manifest.settings.items()):
        yield "other settings than the claim's manifest"
    if provenance.is_shard:
        yield "a subset: the bundle is one shard"
    if manifest.rows not in (None, listed := provenance.utterances.rows):
        kind = "a subset" if listed < (manifest.rows or 0) else "another list"
        yield f"{kind}: {listed:,} rows, not {manifest.rows:,}"


def _cells_excluded_otherwise(manifest: Manifest, contents: Contents) -> set[tuple[str, str, str]]:
    """Declaring the hard rows excluded must not be a way to reproduce someone's number."""
    theirs = ExclusionIndex(manifest.exclude)
    metrics: Sequence[str] = contents.provenance.metrics
    return {
        (row.system, language, metric)
        for row in contents.rows
        for metric in metrics
        if bool(theirs.reason_for(row.system, row.language, row.id, metric))
        != (metric in row.excluded and row.excluded[metric].declared)
        for language in (row.language, AVERAGE)
    }
