"""A bundle's or an audit record's files, in a folder or a zip. What is read here comes from a stranger."""

import io
import os
import stat
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from harness.errors import BadInput, CheckFailed
from harness.files import format_checksums, require_writable, sha256_bytes, write_new_folder

CHECKSUMS = "SHA256SUMS"
SIGNATURES = "signatures/"
MOST_FILES = 200
MOST_BYTES = 2**31

_ZIP_FOLDER = "bundle/"

Files = Mapping[str, bytes]


def sealed(files: Files) -> dict[str, bytes]:
    """The files with their `SHA256SUMS`."""
    return {**files, CHECKSUMS: format_checksums({name: sha256_bytes(data) for name, data in files.items()}).encode()}


def id_of(files: Files) -> str:
    return sha256_bytes(files[CHECKSUMS])


def read_files(path: Path) -> dict[str, bytes]:
    if not path.exists():
        raise BadInput(f"{path}: no such bundle. Give a bundle's folder or zip.")
    files = _read_folder(path) if path.is_dir() else _read_zip(path)
    if not {CHECKSUMS, "rows.jsonl", "results.json", "audit.json"} & files.keys():
        raise BadInput(f"{path}: not a bundle, since it has no {CHECKSUMS}. Give a bundle's folder or zip.")
    return files


def _within_limits(path: Path, count: int, size: int) -> None:
    if count > MOST_FILES or size > MOST_BYTES:
        raise BadInput(f"{path}: past a bundle's limits of {MOST_FILES} files and {MOST_BYTES // 2**30} GiB.")


def _entries(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        yield from (Path(parent, name) for name in (*folders, *names))


def _read_folder(folder: Path) -> dict[str, bytes]:
    paths, size = [], 0
    for count, path in enumerate(_entries(folder), 1):
        status = path.lstat()
        if stat.S_ISREG(status.st_mode):
            paths.append(path)
            size += status.st_size
        elif not stat.S_ISDIR(status.st_mode):
            raise CheckFailed(f"{path}: a link or a special file, which a bundle never holds.")
        _within_limits(folder, count, size)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _read_zip(path: Path) -> dict[str, bytes]:
    """Nothing is unpacked to disk, so a member's name is only ever a label."""
    if not path.is_file():
        raise BadInput(f"{path}: not a bundle. Give a bundle's folder or zip.")
    _within_limits(path, 0, path.stat().st_size)
    files = {}
    try:
        with zipfile.ZipFile(path) as archive:
            _within_limits(path, len(archive.infolist()), sum(member.file_size for member in archive.infolist()))
            for member in (member for member in archive.infolist() if not member.is_dir()):
                if member.filename in files or stat.S_ISLNK(member.external_attr >> 16):
                    raise CheckFailed(f"{path}: {member.filename} is a link or is there twice.")
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # Others unpack unbounded.
                    raise BadInput(f"{path}: {member.filename} is not stored or deflated. Zip it the usual way.")
                with archive.open(member) as stream:
                    files[member.filename] = stream.read(member.file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, NotImplementedError) as error:
        if not zipfile.is_zipfile(path):
            raise BadInput(f"{path}: not a whole zip file. Give a bundle's folder or zip.") from None
        raise CheckFailed(f"{path}: the zip is damaged ({error}). Get another copy.") from None
    files = {name: data for name, data in files.items() if not name.startswith("__MACOSX/")}  # Finder's own notes.
    top = next((name.removesuffix(CHECKSUMS) for name in sorted(files, key=len) if name.endswith(CHECKSUMS)), "")
    if top.count("/") != 1 or not top.endswith("/") or top in ("/", "../"):
        return files
    return {name.removeprefix(top) if name.startswith(top) else f"../{name}": data for name, data in files.items()}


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
    ours = {"manifest.yaml", "rows.jsonl", "ratings.jsonl", "results.json", "provenance.json", "report.html"}
    ours |= {"audit.json", CHECKSUMS, SIGNATURES.rstrip("/"), ".DS_Store"}
    if not (folder / CHECKSUMS).is_file() or any(path.name not in ours for path in folder.iterdir()):
        raise BadInput(f"{folder} exists and holds other things than a bundle. Choose another --out.")
    if not force:
        raise BadInput(f"{folder} exists. Choose another --out, or replace it with --force.")


def write_folder(files: Files, folder: Path, force: bool) -> None:
    checksums_last = sorted(files.items(), key=lambda file: file[0] == CHECKSUMS)
    write_new_folder(checksums_last, folder, lambda: require_free(folder, force))
