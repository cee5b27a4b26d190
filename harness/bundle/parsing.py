"""Turns a stranger's files into records, strictly."""

import io
import json
from typing import TypeVar

from pydantic import ValidationError

from harness.bundle.archive import Files
from harness.bundle.contents import MANIFEST
from harness.bundle.findings import FromLaterVersion
from harness.bundle.manifest import MOST_MANIFEST_BYTES, Manifest, parse_document, parse_manifest
from harness.errors import BadInput, CheckFailed
from harness.files import decode_text
from harness.records import Record, faults_of

MOST_ROW_BYTES = 2**20

R = TypeVar("R", bound=Record)


class Parser:
    """Raises `CheckFailed` for a malformed file. A field that a later version may have added is set aside and noted."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._unknown_fields: set[str] = set()

    @property
    def unknown_fields(self) -> list[FromLaterVersion]:
        return [FromLaterVersion(message) for message in sorted(self._unknown_fields)]

    def record(self, kind: type[R], name: str) -> R:
        return self._parsed(kind, self.required(name), name, where=name)

    def lines(self, kind: type[R], name: str) -> list[R]:
        """A record for each line. A file that is not there has none."""
        records = []
        for number, line in enumerate(io.BytesIO(self._files.get(name, b"")), 1):
            where = f"{name}, line {number}"
            if len(line) > MOST_ROW_BYTES:
                raise CheckFailed(f"{where}: past the limit of {MOST_ROW_BYTES // 2**20} MiB a line")
            records.append(self._parsed(kind, line, name, where))
        return records

    def manifest(self) -> tuple[str, Manifest]:
        """The manifest's text, and what it says."""
        data = self.required(MANIFEST)
        if len(data) > MOST_MANIFEST_BYTES:
            raise CheckFailed(f"{MANIFEST}: past the limit of a manifest's size")
        try:
            text = decode_text(data, MANIFEST)
            document = parse_document(text, MANIFEST)
            try:
                return text, Manifest.model_validate(document)
            except ValidationError as error:
                if self._note_if_only_unknown_fields(error, MANIFEST):
                    return text, Manifest.model_validate(document, extra="ignore")
            return text, parse_manifest(text, MANIFEST)  # This raises, with the message that its author would get.
        except (BadInput, ValidationError) as error:
            raise CheckFailed(str(error)) from None

    def required(self, name: str) -> bytes:
        if name not in self._files:
            raise CheckFailed(f"{name}: missing")
        return self._files[name]

    def _parsed(self, kind: type[R], data: bytes, name: str, where: str) -> R:
        try:
            record = kind.model_validate_json(data, strict=True)
        except ValidationError as error:
            if not self._note_if_only_unknown_fields(error, name):
                raise CheckFailed(f"{where}: {faults_of(error)[0]}") from None
            record = _without_unknown_fields(kind, data, where)
        _refuse_repeated_keys(data, where)
        return record

    def _note_if_only_unknown_fields(self, error: ValidationError, name: str) -> bool:
        faults = error.errors()
        if any(fault["type"] != "extra_forbidden" for fault in faults):
            return False
        self._unknown_fields.update(f"the field {fault['loc'][-1]} in {name}" for fault in faults)
        return True


def _without_unknown_fields(kind: type[R], data: bytes, where: str) -> R:
    try:
        return kind.model_validate_json(data, strict=True, extra="ignore")
    except ValidationError as error:
        raise CheckFailed(f"{where}: {faults_of(error)[0]}") from None


def _refuse_repeated_keys(data: bytes, where: str) -> None:
    """A reader would see the first value, where the checks saw the last."""

    def require_distinct(pairs: list[tuple[str, object]]) -> None:
        if len(dict(pairs)) < len(pairs):
            raise CheckFailed(f"{where}: a key appears twice")

    json.loads(data, object_pairs_hook=require_distinct)


def declared(files: Files, name: str, key: str) -> object:
    """One value at the top of a JSON file, before its format is known. None if there is none."""
    try:
        document = json.loads(files.get(name, b""))
    except (ValueError, RecursionError):
        return None
    return document.get(key) if isinstance(document, dict) else None
