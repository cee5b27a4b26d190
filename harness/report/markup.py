"""Text in Markdown, LaTeX and CSV. Whatever a list or a transcript holds stays text in each."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from harness.bundle.names import visible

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
    "↓": r"$\downarrow$",
    "↑": r"$\uparrow$",
    "±": r"$\pm$",
    "†": r"$^\dagger$",
    "‡": r"$^\ddagger$",
}


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#@]|:(?=//)|(?<=www)\.", r"\\\g<0>", visible(text))


def latex_text(text: str) -> str:
    return re.sub(r"-(?=-)", "-{}", "".join(_LATEX.get(character, character) for character in visible(text)))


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
