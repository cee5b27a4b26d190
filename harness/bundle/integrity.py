"""Whether a bundle's files are those that were sealed, and who signed them."""

from harness.bundle.archive import CHECKSUMS, SIGNATURES, Files, id_of
from harness.bundle.signatures import Signer, check_signature
from harness.errors import BadInput, CheckFailed
from harness.files import decode_text, format_checksums, parse_checksums, sha256_bytes


def covered(files: Files) -> dict[str, bytes]:
    """The files that the checksums must cover."""
    return {name: data for name, data in files.items() if name != CHECKSUMS and not name.startswith(SIGNATURES)}


def checksum_faults(files: Files) -> list[str]:
    if CHECKSUMS not in files:
        return [f"{CHECKSUMS}: removed"]
    try:
        listed = parse_checksums(decode_text(files[CHECKSUMS], CHECKSUMS), CHECKSUMS)
    except BadInput as error:
        return [str(error)]
    found = {name: sha256_bytes(data) for name, data in covered(files).items()}
    faults = [
        f"{name}: {'added' if name not in listed else 'removed' if name not in found else 'changed'}"
        for name in sorted(listed.keys() | found.keys())
        if listed.get(name) != found.get(name)
    ]
    if format_checksums(listed).encode() != files[CHECKSUMS]:
        faults.append(f"{CHECKSUMS}: changed")
    return faults


def signers_and_faults(files: Files) -> tuple[list[Signer], list[str]]:
    signers, faults = [], []
    for name in sorted(name for name in files if name.startswith(SIGNATURES)):
        try:
            signers.append(check_signature(name, files[name], id_of(files) if CHECKSUMS in files else ""))
        except CheckFailed as error:
            faults.append(str(error))
    return signers, faults
