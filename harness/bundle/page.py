"""The data inside `report.html`. The viewer around it computes no total, and words no verdict."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from rapidfuzz.distance import Levenshtein

from harness.bundle import summary
from harness.bundle.contents import MANIFEST, Contents
from harness.bundle.failure_kinds import KINDS, kind_of_failure
from harness.bundle.manifest import parse_document
from harness.bundle.provenance import Provenance
from harness.bundle.results import Cell
from harness.bundle.rows import Row
from harness.bundle.rules import tables
from harness.bundle.rules.text import TEXT_RULES, numbered, words_of

DATA_START = b'<script id="bundle" type="application/json">'

_HASHES = {"inputs": {"__all__": {"sha256", "samples_sha256"}}}


def known_viewers() -> list[str]:
    """The SHA-256 of each viewer that was ever committed, in order. A viewer's number is its place here, from 1."""
    return (tables.TABLES / "viewers.txt").read_text("utf-8").split()


def page_data(contents: Contents) -> dict[str, Any]:
    """The bundle's records. This is part of the bundle format, so it never changes."""
    return {
        "manifest": parse_document(contents.manifest_text, MANIFEST),
        "provenance": contents.provenance.model_dump(mode="json"),
        "results": contents.results.model_dump(mode="json"),
        "rows": [row.model_dump(mode="json", exclude=_HASHES) for row in contents.rows],
        "marked_words": [_marked_words(row, contents.provenance) for row in contents.rows],
    }


def aligned_spans(reference: Sequence[str], hypothesis: Sequence[str]) -> list[tuple[Sequence[str], Sequence[str]]]:
    """Both texts, cut into pairs of spans that are by turns equal and different."""
    spans = []
    steps = Levenshtein.opcodes(*numbered(reference, hypothesis))
    for _, group in itertools.groupby(steps, key=lambda step: step.tag == "equal"):
        run = list(group)
        reference_span = reference[run[0].src_start : run[-1].src_end]
        hypothesis_span = hypothesis[run[0].dest_start : run[-1].dest_end]
        spans.append((reference_span, hypothesis_span))
    return spans


def _marked_words(row: Row, provenance: Provenance) -> list[list[str]] | None:
    """The aligned spans of a row that has word errors."""
    rules = provenance.languages[row.language]
    if not row.scores.get(tables.WER) or row.transcript is None or rules.text_rules not in TEXT_RULES:
        return None
    spans = aligned_spans(words_of(row.spoken_text, rules), words_of(row.transcript, rules))
    separator = "" if rules.unit == "character" else " "
    return [[separator.join(reference), separator.join(hypothesis)] for reference, hypothesis in spans]


def _summary(contents: Contents) -> dict[str, Any]:
    """The words and decisions that the page shares with the terminal and the tables."""
    results = contents.results
    scales = contents.provenance.scales
    best = _best_cells(contents)
    cells = []
    for place, cell in enumerate(results.cells):
        note = summary.cell_note(cell, scales[cell.metric])
        cells.append({"marks": summary.cell_marks(cell), "note": note, "is_best": place in best})
    standings = []
    for standing in results.sets:
        parts = summary.standing_parts(standing, results)
        standings.append([[name, text] for name, text in parts.items()])
    return {
        "status": summary.status_text(results),
        "needs_caution": not results.comparable or any(standing.coverage.copies for standing in results.sets),
        "standings": standings,
        "cells": cells,
        "ground_truth": [name for name in contents.manifest.systems if summary.is_ground_truth(name, contents)],
        "flags": {name: summary.flag_meaning(name) for name in results.flags},
        "reasons": {reason: summary.fault_meaning(reason) for reason in _undeclared_reasons(contents.rows)},
        "failures": [kind_of_failure(row, contents.provenance) for row in contents.rows],
        "failure_kinds": dict(KINDS),
        "titles": {name: scale.title for name, scale in scales.items()},
        "notes": {name: tables.rules_of(name).note for name in scales},
        "not_measured": {name: summary.not_measured_by(name, contents.provenance) for name in scales},
    }


def _undeclared_reasons(rows: Sequence[Row]) -> list[str]:
    return sorted({why.reason for row in rows for why in row.excluded.values() if not why.declared})


def _best_cells(contents: Contents) -> set[int]:
    """Their places in the results. A column is the cells of one set, language and metric."""
    columns: dict[tuple[str | None, str, str], dict[int, Cell]] = {}
    for place, cell in enumerate(contents.results.cells):
        if not summary.is_ground_truth(cell.system, contents):
            columns.setdefault((cell.set, cell.language, cell.metric), {})[place] = summary.as_contender(cell, contents)
    best: set[int] = set()
    for (_, _, metric), column in columns.items():
        best |= summary.best_of(column, contents.provenance.scales[metric])
    return best


CURRENT_SUMMARY = "summary/1"
SUMMARIES: dict[str, Callable[[Contents], dict[str, Any]]] = {CURRENT_SUMMARY: _summary}
"""A page of format 3 names the rule of its summary, so that `verify` can derive that summary again."""


def page_summary(contents: Contents) -> dict[str, Any]:
    return {"rule": CURRENT_SUMMARY, "rewordings": len(tables.REWORDINGS), **SUMMARIES[CURRENT_SUMMARY](contents)}
