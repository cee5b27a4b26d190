"""`report.html` is a fixed viewer around the bundle's own data. The viewer computes no total."""

import itertools
import json
from collections.abc import Iterator, Sequence
from typing import Any

from rapidfuzz.distance import Levenshtein

from harness.bundle.consistency import Unknown
from harness.bundle.contents import MANIFEST, REPORT, Contents
from harness.bundle.manifest import parse_document
from harness.bundle.provenance import Provenance
from harness.bundle.rows import Row
from harness.bundle.rules.tables import TABLES, WER
from harness.bundle.rules.text import TEXT_RULES, numbered, words_of
from harness.files import sha256_bytes

DATA_START = b'<script id="bundle" type="application/json">'

_HASHES = {"inputs": {"__all__": {"sha256", "samples_sha256"}}}


def known_viewers() -> list[str]:
    """The SHA-256 of each viewer that was ever committed, in order. A viewer's number is its place here, from 1."""
    return (TABLES / "viewers.txt").read_text("utf-8").split()


def page_data(contents: Contents) -> dict[str, Any]:
    """Part of the bundle format, so it never changes. It holds all that a later viewer could want."""
    return {
        "manifest": parse_document(contents.manifest_text, MANIFEST),
        "provenance": contents.provenance.model_dump(mode="json"),
        "results": contents.results.model_dump(mode="json"),
        "rows": [row.model_dump(mode="json", exclude=_HASHES) for row in contents.rows],
        "marked_words": [_marked_words(row, contents.provenance) for row in contents.rows],
    }


def aligned_spans(reference: Sequence[str], hypothesis: Sequence[str]) -> list[tuple[Sequence[str], Sequence[str]]]:
    """Both texts cut into pairs of spans that are by turns equal and different."""
    spans = []
    steps = Levenshtein.opcodes(*numbered(reference, hypothesis))
    for _, group in itertools.groupby(steps, key=lambda step: step.tag == "equal"):
        run = list(group)
        said = reference[run[0].src_start : run[-1].src_end]
        heard = hypothesis[run[0].dest_start : run[-1].dest_end]
        spans.append((said, heard))
    return spans


def _marked_words(row: Row, provenance: Provenance) -> list[list[str]] | None:
    """For a row with errors: its words against the transcript's, in spans that are by turns equal and different."""
    rules = provenance.languages[row.language]
    if not row.scores.get(WER) or rules.text_rules not in TEXT_RULES:
        return None
    spans = aligned_spans(words_of(row.spoken_text, rules), words_of(row.transcript or "", rules))
    between = "" if rules.unit == "character" else " "
    return [[between.join(said), between.join(heard)] for said, heard in spans]


def page_faults(page: bytes, contents: Contents) -> Iterator[str]:
    """The data runs to the next `<`, so it can hold no markup; all the rest must be a viewer that we wrote."""
    before, start, rest = page.partition(DATA_START)
    embedded, bracket, after = rest.partition(b"<")
    try:
        shown = json.loads(embedded.decode())
        viewer = shown.pop("viewer")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        yield f"{REPORT}: it holds no data"
        return
    expected = page_data(contents)
    if any(rules.text_rules not in TEXT_RULES for rules in contents.provenance.languages.values()):
        expected["marked_words"] = shown.get("marked_words")
        yield Unknown(f"{REPORT}: its marked words follow later text rules")
    if shown != expected:
        yield f"{REPORT}: its data is not this bundle's"
    if sha256_bytes(before + start + bracket + after) not in known_viewers():
        if isinstance(viewer, int) and viewer > len(known_viewers()):
            yield Unknown(f"{REPORT}: viewer {viewer}")
        else:
            yield f"{REPORT}: the page around the data is not one that this tool wrote"
