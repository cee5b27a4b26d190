"""Works out again the totals and counts that a result file prints."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from harness.analysis.dialects import AVERAGES
from harness.bundle.rules.text import WordErrors
from harness.importing.result_file import PrintedFigure
from harness.records import Record

_FLOAT_ERROR = Decimal("1e-9")
_ROUNDED_ROWS_ERROR = Decimal("1e-6")  # A tool that prints every digit may still average rows rounded to six.
_PERCENT_DECIMALS = 3
_MOST_DECIMALS_SHOWN = 6


@dataclass(frozen=True)
class Recount:
    """The file's rows, scored again from its own texts and transcripts."""

    scored: Sequence[WordErrors]
    rows: int
    failed_rows: int
    pieces: int  # ZipVoice's count of words: what lies between single spaces, even if that is nothing.

    @property
    def rates(self) -> list[float]:
        return [row.rate for row in self.scored] or [0.0]

    @property
    def errors(self) -> int:
        return sum(row.errors for row in self.scored)

    @property
    def words(self) -> int:
        return sum(row.words for row in self.scored)


def _average(name: str, rows: Sequence[WordErrors]) -> float:
    return (AVERAGES[name](rows) if rows else None) or 0.0


STATISTICS: dict[str, Callable[[Recount], float]] = {
    "mean": lambda found: _average("mean", found.scored),
    "mean-capped": lambda found: _average("mean-capped", found.scored),
    "mean-up-to-half": lambda found: _average("mean-up-to-half", found.scored),
    "pooled": lambda found: _average("pooled", found.scored),
    "pooled-up-to-half": lambda found: _average("pooled", [row for row in found.scored if row.rate <= 0.5]),
    "pooled-over-pieces": lambda found: found.errors / max(found.pieces, 1),
    "median": lambda found: statistics.median(found.rates),
    "deviation": lambda found: float(np.std(found.rates)),
    "95th-percentile": lambda found: float(np.percentile(found.rates, 95)),
    "largest": lambda found: max(found.rates),
    "rows-above-half": lambda found: sum(rate > 0.5 for rate in found.rates),
    "share-above-half": lambda found: statistics.fmean(rate > 0.5 for rate in found.rates),
    "insertions": lambda found: sum(row.insertions for row in found.scored),
    "deletions": lambda found: sum(row.deletions for row in found.scored),
    "substitutions": lambda found: sum(row.substitutions for row in found.scored),
    "pieces": lambda found: found.pieces,
    "rows": lambda found: found.rows,
    "scored-rows": lambda found: found.rows - found.failed_rows,
    "failed-rows": lambda found: found.failed_rows,
}


class TotalCheck(Record):
    average: str  # The statistic, which may also be a count.
    key: str | None  # The figure's name in the file.
    printed: str
    recomputed: str  # Over the file's own rows and texts.
    is_equal: bool

    @property
    def is_an_average(self) -> bool:
        return self.average.startswith(("mean", "pooled"))


def check_figure(figure: PrintedFigure, recount: Recount) -> TotalCheck:
    printed = figure.value
    recomputed = Decimal(STATISTICS[figure.statistic](recount)) * (100 if figure.is_percent else 1)
    if figure.decimals is None:
        is_equal = abs(recomputed - printed) <= _ROUNDED_ROWS_ERROR
        decimals = _PERCENT_DECIMALS if is_equal or abs(recomputed - printed) > 1e-5 else _MOST_DECIMALS_SHOWN
        shown = [f"{100 * printed:.{decimals}f}%", f"{100 * recomputed:.{decimals}f}%"]
    else:
        # These tools drop zeros at the end, so 2.1 stands for 2.100.
        decimals = max(figure.decimals, min(len(figure.digits.partition(".")[2].rstrip("0")), _MOST_DECIMALS_SHOWN))
        half_unit = Decimal(10) ** -decimals / 2 if decimals else Decimal(0)
        is_equal = abs(recomputed - printed) <= half_unit + _FLOAT_ERROR
        unit = "%" if figure.is_percent else ""
        shown = [f"{figure.digits}{unit}", f"{recomputed:.{decimals}f}{unit}"]
    statistic = figure.statistic.removesuffix("-over-pieces")
    return TotalCheck(average=statistic, key=figure.key, printed=shown[0], recomputed=shown[1], is_equal=is_equal)
