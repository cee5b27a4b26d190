"""Finds each row's files for a run, and says so where they seem to lie elsewhere."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from harness.bundle.rows import Recording
from harness.engine.plan import Plan
from harness.errors import BadInput, OutOfReach, listing
from harness.inputs.data_folder import names_in
from harness.inputs.dataset import LocatedRow, generated_files
from harness.inputs.generated import read_generation
from harness.inputs.kept_columns import columns_of, kept_column_names
from harness.inputs.system_folders import READABLE_SUFFIXES, SET, Listings, Take
from harness.inputs.utterances import Entry, UtteranceList
from harness.locating.evaluation import Evaluation
from harness.locating.listed import AbsentFiles, FilesByEntry, absent_files, files_named_by, hint_for
from harness.locating.takes import NoFolder, SystemTakes, find_takes
from harness.progress import Progress


@dataclass(frozen=True)
class Located:
    rows: list[LocatedRow]  # One for each set, system, take and entry, in that order.
    takes: list[SystemTakes]
    absent: list[AbsentFiles]


def locate_rows(
    evaluation: Evaluation,
    lists: Mapping[str | None, UtteranceList],
    plan: Plan,
    further_kinds: Collection[str],
    progress: Progress,
) -> Located:
    systems = evaluation.manifest.systems
    recordings = {spec.recordings for spec in systems.values() if spec.recordings}
    listings = Listings()
    generation_in = cache(read_generation)  # One folder serves several sets.
    located = Located([], [], [])
    no_folder: list[str] = []
    every_listed: FilesByEntry = []
    for set_name, utterances in lists.items():
        entries = utterances.entries
        kinds = {*plan.files_read(set_name), *further_kinds, *recordings}
        listed = files_named_by(evaluation, set_name, utterances, kinds, plan.files_compared(set_name) - kinds)
        located.absent.extend(absent_files(set_name, listed))
        every_listed += listed
        column_names = kept_column_names(entries)
        columns = [columns_of(entry, column_names) for entry in entries]
        for system, spec in systems.items():
            if spec.recordings:
                takes = [recorded_files(spec.recordings, entries, listed)]
            else:
                try:
                    found = find_takes(evaluation, system, set_name, utterances, generation_in)
                except NoFolder as error:
                    no_folder.append(str(error))
                    continue
                located.takes.append(found)
                takes = _files_of_takes(found, entries, kinds, listings)
            for number, own in enumerate(takes, 1):
                for entry, generated, given, further in zip(entries, own, listed, columns, strict=True):
                    files = generated | given
                    row = LocatedRow(system, entry.utterance, files, set_name, number, spec.recordings, further)
                    located.rows.append(row)
    if no_folder:
        raise OutOfReach(
            f"These systems have no folder. Put their audio there, or check --data:{listing(no_folder)}"
            + _sets_that_are_whole(located.rows, evaluation)
            + _missing_listed_files(every_listed, located.absent)
        )
    _require_one_row_for_each_file(located.rows)
    if evaluation.passed_over:
        progress.note(
            f"These are no systems, since they lack the rest of the pattern: {', '.join(evaluation.passed_over)}"
        )
    if located.absent:
        progress.note(hint_for(located.absent))
    _note_unnamed_audio(located.rows, listings, progress)
    return located


def recorded_files(kind: Recording, entries: Sequence[Entry], listed: FilesByEntry) -> FilesByEntry:
    """The list's own recordings, in the place of a system's audio."""
    own: FilesByEntry = []
    for entry, files in zip(entries, listed, strict=True):
        if kind not in files:
            raise BadInput(f"A system is the list's {kind} recordings, and line {entry.line} of the list names none.")
        own.append({"audio": files[kind]})
    return own


def _files_of_takes(
    found: SystemTakes, entries: Sequence[Entry], kinds: Collection[str], listings: Listings
) -> list[FilesByEntry]:
    takes = []
    for number, each in enumerate(found.takes, 1):
        files = generated_files(each.take, each.recorded, entries, kinds, listings)
        if found.generated is None:
            _require_this_folder(each.take, entries, files, listings)
        else:
            failures = found.generated.failures(number, [entry.utterance.id for entry in entries])
            for entry, own in zip(entries, files, strict=True):
                own["audio"] = replace(own["audio"], failure=failures.get(entry.utterance.id))
        takes.append(files)
    return takes


def _require_this_folder(take: Take, entries: Sequence[Entry], found: FilesByEntry, listings: Listings) -> None:
    if any(os.path.lexists(files["audio"].location) for files in found):
        return
    for name in names_in(take.folder):
        below = Take(take.folder / name)
        if below.folder.is_dir() and any(listings.audio_of(below, entry) for entry in entries):
            raise BadInput(
                f"{take.folder} has none of the list's audio, which lies one folder down. Name {below.folder}"
            )


def _sets_that_are_whole(rows: Sequence[LocatedRow], evaluation: Evaluation) -> str:
    manifest = evaluation.manifest
    found = {(row.set, row.system) for row in rows}
    whole = [name for name in manifest.sets if all((name, system) in found for system in manifest.systems)]
    if 0 < len(whole) < len(manifest.sets):
        return f"\nTo score only the sets that every system has, add: --sets {','.join(whole)}"
    return ""


def _missing_listed_files(listed: FilesByEntry, absent: Sequence[AbsentFiles]) -> str:
    if absent:
        return f"\n{hint_for(absent)}"
    locations = dict.fromkeys(file.location for files in listed for file in files.values())
    missing = [str(location) for location in locations if not os.path.lexists(location)]
    return f"\nThese files that the list names are missing too:{listing(missing, 10)}" if missing else ""


def _require_one_row_for_each_file(rows: Sequence[LocatedRow]) -> None:
    """IDs may repeat from set to set, and one clip would then be scored against two texts."""
    users: dict[tuple[str, Path], LocatedRow] = {}
    for row in rows:
        if row.recording:
            continue
        location = row.files["audio"].location
        other = users.setdefault((row.system, location), row)
        if other.set != row.set and other.utterance == row.utterance and other.take == row.take:
            continue  # The two lists overlap in this row.
        if other.set != row.set:
            raise BadInput(f"{location} would serve two sets. Put {SET} in the folder of the system {row.system}.")
        if other is not row:
            raise BadInput(f"{location} would serve two rows, {other.name} and {row.name}. Give each its own file.")


def _note_unnamed_audio(rows: Sequence[LocatedRow], listings: Listings, progress: Progress) -> None:
    named = {file.location for row in rows for file in row.files.values()}
    folders = dict.fromkeys(row.files["audio"].location.parent for row in rows if not row.recording)
    present = (path for folder in folders for paths in listings.of(folder).values() for path in paths)
    if unnamed := [str(path) for path in present if path.suffix.lower() in READABLE_SUFFIXES and path not in named]:
        progress.note(f"No row names {len(unnamed)} audio file(s), which may be misnamed:{listing(unnamed, 10)}")
