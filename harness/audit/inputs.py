"""The auditor's side of an audit: their lists, and their file for each of the bundle's rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.arguments import Names
from harness.bundle.audit_record import AuditedList
from harness.bundle.contents import Contents
from harness.bundle.provenance import SetRecord
from harness.bundle.rows import Row, grouped
from harness.bundle.rules import tables
from harness.bundle.standing import listed_in, recognised
from harness.engine.plan import Plan
from harness.errors import BadInput, OutOfReach, listing
from harness.evaluation.preflight import read_set_list
from harness.files import sha256_bytes
from harness.inputs.data_folder import DataFolder, absolute
from harness.inputs.dataset import LocatedRow
from harness.inputs.kept_columns import columns_of
from harness.inputs.listed_files import FileRef, ListedFiles
from harness.inputs.utterances import Entry, UtteranceList
from harness.locating.listed import FilesByEntry, embedded_file
from harness.locating.recorded import NOT_FOUND, RecordedFiles, entries_of
from harness.locating.rows import recorded_files

_MOST_FOLDERS_SHOWN = 4


@dataclass
class AuditInputs:
    located: list[LocatedRow] = field(default_factory=list)
    lists: list[AuditedList] = field(default_factory=list)
    list_paths: list[Path] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # Where files were found. They hold the auditor's own paths.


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
    bundle: Contents, data: DataFolder, systems: Mapping[str, Names], own_lists: Mapping[str | None, Path]
) -> AuditInputs:
    """`systems` are those to audit, each with its folders or none. The rows come from the lists, not the bundle."""
    found = AuditInputs()
    files = RecordedFiles(bundle, data, systems)
    plan = Plan.recorded_in(bundle.provenance)
    rows_by_set = bundle.rows_by_set()
    places = []
    for test_set in bundle.provenance.sets:
        rows = rows_by_set[test_set.name]
        utterances, list_path = _read_list(bundle, test_set, files, own_lists.get(test_set.name), found)
        entries = utterances.entries
        if bundle.provenance.shard:
            entries = list(bundle.provenance.shard.share_of(entries))
        kinds = plan.files_read(test_set.name) | {row.recording for row in rows if row.recording}
        listed: FilesByEntry = [{} for _ in entries]
        if list_path and not bundle.provenance.imported:
            listed = _listed_files(entries, rows, kinds, list_path, data, files, found.notes)
            compared = kinds | plan.files_compared(test_set.name)
            for entry, own_files in zip(entries, listed, strict=True):
                for kind in sorted(entry.embedded & compared):
                    list_name = bundle.manifest.lists[test_set.name].utterances
                    own_files[kind] = embedded_file(list_name, utterances, entry.paths[kind])
        columns = _columns(entries, rows, utterances.sha256 == test_set.sha256 and list_path is not None, found.notes)
        for (system, take), own in grouped(rows, lambda row: (row.system, row.take)).items():
            if system not in systems:
                continue
            if recording := own[0].recording:
                generated = recorded_files(recording, entries, listed)
            else:
                generated = files.take_files(system, test_set.name, take, entries, kinds)
                take_name = ", ".join(filter(None, [system, test_set.name, f"take {take}"]))
                places.append(f"{take_name}: {_folders_of(entries, generated)}")
            for entry, ours, given, further in zip(entries, generated, listed, columns, strict=True):
                row = LocatedRow(system, entry.utterance, ours | given, test_set.name, take, recording, further)
                found.located.append(row)
    if places:
        found.notes.append(f"The audio was found in:{listing(places)}")
    return found


def _columns(
    entries: Sequence[Entry], rows: Sequence[Row], is_the_authors_list: bool, notes: list[str]
) -> list[dict[str, str] | None]:
    """The auditor's values for the columns that the bundle kept. Another copy of the list may have more, or fewer."""
    claimed = {row.id: row.columns or {} for row in rows}
    names = list(dict.fromkeys(name for columns in claimed.values() for name in columns))
    present = {name for entry in entries for name in entry.other_columns}
    lacking = [] if is_the_authors_list else [name for name in names if name not in present]
    if lacking:
        notes.append(f"Your list lacks the column(s) {', '.join(lacking)}, so the bundle's values were not checked.")
    every = []
    for entry in entries:
        unchecked = {name: value for name, value in claimed.get(entry.utterance.id, {}).items() if name in lacking}
        every.append((columns_of(entry, names) or {}) | unchecked or None)
    return every


