"""Each export ends with a checksum of itself, by which `--force` knows that nobody has edited it since."""

import re

from harness.bundle.archive import Files
from harness.files import format_checksums, sha256_bytes

STATUS_FILE = "status.txt"

_DIGITS = 12  # It guards against a slip, not against a forger.
_SLOT = "\0"  # No export holds this character: control characters in users' text are written as escapes.
_COMMENT = f"<!-- Export checksum: {_SLOT} -->\n"
_ENDINGS = {"markdown": f"\n{_COMMENT}", "html": _COMMENT, "latex": f"% Export checksum: {_SLOT}\n"}
_SEAL = re.compile(rb"([0-9a-f]{%d})(?: -->|\.)?\s*\Z" % _DIGITS)
_LONGEST_ENDING = 100


def _checksum(data: bytes) -> bytes:
    """The same for any line ends, and with or without a last one, which git and editors change unasked."""
    return sha256_bytes(data.replace(b"\r\n", b"\n").rstrip())[:_DIGITS].encode()


def with_seal(text: str, format: str) -> str:
    """The checksum is a comment where the format has comments. In a CSV file it is a column."""
    if format in ("csv", "rows-csv"):
        header, *rows = text.removesuffix("\n").split("\n")
        text = f"{header},export_checksum\n" + "".join(f"{row},{_SLOT}\n" for row in rows)
    elif format == "methods":
        text = f"{text.rstrip()} Export checksum: {_SLOT}.\n"
    else:
        text += _ENDINGS[format]
    return text.replace(_SLOT, _checksum(text.replace(_SLOT, "").encode()).decode())


def had_a_seal(data: bytes) -> bool:
    return b"Export checksum: " in data or b",export_checksum" in data


def has_intact_seal(data: bytes) -> bool:
    seal = _SEAL.search(data[-_LONGEST_ENDING:])
    return seal is not None and _checksum(data.replace(seal[1], b"")) == seal[1]


def _folder_seal(files: Files) -> bytes:
    listed = format_checksums({name: _checksum(data).decode() for name, data in files.items()})
    return b"Export checksum: %s.\n" % _checksum(listed.encode())


def with_folder_seal(files: Files) -> dict[str, bytes]:
    """Scripts read the other files, so the checksum of them all is the first line of the status file."""
    return {**files, STATUS_FILE: _folder_seal(files) + files[STATUS_FILE]}


def has_intact_folder_seal(files: Files) -> bool:
    seal, _, status = files.get(STATUS_FILE, b"").partition(b"\n")
    return seal.strip() == _folder_seal({**files, STATUS_FILE: status}).strip()
