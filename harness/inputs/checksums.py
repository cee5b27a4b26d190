"""Inputs against the checksums that a manifest pins."""

import posixpath
from collections.abc import Mapping
from pathlib import Path

from harness.errors import BadInput
from harness.files import decode_text, parse_checksums, read_limited
from harness.inputs.data_folder import composed
from harness.inputs.list_lines import MOST_LIST_BYTES
from harness.inputs.system_folders import READABLE_SUFFIXES

Hashes = Mapping[str, str | None]


def read_checksums(path: Path) -> dict[str, str]:
    if not path.exists():
        raise BadInput(f"{path}: the manifest names this checksum file. Write it with `speech-harness pin MANIFEST`.")
    pinned = parse_checksums(decode_text(read_limited(path, MOST_LIST_BYTES), path), path)
    return {composed(name): digest for name, digest in pinned.items()}


def mismatches(found: Hashes, pinned: Mapping[str, str]) -> list[str]:
    """A line for each input that is not what was pinned. A file that was already missing then is no mismatch."""
    lines = []
    for path, digest in found.items():
        if digest is None:
            spellings = (path, *(posixpath.splitext(path)[0] + suffix for suffix in READABLE_SUFFIXES))
            if lost := next((name for name in spellings if name in pinned and not found.get(name)), None):
                lines.append(f"{lost}: pinned, but missing")
        elif path not in pinned:
            lines.append(f"{path}: not pinned")
        elif pinned[path] != digest:
            lines.append(f"{path}: changed (pinned {pinned[path]}, found {digest})")
    return lines
