"""Writing files and folders so that each is whole or absent."""

import os
import secrets
import shutil
import stat
from collections.abc import Callable, Iterable
from pathlib import Path

from harness.errors import BadInput


def _scratch_beside(path: Path) -> Path:
    """A hidden, unused name on the same file system, so that a rename can finish the write."""
    return path.with_name(f"._{path.name}.{secrets.token_hex(4)}.partial")  # `verify` passes over a leftover `._*`.


def write_atomically(path: Path, data: bytes, *, mode: int = 0o666, replace: bool = True, sync: bool = True) -> None:
    """A link is written through, and a file that is replaced keeps its mode.

    Without `sync` it is much quicker, and a power cut may spoil the file.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = _scratch_beside(path)
    try:
        with open(scratch, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            stream.write(data)
            stream.flush()
            if sync:
                os.fsync(stream.fileno())
        if not replace:
            path.touch(mode, exist_ok=False)  # Claims the name.
        elif path.exists():
            scratch.chmod(stat.S_IMODE(path.stat().st_mode))
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def require_writable(folder: Path) -> None:
    """Found out before hours of scoring, not after."""
    folder = folder.resolve()
    if folder == Path.cwd() or os.path.ismount(folder):
        raise BadInput(f"{folder} cannot be replaced by a new folder. Give --out a name inside it.")
    parent = next(path for path in folder.parents if path.exists())
    if not (parent.is_dir() and os.access(parent, os.W_OK)):
        raise BadInput(f"{parent} is not a folder that you can write to. Choose another --out.")


def write_new_folder(files: Iterable[tuple[str, bytes]], folder: Path, make_room: Callable[[], None]) -> None:
    """The folder gets its name only when it is whole. `make_room` raises unless what is there may then go."""
    require_writable(folder)
    folder = folder.resolve()
    scratch, old = _scratch_beside(folder), _scratch_beside(folder)
    try:
        for name, data in files:
            write_atomically(scratch / name, data)
        make_room()
        if folder.exists():
            folder.rename(old)
        scratch.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        for leftover in (scratch, old):
            shutil.rmtree(leftover, ignore_errors=True)


def write_empty_folder(files: Iterable[tuple[str, bytes]], folder: Path) -> None:
    def require_empty() -> None:
        if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
            raise BadInput(f"{folder} exists. Choose another --out, or remove it.")

    require_empty()
    write_new_folder(files, folder, require_empty)
