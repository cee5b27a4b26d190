"""A bundle's or an audit record's files, in a folder or a zip. What is read here comes from a stranger."""

import os
import stat
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from harness.errors import BadInput, CheckFailed
from harness.files import decode_text, format_checksums, parse_checksums, sha256_bytes

CHECKSUMS = "SHA256SUMS"
SIGNATURES = "signatures/"
MOST_FILES = 200
MOST_BYTES = 2**31

Files = Mapping[str, bytes]


@dataclass(frozen=True)
class Archive:
    files: Files
    skipped: list[str]  # What a desktop or a notebook left there. It is never read.
    folder: str  # Where the files lie inside the path that was given: nothing, or one folder with its slash.


def id_of(files: Files) -> str:
    return sha256_bytes(files[CHECKSUMS])


def covered(files: Files) -> dict[str, bytes]:
    """The files that the checksums must cover."""
    return {name: data for name, data in files.items() if name != CHECKSUMS and not name.startswith(SIGNATURES)}


def checksum_faults(files: Files) -> list[str]:
    if CHECKSUMS not in files:
        inner = tuple(name.removesuffix(CHECKSUMS) for name in files if name.endswith(f"/{CHECKSUMS}"))
        beside = [f"{name}: added beside {inner[0]}" for name in files if inner and not name.startswith(inner)]
        return beside or [f"{CHECKSUMS}: removed"]
    try:
        listed = parse_checksums(decode_text(files[CHECKSUMS], CHECKSUMS), CHECKSUMS)
    except BadInput as error:
        return [str(error)]
    found, faults = covered(files), []
    for name in sorted(listed.keys() | found.keys()):
        if name not in listed or name not in found:
            faults.append(f"{name}: {'added' if name in found else 'removed'}")
        elif sha256_bytes(found[name]) != listed[name]:
            faults.append(_changed(name, found[name], listed[name]))
    if format_checksums(listed).encode() != files[CHECKSUMS]:
        faults.append(_changed(CHECKSUMS, files[CHECKSUMS], sha256_bytes(format_checksums(listed).encode())))
    return faults


def _changed(name: str, data: bytes, expected: str) -> str:
    unix = data.replace(b"\r\n", b"\n")
    if expected in (sha256_bytes(unix), sha256_bytes(unix.replace(b"\n", b"\r\n"))):
        return f"{name}: changed, but only in its line ends, as git does. Get the zip, or check out with `* -text`"
    return f"{name}: changed"


def is_litter(name: str) -> bool:
    return any(part in (".DS_Store", ".ipynb_checkpoints") or part.startswith("._") for part in name.split("/"))


def read_archive(path: Path) -> Archive:
    """Goes down one folder, as Explorer unpacks a zip, if nothing lies beside that folder."""
    if not path.exists():
        raise BadInput(f"{path}: no such bundle. Give a bundle's folder or zip.")
    files, skipped = _read_folder(path) if path.is_dir() else _read_zip(path)
    tops = {name.partition("/")[0] for name in files}
    folder = f"{tops.pop()}/" if len(tops) == 1 and all("/" in name for name in files) else ""
    if folder in ("/", "../"):
        folder = ""
    if not any(name.rpartition("/")[2] in (CHECKSUMS, "rows.jsonl", "audit.json") for name in files):
        raise BadInput(f"{path}: not a bundle, since it has no {CHECKSUMS}. Give a bundle's folder or zip.")
    if path.is_dir() and not {f"{folder}{name}" for name in (CHECKSUMS, "rows.jsonl", "audit.json")} & files.keys():
        raise BadInput(f"{path}: not a bundle, though one lies inside it. Give that folder.")
    return Archive({name.removeprefix(folder): data for name, data in files.items()}, sorted(skipped), folder)


def _within_limits(path: Path, count: int, size: int) -> None:
    if count > MOST_FILES or size > MOST_BYTES:
        raise BadInput(f"{path}: past a bundle's limits of {MOST_FILES} files and {MOST_BYTES // 2**30} GiB.")


def _entries(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        yield from (Path(parent, name) for name in (*folders, *names))
        folders[:] = [name for name in folders if not is_litter(name)]


def _read_folder(folder: Path) -> tuple[dict[str, bytes], list[str]]:
    paths, skipped, size = {}, [], 0
    for count, path in enumerate(_entries(folder), 1):
        name, status = path.relative_to(folder).as_posix(), path.lstat()
        if is_litter(name):
            skipped.append(name)
        elif stat.S_ISREG(status.st_mode):
            paths[name] = path
            size += status.st_size
        elif not stat.S_ISDIR(status.st_mode):
            raise CheckFailed(f"{path}: a link or a special file, which a bundle never holds.")
        _within_limits(folder, count, size)
    return {name: path.read_bytes() for name, path in paths.items()}, skipped


def _read_zip(path: Path) -> tuple[dict[str, bytes], list[str]]:
    """Nothing is unpacked to disk, so a member's name is only ever a label."""
    if not path.is_file():
        raise BadInput(f"{path}: not a bundle. Give a bundle's folder or zip.")
    _within_limits(path, 0, path.stat().st_size)
    files, skipped = {}, []
    try:
        with zipfile.ZipFile(path) as archive:
            _within_limits(path, len(archive.infolist()), sum(member.file_size for member in archive.infolist()))
            for member in archive.infolist():
                if member.is_dir():
                    continue
                if is_litter(member.filename) and ".." not in member.filename.split("/"):
                    skipped.append(member.filename)
                    continue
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
    return files, skipped
