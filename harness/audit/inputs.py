"""The auditor's side of an audit: their lists, and their file for each of the bundle's rows."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.bundle.audit_record import AuditedList
from harness.bundle.contents import Contents
from harness.bundle.provenance import SetRecord
from harness.bundle.rows import Row, grouped, row_name
from harness.bundle.rules import tables
from harness.bundle.standing import listed_in, recognised
from harness.engine.plan import Plan
from harness.errors import BadInput, OutOfReach
from harness.evaluation.preflight import read_set_list
from harness.files import sha256_bytes
from harness.inputs.data_folder import DataFolder, absolute
from harness.inputs.dataset import LocatedRow, generated_files
from harness.inputs.listed_files import FileRef, ListedFiles
from harness.inputs.system_folders import ID
from harness.inputs.utterances import Entry
from harness.locating.recorded import RecordedFiles, entries_of
from harness.locating.rows import recorded_files


@dataclass
class AuditInputs:
    located: list[LocatedRow] = field(default_factory=list)
    lists: list[AuditedList] = field(default_factory=list)
    list_paths: list[Path] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def parse_lists(written: Sequence[str], bundle: Contents) -> dict[str | None, Path]:
    """Each as FILE or, for a bundle of several sets, as SET=FILE."""
    names, lists = list(bundle.manifest.lists), {}
    for text in written:
        set_name, equals, path = text.partition("=")
        if equals and set_name in names:
            lists[set_name] = absolute(path)
        elif len(names) == 1 and len(written) == 1:
            return {names[0]: absolute(text)}
        else:
            raise BadInput(f"--list {text}: give one list for a set, as SET=FILE if the bundle has several sets.")
    return dict(lists.items())


def find_inputs(
    bundle: Contents, data: DataFolder, systems: Mapping[str, str], own_lists: Mapping[str | None, Path]
) -> AuditInputs:
    """`systems` are those to audit, each with its folder or nothing. The rows come from the lists, not the bundle."""
    found, files, plan = AuditInputs(), RecordedFiles(bundle, data), Plan.recorded_in(bundle.provenance)
    rows_by_set = bundle.rows_by_set()
    for test_set in bundle.provenance.sets:
        rows = rows_by_set[test_set.name]
        entries, list_path = _read_list(bundle, test_set, files, own_lists.get(test_set.name), found)
        if bundle.provenance.shard:
            entries = list(bundle.provenance.shard.share_of(entries))
        kinds = plan.files_read(test_set.name) | {row.recording for row in rows if row.recording}
        listed: list[dict[str, FileRef]] = [{} for _ in entries]
        if list_path and not bundle.provenance.imported:
            listed = _listed_files(entries, rows, kinds, list_path, data, files)
        for (system, take), own in grouped(rows, lambda row: (row.system, row.take)).items():
            if system not in systems:
                continue
            if recording := own[0].recording:
                generated = recorded_files(recording, entries, listed)
            else:
                shown = row_name(system, test_set.name, take, ID)
                generated = generated_files(files.take_of(own, systems[system]), shown, entries, kinds, files.listings)
            for entry, ours, given in zip(entries, generated, listed, strict=True):
                found.located.append(LocatedRow(system, entry.utterance, ours | given, test_set.name, take, recording))
    return found


def _read_list(
    bundle: Contents, test_set: SetRecord, files: RecordedFiles, own: Path | None, found: AuditInputs
) -> tuple[list[Entry], Path | None]:
    named = bundle.manifest.lists[test_set.name].utterances
    path = own or files.list_file(named, test_set.sha256)
    if path is None and not bundle.provenance.imported:
        raise OutOfReach(f"The bundle's list, {named}, is not under --data. Give your copy with --list.")
    if path is None:
        rows = bundle.rows_by_set()[test_set.name]
        entries, known, file, digest = (
            entries_of(rows),
            recognised(listed_in(rows)),
            "the bundle's rows",
            test_set.sha256,
        )
    else:
        utterances = read_set_list(bundle.manifest, test_set.name, path, tables.PROTOCOLS[bundle.provenance.protocol])
        entries, known, digest = utterances.entries, recognised(utterances.listed), utterances.sha256
        file = own.name if own else named
        found.list_paths.append(path)
        if own is None and test_set.sha256 not in _hashes_with_any_line_ends(path):
            found.faults.append(
                f"{named}: the bundle has the SHA-256 {test_set.sha256}, and you have {digest}. "
                "If you know that your list is the right one, name it with --list"
            )
    found.lists.append(
        AuditedList(
            set=test_set.name,
            file=file,
            named_by="the auditor" if own else "the bundle",
            sha256=digest,
            rows=len(entries),
            known_list=tables.KNOWN_LISTS[known].title if known else None,
        )
    )
    return entries, path


def _hashes_with_any_line_ends(path: Path) -> set[str]:
    """git changes them on checkout."""
    data = path.read_bytes()
    unix = data.replace(b"\r\n", b"\n")
    return {sha256_bytes(each) for each in (data, unix, unix.replace(b"\n", b"\r\n"))}


def _listed_files(
    entries: Sequence[Entry],
    rows: Sequence[Row],
    kinds: set[str],
    list_path: Path,
    data: DataFolder,
    files: RecordedFiles,
) -> list[dict[str, FileRef]]:
    """A list may name a file by where it lay on its author's machine. It is then looked for by name and content."""
    beside = ListedFiles(list_path, data)
    claimed = {row.id: row for row in rows}
    listed: list[dict[str, FileRef]] = []
    for entry in entries:
        listed.append({})
        row = claimed.get(entry.utterance.id)
        for kind, written in entry.paths.items():
            recorded = row.inputs.get(kind) if row else None
            location = beside.find(written).location
            is_allowed = beside.is_inside_data(written) or location.is_relative_to(list_path.parent)
            found = location if is_allowed and location.is_file() else recorded and files.listed_file(kind, recorded)
            name = recorded.path if recorded else beside.find(written).path
            if found:
                listed[-1][kind] = FileRef(name, found)
            elif kind in kinds:
                listed[-1][kind] = FileRef(name, Path(os.devnull, "not found"))
    return listed
