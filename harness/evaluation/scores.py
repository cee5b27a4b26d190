"""The scores of arrays, as a training loop wants them."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from harness.bundle.results import Cell
from harness.bundle.rows import Row
from harness.errors import BadInput


@dataclass(frozen=True)
class Scores:
    rows: list[Row]  # In the order given; a row's ID is its position.
    cells: list[Cell]
    metrics: list[str]  # In the order in which they were named.

    @property
    def arrays(self) -> dict[str, NDArray[np.float64]]:
        """For each metric, every row's score, with NaN for a row that is excluded."""
        return {metric: np.array([row.scores.get(metric, math.nan) for row in self.rows]) for metric in self.metrics}

    @property
    def totals(self) -> dict[str, float]:
        """Plain numbers for a logger: `wer`, `wer_scored`, `wer_excluded`, and with several languages `wer_en`."""
        totals: dict[str, float] = {}
        for metric in self.metrics:
            cells = [cell for cell in self.cells if cell.metric == metric]
            values = [math.nan if cell.value is None else cell.value for cell in cells]
            scored = sum(row.counts_toward(metric) for row in self.rows)
            totals[metric] = values[-1] if values else math.nan
            totals[f"{metric}_scored"] = scored
            totals[f"{metric}_excluded"] = len(self.rows) - scored
            for cell, value in zip(cells[:-1], values, strict=False):  # With several languages, the average is last.
                totals[f"{metric}_{cell.language}"] = value
        return totals

    def value(self, metric: str) -> float | None:
        """The total over all languages. None if no row could be scored."""
        if totals := [cell.value for cell in self.cells if cell.metric == metric]:
            return totals[-1]
        raise BadInput(f"{metric} was not scored. Name it in `metrics`, and give the audio that it needs.")
