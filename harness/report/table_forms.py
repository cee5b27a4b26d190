"""A paper's table in Markdown and in LaTeX, and cut into blocks that fit a page."""

import itertools
from collections.abc import Sequence

from harness.report.markup import latex_text, markdown_text
from harness.report.paper_table import Column, Figure, Line, PaperTable

_PAGE_CHARACTERS = 88  # Of \small digits, across both columns of a paper.
_LONGEST_LABEL = 26  # A longer one wraps.
_LINES_ON_A_PAGE = 44


def plain(figure: Figure | None) -> str:
    if figure is None:
        return ""
    return f"{figure.text}{f' ± {figure.spread}' if figure.spread else ''}{figure.marks}"


def _width(column: Column) -> float:
    """In digits. Capitals are half as wide again, and columns have a gap."""
    return max(1.4 * len(column.heading), *(len(plain(figure)) for figure in column.figures.values())) + 2


def blocks(table: PaperTable, characters: int) -> list[list[Column]]:
    """Groups stay whole unless one alone is too wide."""
    room = characters - 1.2 * min(max(len(line.label) for line in table.lines), _LONGEST_LABEL)
    filled: list[list[Column]] = [[]]
    used = 0.0
    for title, group in itertools.groupby(table.columns, key=lambda column: column.group):
        columns = list(group)
        for part in [columns] if sum(map(_width, columns)) <= room else [[column] for column in columns]:
            width = max(sum(map(_width, part)), 1.2 * len(title) + 2)
            if filled[-1] and used + width > room:
                filled.append([])
                used = 0.0
            filled[-1] += part
            used += width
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
    return grid + "".join(f"\n{markdown_text(text)}\n" for text in (table.caption, *table.notes))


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
    return (rf"\textbf{{{text}}}" if figure.is_best else text) + spread + latex_text(figure.marks)


def _tabular(columns: Sequence[Column], lines: Sequence[Line]) -> list[str]:
    wraps = any(len(line.label) > _LONGEST_LABEL for line in lines)
    titles, rules, first = [""], [], 2
    for title, group in itertools.groupby(columns, key=lambda column: column.group):
        count = len(list(group))
        titles.append(rf"\multicolumn{{{count}}}{{c}}{{{latex_text(title)}}}")
        rules.append(rf"\cmidrule(lr){{{first}-{first + count - 1}}}")
        first += count
    text = [rf"\begin{{tabular}}{{{'p{14em}' if wraps else 'l'}{'r' * len(columns)}}}", r"\toprule"]
    text += [" & ".join(titles) + r" \\", " ".join(rules)]
    text.append(" & ".join(["System", *(latex_text(column.heading) for column in columns)]) + r" \\")
    for _, alike in itertools.groupby(lines, key=lambda line: line.kind):
        text.append(r"\midrule")
        for line in alike:
            label = rf"\raggedright {_prose(line.label)}" if wraps else latex_text(line.label)
            text.append(" & ".join([label, *(_latex_figure(column.figures.get(line)) for column in columns)]) + r" \\")
    return [*text, r"\bottomrule", r"\end{tabular}\par\medskip"]


def as_latex(table: PaperTable, footer: Sequence[str]) -> str:
    """What is too tall for one page goes on in another float."""
    floats: list[list[str]] = [[]]
    for columns in blocks(table, _PAGE_CHARACTERS):
        lines = [line for line in table.lines if any(line in column.figures for column in columns)]
        at_once = _LINES_ON_A_PAGE * 2 // 3
        for start in range(0, len(lines), at_once):
            tabular = _tabular(columns, lines[start : start + at_once])
            if floats[-1] and len(floats[-1]) + len(tabular) > _LINES_ON_A_PAGE:
                floats.append([])
            floats[-1] += tabular
    notes = [rf"{{\scriptsize\raggedright {_prose(note)}\par}}" for note in (*table.notes, *footer)]
    text = []
    for number, body in enumerate(floats):
        caption = "Continued." if number else _prose(table.caption)
        text += [r"\begin{table*}", r"\centering\small\setlength{\tabcolsep}{4pt}", rf"\caption{{{caption}}}", *body]
        text += [*(notes if number == len(floats) - 1 else ()), r"\end{table*}"]
    return "".join(f"{line}\n" for line in text)
