"""Result files with a row on each line and totals below them: seed-tts-eval's, CV3-Eval's, ZipVoice's and F5-TTS's."""

import re
from collections.abc import Sequence
from pathlib import Path

from harness.bundle.names import clean_id
from harness.importing.result_file import (
    NUMBER,
    PrintedFigure,
    ResultFile,
    ResultRow,
    as_name,
    as_number,
    as_reference_text,
    as_text,
)
from harness.inputs.json_rows import parse_json
from harness.inputs.list_lines import LineFault, filled_lines

_HEADER = re.compile(
    r"utt\twav_res(?:\t(?:res_wer(?:_ins|_del|_sub)?|text_re[fs]))*"
    r"|Name\tWER\tTruth\tHypothesis\tInsertions\tDeletions\tSubstitutions"
)
_TOTAL = re.compile(rf"WER\s*:\s*({NUMBER})%?")
_CV3_TOTALS = re.compile(rf"{_TOTAL.pattern}\s*,\s*WER_L50\s*:\s*({NUMBER})%?\s*,\s*WER_CLIP\s*:\s*({NUMBER})%?")
_ZIPVOICE_MEAN = re.compile(rf"Seed-?TTS WER\s*:\s*({NUMBER})%")
_ZIPVOICE_POOLED = re.compile(rf"WER\s*[:=]\s*({NUMBER})%")
_ZIPVOICE_COUNTS = re.compile(
    rf"Errors: ({NUMBER}) insertions, ({NUMBER}) deletions, ({NUMBER}) substitutions, over ({NUMBER}) reference words"
)
_TABBED_FIELDS = 7

Lines = list[tuple[int, str]]


def is_tabbed_file(first_line: str) -> bool:
    cells = first_line.split("\t")
    starts_with_a_row = len(cells) == _TABBED_FIELDS and re.fullmatch(NUMBER, cells[1].strip()) is not None
    return starts_with_a_row or _HEADER.match(first_line) is not None


def is_f5_file(first_line: str) -> bool:
    try:
        fields = parse_json(first_line)
    except ValueError:
        return False
    return isinstance(fields, dict) and {"wav", "truth", "hypo", "wer"} <= fields.keys()


def _rows_and_totals(path: Path, lines: Sequence[str], totals: Sequence[re.Pattern[str]]) -> tuple[Lines, Lines]:
    """The lines of each. Every line is one or the other, or a header, and each kind of total comes once."""
    row_lines: Lines = []
    total_lines: Lines = []
    seen: set[re.Pattern[str]] = set()
    for number, line in filled_lines(lines):
        if header := _HEADER.match(line):
            line = line[header.end() :].lstrip("\t")  # A row follows at once where a line break was lost.
        if not line.strip():
            continue
        kind = next((pattern for pattern in totals if pattern.fullmatch(line.strip())), None)
        if kind in seen or (seen and kind is None):
            raise LineFault(path, number, "it goes on after its total. Import the results of one run at a time")
        if kind is None:
            row_lines.append((number, line))
        else:
            seen.add(kind)
            total_lines.append((number, line.strip()))
    return row_lines, total_lines


def _tabbed_row(path: Path, number: int, line: str, is_normalised: bool = False) -> ResultRow:
    try:
        name, wer, text, transcript, insertions, deletions, substitutions = line.split("\t")
        for figure in (insertions, deletions, substitutions):
            as_number(figure)  # Or the next line has been joined to this one.
        return ResultRow(
            clean_id(as_name(name)),
            as_reference_text(text).strip(),
            as_text(transcript),
            as_number(wer),
            normalised=(text, transcript) if is_normalised else None,
        )
    except ValueError:
        cause = f"expected {_TABBED_FIELDS} fields with tabs between: a path, WER, two texts and three numbers"
        raise LineFault(path, number, cause) from None


def read_tabbed_file(path: Path, lines: Sequence[str], digest: str) -> ResultFile:
    for line in lines:
        if line.startswith(("Name\tWER\t", "Errors: ", "WER = ")) or _ZIPVOICE_MEAN.fullmatch(line.strip()):
            return _read_zipvoice(path, lines, digest)
    row_lines, total_lines = _rows_and_totals(path, lines, [_TOTAL, _CV3_TOTALS])
    found = ResultFile("seed-tts-eval", digest, rows=[_tabbed_row(path, *line) for line in row_lines])
    for _, line in total_lines:
        if total := _TOTAL.fullmatch(line):
            found.figures.append(PrintedFigure("mean", total[1], 3, is_percent=True))
        elif totals := _CV3_TOTALS.fullmatch(line):
            found.tool = "CV3-Eval"
            found.protocol = "cv3"
            for statistic, digits in zip(("mean", "mean-up-to-half", "mean-capped"), totals.groups(), strict=True):
                found.figures.append(PrintedFigure(statistic, digits, 3, is_percent=True))
    return found


def _read_zipvoice(path: Path, lines: Sequence[str], digest: str) -> ResultFile:
    """Its texts are already normalised, and what it calls WER is pooled."""
    row_lines, total_lines = _rows_and_totals(path, lines, [_ZIPVOICE_MEAN, _ZIPVOICE_POOLED, _ZIPVOICE_COUNTS])
    rows = [_tabbed_row(path, number, line, is_normalised=True) for number, line in row_lines]
    found = ResultFile("ZipVoice", digest, average="pooled/1", rows=rows)
    for _, line in total_lines:
        if total := _ZIPVOICE_MEAN.fullmatch(line):
            found.average = "mean/1"
            found.figures.append(PrintedFigure("mean", total[1], 2, is_percent=True, key="SeedTTS WER"))
        elif total := _ZIPVOICE_POOLED.fullmatch(line):
            found.figures.append(PrintedFigure("pooled-over-pieces", total[1], 2, is_percent=True, key="WER"))
        elif counts := _ZIPVOICE_COUNTS.fullmatch(line):
            for statistic, digits in zip(("insertions", "deletions", "substitutions"), counts.groups(), strict=False):
                found.figures.append(PrintedFigure(statistic, digits, 0))
            found.figures.append(PrintedFigure("pieces", counts[4], 0, key="reference words"))
    is_librispeechs = any(line.startswith(("Name\tWER\t", "WER = ")) for line in lines) and found.average == "pooled/1"
    if is_librispeechs:
        found.normalise_listed = _as_zipvoice_writes_librispeech
    return found


def _as_zipvoice_writes_librispeech(text: str) -> str:
    """Its LibriSpeech script turns punctuation into spaces, where seed-tts-eval's rules delete it."""
    return " ".join(re.findall(r"[a-z0-9']+", re.sub("[‘’]", "'", text).lower()))


def read_f5_lines(path: Path, lines: Sequence[str], digest: str) -> ResultFile:
    row_lines, total_lines = _rows_and_totals(path, lines, [_TOTAL])
    found = ResultFile("F5-TTS", digest, text_rules="f5-tts/1")
    for number, line in row_lines:
        try:
            fields = parse_json(line)
            name = clean_id(as_name(fields["wav"]))
            text = as_reference_text(fields["truth"]).strip()
            found.rows.append(ResultRow(name, text, as_text(fields["hypo"]), as_number(fields["wer"])))
        except (ValueError, LookupError, TypeError):
            raise LineFault(path, number, "expected a JSON object with wav, truth, hypo and wer") from None
    for _, line in total_lines:
        if total := _TOTAL.fullmatch(line):
            found.figures.append(PrintedFigure("mean", total[1], 5, is_percent=line.endswith("%")))
    return found
