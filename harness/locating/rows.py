"""Finds each row's files for a run, and says so where they seem to lie elsewhere."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from harness.bundle.rows import Recording
from harness.engine.plan import Plan
from harness.errors import BadInput, OutOfReach, listing
from harness.inputs.data_folder import DataFolder, names_in
from harness.inputs.dataset import LocatedRow, generated_files
from harness.inputs.list_lines import LineFault
from harness.inputs.listed_files import FileRef, ListedFiles
from harness.inputs.system_folders import ID, READABLE_SUFFIXES, SET, Listings, Take, takes_of
from harness.inputs.utterances import Entry, UtteranceList
from harness.locating.evaluation import EVERY_TAKE, Evaluation
from harness.progress import Progress

Listed = list[dict[str, FileRef]]
"""For each entry of a list, its files by kind."""


def locate_rows(
    evaluation: Evaluation,
    lists: Mapping[str | None, UtteranceList],
    plan: Plan,
    further_kinds: Collection[str],
    progress: Progress,
) -> list[LocatedRow]:
    """A row for each set, system, take and entry, in that order."""
    systems, listings = evaluation.manifest.systems, Listings()
    recordings = {spec.recordings for spec in systems.values() if spec.recordings}
    rows: list[LocatedRow] = []
    absent: list[str] = []
    every_listed: Listed = []
    for set_name, utterances in lists.items():
        entries, kinds = utterances.entries, {*plan.files_read(set_name), *further_kinds, *recordings}
        listed = _listed_files(evaluation, set_name, entries, kinds, plan.files_compared(set_name) - kinds)
        every_listed += listed
        for system, spec in systems.items():
            if spec.recordings:
                takes = [recorded_files(spec.recordings, entries, listed)]
            else:
                takes = []
                for take, recorded in _takes(evaluation, system, set_name, entries, absent):
                    takes.append(generated_files(take, recorded, entries, kinds, listings))
                    _require_this_folder(take, entries, takes[-1], listings)
            for number, own in enumerate(takes, 1):
                for entry, generated, given in zip(entries, own, listed, strict=True):
                    rows.append(
                        LocatedRow(system, entry.utterance, generated | given, set_name, number, spec.recordings)
                    )
    if absent:
        raise OutOfReach(
            f"These systems have no folder. Put their audio there, or check --data:{listing(absent)}"
            + _sets_that_are_whole(rows, evaluation)
            + _missing_listed_files(every_listed)
        )
    _require_one_row_for_each_file(rows)
    _note_unnamed_audio(rows, listings, progress)
    return rows


def _listed_files(
    evaluation: Evaluation, set_name: str | None, entries: Sequence[Entry], kinds: set[str], if_present: set[str]
) -> Listed:
    list_path = evaluation.data.locate(evaluation.manifest.lists[set_name].utterances)
    anywhere = evaluation.working_folder
    files = ListedFiles(list_path, evaluation.data, [anywhere] if anywhere else [])
    listed: Listed = []
    for entry in entries:
        listed.append({})
        for kind, written in entry.paths.items():
            is_allowed = anywhere or files.is_inside_data(written)
            if kind in kinds and not is_allowed:
                raise LineFault(
                    list_path, entry.line, f"{written} lies outside the data folder. Give a --data that holds it"
                )
            if kind in kinds or (kind in if_present and is_allowed and os.path.isfile(files.find(written).location)):  # noqa: PTH113
                listed[-1][kind] = files.find(written)
    return listed


def recorded_files(kind: Recording, entries: Sequence[Entry], listed: Listed) -> Listed:
    """The list's own recordings, in the place of a system's audio."""
    own: Listed = []
    for entry, files in zip(entries, listed, strict=True):
        if kind not in files:
            raise BadInput(f"A system is the list's {kind} recordings, and line {entry.line} of the list names none.")
        own.append({"audio": files[kind]})
    return own


def _takes(
    evaluation: Evaluation, system: str, set_name: str | None, entries: Sequence[Entry], absent: list[str]
) -> list[tuple[Take, str]]:
    """Each with the pattern under which it is recorded. What matches nothing goes into `absent`."""
    data, in_manifest = evaluation.data, evaluation.manifest.systems[system].takes
    takes = []
    for written in [evaluation.given_folders[system]] if system in evaluation.given_folders else in_manifest:
        if not (found := takes_of(written, set_name, entries, data)):
            absent.append(f"{system}: {data.locate(written.replace(SET, set_name or SET))}")
            if system in evaluation.given_folders and takes_of(written, set_name, entries, DataFolder.at(Path())):
                absent[-1] += f" (a relative path starts at --data; you may mean {Path(written).absolute()})"
        takes += found
    if len(set(takes)) < len(takes):
        raise BadInput(f"The system {system} names one folder as two takes.")
    if system not in evaluation.given_folders:
        return [(take, data.name_of(Path(take.pattern)) or f"{system}/{ID}") for take in takes]
    folder = in_manifest[0].replace(SET, set_name or SET).removesuffix(f"/{EVERY_TAKE}")
    if in_manifest[0].endswith(EVERY_TAKE):
        return [(take, f"{folder}/take-{number}/{ID}") for number, take in enumerate(takes, 1)]
    return [(take, f"{folder}/{ID}") for take in takes]


def _require_this_folder(take: Take, entries: Sequence[Entry], found: Listed, listings: Listings) -> None:
    if any(os.path.lexists(files["audio"].location) for files in found):
        return
    for name in names_in(take.folder):
        below = Take.of(str(take.folder / name))
        if below.folder.is_dir() and any(listings.audio_of(below, entry) for entry in entries):
            raise BadInput(
                f"{take.folder} has none of the list's audio, which lies one folder down. Name {below.folder}"
            )


def _sets_that_are_whole(rows: Sequence[LocatedRow], evaluation: Evaluation) -> str:
    found, manifest = {(row.set, row.system) for row in rows}, evaluation.manifest
    whole = [name for name in manifest.sets if all((name, system) in found for system in manifest.systems)]
    if 0 < len(whole) < len(manifest.sets):
        return f"\nTo score only the sets that every system has, add: --sets {','.join(whole)}"
    return ""


def _missing_listed_files(listed: Listed) -> str:
    locations = dict.fromkeys(file.location for files in listed for file in files.values())
    missing = [str(location) for location in locations if not os.path.lexists(location)]
    return f"\nThese files that the list names are missing too:{listing(missing, 10)}" if missing else ""


def _require_one_row_for_each_file(rows: Sequence[LocatedRow]) -> None:
    """IDs may repeat from set to set, and one clip would then be scored against two texts."""
    sets: dict[tuple[str, Path], str | None] = {}
    for row in rows:
        location = row.files["audio"].location
        if not row.recording and sets.setdefault((row.system, location), row.set) != row.set:
            raise BadInput(f"{location} would serve two sets. Put {SET} in the folder of the system {row.system}.")


def _note_unnamed_audio(rows: Sequence[LocatedRow], listings: Listings, progress: Progress) -> None:
    named = {file.location for row in rows for file in row.files.values()}
    folders = dict.fromkeys(row.files["audio"].location.parent for row in rows if not row.recording)
    present = (path for folder in folders for paths in listings.of(folder).values() for path in paths)
    if unnamed := [str(path) for path in present if path.suffix.lower() in READABLE_SUFFIXES and path not in named]:
        progress.note(f"No row names {len(unnamed)} audio file(s), which may be misnamed:{listing(unnamed, 10)}")
