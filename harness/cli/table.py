"""A table of plain text, for the terminal."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len

from harness.bundle.names import visible

_NUMERIC = re.compile(r"n/a.?.?|[-+]?\d.*|", re.DOTALL)


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()

    def lines(self) -> Iterator[str]:
        """Numbers align to the right. A column with nothing in it is left out."""
        columns = []
        for heading, *cells in zip(self.header, *self.rows, strict=True):
            if any(cells):
                texts = [visible(text) for text in (heading, *cells)]
                width, is_numeric = max(map(cell_len, texts)), all(map(_NUMERIC.fullmatch, cells))
                texts.insert(1, "-" * width)
                gaps = [" " * (width - cell_len(text)) for text in texts]
                columns.append(
                    [gap + text if is_numeric else text + gap for gap, text in zip(gaps, texts, strict=True)]
                )
        if self.title:
            yield self.title
        yield from ("  ".join(line).rstrip() for line in zip(*columns, strict=True))
        yield from self.notes
