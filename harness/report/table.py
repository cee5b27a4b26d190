"""A table of plain text, and its forms. Whatever a list or a transcript holds stays text in each."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_UNSEEN = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NUMERIC = re.compile(r"n/a|[-+]?\d.*|", re.DOTALL)
_LATEX = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # After a row's end, these would be read as options.
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
}


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()

    @property
    def numeric(self) -> list[bool]:
        """By column; these align to the right."""
        return [all(_NUMERIC.fullmatch(row[column]) for row in self.rows) for column in range(len(self.header))]

    def without_empty_columns(self) -> "Table":
        kept = [column for column in range(len(self.header)) if any(row[column] for row in self.rows)]
        return Table(
            self.title, [self.header[c] for c in kept], [[row[c] for c in kept] for row in self.rows], self.notes
        )


def visible(text: str) -> str:
    """Control characters, which could move a cursor or reverse a line, are written as escapes."""
    return _UNSEEN.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#@]|:(?=//)|(?<=www)\.", r"\\\g<0>", visible(text))


def latex_text(text: str) -> str:
    return re.sub(r"-(?=-)", "-{}", "".join(_LATEX.get(character, character) for character in visible(text)))


def as_markdown(table: Table) -> str:
    lines = [map(markdown_text, table.header), ("---:" if right else "---" for right in table.numeric)]
    lines += [map(markdown_text, row) for row in table.rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + "".join(
        f"\n{markdown_text(note)}\n" for note in table.notes
    )


def as_latex(table: Table) -> str:
    def line(cells: Iterable[str]) -> str:
        return " & ".join(map(latex_text, cells)) + r" \\"

    start = rf"\begin{{tabular}}{{{''.join('r' if right else 'l' for right in table.numeric)}}}"
    lines = [
        start,
        r"\toprule",
        line(table.header),
        r"\midrule",
        *map(line, table.rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    lines += [rf"\par\smallskip{{\footnotesize {latex_text(note)}}}" for note in table.notes]
    return "".join(f"{each}\n" for each in lines)


def as_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(header)
    for row in rows:
        writer.writerow(
            re.sub(r"^(?=\s*[=+@-])", "'", visible(cell)) if isinstance(cell, str) else cell for cell in row
        )
    return buffer.getvalue()
