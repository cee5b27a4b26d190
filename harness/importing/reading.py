"""Tells whose result file this is, and reads it."""

from collections.abc import Sequence
from pathlib import Path

from harness.errors import BadInput
from harness.importing import line_files, server_files
from harness.importing.any_table import read_any_table, whole_json
from harness.importing.columns_advice import columns_advice
from harness.importing.own_columns import read_own_columns
from harness.importing.result_file import ResultFile
from harness.inputs.columns import Columns
from harness.inputs.list_lines import MOST_ROWS, filled_lines, read_lines, too_many_rows

KNOWN_TOOLS = "seed-tts-eval, CV3-Eval, F5-TTS, ZipVoice, sglang-omni or vllm-omni"


def read_result_file(path: Path, columns: Columns, language: str | None) -> ResultFile:
    """With `columns`, the file is read as a plain table, whoever wrote it."""
    lines, digest = read_lines(path)
    if columns:
        found = read_own_columns(path, lines, digest, columns)
    else:
        found = _read_known_layout(path, lines, digest, language)
    if not found.rows:
        raise BadInput(f"{path}: it has no rows.")
    if len(found.rows) > MOST_ROWS:
        raise too_many_rows(path)
    return found


def _read_known_layout(path: Path, lines: Sequence[str], digest: str, language: str | None) -> ResultFile:
    _, first = next(filled_lines(lines), (0, ""))
    if "_0_-1|" in first:
        raise BadInput(f"{path} holds SIM, which cannot be worked out again without the audio. Give the file of WER.")
    if line_files.is_tabbed_file(first):
        return line_files.read_tabbed_file(path, lines, digest)
    if line_files.is_f5_file(first):
        return line_files.read_f5_lines(path, lines, digest)
    document = whole_json(path, lines)
    if isinstance(document, dict) and server_files.is_vllm_file(document):
        return server_files.read_vllm_file(path, document, digest)
    if isinstance(document, dict) and server_files.is_sglang_file(document):
        return server_files.read_sglang_file(path, document, digest, language)
    raise BadInput(f"{path} is not a result file of {KNOWN_TOOLS}. {_advice(path, lines)}")


def _advice(path: Path, lines: Sequence[str]) -> str:
    general = "A CSV, JSON or JSON lines file is read with --columns id=A,text=B,transcript=C."
    try:
        table = read_any_table(path, lines)
    except BadInput as error:
        return f"{general} Read as such a file, it has a fault:\n  {error}"
    return columns_advice(table) if len(table.columns) > 1 else general
