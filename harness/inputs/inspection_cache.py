"""What decoding showed of each audio file, kept by the file's hash. Every file is still read and hashed."""

import base64
import json
import secrets
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from harness.files import sha256_json
from harness.inputs.input_files import InputFile, inspect_file
from harness.installation import code_sha256, home, package_versions

_PLAIN_FIELDS = ("samples_sha256", "rate", "seconds", "is_lossless", "read_since")


class InspectionCache:
    """Each run writes a file of its own, as with model outputs. An audit must not use it."""

    def __init__(self) -> None:
        environment = sha256_json([code_sha256(), package_versions()])
        self._folder = home() / "cache" / f"inputs-{environment[:32]}"
        self._stored: dict[str, bytes] = {}
        self._new: dict[str, bytes] = {}

    def __enter__(self) -> Self:
        with suppress(OSError):  # A cache that cannot be read or written costs only time.
            for path in self._folder.glob("*.jsonl"):
                for line in path.read_bytes().splitlines():
                    digest, _, entry = line.partition(b"\t")
                    self._stored[digest.decode(errors="replace")] = entry
        return self

    def __exit__(self, *details: object) -> None:
        if not self._new:
            return
        lines = [b"%s\t%s\n" % (digest.encode(), entry) for digest, entry in list(self._new.items())]
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / f"{secrets.token_hex(8)}.jsonl").write_bytes(b"".join(lines))

    def inspect(self, path: str, location: Path | bytes, is_audio: bool = True) -> InputFile:
        """As `inspect_file`. A file with a fault is decoded every time."""
        if not is_audio:
            return inspect_file(path, location, is_audio)
        file = inspect_file(path, location, recall=self._recall)
        if file.sha256 and not file.fault and file.sha256 not in self._stored:
            self._new[file.sha256] = _entry(file.sha256, _fields_of(file))
        return file

    def flags(self, key: str, find: Callable[[], tuple[str, ...]]) -> tuple[str, ...]:
        """For flags that follow from several files. `key` is one line that holds their hashes."""
        if (stored := self._read(key)) is not None:
            return tuple(stored)
        found = find()
        self._new[key] = _entry(key, found)
        return found

    def _read(self, key: str) -> Any:
        checksum, _, facts = self._stored.get(key, b"").partition(b"\t")
        if checksum == _checksum(key, facts):
            return json.loads(facts)
        self._stored.pop(key, None)
        return None

    def _recall(self, path: str, location: Path | bytes, digest: str) -> InputFile | None:
        if (fields := self._read(digest)) is None:
            return None
        flags = tuple(fields.pop("flags"))
        contour = base64.b64decode(fields.pop("contour"))
        return InputFile(path, location, digest, flags=flags, contour=contour, **fields)


def _fields_of(file: InputFile) -> dict[str, Any]:
    fields = {name: getattr(file, name) for name in _PLAIN_FIELDS}
    return fields | {"flags": file.flags, "contour": base64.b64encode(file.contour).decode()}


def _entry(key: str, value: object) -> bytes:
    facts = json.dumps(value).encode()
    return b"%s\t%s" % (_checksum(key, facts), facts)


def _checksum(digest: str, facts: bytes) -> bytes:
    return b"%08x" % zlib.crc32(digest.encode() + facts)
