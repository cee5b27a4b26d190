"""`export` and `listen`: files for people, outside a bundle."""

import base64
import os
import posixpath
from collections.abc import Callable, Iterable
from pathlib import Path

from harness.bundle.archive import read_files, zipped
from harness.bundle.contents import Contents
from harness.errors import BadInput, CheckFailed, listing
from harness.files import write_atomically, write_new_folder
from harness.inputs.data_folder import DataFolder, absolute
from harness.inputs.dataset import inspect_items
from harness.inputs.input_files import AUDIO_KINDS, inspect_file
from harness.progress import QUIET, Progress
from harness.report import exports
from harness.report.listening import PAGE, listening_files, make_trials
from harness.report.page import render_report
from harness.report.seed_tts_files import seed_tts_files
from harness.rows import Row
from harness.workflows.bundles import load
from harness.workflows.request import PathLike, Selection, open_source
from harness.workflows.survey import survey
from harness.workflows.verifying import verify_files

_TEXT_FORMATS: dict[str, Callable[[Contents, str], str]] = {
    "markdown": exports.markdown,
    "latex": exports.latex,
    "csv": exports.totals_csv,
    "rows-csv": exports.rows_csv,
    "methods": exports.methods,
}
_FILE_FORMATS = {"zip": ".zip", "html": ".html", "seed-tts": "-seed-tts"}  # With the ending of the default name.
_MEDIA_TYPES = {".flac": "audio/flac", ".mp3": "audio/mpeg", ".ogg": "audio/ogg"}


def export(
    bundle: PathLike, format: str, out: PathLike | None = None, *, data: PathLike | None = None, force: bool = False
) -> str | Path:
    """Returns the path that was written or, for a text format with no `out`, the text."""
    if format not in (formats := [*_TEXT_FORMATS, *_FILE_FORMATS]):
        raise BadInput(f"--format {format}: give one of {', '.join(formats)}.")
    source = absolute(bundle)
    if out is None and format in _TEXT_FORMATS:
        loaded = load(bundle)
        return _TEXT_FORMATS[format](loaded, loaded.id)
    target = (
        Path(out) if out is not None else source.with_name(source.name.removesuffix(".zip") + _FILE_FORMATS[format])
    )
    if target.resolve().is_relative_to(source.resolve()):
        raise BadInput(f"{target} would change the bundle. Choose an --out outside it.")
    if format == "seed-tts":
        _write_folder(seed_tts_files(load(bundle)).items(), target)
        return target
    if os.path.lexists(target) and not force:
        raise BadInput(f"{target} exists. Choose another --out, or replace it with --force.")
    if format == "zip":
        files = read_files(Path(bundle))
        verify_files(files)[0].require_passed(bundle)
        write_atomically(target, zipped(files))
    elif format == "html":
        if data is None:
            raise BadInput("--format html needs --data, the folder with the audio. The bundle's report.html has none.")
        folder = DataFolder.at(Path(data))
        write_atomically(target, render_report(load(bundle), lambda row: _players(row, folder)).encode())
    else:
        write_atomically(target, str(export(bundle, format)).encode())
    return target


def _write_folder(files: Iterable[tuple[str, bytes]], folder: Path) -> None:
    def require_empty() -> None:
        if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
            raise BadInput(f"{folder} exists. Choose another --out, or remove it.")

    write_new_folder(files, folder, require_empty)


def _players(row: Row, data: DataFolder) -> dict[str, str]:
    """Only audio that lies in the data folder and has the recorded hash goes into the page."""
    players = {}
    for kind, recorded in row.inputs.items():
        if kind in AUDIO_KINDS and recorded.sha256:
            location = data.locate(recorded.path)
            file = inspect_file(recorded.path, location) if data.name_of(location) else None
            if file is None or file.sha256 != recorded.sha256:
                raise CheckFailed(f"{location} is missing or is not the file that was scored. Check --data.")
            if not file.fault:
                kind = _MEDIA_TYPES.get(posixpath.splitext(recorded.path)[1].lower(), "audio/wav")
                players[kind] = f"data:{kind};base64,{base64.b64encode(file.read()).decode()}"
    return players


def listen(
    manifest: PathLike, out: PathLike, *, data: PathLike | None = None, seed: int = 0, progress: Progress = QUIET
) -> Path:
    """Write a blind A/B listening test of a manifest's systems into a folder. Returns the page's path."""
    source = open_source(manifest, data)
    found = survey(source, Selection(), progress, every_slot=True)
    trials, left_out = make_trials(inspect_items(found.located, source.data, progress), seed)
    if left_out:
        progress.note(f"These clips are left out of the test:{listing(left_out, 10)}")
    if not trials:
        raise BadInput(f"{manifest} gives no pair to compare. It needs two systems with different, readable clips.")
    page, clips = listening_files(trials)
    _write_folder(
        ((name, clips[name].read() if name in clips else page.encode()) for name in (*clips, PAGE)), Path(out)
    )
    return Path(out) / PAGE
