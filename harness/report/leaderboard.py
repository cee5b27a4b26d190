"""A ranking as one page with no script, with a curve where the systems' names end in a number."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from harness.analysis.ranking import Board, RankedSystem, notes_on, verdict_of
from harness.bundle.names import visible
from harness.bundle.provenance import Scale
from harness.bundle.results import Cell
from harness.bundle.summary import cell_marks
from harness.report.page import filled

_ENDS_IN_A_NUMBER = re.compile(r"(.*?)(\d{1,15}(?:\.\d{1,9})?)([kKM]?)")
_MULTIPLES = {"": 1, "k": 1e3, "K": 1e3, "M": 1e6}
_LEAST_POINTS = 3  # Two names such as v1 and v2 are more often versions than steps.
_COLOURS = ("#0b5cad", "#b3470c", "#1a7f37", "#8250df", "#9a6700", "#bf3989")

_WIDTH, _HEIGHT = 720, 300
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 30, 14, 36


class _Point(NamedTuple):
    step: float
    value: float
    low: float
    high: float
    system: RankedSystem


def leaderboard_page(boards: Sequence[Board], shows_signers: bool) -> str:
    sections = "".join(_section(board, shows_signers) for board in boards)
    return filled("leaderboard.html", {"boards": sections})


def _text(text: str) -> str:
    """A right-to-left name must not reorder what stands beside it."""
    return f"<bdi>{escape(visible(text))}</bdi>"


def _section(board: Board, shows_signers: bool) -> str:
    parts = [f"<h2>{_text(board.title)}</h2>", f'<p class="verdict">{_text(verdict_of(board))}</p>']
    if board.ranked:
        parts.append(_ranked_table(board, shows_signers))
        parts += [f'<p class="note">{_text(note)}</p>' for note in notes_on(board)]
        parts.append(_curve(board))
    if board.apart:
        parts += ["<h3>Not ranked</h3>", _apart_table(board, shows_signers)]
    return "<section>\n" + "\n".join(parts) + "\n</section>\n"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], numeric: range) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        classes = [' class="number"' if place in numeric else "" for place in range(len(cells))]
        return (
            "<tr>"
            + "".join(f"<{tag}{kind}>{cell}</{tag}>" for kind, cell in zip(classes, cells, strict=True))
            + "</tr>"
        )

    body = "\n".join(line("td", row) for row in rows)
    return f'<div class="scroll"><table>\n<thead>{line("th", header)}</thead>\n<tbody>\n{body}\n</tbody></table></div>'


def _value(cell: Cell | None, scale: Scale) -> str:
    return "" if cell is None else scale.shown(cell.value) + cell_marks(cell)


def _origin(system: RankedSystem, shows_signers: bool) -> list[str]:
    signers = [_text(", ".join(system.signers) or "none of the given keys")] if shows_signers else []
    return [*signers, f'<code title="{system.bundle_id}">{system.bundle_id[:12]}</code>']


def _origin_header(shows_signers: bool) -> list[str]:
    return ["Signed by", "Bundle"] if shows_signers else ["Bundle"]


def _ranked_table(board: Board, shows_signers: bool) -> str:
    (_, scale), *others = board.scales.items()
    header = ["Rank", "System", _text(scale.heading), "95% interval", "Rows scored"]
    header += [_text(other.heading) for _, other in others]
    rows = []
    for system in board.ranked:
        cell = system.cell
        assert cell is not None
        is_marked = system.is_tied_with_best and board.pairs and not board.untested_because
        name = f"<strong>{_text(system.name)}</strong> *" if is_marked else _text(system.name)
        interval = "" if cell.low is None else f"{scale.shown(cell.low)} to {scale.shown(cell.high)}"
        other_cells = {other.metric: other for other in system.other_cells}
        row = [
            str(system.rank),
            name,
            _value(cell, scale),
            interval,
            f"{cell.scored:,} of {cell.scored + cell.excluded:,}",
        ]
        row += [_value(other_cells.get(metric), other) for metric, other in others]
        rows.append(row + _origin(system, shows_signers))
    return _table(header + _origin_header(shows_signers), rows, range(2, len(header)))


def _apart_table(board: Board, shows_signers: bool) -> str:
    scale = next(iter(board.scales.values()))
    rows = []
    for system in board.apart:
        row = [_text(system.name), _value(system.cell, scale), _text(system.apart_because or "")]
        rows.append(row + _origin(system, shows_signers))
    return _table(["System", _text(scale.heading), "Because", *_origin_header(shows_signers)], rows, range(1, 2))


def _series(board: Board, scale: Scale) -> dict[str, list[_Point]]:
    """By what their names have before the number. Only ranked systems are plotted, since only they compare."""
    series = defaultdict(list)
    for system in board.ranked:
        match = _ENDS_IN_A_NUMBER.fullmatch(system.name)
        if match and system.cell and system.cell.value is not None:
            cell = system.cell
            ends = [cell.value if end is None else end for end in (cell.value, cell.low, cell.high)]
            value, low, high = (scale.scaled(end or 0) for end in ends)
            series[match[1]].append(_Point(float(match[2]) * _MULTIPLES[match[3]], value, low, high, system))
    return {
        name: sorted(points, key=lambda point: point.step)
        for name, points in series.items()
        if len({point.step for point in points}) >= _LEAST_POINTS
    }


def _ticks(least: float, most: float) -> list[float]:
    """Round numbers that cover the range."""
    span = most - least or abs(most) or 1
    power = 10 ** math.floor(math.log10(span / 5))
    gap = next(power * multiple for multiple in (1, 2, 5, 10, 20) if span / (power * multiple) <= 6)
    first = math.floor(least / gap)
    return [step * gap for step in range(first, max(math.ceil(most / gap), first + 1) + 1)]


class _Axes:
    def __init__(self, points: Sequence[_Point]) -> None:
        self.steps = _ticks(min(point.step for point in points), max(point.step for point in points))
        self.values = _ticks(min(point.low for point in points), max(point.high for point in points))

    def x(self, step: float) -> str:
        share = (step - self.steps[0]) / (self.steps[-1] - self.steps[0])
        return f"{_LEFT + share * (_WIDTH - _LEFT - _RIGHT):.1f}"

    def y(self, value: float) -> str:
        share = (self.values[-1] - value) / (self.values[-1] - self.values[0])
        return f"{_TOP + share * (_HEIGHT - _TOP - _BOTTOM):.1f}"

    def grid(self) -> Iterator[str]:
        for value in self.values:
            yield f'<path class="grid" d="M{_LEFT} {self.y(value)}H{_WIDTH - _RIGHT}"/>'
            yield f'<text x="{_LEFT - 8}" y="{self.y(value)}" dy="4" text-anchor="end">{value:,.10g}</text>'
        for step in self.steps:
            yield f'<text x="{self.x(step)}" y="{_HEIGHT - 12}" text-anchor="middle">{step:,.10g}</text>'


def _curve(board: Board) -> str:
    scale = next(iter(board.scales.values()))
    series = _series(board, scale)
    if not series:
        return ""
    axes = _Axes([point for points in series.values() for point in points])
    shapes = list(axes.grid())
    keys = []
    for number, (name, points) in enumerate(series.items()):
        colour = _COLOURS[number % len(_COLOURS)]
        keys.append(f'<span style="color:{colour}">{_text(f"{name}N")}</span>')
        line = " ".join(f"{axes.x(point.step)},{axes.y(point.value)}" for point in points)
        shapes.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        for point in points:
            x = axes.x(point.step)
            fill = colour if point.system.is_tied_with_best else "#fff"
            label = escape(visible(f"{point.system.name}: {point.value:.{scale.decimals}f}"))
            shapes.append(f'<path d="M{x} {axes.y(point.low)}V{axes.y(point.high)}" stroke="{colour}"/>')
            shapes.append(
                f'<circle cx="{x}" cy="{axes.y(point.value)}" r="4.5" fill="{fill}" stroke="{colour}" stroke-width="2">'
                f"<title>{label}</title></circle>"
            )
    caption = (
        f"{_text(scale.heading)} against N for {', '.join(keys)}, with 95% intervals. "
        "A filled point cannot be told from the best."
    )
    picture = f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="The table above, as a curve">'
    return "\n".join(["<figure>", picture, *shapes, "</svg>", f"<figcaption>{caption}</figcaption>", "</figure>"])
