"""A file of claims alone, with no protocol and no list."""

from pathlib import Path

from pydantic import ValidationError

from harness.bundle.manifest import MOST_MANIFEST_BYTES, Claim, parse_document
from harness.errors import BadInput, listing
from harness.files import decode_text, read_limited
from harness.records import faults_of

_ALLOWED_KEYS = {"claims", "format", "name"}


def read_claims_file(path: Path) -> list[Claim | str] | None:
    """Each claim has a manifest's keys, or is written as for --claim. None if the file is a whole manifest."""
    if not path.is_file():
        return None
    document = parse_document(decode_text(read_limited(path, MOST_MANIFEST_BYTES), path), path)
    if "claims" not in document or not document.keys() <= _ALLOWED_KEYS:
        return None
    if not isinstance(document["claims"], list):
        raise BadInput(f"{path}: `claims:` must be a list, with a - before each claim.")
    claims: list[Claim | str] = []
    for number, written in enumerate(document["claims"], 1):
        try:
            claims.append(written if isinstance(written, str) else Claim.model_validate(written))
        except ValidationError as error:
            raise BadInput(f"{path}, claim {number}:{listing(faults_of(error))}") from None
    return claims
