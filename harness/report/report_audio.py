"""The audio that a copy of the report holds."""

import base64
from collections.abc import Mapping, Sequence

from harness.arguments import Names
from harness.bundle.contents import Contents
from harness.bundle.rows import Row, grouped
from harness.errors import CheckFailed
from harness.inputs.data_folder import DataFolder
from harness.inputs.input_files import AUDIO_KINDS, InputFile, inspect_file
from harness.inputs.playable import playable
from harness.locating.recorded import NOT_FOUND, RecordedFiles, require_systems
from harness.progress import Progress

_MOST_AUDIO_BYTES = 48 * 2**20


def worst_first(rows: Sequence[Row], bundle: Contents) -> list[Row]:
    """Each system's worst row by each metric, then its second worst, and so on, as the page's orders.js ranks them."""
    ranks = {row.key: len(rows) for row in rows}
    for metric, scale in bundle.provenance.scales.items():
        if scale.better is None:
            continue
        is_lower_better = scale.better == "lower"
        for own in grouped(rows, lambda row: row.system).values():
            scored = [row for row in own if metric in row.scores]
            scored.sort(key=lambda row: row.scores[metric], reverse=is_lower_better)
            for rank, row in enumerate(scored):
                if is_lower_better and row.scores[metric] == 0:
                    break
                ranks[row.key] = min(ranks[row.key], rank)
    return sorted(rows, key=lambda row: ranks[row.key])


def report_audio(
    bundle: Contents, data: DataFolder, folders: Mapping[str, Names], progress: Progress
) -> dict[str, object]:
    """As many rows' audio as a page can hold. Only audio that has the recorded hash goes into it."""
    require_systems(bundle, list(folders))
    files = RecordedFiles(bundle, data, folders)
    rows = [row for row in bundle.rows if not folders or row.system in folders]

    def file_of(row: Row, kind: str) -> InputFile:
        recorded = row.inputs[kind]
        if kind == "audio" and not row.recording:
            path = files.audio_file(row)
        else:
            path = files.file_inside_list(row.set, recorded) or files.listed_file(recorded) or NOT_FOUND
        file = inspect_file(recorded.path, path)
        if not file.is_recorded_as(recorded):
            name = path if file.sha256 else recorded.path
            raise CheckFailed(f"{name} is missing or is not the file that was scored. Check --data and --system.")
        return file

    numbers = {row.key: number for number, row in enumerate(bundle.rows)}
    clips, by_row, size = dict[str, str](), dict[int, dict[str, str]](), 0
    for row in worst_first(rows, bundle):
        if size > _MOST_AUDIO_BYTES:
            progress.note(f"The page holds the audio of the worst {len(by_row):,} of {len(rows):,} rows.")
            break
        by_row[numbers[row.key]] = {}
        for kind in (kind for kind in AUDIO_KINDS if row.sha256_of(kind)):
            digest = row.sha256_of(kind) or ""
            if digest not in clips and not (file := file_of(row, kind)).fault:
                clips[digest] = base64.b64encode(playable(file)).decode()
                size += len(clips[digest])
            if digest in clips:
                by_row[numbers[row.key]][kind] = digest
    return {"clips": clips, "rows": by_row}