def _folders_of(entries: Sequence[Entry], generated: FilesByEntry) -> str:
    """A take that is spread over several folders may have been picked from several tries, so each is counted."""
    counts: Counter[Path] = Counter()
    for entry, files in zip(entries, generated, strict=True):
        location = files["audio"].location
        if location != NOT_FOUND:
            levels_in_id = min(entry.utterance.id.count("/"), len(location.parents) - 1)
            counts[location.parents[levels_in_id]] += 1
    if len(counts) <= 1:
        return str(next(iter(counts), "nowhere"))
    shown = ", ".join(f"{count:,} in {folder}" for folder, count in counts.most_common(_MOST_FOLDERS_SHOWN))
    return f"{len(counts):,} different folders ({shown})"


def _read_list(
    bundle: Contents, test_set: SetRecord, files: RecordedFiles, own: Path | None, found: AuditInputs
) -> tuple[UtteranceList, Path | None]:
    named = bundle.manifest.lists[test_set.name].utterances
    path = own or files.list_file(named, test_set.sha256)
    if path is None and not bundle.provenance.imported:
        raise OutOfReach(f"The bundle's list, {named}, is not under --data. Give your copy with --list.")
    if path is None:
        rows = bundle.rows_by_set()[test_set.name]
        utterances = UtteranceList(entries_of(rows), test_set.sha256, ignored_columns=[])
        known = recognised(listed_in(rows))
        file = "the bundle's rows"
    else:
        utterances = read_set_list(bundle.manifest, test_set.name, path, tables.PROTOCOLS[bundle.provenance.protocol])
        known = recognised(utterances.listed)
        file = own.name if own else named
        found.list_paths.append(path)
        if own is None and test_set.sha256 not in _hashes_with_any_line_ends(path):
            found.faults.append(
                f"{named}: the bundle has the SHA-256 {test_set.sha256}, and you have {utterances.sha256}. "
                "If you know that your list is the right one, name it with --list"
            )
    found.lists.append(
        AuditedList(
            set=test_set.name,
            file=file,
            named_by="the auditor" if own else "the bundle",
            sha256=utterances.sha256,
            rows=len(utterances.entries),
            known_list=tables.KNOWN_LISTS[known].title if known else None,
        )
    )
    return utterances, path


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
    notes: list[str],
) -> FilesByEntry:
    """The file that the auditor's list names always comes first, or an author's own prompts could pass for the true.

    A list may name a file by where it lay on its author's machine. It is then looked for by its hash.
    """
    beside = ListedFiles(list_path, data)
    claimed = {row.id: row for row in rows}
    by_hash_alone = set()
    listed: FilesByEntry = []
    for entry in entries:
        own = {}
        row = claimed.get(entry.utterance.id)
        for kind, written in entry.paths.items():
            if kind in entry.embedded:
                continue
            recorded = row.inputs.get(kind) if row else None
            named = beside.find(written)
            name = recorded.path if recorded else named.path
            is_allowed = beside.is_inside_data(written) or named.location.is_relative_to(list_path.parent)
            if is_allowed and named.location.is_file():
                own[kind] = FileRef(name, named.location)
            elif recorded and (elsewhere := files.listed_file(recorded)):
                own[kind] = FileRef(name, elsewhere)
                by_hash_alone.add(elsewhere)
            elif kind in kinds:
                own[kind] = FileRef(name, NOT_FOUND)
        listed.append(own)
    if by_hash_alone:
        notes.append(
            f"{len(by_hash_alone):,} file(s) are not where {list_path} says, and were found by the bundle's hashes, "
            f"such as {min(by_hash_alone)}."
        )
    return listed
