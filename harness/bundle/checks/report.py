"""Is report.html a viewer that we wrote, around this bundle's own data and our own words for it?"""

import json
from collections.abc import Iterator
from typing import Any

from harness.bundle.contents import REPORT, Contents
from harness.bundle.findings import Failure, Finding, FromLaterVersion
from harness.bundle.page import DATA_START, SUMMARIES, known_viewers, page_data
from harness.bundle.rules.tables import REWORDINGS
from harness.bundle.rules.text import TEXT_RULES
from harness.files import sha256_bytes


def check_report(page: bytes, stored: Contents, is_from_later_version: bool) -> Iterator[Finding]:
    # The data runs to the next `<`, so it can hold no markup. All the rest is the viewer.
    before, start, rest = page.partition(DATA_START)
    embedded, bracket, after = rest.partition(b"<")
    shown = _parsed(embedded)
    if shown is None:
        yield Failure(f"{REPORT}: it holds no data")
        return
    yield from _viewer(before + start + bracket + after, shown.pop("viewer", None))
    if stored.provenance.format >= 3:
        yield from _summary(shown.pop("summary", None), stored, is_from_later_version)
    yield from _data(shown, stored, is_from_later_version)


def _parsed(embedded: bytes) -> dict[str, Any] | None:
    try:
        shown = json.loads(embedded.decode())
    except (ValueError, RecursionError):
        return None
    return shown if isinstance(shown, dict) else None


def _viewer(viewer: bytes, number: object) -> Iterator[Finding]:
    if sha256_bytes(viewer) in known_viewers():
        return
    if isinstance(number, int) and number > len(known_viewers()):
        yield FromLaterVersion(f"{REPORT}: viewer {number}")
    else:
        yield Failure(f"{REPORT}: the page around the data is not one that this tool wrote")


def _data(shown: dict[str, Any], stored: Contents, is_from_later_version: bool) -> Iterator[Finding]:
    due = page_data(stored)
    if any(language.text_rules not in TEXT_RULES for language in stored.provenance.languages.values()):
        yield FromLaterVersion(f"{REPORT}: its marked words follow later text rules")
        del due["marked_words"]
    fits = _has_at_least(shown, due) if is_from_later_version else shown == due
    if not fits:
        yield Failure(f"{REPORT}: its data is not this bundle's")


def _has_at_least(shown: object, due: object) -> bool:
    """Equal, except for keys that only `shown` has."""
    if isinstance(shown, dict) and isinstance(due, dict):
        return all(key in shown and _has_at_least(shown[key], due[key]) for key in due)
    if isinstance(shown, list) and isinstance(due, list):
        return len(shown) == len(due) and all(map(_has_at_least, shown, due))
    return shown == due


def _summary(shown: object, stored: Contents, is_from_later_version: bool) -> Iterator[Finding]:
    rule = shown.get("rule") if isinstance(shown, dict) else None
    rewordings = shown.get("rewordings") if isinstance(shown, dict) else None
    if not isinstance(rule, str) or not isinstance(rewordings, int) or rewordings < 0:
        yield Failure(f"{REPORT}: it holds no summary")
    elif is_from_later_version or rule not in SUMMARIES or rewordings > len(REWORDINGS):
        yield FromLaterVersion(f"{REPORT}: its summary is in a later version's words")
    elif _in_todays_words(shown, rewordings) != {"rule": rule, "rewordings": rewordings, **SUMMARIES[rule](stored)}:
        yield Failure(f"{REPORT}: its standing, marks or notes are not those that this bundle is due")


def _in_todays_words(shown: object, rewordings_made: int, depth: int = 8) -> object:
    """Makes the rewordings that came after the page was written. No summary is nested deeper than `depth`."""
    if isinstance(shown, dict) and depth:
        return {key: _in_todays_words(value, rewordings_made, depth - 1) for key, value in shown.items()}
    if isinstance(shown, list) and depth:
        return [_in_todays_words(value, rewordings_made, depth - 1) for value in shown]
    if isinstance(shown, str):
        for rewording in REWORDINGS[rewordings_made:]:
            shown = shown.replace(rewording.earlier, rewording.later)
    return shown
