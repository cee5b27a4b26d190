"""The semantic lists of Ming-Freeform-Audio-Edit, whose names say their language and their kind of edit."""

import re
from pathlib import Path

from harness.errors import BadInput
from harness.inputs.list_lines import LineFault, Numbered, filled_lines

_HEADER = ["file_name", "path", "instruction", "original_text", "edited_text"]
_NAME = re.compile(r"meta_(?P<language>en|zh)_(?P<kind>deletion|insertion|substitution)(?P<basic>_basic)?")


def is_ming_header(line: str) -> bool:
    return [cell.strip() for cell in line.split("|")] == _HEADER


def ming_rows(path: Path, lines: list[str]) -> Numbered:
    """Lines are split at every bar, with no quoting, as the benchmark's own scripts split them."""
    name = _NAME.search(path.name)
    if name is None:
        raise BadInput(
            f"{path}: only its name says which kind of edit a list of Ming-Freeform-Audio-Edit holds. "
            "Give it its original name, such as meta_en_deletion_basic.csv."
        )
    is_judged_by_instruction = name["language"] == "zh" and name["kind"] == "deletion" and name["basic"]
    for number, line in filled_lines(lines):
        if is_ming_header(line):
            continue
        cells = line.split("|")
        if len(cells) != len(_HEADER):
            raise LineFault(path, number, f"expected {'|'.join(_HEADER)}; a text cannot hold a |")
        row_id, source, instruction, source_text, text = cells
        fields = {
            "id": row_id,
            "text": text,
            "language": name["language"],
            "source": source,
            "source_text": source_text,
            "edit_kind": name["kind"][:3],
        }
        if is_judged_by_instruction:
            fields["edit_instruction"] = instruction.strip() or "none"  # With none, the row cannot be judged.
        yield number, fields
