"""Which of a table's scores differ from one system's by more than chance."""

from dataclasses import dataclass, field

from harness.analysis.compare import NO_DIFFERENCE, SIGNIFICANCE, CellDifference, compare_sides
from harness.analysis.differences import Side
from harness.bundle.results import Cell

MARK = "*"


@dataclass
class Against:
    """Runs `compare` once for each pair of systems, and corrects for the number of systems too."""

    other_systems: int
    untested: dict[str, None] = field(default_factory=dict)  # The reasons for which some scores have no test.
    _cells: dict[tuple[int, str, int, str], list[CellDifference]] = field(default_factory=dict)

    def differs(self, baseline: Side, baseline_cell: Cell, other: Side) -> bool:
        key = (id(baseline.contents), baseline.system, id(other.contents), other.system)
        if key not in self._cells:
            self._cells[key] = compare_sides(baseline, other, ([], [])).cells
        wanted = (baseline_cell.set, baseline_cell.language, baseline_cell.metric)
        found = next((cell for cell in self._cells[key] if (cell.set, cell.language, cell.metric) == wanted), None)
        if found is None or found.p_value is None:
            self.untested[found.verdict.removeprefix("no verdict: ") if found else "no pairs"] = None
            return False
        return found.verdict != NO_DIFFERENCE and found.p_value * self.other_systems <= SIGNIFICANCE

    def note(self, baseline: str) -> str:
        note = (
            f"{MARK} differs from {baseline} (paired test, p at most {SIGNIFICANCE} after correction for all "
            "columns and systems)."
        )
        return f"{note} Some scores could not be tested: {'; '.join(self.untested)}." if self.untested else note
