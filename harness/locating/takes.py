"""Finds one system's takes of one set, and refuses matches that may not belong together."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.errors import BadInput, listing
from harness.inputs.system_folders import ID, READABLE_SUFFIXES, SET, Take
from harness.inputs.utterances import UtteranceList
from harness.locating.evaluation import Evaluation, recorded_place
from harness.locating.patterns import Match, find_matches, is_one_series, varies_by_row
from harness.locating.systems import folders_in_set

_MOST_SHOWN = 20


@dataclass(frozen=True)
class FoundTake:
    take: Take
    recorded: str  # The pattern under which a bundle names its files.
    label: str | None  # A folder's or a file's name. None for a lone folder, whose name tells no takes apart.


@dataclass(frozen=True)
class SystemTakes:
    system: str
    set: str | None
    takes: list[FoundTake]


class NoFolder(Exception):
    """The message is one line of a list, since several systems and sets may lack theirs."""


def find_takes(evaluation: Evaluation, system: str, set_name: str | None, utterances: UtteranceList) -> SystemTakes:
    is_given = system in evaluation.given_folders
    if is_given:
        patterns: Sequence[str] = folders_in_set(evaluation.given_folders[system], set_name, evaluation.manifest.sets)
    else:
        patterns = evaluation.manifest.systems[system].takes_in(set_name)
    if not patterns:
        raise NoFolder(f"{system}: no folder is named for the set {set_name}")

    start = evaluation.given_from or evaluation.data.root
    matches = []
    for pattern in patterns:
        own = find_matches(pattern, set_name, utterances.entries, start)
        if not own:
            place = start / pattern.replace(SET, set_name or SET)
            raise NoFolder(f"{system}: {place}{_advice(pattern, set_name, utterances, is_given)}")
        _require_takes_of_one_system(own, system, pattern)
        matches += own
    if len({match.take for match in matches}) < len(matches):
        raise BadInput(f"The system {system} names one folder as two takes.")

    takes = []
    for number, (match, label) in enumerate(zip(matches, _labels(matches), strict=True), 1):
        if is_given:
            recorded = f"{recorded_place(evaluation, system, set_name, number, len(matches))}/{ID}"
        else:
            recorded = evaluation.data.name_of(match.take.folder / match.take.name) or f"{system}/{ID}"
        takes.append(FoundTake(match.take, recorded, label))
    return SystemTakes(system, set_name, takes)


def describe_takes(found: Sequence[SystemTakes]) -> list[str]:
    """A line for each system that has takes to tell apart. Sets with the same takes share a line."""
    sets_by_takes: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    with_labels = {each.system for each in found if any(take.label for take in each.takes)}
    for each in found:
        if each.system in with_labels:
            labels = tuple(take.label or take.take.folder.name for take in each.takes)
            sets_by_takes.setdefault((each.system, labels), []).extend(filter(None, [each.set]))
    lines = []
    for (system, labels), sets in sets_by_takes.items():
        where = f" in {', '.join(sets)}" if sets else ""
        count = "1 take" if len(labels) == 1 else f"{len(labels)} takes"
        lines.append(f"{system} has {count}{where}: {', '.join(labels)}")
    return lines


def _advice(pattern: str, set_name: str | None, utterances: UtteranceList, is_given: bool) -> str:
    if is_given and find_matches(pattern, set_name, utterances.entries, Path.cwd()):
        return f" (a relative path starts at --data; you may mean {Path(pattern).absolute()})"
    if ID not in pattern and pattern.lower().endswith(READABLE_SUFFIXES):
        return f" (name the folder, or write {ID} where a file's name has its row's ID)"
    if "?" in pattern or "[" in pattern:
        return " (only * is a wildcard)"
    return ""


def _require_takes_of_one_system(matches: Sequence[Match], system: str, pattern: str) -> None:
    shown = listing((str(match.take) for match in matches), _MOST_SHOWN)
    if not is_one_series(matches):
        raise BadInput(
            f"The names that {pattern} matches differ in more than their first number, so they may not be takes of "
            f"one system:{shown}\nNarrow the pattern. If these are all takes, name each one: repeat "
            f"--system {system}=... for each, or list them in the manifest."
        )
    if varies_by_row(matches):
        raise BadInput(
            f"In {pattern}, * matches other numbers from row to row, and no row has all of these takes:{shown}\n"
            "Rename the files so that those of one take differ only in their IDs."
        )


def _labels(matches: Sequence[Match]) -> list[str | None]:
    """What a wildcard matched or, for takes that were named one by one, the last name that tells them apart."""
    paths = [Path(str(match.take)).parts for match in matches]
    from_the_end = zip(*(reversed(parts) for parts in paths), strict=False)
    differing = next((names for names in from_the_end if len(set(names)) > 1), None)
    labels: list[str | None] = []
    for index, match in enumerate(matches):
        if match.names:
            labels.append(" ".join(match.names))
        else:
            labels.append(differing[index] if differing else None)
    return labels
