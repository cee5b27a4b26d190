"""The manifest: what to score, by which protocol, and what to leave out."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any

import yaml
from pydantic import AfterValidator, Field, StringConstraints, ValidationError, field_validator, model_validator

from harness.errors import BadInput, listing
from harness.files import decode_text, read_limited
from harness.inputs.languages import language_code
from harness.inputs.utterances import clean_id
from harness.installation import SHIPPED
from harness.records import Record, faults_of

MANIFEST_FORMAT = 1
MOST_MANIFEST_BYTES = 2**20
MOST_NESTING = 8


def _inside_data(written: str) -> str:
    path = posixpath.normpath(written.replace("\\", "/"))
    if PureWindowsPath(written).anchor or path.split("/")[0] == ".." or not path.isprintable():
        raise ValueError(f"{written} must be a relative path without '..'; give the folder that holds it as --data")
    return path


Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
RelativePath = Annotated[Words, AfterValidator(_inside_data)]
Language = Annotated[Words, AfterValidator(language_code)]
MetricName = Annotated[Words, AfterValidator(str.lower)]


class ExclusionRule(Record):
    """Selects rows and metrics; a field that is left out selects all."""

    system: Words | None = None
    language: Language | None = None
    id: Annotated[Words, AfterValidator(clean_id)] | None = None
    metric: MetricName | None = None
    reason: Words

    @model_validator(mode="after")
    def _selects_something(self) -> "ExclusionRule":
        if not (self.system or self.language or self.id or self.metric):
            raise ValueError("name a system, language, id or metric to exclude")
        return self


class ExclusionIndex:
    """Finds the rule that selects a row; one that names its ID comes first."""

    def __init__(self, rules: Iterable[ExclusionRule]) -> None:
        self._by_id: dict[str | None, list[ExclusionRule]] = {None: []}
        for rule in rules:
            self._by_id.setdefault(rule.id, []).append(rule)

    def reason_for(self, system: str, language: str, utterance_id: str, metric: str) -> str | None:
        for rule in (*self._by_id.get(utterance_id, ()), *self._by_id[None]):
            if rule.system in (None, system) and rule.language in (None, language) and rule.metric in (None, metric):
                return rule.reason
        return None


class Claim(Record):
    """A published number. The value is text, because its printed digits set the tolerance."""

    system: Words
    language: Language
    metric: MetricName
    value: Annotated[Words, StringConstraints(pattern=r"^-?[0-9]{1,9}(\.[0-9]{1,17})?$")]
    source: Words | None = None
    not_comparable: Words | None = None


class LicenceNote(Record):
    covers: Words
    licence: Words
    note: str = ""


class Manifest(Record):
    format: int
    name: Words
    protocol: Words
    utterances: RelativePath
    language: Language | None = None
    systems: Annotated[dict[Words, RelativePath], Field(min_length=1)]
    checksums: RelativePath | None = None
    exclude: tuple[ExclusionRule, ...] = ()
    rows: Annotated[int, Field(gt=0)] | None = None
    settings: dict[Words, Words] = {}
    ratings: tuple[RelativePath, ...] = ()
    claims: tuple[Claim, ...] = ()
    licences: tuple[LicenceNote, ...] = ()

    @field_validator("format")
    @classmethod
    def _known_format(cls, value: int) -> int:
        if value != MANIFEST_FORMAT:
            raise ValueError(f"this version reads format {MANIFEST_FORMAT}; a later format needs a later version")
        return value

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.model_dump(mode="json", exclude_defaults=True), sort_keys=False, allow_unicode=True)


@dataclass(frozen=True)
class ManifestFile:
    manifest: Manifest
    text: str
    path: Path


def read_manifest(path_or_name: Path | str) -> ManifestFile:
    """Read a manifest from a path or, given a bare name such as `lemas`, from those that ship."""
    path = Path(path_or_name)
    if not path.is_file() and str(path) in shipped_manifests():
        path = SHIPPED / "manifests" / f"{path}.yaml"
    if not path.exists():
        raise BadInput(f"{path}: no such manifest. Give a path, or one of: {', '.join(shipped_manifests())}.")
    text = decode_text(read_limited(path, MOST_MANIFEST_BYTES), path)
    return ManifestFile(parse_manifest(text, path), text, path)


def shipped_manifests() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("manifests/*.yaml"))


def parse_manifest(text: str, name: Path | str) -> Manifest:
    try:
        _refuse_deep_or_aliased(text)
        document = yaml.load(text, _TextLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f", line {mark.line + 1}" if mark else ""
        raise BadInput(f"{name}{where}: not a valid manifest: {getattr(error, 'problem', error)}.") from None
    if not isinstance(document, dict):
        raise BadInput(f"{name}: a manifest is YAML with the keys format, name, protocol, utterances and systems.")
    try:
        return Manifest.model_validate(document)
    except ValidationError as error:
        raise BadInput(f"{name}: not a valid manifest (see docs/inputs.md):{listing(faults_of(error))}") from None


def _fault(problem: str, mark: Any) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def _refuse_deep_or_aliased(text: str) -> None:
    """Either lets a small file take any amount of time or memory."""
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MOST_NESTING:
            raise _fault(f"nested deeper than the limit of {MOST_NESTING} levels", event.start_mark)
        if isinstance(event, yaml.AliasEvent):
            raise _fault("aliases (*name) are not allowed; write the value out", event.start_mark)


class _TextLoader(yaml.BaseLoader):
    """Keeps every scalar as text, so that `no`, `007` and `1.80` stay as written."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, value in node.value:
            if key.value in seen:
                raise _fault(f"the key {key.value} appears twice", key.start_mark)
            seen.add(key.value)
            # Only here: an empty selector in an exclusion must not widen it to every row.
            is_optional = key.value in Manifest.model_fields and key.start_mark.column == 0
            if is_optional and value.value in ("", "~", "null") and not value.style:
                del mapping[key.value]
        return mapping
