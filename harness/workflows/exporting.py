"""`export`: files for people, outside a bundle."""

import os
import zipfile
from collections.abc import Sequence
from pathlib import Path

from harness.arguments import Names, PathLike, as_list, as_path
from harness.bundle.archive import CHECKSUMS, SIGNATURES, Files, read_archive
from harness.bundle.contents import AUDIT, PROVENANCE
from harness.errors import BadInput, HarnessError
from harness.files import sha256_file
from harness.inputs.data_folder import DataFolder, absolute
from harness.locating.evaluation import parse_systems
from harness.progress import QUIET, Progress
from harness.publishing.bundles import Bundle, BundleLike, load
from harness.publishing.folders import keep_aside, require_apart, zipped
from harness.publishing.soundness import require_sound
from harness.report import exports
from harness.report.page import render_report
from harness.report.paper_table import paper_tables
from harness.report.published import quoted_rows
from harness.report.report_audio import report_audio
from harness.report.seed_tts_files import seed_tts_files
from harness.writing import write_atomically, write_empty_folder

_SUFFIXES = {
    "markdown": (".md", ".markdown", ".txt"),
    "latex": (".tex",),
    "csv": (".csv",),
    "rows-csv": (".csv",),
    "methods": (".txt", ".md", ".tex"),
    "zip": (".zip",),
    "html": (".html", ".htm"),
    "seed-tts": ("-seed-tts",),
}
_TEXT_FORMATS = ("markdown", "latex", "csv", "rows-csv", "methods")
_OUR_BEGINNINGS = (b"| System |", b"| At 0 |", exports.LATEX_START.encode(), b"system,", b"We measured ")
_MOST_DIGITS = 9


def export(
    bundle: BundleLike | Sequence[BundleLike],
    format: str,
    out: PathLike | None = None,
    *,
    data: PathLike | None = None,
    systems: Names = (),
    digits: int | None = None,
    with_published: bool = False,
    quote: Names = (),
    force: bool = False,
    progress: Progress = QUIET,
) -> str | Path:
    """Returns the path that was written or, for a text format with no `out`, the text."""
    if format not in _SUFFIXES:
        raise BadInput(f"--format {format}: give one of {', '.join(_SUFFIXES)}.")
    given = [bundle] if isinstance(bundle, str) or not isinstance(bundle, Sequence) else list(bundle)
    if not given or (len(given) > 1 and format not in _TEXT_FORMATS):
        raise BadInput(f"--format {format} takes one bundle. These take several: {', '.join(_TEXT_FORMATS)}.")
    if format not in ("markdown", "latex") and (digits is not None or with_published or quote):
        raise BadInput("--digits, --with-published and --quote are for the formats markdown and latex.")
    if out is None and format in _TEXT_FORMATS:
        return _text(given, format, digits, with_published, as_list(quote))
    target = _target(given, format, out)
    if format == "seed-tts":
        write_empty_folder(seed_tts_files(load(given[0])).items(), target)
        return target
    _require_replaceable(target, format, force)
    if format == "zip":
        files = _sound_files(given[0])
        if target.exists() and _has_other_signatures(target, files):
            keep_aside(target, sha256_file(target), progress)
        write_atomically(target, zipped(files))
    elif format == "html":
        loaded, folders = load(given[0]), parse_systems(as_list(systems), folder_is_optional=True)
        clips = report_audio(loaded, DataFolder.at(data or "."), folders, progress) if data or folders else {}
        write_atomically(target, render_report(loaded, {"bundle_id": loaded.id, **clips}))
    else:
        write_atomically(target, _text(given, format, digits, with_published, as_list(quote)).encode())
    return target


def _text(given: Sequence[BundleLike], format: str, digits: int | None, with_published: bool, quote: list[str]) -> str:
    if digits is not None and not 0 <= digits <= _MOST_DIGITS:
        raise BadInput(f"--digits {digits}: give a number of decimals from 0 to {_MOST_DIGITS}.")
    by_id, by_name = dict[str, Bundle](), dict[str, Bundle]()
    for each in given:
        loaded = load(each)
        if by_id.setdefault(loaded.id, loaded) is loaded:
            name = loaded.id[:8] if isinstance(each, Bundle) else absolute(each).name.removesuffix(".zip")
            by_name[f"{name} {loaded.id[:8]}" if name in by_name else name] = loaded
    if format in ("csv", "rows-csv", "methods"):
        return {"csv": exports.totals_csv, "rows-csv": exports.rows_csv, "methods": exports.methods}[format](by_id)
    tables = paper_tables(by_name, digits, quoted_rows(quote) if with_published or quote else ())
    if (with_published or quote) and not any(line.kind == "quoted" for line in tables[0].lines):
        raise BadInput("There are no such published figures for these lists. They ship for the Seed-TTS test sets.")
    return exports.markdown(tables, by_id) if format == "markdown" else exports.latex(tables, by_id)


def _target(given: Sequence[BundleLike], format: str, out: PathLike | None) -> Path:
    if out is not None:
        target = as_path(out, "--out")
    else:
        source = absolute(as_path(given[0], "Without `out`, the bundle"))
        target = source.with_name(source.name.removesuffix(".zip") + _SUFFIXES[format][0])
    for each in given:
        if not isinstance(each, Bundle):
            require_apart(target, Path(each))
    for parent in target.resolve().parents:
        if (parent / CHECKSUMS).is_file() and ((parent / PROVENANCE).is_file() or (parent / AUDIT).is_file()):
            raise BadInput(f"--out {target} would change the bundle {parent}. Choose a place outside it.")
    return target


def _require_replaceable(target: Path, format: str, force: bool) -> None:
    """Even `force` replaces only a file of this kind, so that a slip in --out cannot cost a key or a recording."""
    if not os.path.lexists(target):
        return
    if target.is_file():
        with target.open("rb") as stream:
            start = stream.read(4096)
        is_of_this_kind = not start or start.startswith(_OUR_BEGINNINGS) or target.resolve().suffix in _SUFFIXES[format]
        if b"PRIVATE KEY" in start or not is_of_this_kind:
            raise BadInput(f"{target} exists and is no earlier export, so it is never replaced. Choose another --out.")
    if not force:
        raise BadInput(f"{target} exists. Choose another --out, or replace it with --force.")


def _sound_files(bundle: BundleLike) -> Files:
    """Of a bundle or an audit record."""
    if isinstance(bundle, Bundle):
        return bundle.files
    archive = read_archive(as_path(bundle, "The bundle"))
    require_sound(archive, bundle)
    return archive.files


def _has_other_signatures(target: Path, files: Files) -> bool:
    try:
        there = read_archive(target).files
    except HarnessError:
        return zipfile.is_zipfile(target)  # Some other zip, which may be as hard to get back.
    return any(name.startswith(SIGNATURES) and files.get(name) != data for name, data in there.items())
