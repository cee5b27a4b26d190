"""The geometry of the report's plots. Positions are percentages of the plot's width."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from harness.bundle.contents import Contents
from harness.bundle.totals import by_system
from harness.metrics import SCALES
from harness.metrics.metric import Scale

_BINS = 30
_TICK_STEPS = (1, 2, 5, 10)
_WIDEST = 1e12


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    step: float

    @classmethod
    def over(cls, values: Sequence[float]) -> "Axis":
        low, high = (min(max(end(values), -_WIDEST), _WIDEST) for end in (min, max))
        rough = max(high - low, abs(high) / 50, 1e-3) / 5
        decade = float(f"1e{f'{rough:e}'.partition('e')[2]}")
        step = next(size * decade for size in _TICK_STEPS if size * decade >= rough * 0.999)
        first = math.floor(low / step)
        return cls(first * step, max(math.ceil(high / step), first + 1) * step, step)

    def at(self, value: float) -> float:
        return round(min(max(100 * (value - self.low) / (self.high - self.low), 0), 100), 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        values = (self.low + index * self.step for index in range(round((self.high - self.low) / self.step) + 1))
        return [(self.at(value), f"{round(value, 9) + 0.0:g}") for value in values]


@dataclass(frozen=True)
class Dot:
    series: int
    at: float
    span: tuple[float, float] | None
    label: str


@dataclass(frozen=True)
class Plot:
    scale: Scale
    axis: Axis
    dots: dict[str, list[Dot]]  # By language.
    spread_axis: Axis
    heights: list[tuple[int, str, list[int]]]  # A histogram for each system, in percent of the tallest bar.


def plots(contents: Contents) -> Iterator[Plot]:
    systems = by_system(contents.rows)
    series = {system: number for number, system in enumerate(systems)}
    for scale in (SCALES[name] for name in contents.provenance.metrics):
        cells = [cell for cell in contents.results.cells if cell.metric == scale.name and cell.value is not None]
        if not cells:
            continue
        axis = Axis.over([scale.scaled(end) for c in cells for end in (c.value, c.low, c.high) if end is not None])
        dots: dict[str, list[Dot]] = {c.language: [] for c in contents.results.cells if c.metric == scale.name}
        for cell in cells:
            low, at, high = (axis.at(scale.scaled(end or 0)) for end in (cell.low, cell.value, cell.high))
            label = f"{cell.system}: {scale.shown(cell.value)}"
            dots[cell.language].append(Dot(series[cell.system], at, None if cell.low is None else (low, high), label))
        scores = {
            system: [scale.scaled(row.scores[scale.name]) for row in rows if row.counts_toward(scale.name)]
            for system, rows in systems.items()
        }
        # One runaway transcript must not squeeze every other row into the first bar.
        spread = Axis.over([min(value, 100) if scale.percent else value for own in scores.values() for value in own])
        bars = {system: _histogram(own, spread) for system, own in scores.items()}
        tallest = max(max(counts) for counts in bars.values())
        heights = [(series[s], s, [math.ceil(100 * count / tallest) for count in counts]) for s, counts in bars.items()]
        yield Plot(scale, axis, dots, spread, heights)


def _histogram(values: Sequence[float], axis: Axis) -> list[int]:
    counts = [0] * _BINS
    for value in values:
        counts[min(int(axis.at(value) * _BINS / 100), _BINS - 1)] += 1
    return counts
