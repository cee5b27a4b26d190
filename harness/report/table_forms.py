"""A paper's table in Markdown and in LaTeX, and cut into blocks that fit a page."""

import itertools
from collections.abc import Sequence

from harness.bundle.summary import COPIES_MARK, LEFT_OUT_MARK
from harness.report.markup import latex_text, markdown_text
from harness.report.paper_table import Column, Figure, Line, PaperTable
from harness.report.significance_marks import MARK

# In points, for \small type. The page is as narrow as ACL's, which is the narrowest of the usual two-column ones.
_PAGE_WIDTH = 455
_COLUMN_WIDTH = 219
_DIGIT = 4.7
_SMALL_DIGIT = 3.7  # Of a deviation.
_LETTER = 5.2
_CAPITAL = 7.2
_GAP = 8  # Twice \tabcolsep.
_NARROWEST_LABELS = 75  # A longer label wraps if the figures need the room.
_WIDEST_LABELS = 140
_LINES_ON_A_PAGE = 44
_LATEX_MARKS = {MARK: "*", LEFT_OUT_MARK: r"\dagger", COPIES_MARK: r"\ddagger"}


def plain(figure: Figure | None) -> str:
    if figure is None:
        return ""
    return f"{figure.text}{f' ± {figure.spread}' if figure.spread else ''}{figure.marks}"


def _text_width(text: str) -> float:
    return sum(_CAPITAL if letter.isupper() or not letter.isascii() or letter == "%" else _LETTER for letter in text)


def _figure_width(figure: Figure) -> float:
    small = len(figure.spread) + 2.5 if figure.spread else 0
    return _DIGIT * len(figure.text) + _SMALL_DIGIT * small


def _width(columns: Sequence[Column]) -> float:
    total = 0.0
    for title, group in itertools.groupby(columns, key=lambda column: column.group):
        widths = [max(_text_width(each.heading), *map(_figure_width, each.figures.values())) + _GAP for each in group]
        total += max(sum(widths), _text_width(title) + _GAP)
    return total


def _labels_width(table: PaperTable) -> float:
    return max(_text_width(text) for text in ("System", *(line.label for line in table.lines))) + _GAP


def _blocks(table: PaperTable) -> list[list[Column]]:
    """As few as fit the page. Groups stay whole unless one alone is too wide."""
    room = _PAGE_WIDTH - min(_labels_width(table), _NARROWEST_LABELS)
    filled: list[list[Column]] = [[]]
    for _, group in itertools.groupby(table.columns, key=lambda column: column.group):
        columns = list(group)
        for part in [columns] if _width(columns) <= room else [[column] for column in columns]:
            if filled[-1] and _width(filled[-1] + part) > room:
                filled.append([])
            filled[-1] += part
    return filled


def as_markdown(table: PaperTable) -> str:
    def cell(figure: Figure | None) -> str:
        return f"**{markdown_text(plain(figure))}**" if figure and figure.is_best else markdown_text(plain(figure))

    rows = [
        ["System", *(markdown_text(f"{column.group} {column.heading}") for column in table.columns)],
        ["---", *("---:" for _ in table.columns)],
    ]
    for line in table.lines:
        label = markdown_text(line.label)
        rows.append(
            [label if line.kind == "system" else f"*{label}*", *(cell(c.figures.get(line)) for c in table.columns)]
        )
    grid = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    paragraphs = filter(None, [table.caption, " ".join(table.notes)])
    return grid + "".join(f"\n{markdown_text(text)}\n" for text in paragraphs)


def breakable(text: str) -> str:
    """LaTeX for a name or a hash that may be wider than its place."""
    pieces = (latex_text(text[start : start + 6]) for start in range(0, len(text), 6))
    return r"\hspace{0pt}".join(pieces) if any(len(word) > 20 for word in text.split()) else latex_text(text)


def _prose(text: str) -> str:
    return " ".join(map(breakable, text.split(" ")))


def _latex_figure(figure: Figure | None) -> str:
    if figure is None:
        return ""
    text = latex_text(figure.text).replace("-", "$-$")
    spread = rf"\,{{\scriptsize$\pm$\,{figure.spread}}}" if figure.spread else ""
    marks = "".join(_LATEX_MARKS[mark] for mark in figure.marks)
    return (rf"\textbf{{{text}}}" if figure.is_best else text) + spread + (rf"\rlap{{$^{{{marks}}}$}}" if marks else "")


def _tabular(columns: Sequence[Column], lines: Sequence[Line], labels_width: float) -> list[str]:
    room = min(_PAGE_WIDTH - _width(columns), _WIDEST_LABELS)
    wraps = labels_width > room
    first_column = f"p{{{room - _GAP:.0f}pt}}" if wraps else "l"
    titles, rules, first = [""], [], 2
    for title, group in itertools.groupby(columns, key=lambda column: column.group):
        count = len(list(group))
        titles.append(rf"\multicolumn{{{count}}}{{c}}{{{latex_text(title)}}}")
        rules.append(rf"\cmidrule(lr){{{first}-{first + count - 1}}}")
        first += count
    text = [rf"\begin{{tabular}}{{{first_column}{'r' * len(columns)}}}", r"\toprule"]
    text += [" & ".join(titles) + r" \\", " ".join(rules)]
    text.append(" & ".join(["System", *(latex_text(column.heading) for column in columns)]) + r" \\")
    for _, alike in itertools.groupby(lines, key=lambda line: line.kind):
        text.append(r"\midrule")
        for line in alike:
            label = rf"\raggedright {_prose(line.label)}" if wraps else latex_text(line.label)
            text.append(" & ".join([label, *(_latex_figure(column.figures.get(line)) for column in columns)]) + r" \\")
    return [*text, r"\bottomrule", r"\end{tabular}\par\smallskip"]


def as_latex(table: PaperTable, footer: Sequence[str]) -> str:
    """What is too tall for one page goes on in another float."""
    labels_width = _labels_width(table)
    floats: list[list[str]] = [[]]
    for columns in _blocks(table):
        lines = [line for line in table.lines if any(line in column.figures for column in columns)]
        at_once = _LINES_ON_A_PAGE * 2 // 3
        for start in range(0, len(lines), at_once):
            tabular = _tabular(columns, lines[start : start + at_once], labels_width)
            if floats[-1] and len(floats[-1]) + len(tabular) > _LINES_ON_A_PAGE:
                floats.append([])
            floats[-1] += tabular
    environment = "table" if labels_width + _width(table.columns) <= _COLUMN_WIDTH else "table*"
    text = []
    for number, body in enumerate(floats):
        caption = r"\caption{Continued.}" if number else rf"\caption{{{_prose(table.caption)}}}\label{{{table.label}}}"
        text += [rf"\begin{{{environment}}}[t]", r"\centering\small\setlength{\tabcolsep}{4pt}", caption]
        text += [r"\smallskip", *body]
        if number == len(floats) - 1:
            text.append(rf"{{\footnotesize\raggedright {_prose(' '.join([*table.notes, *footer]))}\par}}")
        text.append(rf"\end{{{environment}}}")
    return "".join(f"{line}\n" for line in text)
