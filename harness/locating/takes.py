"""Finds one system's takes of one set, and refuses matches that may not belong together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.bundle.generation import Generation
from harness.bundle.names import visible
from harness.bundle.provenance import LONGEST_LABEL
from harness.errors import BadInput, listing
from harness.inputs.system_folders import ID, READABLE_SUFFIXES, SET, Take
from harness.inputs.utterances import UtteranceList
from harness.locating.evaluation import Evaluation, recorded_place
from harness.locating.generated import GeneratedFolder, generated_set
from harness.locating.patterns import Match, find_matches, is_one_series, varies_by_row
from harness.locating.systems import folders_in_set

_MOST_SHOWN = 20


@dataclass(frozen=True)
class FoundTake:
    take: Take
    recorded: str  # The pattern under which a bundle names its files.


@dataclass(frozen=True)
class SystemTakes:
    system: str
    set: str | None
    takes: list[FoundTake]
    labels: list[str] | None  # The name of each take's folder or file.
    generated: GeneratedFolder | None  # If they lie in a folder that `generate` wrote.


class NoFolder(Exception):
    """The message is one line of a list, since several systems and sets may lack theirs."""


def find_takes(
    evaluation: Evaluation,
    system: str,
    set_name: str | None,
    utterances: UtteranceList,
    generation_in: Callable[[Path], Generation | None],
) -> SystemTakes:
    is_given = system in evaluation.given_folders
    if is_given:
        patterns: Sequence[str] = folders_in_set(evaluation.given_folders[system], set_name, evaluation.manifest.sets)
    else:
        patterns = evaluation.manifest.systems[system].takes_in(set_name)
    if not patterns:
        raise NoFolder(f"{system}: no folder is named for the set {set_name}")

    start = evaluation.given_from or evaluation.data.root
    subfolder = evaluation.manifest.lists[set_name].subfolder
    matches = []
    for pattern in patterns:
        own = find_matches(f"{pattern}/{subfolder}", set_name, utterances.entries, start) if subfolder else []
        own = own or find_matches(pattern, set_name, utterances.entries, start)
        if not own:
            place = start / pattern.replace(SET, set_name or SET)
            raise NoFolder(f"{system}: {place}{_advice(pattern, set_name, utterances, is_given)}")
        _require_takes_of_one_system(own, system, pattern)
        matches += own
    if len({match.take for match in matches}) < len(matches):
        raise BadInput(f"The system {system} names one folder as two takes.")
    generated = _generated_folder(matches, system, set_name, utterances, generation_in)
    if generated:
        matches = [Match(take, texts=(), names=()) for take in generated.takes]

    takes = []
    for number, match in enumerate(matches, 1):
        if is_given:
            recorded = f"{recorded_place(evaluation, system, set_name, number, len(matches))}/{ID}"
        else:
            recorded = evaluation.data.name_of(match.take.folder / match.take.name) or f"{system}/{ID}"
        takes.append(FoundTake(match.take, recorded))
    return SystemTakes(system, set_name, takes, _labels(matches), generated)


def _generated_folder(
    matches: Sequence[Match],
    system: str,
    set_name: str | None,
    utterances: UtteranceList,
    generation_in: Callable[[Path], Generation | None],
) -> GeneratedFolder | None:
    for take in (match.take for match in matches):
        generation = generation_in(take.folder) if take.name == ID else None
        if generation is None:
            continue
        if len(matches) > 1:
            raise BadInput(
                f"{take.folder} was written by `generate`, so it is a whole system and not one of the takes of "
                f"{system}. Name it alone, and make several takes with `generate --takes N`."
            )
        generated = generated_set(take.folder, generation, set_name, utterances)
        if generated is None:
            raise NoFolder(f"{system}: {take.folder} was not generated from the list of {set_name or 'this run'}")
        return generated
    return None


def describe_takes(found: Sequence[SystemTakes]) -> list[str]:
    """A line for each system that has takes to tell apart. Sets with the same takes share a line."""
    sets_by_takes: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    with_labels = {each.system for each in found if each.labels}
    for each in found:
        if each.system in with_labels:
            labels = tuple(each.labels or [each.takes[0].take.folder.name])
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


def _labels(matches: Sequence[Match]) -> list[str] | None:
    """What a wildcard matched or, for takes that were named one by one, the last name that tells them apart.

    A lone folder has none. Its name would tell no takes apart, and might be the user's own.
    """
    if len(matches) == 1 and not matches[0].names:
        return None
    paths = [Path(str(match.take)).parts for match in matches]
    from_the_end = list(zip(*(reversed(parts) for parts in paths), strict=False))
    differing = next((names for names in from_the_end if len(set(names)) > 1), from_the_end[0])
    labels = []
    for match, name in zip(matches, differing, strict=True):
        label = " ".join(match.names) or name.strip("/") or "root"
        labels.append(visible(label)[:LONGEST_LABEL])
    return labels
