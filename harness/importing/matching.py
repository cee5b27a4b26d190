"""Lays a result file's rows out against a list: a place for each set, system, take and utterance."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from harness.bundle.rows import row_name
from harness.errors import BadInput
from harness.importing.result_file import ResultFile, ResultRow
from harness.inputs.list_lines import MOST_ROWS
from harness.inputs.utterances import Entry, UtteranceList, make_utterance

_MOST_UNNAMED_ROWS = 100_000


class Place(NamedTuple):
    set: str | None
    system: str
    take: int
    id: str


@dataclass(frozen=True)
class Matching:
    lists: Mapping[str | None, UtteranceList]  # By set.
    takes: Mapping[str | None, Mapping[str, int]]  # By set and system.
    given: Mapping[Place, Sequence[ResultRow]]  # The file's rows. A place has none if it is missing from the file.

    @property
    def systems(self) -> list[str]:
        return list(next(iter(self.takes.values())))

    def places(self) -> dict[Place, Entry]:
        """In the order of a bundle's rows."""
        places = {}
        for set_name, utterances in self.lists.items():
            for system, takes in self.takes[set_name].items():
                for take in range(1, takes + 1):
                    for entry in utterances.entries:
                        places[Place(set_name, system, take, entry.utterance.id)] = entry
        return places

    def name_of(self, place: Place) -> str:
        return row_name(place.system if len(self.systems) > 1 else "", place.set, place.take, place.id)


def match_rows(
    results: ResultFile, listed: UtteranceList | None, system: str, language: str | None, languages: Collection[str]
) -> Matching:
    """Without a list, the file's rows are the list. `system` and `language` serve the rows that name none."""
    rows_by_set = _rows_by_set(results.rows)
    if listed is not None and None not in rows_by_set:
        raise BadInput("--list is the list of one set. Leave it out, or add set= to --columns to read a single set.")
    if listed is not None and results.normalise_listed is not None:
        listed = _with_texts_changed(listed, results.normalise_listed)
    systems = dict.fromkeys(row.system or system for row in results.rows)
    lists = {}
    takes = {}
    given = defaultdict(list)
    for set_name, rows in rows_by_set.items():
        lists[set_name] = listed or _list_in(rows, results, language, languages)
        ids = {entry.utterance.id for entry in lists[set_name].entries}
        numbers: dict[str, dict[str | None, int]] = {name: {} for name in systems}
        for row in rows:
            own = numbers[row.system or system]
            take = own.setdefault(row.take, len(own) + 1)
            given[Place(set_name, row.system or system, take, _id_in(ids, row.name, results))].append(row)
        takes[set_name] = {name: max(len(own), 1) for name, own in numbers.items()}
    size = sum(len(lists[name].entries) * sum(takes[name].values()) for name in lists)
    if size > MOST_ROWS:
        raise BadInput(f"The file's systems, takes and IDs make {size:,} rows, past the limit of {MOST_ROWS:,}.")
    return Matching(lists, takes, dict(given))


def _with_texts_changed(listed: UtteranceList, change: Callable[[str], str]) -> UtteranceList:
    entries = []
    for entry in listed.entries:
        utterance = replace(entry.utterance, text=change(entry.utterance.text))
        entries.append(replace(entry, utterance=utterance))
    return replace(listed, entries=entries)


def _rows_by_set(rows: Sequence[ResultRow]) -> dict[str | None, list[ResultRow]]:
    """A set's name becomes a folder's, so other characters than a manifest allows become hyphens."""
    by_set = defaultdict(list)
    written: dict[str | None, str | None] = {}
    for row in rows:
        name = None if row.set is None else re.sub(r"[^\w.+-]+", "-", row.set).lstrip(".+-") or "set"
        if written.setdefault(name, row.set) != row.set:
            raise BadInput(f"The sets {written[name]!r} and {row.set!r} would both be named {name}. Rename one.")
        by_set[name].append(row)
    return dict(by_set)


def _own_id(name: str, results: ResultFile) -> str:
    return posixpath.basename(name) if results.names_are_paths else name


def _id_in(ids: Collection[str], name: str, results: ResultFile) -> str:
    """The longest end of the row's path that the list has."""
    parts = name.split("/")
    for start in range(len(parts)):
        if (ending := "/".join(parts[start:])) in ids:
            return ending
    return _own_id(name, results)


def _list_in(
    rows: Sequence[ResultRow], results: ResultFile, language: str | None, languages: Collection[str]
) -> UtteranceList:
    fields_by_id: dict[str, dict[str, str]] = {}
    for row in rows:
        fields = fields_by_id.setdefault(_own_id(row.name, results), {"text": "", "language": ""})
        fields["text"] = fields["text"] or row.text or ""
        fields["language"] = fields["language"] or row.language or ""
    first_language = next(iter(fields_by_id.values()))["language"]
    for name in _names_for_absent_rows(results, fields_by_id):
        fields_by_id[name] = {"text": "", "language": first_language}
    entries = []
    for line, (utterance_id, fields) in enumerate(fields_by_id.items(), 1):
        try:
            utterance = make_utterance({"id": utterance_id, **fields}, language, languages, compose=False)
        except ValueError as cause:
            raise BadInput(f"The row {utterance_id}: {cause}.") from None
        entries.append(Entry(utterance, line, {}, utterance.id))
    if len({entry.utterance.id for entry in entries}) < len(entries):
        raise BadInput("Two rows have IDs that differ only in an ending such as .wav. Rename one.")
    return UtteranceList(entries, results.sha256, [])


def _names_for_absent_rows(results: ResultFile, taken: Collection[str]) -> list[str]:
    """Rows that the file counts and does not hold have no ID, but the bundle must still account for them."""
    absent = max((results.declared_rows or 0) - len(results.rows), 0)
    if absent > _MOST_UNNAMED_ROWS:
        raise BadInput(f"The file says that it has {results.declared_rows:,} rows, and holds {len(results.rows):,}.")
    prefix = "unnamed-row-"
    while any(name.startswith(prefix) for name in taken):
        prefix += "-"
    return [f"{prefix}{number}" for number in range(1, absent + 1)]
