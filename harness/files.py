"""Hashing and reading files."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path

from harness.errors import BadInput

PACKAGE = Path(__file__).parent
SHIPPED = PACKAGE / "_shipped" if (PACKAGE / "_shipped").is_dir() else PACKAGE.parent
"""Holds the Dockerfile, `manifests/`, `pinned_models/` and `requirements/`, in a wheel as in a checkout."""

_CHECKSUM_LINE = re.compile(r"([0-9a-fA-F]{64}) [ *](.+)")


def sha256_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def sha256_file(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(2**25):  # Large, since each step waits its turn beside a thread that is importing.
            digest.update(block)
    return digest.hexdigest()


def hashes_with_any_line_ends(data: bytes) -> set[str]:
    """The hashes that a text file could have had before git changed its line ends on checkout."""
    unix = data.replace(b"\r\n", b"\n")
    windows = unix.replace(b"\n", b"\r\n")
    return {sha256_bytes(data), sha256_bytes(unix), sha256_bytes(windows)}


def sha256_json(value: object) -> str:
    return sha256_bytes(json.dumps(value, sort_keys=True, separators=(",", ":")).encode())


def read_limited(path: Path, most_bytes: int) -> bytes:
    """The bytes of a file that the user named."""
    if not path.is_file():
        raise BadInput(f"{path}: {'not a plain file' if path.exists() else 'no such file'}. Check the path.")
    if path.stat().st_size > most_bytes:
        raise BadInput(f"{path}: larger than the limit of {most_bytes / 2**20:g} MiB. Is it the right file?")
    return path.read_bytes()


def decode_text(data: bytes, name: str | Path) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{name}, line {line}: not UTF-8. Save the file as UTF-8.") from None


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves U+2028 and its kin inside a line."""
    return re.split(r"\r\n|\r|\n", text)


def format_checksums(hashes: Mapping[str, str]) -> str:
    """The format of `sha256sum`."""
    return "".join(f"{hashes[name]}  {name}\n" for name in sorted(hashes))


def parse_checksums(text: str, name: str | Path) -> dict[str, str]:
    hashes: dict[str, str] = {}
    for number, line in enumerate(split_lines(text), 1):
        if not line.strip():
            continue
        match = _CHECKSUM_LINE.fullmatch(line.strip())
        if not match:
            raise BadInput(f"{name}, line {number}: expected a SHA-256, two spaces and a path, as sha256sum writes.")
        path, digest = match[2].removeprefix("./"), match[1].lower()
        if hashes.setdefault(path, digest) != digest:
            raise BadInput(f"{name}, line {number}: {path} is listed twice, with different checksums.")
    return hashes
