"""Compares two records field by field, whatever fields they have."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

FieldPath = tuple[str, ...]


class Difference(NamedTuple):
    """A field that one side lacks is None there."""

    path: FieldPath
    claimed: object
    found: object

    @property
    def name(self) -> str:
        return ".".join(self.path)

    def is_under(self, pattern: str) -> bool:
        """Whether it is the field `inputs.*.path`, say, or lies inside it."""
        steps = pattern.split(".")
        if len(steps) > len(self.path):
            return False
        return all(fnmatchcase(step, wanted) for step, wanted in zip(self.path, steps, strict=False))


def differences(claimed: object, found: object, path: FieldPath = ()) -> Iterator[Difference]:
    """Goes into dictionaries and into lists of them. Any other value is compared whole."""
    if claimed == found:
        return
    claimed_fields = _fields_of(claimed)
    found_fields = _fields_of(found)
    if claimed_fields is None or found_fields is None:
        yield Difference(path, claimed, found)
        return
    for name in {**claimed_fields, **found_fields}:
        yield from differences(claimed_fields.get(name), found_fields.get(name), (*path, name))


def _fields_of(value: object) -> Mapping[str, object] | None:
    if isinstance(value, dict):
        return value
    if isinstance(value, list) and value and all(isinstance(entry, dict) for entry in value):
        return {str(number): entry for number, entry in enumerate(value, 1)}
    return None
