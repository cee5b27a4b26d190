"""Turns a folder or a pattern into takes. `*` is the only wildcard, and never matches a `/` or a leading `.`."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.errors import BadInput
from harness.inputs.data_folder import absolute, as_stored, composed, names_in
from harness.inputs.system_folders import ID, OTHER_SUFFIXES, READABLE_SUFFIXES, SET, WILDCARD, Take
from harness.inputs.utterances import Entry

MOST_WILDCARDS = 4  # Each one multiplies the time that a name which does not match can take.

_NUMBER = re.compile("[0-9]+")
_WILDCARDS = re.compile(r"\*+")
_PLACEHOLDERS = re.compile(r"(\*|\{id\})")

Texts = tuple[str, ...]
"""What each wildcard of a pattern matched."""


@dataclass(frozen=True)
class Match:
    take: Take
    texts: Texts
    names: tuple[str, ...]  # The whole name of each folder or file that a wildcard matched.
    ids: frozenset[str] | None = None  # With a wildcard in the file's name: the rows that have such a file.


def find_matches(written: str, set_name: str | None, entries: Sequence[Entry], start: Path) -> list[Match]:
    """The takes in natural order, or none if nothing is there. A relative pattern begins at `start`."""
    folder_parts, file_pattern, suffix = _split(written)
    folders = _matching_folders(Match(Take(start, file_pattern, suffix), (), ()), folder_parts, set_name)
    file_pattern = _in_set(file_pattern, set_name)
    matches = [replace(match, take=replace(match.take, name=file_pattern)) for match in folders]
    if matches and WILDCARD in file_pattern:
        matches = _matching_files(matches, entries)
    return sorted(matches, key=lambda match: [in_natural_order(text) for text in match.texts])


def is_one_series(matches: Sequence[Match]) -> bool:
    """Whether the matched texts differ in their first number and in nothing else, as seed0 and seed1 do."""
    texts_by_wildcard = [set(texts) for texts in zip(*(match.texts for match in matches), strict=True)]
    varying = [texts for texts in texts_by_wildcard if len(texts) > 1]
    if len(varying) > 1:
        return False
    shapes = {_NUMBER.sub("0", text, count=1) for texts in varying for text in texts}
    return len(shapes) <= 1


def varies_by_row(matches: Sequence[Match]) -> bool:
    """Whether a wildcard matched something like each file's time stamp, so that no row has every take."""
    ids_by_name: dict[str, set[str]] = defaultdict(set)
    for match in matches:
        if match.ids is not None:
            ids_by_name[match.take.name] |= match.ids
    return bool(ids_by_name) and not set.intersection(*ids_by_name.values())


def _split(written: str) -> tuple[list[str], str, str | None]:
    """The folders above the ID, the rest without the file's ending, and that ending if the pattern fixes it."""
    pattern = _WILDCARDS.sub(WILDCARD, written)
    if pattern.count(WILDCARD) > MOST_WILDCARDS:
        raise BadInput(f"{written}: a pattern may have at most {MOST_WILDCARDS} wildcards.")
    parts = list(Path(pattern).parts)
    if ID not in pattern:
        return parts, ID, None
    first_with_id = next(index for index, part in enumerate(parts) if ID in part)
    folder_parts = parts[:first_with_id]
    file_pattern = "/".join(parts[first_with_id:])
    stem, ending = posixpath.splitext(file_pattern)
    if ending.lower() in READABLE_SUFFIXES:
        return folder_parts, stem, ending.lower()
    if ending == f".{WILDCARD}":
        return folder_parts, stem, None
    return folder_parts, file_pattern, None


def _in_set(pattern: str, set_name: str | None) -> str:
    return pattern.replace(SET, set_name) if set_name else pattern


def _matching_folders(start: Match, parts: Sequence[str], set_name: str | None) -> list[Match]:
    matches = [start]
    for written_part in parts:
        part = _in_set(written_part, set_name)
        if WILDCARD in part:
            matches = _matching_subfolders(matches, part)
        else:
            matches = [_below(match, part) for match in matches]
        if SET in written_part:  # A take need not have been made for every set.
            matches = [match for match in matches if _exists(match)]
    present = [match for match in matches if _exists(match)]
    if not present:
        return []
    # A seed3 that lacks its wavs folder is a take that failed, and must not vanish. A logs folder is no take.
    failed = [match for match in matches if not _exists(match) and is_one_series([present[0], match])]
    return present + failed


def _exists(match: Match) -> bool:
    return os.path.isdir(match.take.folder)  # noqa: PTH112 (unlike `Path.is_dir`, it takes a name that is too long)


def _below(match: Match, name: str) -> Match:
    folder = as_stored(absolute(match.take.folder / name))
    return replace(match, take=replace(match.take, folder=folder))


