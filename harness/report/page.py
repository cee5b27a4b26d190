"""Writes `report.html`: the viewer, with a bundle's data in it."""

import json
from collections.abc import Mapping
from pathlib import Path

from harness.bundle.contents import Contents
from harness.bundle.page import DATA_START, known_viewers, page_data, page_summary
from harness.files import sha256_bytes

TEMPLATES = Path(__file__).with_name("templates")

_AUDIO_START = b'<script id="audio" type="application/json">'
_SCRIPTS = (
    "dom",
    "format",
    "summary",
    "totals",
    "plots",
    "utterances",
    "orders",
    "search",
    "rows",
    "exclusions",
    "records",
    "main",
)


def as_script_data(value: object) -> str:
    """JSON with no `<`, so that it cannot end its element."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def filled(template: str, parts: Mapping[str, str]) -> str:
    """Each `{{name}}` of the template, and none that a part brings in."""
    first, *rest = (TEMPLATES / template).read_bytes().decode().split("{{")
    return first + "".join(parts[name] + after for name, _, after in (piece.partition("}}") for piece in rest))


def viewer() -> bytes:
    """A change to its style or scripts makes another viewer, whose hash goes into tables/viewers.txt."""
    parts = {
        "style": (TEMPLATES / "report.css").read_bytes().decode(),
        "script": "\n".join((TEMPLATES / "report" / f"{name}.js").read_bytes().decode() for name in _SCRIPTS),
    }
    return filled("report.html", parts).encode()


def render_report(contents: Contents, audio: object = None) -> bytes:
    """With `audio`, it is a copy for outside the bundle."""
    page = viewer()
    known = known_viewers()
    number = 1 + (known.index(sha256_bytes(page)) if sha256_bytes(page) in known else len(known))
    if audio is not None:
        page = page.replace(_AUDIO_START, _AUDIO_START + as_script_data(audio).encode(), 1)
    data = {"viewer": number, **page_data(contents), "summary": page_summary(contents)}
    return page.replace(DATA_START, DATA_START + as_script_data(data).encode(), 1)
