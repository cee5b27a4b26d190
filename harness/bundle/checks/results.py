"""Does results.json hold what the rows give? Of a later version's bundle, whatever can still be derived is checked."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence

from harness.bundle.checks.ranges import ROUNDING
from harness.bundle.checks.rules import unknown_flags, unknown_parts, unknown_to_the_scorer
from harness.bundle.contents import RESULTS, Contents
from harness.bundle.derivation import derive_standing, flag_counts, status_of
from harness.bundle.findings import Failure, Finding, FromLaterVersion
from harness.bundle.manifest import ExclusionIndex
from harness.bundle.opinion_totals import opinion_cells
from harness.bundle.provenance import Scale
from harness.bundle.results import Cell, Results
from harness.bundle.rules import tables
from harness.bundle.rules.details import DETAILS
from harness.bundle.rules.estimate import AVERAGES
from harness.bundle.rules.intervals import CURRENT_INTERVALS, INTERVALS
from harness.bundle.rules.preference import PREFERENCE_RULES
from harness.bundle.totals import preference_cells, row_cells

_FIELDS_OF_AN_INTERVAL = ("low", "high", "interval_over", "no_interval")


def check_totals(stored: Contents) -> Iterator[Finding]:
    provenance = stored.provenance
    derived, underivable_fields = _derivable_cells(stored)
    derived_metrics = {cell.metric for cell in derived}
    later_metrics = provenance.scales.keys() - derived_metrics
    if unknown_parts(provenance):  # A later part may bring cells of its own.
        later_metrics |= {cell.metric for cell in stored.results.cells} - derived_metrics
    if later_metrics or underivable_fields:
        yield FromLaterVersion("some figures follow later rules")

    cells = [cell for cell in stored.results.cells if cell.metric not in later_metrics]
    yield from cell_failures(cells, derived, underivable_fields)
    counted = {"status": status_of(stored), "flags": flag_counts(stored.rows)}
    yield from field_failures("", dict(stored.results), counted)


def _derivable_cells(stored: Contents) -> tuple[list[Cell], set[str]]:
    """The cells whose rule for a total is known, and the fields of those that follow rules which are not."""
    provenance = stored.provenance
    underivable_fields: set[str] = set()
    scales: dict[str, Scale] = {}
    for metric in provenance.metrics:
        scale = provenance.scales[metric]
        knows_its_details = metric in tables.METRIC_RULES and scale.details in DETAILS
        if scale.details is not None and not knows_its_details:
            underivable_fields.add("details")
            scale = scale.model_copy(update={"details": None})
        if scale.total in AVERAGES:
            scales[metric] = scale
    if provenance.intervals not in INTERVALS:
        underivable_fields.update(_FIELDS_OF_AN_INTERVAL)
    if unknown_flags(stored):  # One of them may mark a copy.
        underivable_fields.add("copies")

    cells = row_cells(stored.rows, scales, INTERVALS.get(provenance.intervals, INTERVALS[CURRENT_INTERVALS]))
    if stored.ratings:
        rule = PREFERENCE_RULES.get(provenance.scales[tables.PREFERENCE].total)
        if rule is not None:
            cells += preference_cells(stored.ratings, stored.rows, ExclusionIndex(stored.manifest.exclude), rule)
    return cells + opinion_cells(stored), underivable_fields


def check_standing(stored: Contents) -> Iterator[Finding]:
    provenance = stored.provenance
    if unknown_to_the_scorer(provenance):
        yield FromLaterVersion("the standing rests on a later protocol, setting, metric, pin or list")
        return
    derived = derive_standing(stored, as_format_2_did=provenance.format == 2)
    if unknown_parts(provenance) or unknown_flags(stored):
        yield FromLaterVersion("a later part or flag may add to the standing")
        yield from _overstatements(stored.results, derived)
        return
    without_cells = {"cells"}
    yield from field_failures(
        "", stored.results.model_dump(exclude=without_cells), derived.model_dump(exclude=without_cells)
    )


def _overstatements(stored: Results, derived: Results) -> Iterator[Failure]:
    """What a later version knows can add doubts to a standing, and can never take one away."""
    if [standing.set for standing in stored.sets] != [standing.set for standing in derived.sets]:
        yield Failure(f"{RESULTS}: its sets are not those of the rows")
        return
    if stored.comparable and not derived.comparable:
        yield Failure(f"{RESULTS}: it says that it is comparable, and it is not")
    for said, due in zip(stored.sets, derived.sets, strict=True):
        hides_a_departure = not set(due.departures).issubset(said.departures)
        hides_rows = said.coverage.left_out < due.coverage.left_out or said.coverage.copies < due.coverage.copies
        claims_a_list = said.known_list != due.known_list
        claims_comparable = said.comparable and not due.comparable
        misstates_the_audio = not nearly_equal(said.model_dump().get("audio"), due.model_dump().get("audio"), ROUNDING)
        if hides_a_departure or hides_rows or claims_a_list or claims_comparable or misstates_the_audio:
            yield Failure(f"{RESULTS}: the standing of {said.set or 'its list'} is better than the rows give")


def cell_failures(
    stored: Sequence[Cell], derived: Sequence[Cell], skipped_fields: Collection[str]
) -> Iterator[Failure]:
    if len(stored) != len(derived):
        yield Failure(f"{RESULTS}: it has {len(stored)} cells, and the rows give {len(derived)}")
        return
    for said, due in zip(stored, derived, strict=True):
        where = "/".join(part for part in (due.system, due.set, due.language, due.metric) if part)
        due_fields = {name: value for name, value in due if name not in skipped_fields}
        yield from field_failures(f"{where} ", dict(said), due_fields)


def field_failures(where: str, stored: Mapping[str, object], derived: Mapping[str, object]) -> Iterator[Failure]:
    for name, due in derived.items():
        said = stored.get(name)
        if not nearly_equal(said, due, ROUNDING):
            yield Failure(f"{RESULTS}: {where}{name} is {said}, and the bundle gives {due}")


def nearly_equal(a: object, b: object, tolerance: float) -> bool:
    """Equal, except that numbers may differ by the tolerance, also inside lists and dictionaries."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(nearly_equal(a[key], b[key], tolerance) for key in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(nearly_equal(*pair, tolerance) for pair in zip(a, b, strict=True))
    if isinstance(a, float) and isinstance(b, float) and tolerance:
        return math.isclose(a, b, rel_tol=ROUNDING, abs_tol=tolerance)
    return a == b
