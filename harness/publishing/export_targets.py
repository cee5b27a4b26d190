"""Where an export may be written. Even `--force` replaces only an earlier export that nobody has edited."""

import os
from collections.abc import Iterable
from enum import Enum, auto
from pathlib import Path

from harness.bundle.archive import CHECKSUMS, MOST_BYTES, SIGNATURES, Files, is_litter
from harness.bundle.contents import AUDIT, PROVENANCE
from harness.errors import BadInput
from harness.files import sha256_file
from harness.progress import Progress
from harness.publishing import earlier_exports, seals
from harness.publishing.folders import keep_aside, keep_signed_aside, own_archive, require_apart, zipped
from harness.report.seed_tts_files import RESULT_FILE
from harness.writing import write_atomically, write_new_folder

_SEED_TTS_NAMES = (RESULT_FILE, seals.STATUS_FILE, "excluded.csv")


class Occupant(Enum):
    """What lies where an export is to go."""

    NOTHING = auto()
    OUR_EXPORT = auto()
    EARLIER_EXPORT = auto()  # It has the layout of 0.1 or 0.2, and nothing can show that no word in it was changed.
    USERS_WORK = auto()


def require_outside_bundles(target: Path, bundles: Iterable[Path]) -> None:
    for bundle in bundles:
        require_apart(target, bundle)
    for parent in target.resolve().parents:
        if (parent / CHECKSUMS).is_file() and ((parent / PROVENANCE).is_file() or (parent / AUDIT).is_file()):
            raise BadInput(f"--out {target} would change the bundle {parent}. Choose a place outside it.")


def require_replaceable(target: Path, format: str, force: bool) -> Occupant:
    occupant = _occupant_of(target, format)
    if occupant == Occupant.USERS_WORK:
        raise BadInput(
            f"{target} exists, and is not an export of this kind or has been edited since. "
            "It is never replaced, even with --force. Choose another --out, or remove it."
        )
    if occupant != Occupant.NOTHING and not force:
        raise BadInput(f"{target} exists. Choose another --out, or replace it with --force.")
    return occupant


def _occupant_of(target: Path, format: str) -> Occupant:
    if not target.exists():
        return Occupant.NOTHING
    if format == "seed-tts":
        return _occupant_of_folder(target)
    if not target.is_file() or target.stat().st_size > MOST_BYTES:
        return Occupant.USERS_WORK
    if target.stat().st_size == 0:
        return Occupant.OUR_EXPORT  # As `mktemp` or a shell leaves one. Nothing can be lost.
    if format == "zip":
        return Occupant.OUR_EXPORT if own_archive(target) else Occupant.USERS_WORK
    data = target.read_bytes()
    if data.startswith(b"<!DOCTYPE html>") != (format == "html"):
        return Occupant.USERS_WORK
    if seals.has_intact_seal(data):
        return Occupant.OUR_EXPORT
    has_earlier_layout = earlier_exports.is_earlier_page if format == "html" else earlier_exports.is_earlier_text_export
    return Occupant.EARLIER_EXPORT if not seals.had_a_seal(data) and has_earlier_layout(data) else Occupant.USERS_WORK


def _occupant_of_folder(folder: Path) -> Occupant:
    if not folder.is_dir():
        return Occupant.USERS_WORK
    if not any(folder.iterdir()):
        return Occupant.NOTHING
    files = {}
    for parent, folders, names in os.walk(folder):
        if any(Path(parent, name).is_symlink() for name in (*folders, *names)):
            return Occupant.USERS_WORK
        for path in (Path(parent, name) for name in names if not is_litter(name)):
            if path.name not in _SEED_TTS_NAMES or not path.is_file():
                return Occupant.USERS_WORK
            files[path.relative_to(folder).as_posix()] = path.read_bytes()
    if seals.has_intact_folder_seal(files):
        return Occupant.OUR_EXPORT
    return Occupant.EARLIER_EXPORT if earlier_exports.is_earlier_seed_tts_folder(files) else Occupant.USERS_WORK


def _make_room(target: Path, format: str, force: bool, progress: Progress) -> None:
    if require_replaceable(target, format, force) == Occupant.EARLIER_EXPORT:
        digest = sha256_file(target / seals.STATUS_FILE if target.is_dir() else target)
        aside = keep_aside(target, f"earlier-{digest[:8]}")
        progress.note(f"{target} has no checksum to show that it was never edited, so it is kept as {aside}.")


def write_text_export(text: str, target: Path, format: str, force: bool, progress: Progress) -> None:
    _make_room(target, format, force, progress)
    write_atomically(target, text.encode())


def write_seed_tts_export(files: Files, target: Path, force: bool, progress: Progress) -> None:
    write_new_folder(
        seals.with_folder_seal(files).items(), target, lambda: _make_room(target, "seed-tts", force, progress)
    )


def write_zip_export(files: Files, target: Path, force: bool, progress: Progress) -> None:
    require_replaceable(target, "zip", force)
    there = own_archive(target) or {}
    if any(name.startswith(SIGNATURES) and files.get(name) != data for name, data in there.items()):
        keep_signed_aside(target, sha256_file(target), progress)
    write_atomically(target, zipped(files))
