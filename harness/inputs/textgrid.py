"""Praat TextGrids, in the long and the short text form."""

import codecs
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from harness.inputs.faults import Fault, Unscorable

# Both forms hold the same strings and numbers in the same order. The long one adds labels and [indices].
_TOKEN = re.compile(r'"((?:[^"]|"")*+)"|\[[^\]\n]{0,20}\]|![^\n]*|(?<![\w.])(-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)')
_SILENCE = {"", "sil", "sp", "spn", "<eps>"}

Value = TypeVar("Value", str, float)


class Segment(NamedTuple):
    start: float
    end: float
    label: str


@dataclass(frozen=True, slots=True)
class TextGrid:
    tiers: tuple[tuple[str, tuple[Segment, ...]], ...]  # By name. A point is a segment with no length.

    def spoken(self, kind: str) -> list[Segment]:
        """The `word` or `phone` intervals of all speakers in time order, without silence."""
        tiers = (own for name, own in self.tiers if name.strip('" ').lower().rpartition(" - ")[2] in (kind, f"{kind}s"))
        return sorted(interval for tier in tiers for interval in tier if interval.label.strip() not in _SILENCE)


def parse_textgrid(data: bytes) -> TextGrid:
    """Raises `Unscorable` with `empty`, `binary`, `truncated` or `unreadable`."""
    if not data or data.startswith(b"ooBinaryFile"):
        raise Unscorable(Fault.BINARY if data else Fault.EMPTY)
    is_wide = data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE))  # Praat's form for text beyond ASCII.
    try:
        values = _values(data.decode("utf-16" if is_wide else "utf-8-sig"))
    except UnicodeDecodeError:
        raise Unscorable(Fault.UNREADABLE) from None

    def take(kind: type[Value]) -> Value:
        value = next(values, None)
        if not isinstance(value, kind) or (isinstance(value, float) and not math.isfinite(value)):
            raise Unscorable(Fault.TRUNCATED if value is None else Fault.UNREADABLE)
        return value

    if not str(next(values, "")).startswith("ooTextFile") or take(str) != "TextGrid":
        raise Unscorable(Fault.UNREADABLE)
    tiers = []
    _, _, tier_count = take(float), take(float), take(float)
    for _ in range(int(tier_count)):
        kind, name, _, _, count = take(str), take(str), take(float), take(float), take(float)
        intervals = []
        for _ in range(int(count)):
            start = take(float)
            intervals.append(Segment(start, take(float) if kind == "IntervalTier" else start, take(str)))
            if not 0 <= start <= intervals[-1].end:
                raise Unscorable(Fault.UNREADABLE)
        tiers.append((name, tuple(intervals)))
    return TextGrid(tuple(tiers))


def _values(text: str) -> Iterator[str | float]:
    for match in _TOKEN.finditer(text):
        if match[1] is not None:
            yield match[1].replace('""', '"')
        elif match[2]:
            yield float(match[2])
