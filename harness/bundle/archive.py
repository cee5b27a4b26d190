"""A bundle's or an audit record's files, in a folder or a zip. What is read here comes from a stranger."""

import os
import stat
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from harness.errors import BadInput, CheckFailed
from harness.files import decode_text, format_checksums, hashes_with_any_line_ends, parse_checksums, sha256_bytes

CHECKSUMS = "SHA256SUMS"
SIGNATURES = "signatures/"
MOST_FILES = 200
MOST_BYTES = 2**31

_MARKS_OF_A_BUNDLE = (CHECKSUMS, "rows.jsonl", "audit.json")
_ERRORS_OF_A_DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, NotImplementedError)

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
    """A line for each file that was changed, added or removed since `SHA256SUMS` was written."""
    if CHECKSUMS not in files:
        return _files_beside_a_bundle(files) or [f"{CHECKSUMS}: removed"]
    try:
        listed = parse_checksums(decode_text(files[CHECKSUMS], CHECKSUMS), CHECKSUMS)
    except BadInput as error:
        return [str(error)]

    found = covered(files)
    faults = []
    for name in sorted(listed.keys() | found.keys()):
        if name not in listed:
            faults.append(f"{name}: added")
        elif name not in found:
            faults.append(f"{name}: removed")
        elif sha256_bytes(found[name]) != listed[name]:
            faults.append(_changed(name, found[name], listed[name]))

    # The bundle ID is this file's hash, so there must be only one way to write it.
    as_we_write_it = format_checksums(listed).encode()
    if files[CHECKSUMS] != as_we_write_it:
        faults.append(_changed(CHECKSUMS, files[CHECKSUMS], sha256_bytes(as_we_write_it)))
    return faults


def _files_beside_a_bundle(files: Files) -> list[str]:
    """In a zip whose bundle lies in a folder, the files that were added outside that folder."""
    folders = tuple(name.removesuffix(CHECKSUMS) for name in files if name.endswith(f"/{CHECKSUMS}"))
    if not folders:
        return []
    return [f"{name}: added beside {folders[0]}" for name in files if not name.startswith(folders)]


def _changed(name: str, data: bytes, expected_sha256: str) -> str:
    if expected_sha256 in hashes_with_any_line_ends(data):
        return f"{name}: changed, but only in its line ends, as git does. Get the zip, or check out with `* -text`"
    return f"{name}: changed"


def is_litter(name: str) -> bool:
    """Whether a desktop or a notebook left this file or folder."""
    return any(part in (".DS_Store", ".ipynb_checkpoints") or part.startswith("._") for part in name.split("/"))


def read_archive(path: Path) -> Archive:
    if not path.exists():
        raise BadInput(f"{path}: no such bundle. Give a bundle's folder or zip.")
    files, skipped = _read_folder(path) if path.is_dir() else _read_zip(path)
    folder = _lone_folder(files)
    inside = {name.removeprefix(folder): data for name, data in files.items()}

    is_marked_somewhere = any(name.rpartition("/")[2] in _MARKS_OF_A_BUNDLE for name in inside)
    is_marked_at_the_top = any(name in inside for name in _MARKS_OF_A_BUNDLE)
    if not is_marked_somewhere:
        raise BadInput(f"{path}: not a bundle, since it has no {CHECKSUMS}. Give a bundle's folder or zip.")
    if path.is_dir() and not is_marked_at_the_top:
        raise BadInput(f"{path}: not a bundle, though one lies inside it. Give that folder.")
    return Archive(inside, sorted(skipped), folder)


def _lone_folder(files: Files) -> str:
    """The one folder that holds every file, with its slash, as in our zips and as Explorer unpacks them. Else ""."""
    if not all("/" in name for name in files):
        return ""
    folders = {name.partition("/")[0] for name in files}
    if len(folders) != 1 or folders <= {"", ".."}:
        return ""
    return f"{folders.pop()}/"


def _require_within_limits(path: Path, count: int, size: int) -> None:
    if count > MOST_FILES or size > MOST_BYTES:
        raise BadInput(f"{path}: past a bundle's limits of {MOST_FILES} files and {MOST_BYTES // 2**30} GiB.")


def _entries(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        yield from (Path(parent, name) for name in (*folders, *names))
        folders[:] = [name for name in folders if not is_litter(name)]


def _read_folder(folder: Path) -> tuple[dict[str, bytes], list[str]]:
    paths = {}
    skipped = []
    size = 0
    for count, path in enumerate(_entries(folder), 1):
        name = path.relative_to(folder).as_posix()
        status = path.lstat()
        if is_litter(name):
            skipped.append(name)
        elif stat.S_ISREG(status.st_mode):
            paths[name] = path
            size += status.st_size
        elif not stat.S_ISDIR(status.st_mode):
            raise CheckFailed(f"{path}: a link or a special file, which a bundle never holds.")
        _require_within_limits(folder, count, size)
    return {name: path.read_bytes() for name, path in paths.items()}, skipped


def _read_zip(path: Path) -> tuple[dict[str, bytes], list[str]]:
    """Nothing is unpacked to disk, so a member's name is only ever a label."""
    if not path.is_file():
        raise BadInput(f"{path}: not a bundle. Give a bundle's folder or zip.")
    _require_within_limits(path, 0, path.stat().st_size)
    try:
        with zipfile.ZipFile(path) as archive:
            return _read_members(archive, path)
    except _ERRORS_OF_A_DAMAGED_ZIP as error:
        if not zipfile.is_zipfile(path):
            raise BadInput(f"{path}: not a whole zip file. Give a bundle's folder or zip.") from None
        raise CheckFailed(f"{path}: the zip is damaged ({error}). Get another copy.") from None


def _read_members(archive: zipfile.ZipFile, path: Path) -> tuple[dict[str, bytes], list[str]]:
    members = archive.infolist()
    _require_within_limits(path, len(members), sum(member.file_size for member in members))
    files: dict[str, bytes] = {}
    skipped = []
    for member in members:
        name = member.filename
        leads_outside = ".." in name.split("/")
        is_link = stat.S_ISLNK(member.external_attr >> 16)
        if member.is_dir():
            continue
        if is_litter(name) and not leads_outside:
            skipped.append(name)
            continue
        if is_link or name in files:
            raise CheckFailed(f"{path}: {name} is a link or is there twice.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # Others unpack without a bound.
            raise BadInput(f"{path}: {name} is not stored or deflated. Zip it the usual way.")
        with archive.open(member) as stream:
            files[name] = stream.read(member.file_size)
    return files, skipped
