"""Finds the files that a list names, such as its prompts."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from harness.bundle.rows import LISTED_FILES
from harness.inputs.list_lines import LineFault
from harness.inputs.listed_files import FileRef, ListedFiles
from harness.inputs.utterances import UtteranceList
from harness.locating.evaluation import Evaluation
from harness.records import Record, omitted_if_none

FilesByEntry = list[dict[str, FileRef]]
"""For each entry of a list, its files by kind."""


class AbsentFiles(Record):
    """Every file of one kind that a set's list names is missing. That is one slip, and is reported once."""

    set: str | None = omitted_if_none()
    kind: str
    files: int
    example: Path


def files_named_by(
    evaluation: Evaluation,
    set_name: str | None,
    utterances: UtteranceList,
    kinds: Collection[str],
    if_present: Collection[str] = (),
) -> FilesByEntry:
    """Every file of these `kinds`, even if it is missing, and those of the kinds `if_present` that are there."""
    list_path = evaluation.list_path(set_name)
    list_name = evaluation.manifest.lists[set_name].utterances
    working_folder = evaluation.working_folder
    files = ListedFiles(list_path, evaluation.data, [working_folder] if working_folder else [])
    listed: FilesByEntry = []
    for entry in utterances.entries:
        own = {}
        for kind, written in entry.paths.items():
            if kind in entry.embedded:
                if kind in kinds or kind in if_present:
                    own[kind] = embedded_file(list_name, utterances, written)
                continue
            is_allowed = working_folder is not None or files.is_inside_data(written)
            if kind in kinds and not is_allowed:
                raise LineFault(
                    list_path, entry.line, f"{written} lies outside the data folder. Give a --data that holds it"
                )
            is_wanted = kind in kinds
            if kind in if_present and is_allowed:
                is_wanted = os.path.isfile(files.find(written).location)  # noqa: PTH113
            if is_wanted:
                own[kind] = files.find(written)
        listed.append(own)
    return listed


def embedded_file(list_name: str, utterances: UtteranceList, written: str) -> FileRef:
    """Audio inside a Parquet or Arrow list is recorded as though the list were a folder."""
    return FileRef(f"{list_name}/{written}", utterances.unpack_audio() / written)


def absent_files(set_name: str | None, listed: FilesByEntry) -> list[AbsentFiles]:
    absent = []
    for kind in LISTED_FILES:
        named = [files[kind].location for files in listed if kind in files]
        if len(named) > 1 and not any(os.path.lexists(location) for location in named):
            absent.append(AbsentFiles(set=set_name, kind=kind, files=len(set(named)), example=named[0]))
    return absent


def hint_for(absent: Sequence[AbsentFiles]) -> str:
    kinds = " and ".join(dict.fromkeys(each.kind for each in absent))
    sets = ", ".join(dict.fromkeys(each.set or "the list" for each in absent))
    return (
        f"Every {kinds} file of {sets} is missing ({sum(each.files for each in absent):,} in all), such as "
        f"{absent[0].example}. A list's paths start at its own folder or at --data: put the files there, or "
        "correct --data."
    )
