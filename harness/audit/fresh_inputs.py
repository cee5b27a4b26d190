"""The rows that an auditor can generate again. Their texts and prompts come from the auditor's own list."""

from dataclasses import dataclass, field
from pathlib import Path

from harness.audit import records
from harness.audit.inputs import find_inputs
from harness.audit.judge import Meaning, judge_inputs
from harness.audit.request import AuditRequest
from harness.bundle.audit_record import AuditedList
from harness.bundle.contents import Contents
from harness.bundle.rows import LISTED_FILES, RowKey
from harness.bundle.rules import tables
from harness.engine.plan import Plan
from harness.evaluation.preflight import read_set_list
from harness.generating.lists import GIVEN_FILES, ListedRow, listed_set
from harness.inputs.data_folder import DataFolder
from harness.inputs.dataset import LocatedRow, UnscoredRow, inspect_rows
from harness.inputs.listed_files import FileRef
from harness.locating.recorded import NOT_FOUND
from harness.progress import Progress


@dataclass
class FreshInputs:
    lists: list[AuditedList]
    faults: list[str]  # How the auditor's list and its files are not those that the bundle was scored on.
    unchecked: list[str] = field(default_factory=list)
    listed: dict[tuple[str | None, str], ListedRow] = field(default_factory=dict)  # By set and ID.
    rows: dict[RowKey, UnscoredRow] = field(default_factory=dict)  # With the list's files, and as yet no audio.


def find_fresh_inputs(bundle: Contents, system: str, request: AuditRequest, progress: Progress) -> FreshInputs:
    """Compares every row's text and files with the bundle's, as any audit does, but looks for no generated audio."""
    lists = find_inputs(bundle, request.data, {}, dict(request.lists))
    found = FreshInputs(lists.lists, lists.faults)
    plan = Plan.recorded_in(bundle.provenance)
    # No tested total rests on a list's further columns, so the bundle's own values stand in for the auditor's.
    columns = {(row.set, row.id): row.columns for row in bundle.rows if row.system == system}
    located = []
    for test_set, list_path in zip(bundle.provenance.sets, lists.list_paths, strict=True):
        kinds_read = plan.files_read(test_set.name) & set(LISTED_FILES)
        for row in _listed_rows(bundle, test_set.name, list_path, request.data, kinds_read):
            found.listed[row.set, row.utterance.id] = row
            files = {"audio": FileRef("", NOT_FOUND)}
            for kind in kinds_read & row.files.keys():
                files[kind] = FileRef(request.data.name_of(row.files[kind]) or row.files[kind].name, row.files[kind])
            own_columns = columns.get((row.set, row.utterance.id))
            for take in range(1, test_set.takes.get(system, 0) + 1):
                located.append(LocatedRow(system, row.utterance, files, test_set.name, take, None, own_columns))
    rows = inspect_rows(located, progress)
    found.rows = {row.key: row for row in rows}
    found.faults += records.unmatched_rows([row for row in bundle.rows if row.system == system], rows)

    for pair in records.pair_rows(bundle, rows).values():
        for ruling in judge_inputs(pair):
            if ruling.meaning is Meaning.FALSE:
                found.faults.append(ruling.text)
            elif ruling.meaning is Meaning.UNCHECKED and ruling.kind in pair.files and ruling.kind != "audio":
                found.unchecked.append(ruling.text)
    return found


def _listed_rows(
    bundle: Contents, set_name: str | None, list_path: Path, data: DataFolder, kinds_read: set[str]
) -> list[ListedRow]:
    provenance = bundle.provenance
    utterances = read_set_list(bundle.manifest, set_name, list_path, tables.PROTOCOLS[provenance.protocol])
    own_folder = data if data.name_of(list_path) is not None else DataFolder.at(list_path.parent)
    rows = listed_set(set_name, utterances, list_path, own_folder, kinds={*GIVEN_FILES, *kinds_read}).rows
    return list(provenance.shard.share_of(rows) if provenance.shard else rows)
