"""Writing a bundle or an audit record, as a folder or a zip."""

import io
import os
import stat
import zipfile
from pathlib import Path

from harness.bundle import contents
from harness.bundle.archive import CHECKSUMS, SIGNATURES, Files, covered, is_litter, read_archive
from harness.errors import BadInput, HarnessError
from harness.files import decode_text, format_checksums, parse_checksums, sha256_bytes, sha256_file
from harness.progress import QUIET, Progress
from harness.writing import require_writable, write_new_folder

_ZIP_FOLDER = "bundle/"
_COVERED_FILES = {*contents.BUNDLE_FILES, contents.AUDIT}


def sealed(files: Files) -> dict[str, bytes]:
    """The files with their `SHA256SUMS`."""
    return {**files, CHECKSUMS: format_checksums({name: sha256_bytes(data) for name, data in files.items()}).encode()}


def zipped(files: Files) -> bytes:
    """With a fixed order, dates and modes. Its bytes may vary with zlib's version; the bundle's ID does not."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            member = zipfile.ZipInfo(_ZIP_FOLDER + name)
            member.create_system, member.external_attr = 3, (stat.S_IFREG | 0o644) << 16
            archive.writestr(member, files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def own_archive(path: Path) -> Files | None:
    """The files of the bundle or audit record in this folder or zip, if it holds nothing else and none was edited.

    A file may have been deleted, since that leaves none of the user's work in it.
    """
    try:
        archive = read_archive(path)
        listed = parse_checksums(decode_text(archive.files.get(CHECKSUMS, b""), CHECKSUMS), CHECKSUMS)
    except HarnessError:
        return None
    files = covered(archive.files)
    lies_one_folder_down = path.is_dir() and bool(archive.folder)
    if lies_one_folder_down or not files.keys() <= _COVERED_FILES:
        return None
    if any(sha256_bytes(data) != listed.get(name) for name, data in files.items()):
        return None
    # Other tools use these names too, but only our records give the hash of the code that wrote them.
    record = files.get(contents.PROVENANCE) or files.get(contents.AUDIT, b"")
    return archive.files if b'"harness"' in record and b'"code_sha256"' in record else None


def require_free(folder: Path, force: bool) -> None:
    """Even `force` replaces only what this tool wrote, so that a slip in --out cannot delete a user's data."""
    require_writable(folder)
    if not os.path.lexists(folder) or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not folder.is_dir() or own_archive(folder) is None:
        raise BadInput(
            f"{folder} exists and holds other things than a bundle, or a bundle that was edited. "
            "It is never replaced, even with --force. Choose another --out, or remove it."
        )
    if not force:
        raise BadInput(f"{folder} exists. Choose another --out, or replace it with --force.")


def require_apart(out: Path, bundle: Path) -> None:
    """By where links lead."""
    if out.resolve().is_relative_to(bundle.resolve()) or bundle.resolve().is_relative_to(out.resolve()):
        raise BadInput(f"--out {out} would change {bundle}. Choose a place outside it.")


def keep_aside(path: Path, label: str) -> Path:
    """Renames a file or folder that is about to be replaced, and returns its new path."""
    path = path.resolve()
    stem, suffix = (path.name, "") if path.is_dir() else (path.stem, path.suffix)
    aside = path.with_name(f"{stem}.{label}{suffix}")
    number = 1
    while os.path.lexists(aside):
        number += 1
        aside = path.with_name(f"{stem}.{label}-{number}{suffix}")
    return path.rename(aside)


def keep_signed_aside(path: Path, digest: str, progress: Progress) -> None:
    """Other people's signatures cannot be made again."""
    aside = keep_aside(path, f"signed-{digest[:8]}")
    progress.note(f"What was at {path} is signed, so it is kept as {aside}.")


def write_folder(files: Files, folder: Path, force: bool, progress: Progress = QUIET) -> None:
    def make_room() -> None:
        require_free(folder, force)
        if any(not is_litter(path.name) for path in folder.glob(f"{SIGNATURES}*")):
            keep_signed_aside(folder, sha256_file(folder / CHECKSUMS), progress)

    require_free(folder, force)
    write_new_folder(sorted(files.items(), key=lambda file: file[0] == CHECKSUMS), folder, make_room)
