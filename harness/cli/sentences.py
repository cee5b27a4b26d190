"""Phrases that the views of several commands share."""

from collections.abc import Sequence

from harness.bundle.provenance import Scale
from harness.bundle.results import Cell, Results


def interval_of(cell: Cell | None, scale: Scale) -> str:
    return "" if cell is None or cell.low is None else f"{scale.shown(cell.low)} to {scale.shown(cell.high)}"


def rows_scored(cell: Cell | None) -> str:
    if cell is None:
        return ""
    return f"{cell.scored:,} of {cell.scored + cell.excluded:,}" if cell.excluded else f"{cell.scored:,}"


def some_of(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def why_not_comparable(results: Results) -> str | None:
    """What keeps a bundle's numbers from standing beside published ones."""
    reasons = list(results.departures)
    left_out = sum(standing.coverage.left_out for standing in results.sets)
    if left_out:
        reasons.append(
            f"{left_out:,} of {sum(standing.coverage.rows for standing in results.sets):,} rows are left out"
        )
    if results.status == "shard":
        reasons.append("it is one shard of a run")
    return "; ".join(reasons) or None


def doubts_about(results: Results) -> list[str]:
    reasons = why_not_comparable(results)
    doubts = [f"Not comparable with published results: {reasons}."] if reasons else []
    if not reasons and not all(standing.known_list for standing in results.sets):
        doubts.append("The list is the author's own, and no benchmark that we recognise, whatever its name.")
    if copies := sum(standing.coverage.copies for standing in results.sets):
        doubts.append(f"{copies:,} of the scored files are copies of other files.")
    return doubts
