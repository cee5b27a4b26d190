"""Holds a run's rows to the records of the folders that `generate` wrote, and keeps those records for the bundle."""

from collections.abc import Sequence

from harness.bundle.checks.generation import rows_unlike_the_record
from harness.bundle.origins import SystemGeneration
from harness.bundle.rows import Row, grouped
from harness.inputs.dataset import UnscoredRow, without_scores
from harness.locating.takes import SystemTakes


def generation_mismatches(found: Sequence[SystemTakes], rows: Sequence[UnscoredRow]) -> list[str]:
    """A line for each way in which a row is not what its record says, with the path of its audio."""
    lines = []
    for each in found:
        if each.generated is None:
            continue
        own = {row.key: row for row in rows if (row.system, row.set) == (each.system, each.set)}
        bare = [without_scores(row) for row in own.values()]
        for row, problem in rows_unlike_the_record(each.generated.generation, bare):
            lines.append(f"{own[row.key].files['audio'].location!s}: {problem}")
    return lines


def generations_of(found: Sequence[SystemTakes], rows: Sequence[Row]) -> list[SystemGeneration]:
    rows_by_system = grouped(rows, lambda row: (row.system, row.set))
    generations = []
    for each in found:
        if each.generated is not None:
            whole = SystemGeneration(system=each.system, set=each.set, generation=each.generated.generation)
            generations.append(whole.for_rows(rows_by_system[each.system, each.set]))
    return generations
