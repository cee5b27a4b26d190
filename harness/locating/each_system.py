"""`{system}` in a pattern makes a system of each folder that it matches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.errors import BadInput
from harness.inputs.system_folders import ID, WILDCARD
from harness.locating.patterns import find_matches, in_natural_order
from harness.locating.systems import SYSTEM, folders_in_set


@dataclass
class Expanded:
    systems: dict[str, list[str]] = field(default_factory=dict)
    passed_over: list[str] = field(default_factory=list)  # Folders that match, and lack the rest of the pattern.


def expand_systems(written: Mapping[str, Sequence[str]], set_names: Sequence[str], start: Path) -> Expanded:
    """A pattern that matches nothing stays as it is, to be reported like any other system without a folder."""
    expanded = Expanded()
    for name, patterns in written.items():
        texts = _matched_texts(patterns, set_names, start, expanded.passed_over) if SYSTEM in name else []
        for text in texts or [SYSTEM]:
            system = name.replace(SYSTEM, text)
            if system in expanded.systems:
                raise BadInput(f"Two systems would be called {system}. Tell them apart, as in old-{SYSTEM}=FOLDER.")
            expanded.systems[system] = [pattern.replace(SYSTEM, text) for pattern in patterns]
    return expanded


def _matched_texts(patterns: Sequence[str], set_names: Sequence[str], start: Path, passed_over: list[str]) -> list[str]:
    has_folders: dict[str, bool] = {}
    every_set: Sequence[str | None] = set_names or [None]
    for set_name in every_set:
        for pattern in folders_in_set(patterns, set_name, set_names):
            folders = pattern[: pattern.rfind("/", 0, pattern.index(ID)) + 1] if ID in pattern else pattern
            before, found, after = folders.partition(SYSTEM)
            if not found or before.endswith(WILDCARD) or after.startswith(WILDCARD):
                raise BadInput(f"{pattern}: put {SYSTEM} in a folder's name, above any {ID} and not next to a *.")
            up_to_the_system = before + WILDCARD + after.partition("/")[0]
            for match in find_matches(up_to_the_system, set_name, [], start):
                text = match.texts[before.count(WILDCARD)]
                is_whole = bool(find_matches(folders.replace(SYSTEM, text), set_name, [], start))
                has_folders[text] = has_folders.get(text, False) or is_whole
    texts = sorted(filter(None, has_folders), key=in_natural_order)
    passed_over += [text for text in texts if not has_folders[text]]
    return [text for text in texts if has_folders[text]]