def _matching_subfolders(parents: Sequence[Match], part: str) -> list[Match]:
    expression = re.compile(_as_expression(part), re.DOTALL)
    found: list[list[tuple[str, Texts]]] = []
    for parent in parents:
        found.append([])
        for name in names_in(parent.take.folder):
            matched = expression.fullmatch(composed(name))
            if matched and not (parent.take.folder / name).is_file():
                found[-1].append((name, matched.groups()))
    # A parent with no match is given another's, so that it is still there to be judged as a failed take.
    stand_in = next((own[:1] for own in found if own), [])
    matches = []
    for parent, own in zip(parents, found, strict=True):
        for name, texts in own or stand_in:
            matches.append(Match(_below(parent, name).take, parent.texts + texts, (*parent.names, composed(name))))
    return matches


def _as_expression(pattern: str) -> str:
    """A regular expression with a group for each wildcard. It refers to a group named `id` for the ID."""
    expression = ""
    for piece in _PLACEHOLDERS.split(composed(pattern)):
        if piece == ID:
            expression += "(?P=id)"
        elif piece == WILDCARD:
            starts_a_name = not expression or expression.endswith("/")
            expression += r"(?!\.)([^/]*)" if starts_a_name else "([^/]*)"
        else:
            expression += re.escape(piece)
    return expression


def _matching_files(folders: Sequence[Match], entries: Sequence[Entry]) -> list[Match]:
    """Each text that the wildcards match for any row is a take, in every one of the folders."""
    pattern = folders[0].take.name
    names = _FileNames(pattern, entries)
    ids_by_folder = []
    for match in folders:
        ids: dict[Texts, set[str]] = defaultdict(set)
        for stem in _audio_stems(match.take.folder, names.depth, match.take.suffix):
            if parsed := names.parse(stem):
                row_id, texts = parsed
                ids[texts].add(row_id)
        ids_by_folder.append(ids)
    every_texts = {texts for ids in ids_by_folder for texts in ids}
    matches = []
    for match, ids in zip(folders, ids_by_folder, strict=True):
        for texts in every_texts:
            name = _filled(pattern, texts)
            whole_parts = f"{name}{match.take.suffix or ''}".split("/")
            matched = [whole for whole, part in zip(whole_parts, pattern.split("/"), strict=True) if WILDCARD in part]
            take = replace(match.take, name=name)
            matches.append(Match(take, match.texts + texts, (*match.names, *matched), frozenset(ids[texts])))
    return matches


def _filled(pattern: str, texts: Texts) -> str:
    first, *pieces = pattern.split(WILDCARD)
    return first + "".join(text + piece for text, piece in zip(texts, pieces, strict=True))


def _audio_stems(folder: Path, depth: int, suffix: str | None) -> Iterator[str]:
    """The paths of the audio files down to `depth` folders below, without their endings."""
    suffixes = [suffix] if suffix else [*READABLE_SUFFIXES, *OTHER_SUFFIXES]
    for name in names_in(folder):
        stem, ending = posixpath.splitext(composed(name))
        if ending.lower() in suffixes:
            yield stem
        if depth:
            for below in _audio_stems(folder / name, depth - 1, suffix):
                yield f"{composed(name)}/{below}"


class _FileNames:
    """Reads a file's path as the whole pattern, with one of the list's IDs in the place of {id}."""

    def __init__(self, pattern: str, entries: Sequence[Entry]) -> None:
        self._ids = {composed(entry.written_id) for entry in entries} | {entry.utterance.id for entry in entries}
        self._lengths = sorted({len(each) for each in self._ids}, reverse=True)
        # The candidate ID is put before the path, so that one compiled expression serves every ID.
        self._expression = re.compile(rf"(?P<id>[^\0]*)\0(?:{_as_expression(pattern)})", re.DOTALL)
        self._before_id = re.compile(_as_expression(pattern.partition(ID)[0]), re.DOTALL)
        self.depth = pattern.count("/") + pattern.count(ID) * max(each.count("/") for each in self._ids)

    def parse(self, stem: str) -> tuple[str, Texts] | None:
        """The ID and what the wildcards matched. The longest ID wins, so a_1_0 is of the row a_1 and not of a."""
        starts = [start for start in range(len(stem)) if self._before_id.fullmatch(stem, 0, start)]
        for length in self._lengths:
            for start in starts:
                candidate = stem[start : start + length]
                if len(candidate) < length or candidate not in self._ids:
                    continue
                if matched := self._expression.fullmatch(f"{candidate}\0{stem}"):
                    return candidate, matched.groups()[1:]
        return None


def in_natural_order(text: str) -> tuple[str, str]:
    """A key for sorting, by which seed2 comes before seed10."""
    return _NUMBER.sub(lambda number: number[0].zfill(40), text), text
