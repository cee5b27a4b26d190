"""Writing a bundle or an audit record, as a folder or a zip."""

import io
import os
import stat
import zipfile
from pathlib import Path

from harness.bundle import contents
from harness.bundle.archive import CHECKSUMS, SIGNATURES, Files, is_litter
from harness.errors import BadInput
from harness.files import format_checksums, sha256_bytes, sha256_file
from harness.progress import QUIET, Progress
from harness.writing import require_writable, write_new_folder

_ZIP_FOLDER = "bundle/"
_OURS = {
    *(contents.MANIFEST, contents.ROWS, contents.RATINGS, contents.RESULTS, contents.PROVENANCE, contents.REPORT),
    *(contents.AUDIT, CHECKSUMS, SIGNATURES.rstrip("/")),
}


def sealed(files: Files) -> dict[str, bytes]:
    """The files with their `SHA256SUMS`."""
    return {**files, CHECKSUMS: format_checksums({name: sha256_bytes(data) for name, data in files.items()}).encode()}


def zipped(files: Files) -> bytes:
    """The same bytes every time: fixed order, dates and modes, and no compression, which varies by zlib version."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            member = zipfile.ZipInfo(_ZIP_FOLDER + name)
            member.create_system, member.external_attr = 3, (stat.S_IFREG | 0o644) << 16
            archive.writestr(member, files[name])
    return buffer.getvalue()


def require_free(folder: Path, force: bool) -> None:
    """Even `force` replaces only what this tool wrote, so that a slip in --out cannot delete a user's data."""
    require_writable(folder)
    if not os.path.lexists(folder) or (folder.is_dir() and not any(folder.iterdir())):
        return
    is_bundle = (folder / CHECKSUMS).is_file()
    if not is_bundle or any(path.name not in _OURS and not is_litter(path.name) for path in folder.iterdir()):
        raise BadInput(f"{folder} exists and holds other things than a bundle. Choose another --out.")
    if not force:
        raise BadInput(f"{folder} exists. Choose another --out, or replace it with --force.")


def require_apart(out: Path, bundle: Path) -> None:
    """By where links lead."""
    if out.resolve().is_relative_to(bundle.resolve()) or bundle.resolve().is_relative_to(out.resolve()):
        raise BadInput(f"--out {out} would change {bundle}. Choose a place outside it.")


def keep_aside(path: Path, digest: str, progress: Progress) -> None:
    """Other people's signatures cannot be made again."""
    path = path.resolve()
    stem, suffix = (path.name, "") if path.is_dir() else (path.stem, path.suffix)
    aside, number = path.with_name(f"{stem}.signed-{digest[:8]}{suffix}"), 1
    while os.path.lexists(aside):
        number += 1
        aside = path.with_name(f"{stem}.signed-{digest[:8]}-{number}{suffix}")
    path.rename(aside)
    progress.note(f"What was at {path} is signed, so it is kept as {aside}.")


def write_folder(files: Files, folder: Path, force: bool, progress: Progress = QUIET) -> None:
    def make_room() -> None:
        require_free(folder, force)
        if any(not is_litter(path.name) for path in folder.glob(f"{SIGNATURES}*")):
            keep_aside(folder, sha256_file(folder / CHECKSUMS), progress)

    require_free(folder, force)
    write_new_folder(sorted(files.items(), key=lambda file: file[0] == CHECKSUMS), folder, make_room)
