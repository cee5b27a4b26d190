"""The manifest: what to score, by which protocol, and what to leave out."""

import posixpath
import re
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Self

import yaml
from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, ValidationError, model_validator

from harness.bundle.model_spec import ModelSpec
from harness.bundle.names import CONTROL_CHARACTER, clean_id, language_code
from harness.bundle.provenance import LicenceNote
from harness.bundle.rows import Recording
from harness.errors import BadInput, NeedsNewerVersion, listing
from harness.records import Record, Words, faults_of

MANIFEST_FORMAT = 1
MOST_MANIFEST_BYTES = 2**20
MOST_NESTING = 8


def _inside_data(written: str) -> str:
    path = posixpath.normpath(written.replace("\\", "/"))
    if CONTROL_CHARACTER.search(path):
        raise ValueError(f"{written!r} has a control character")
    if PureWindowsPath(written).anchor or path.split("/")[0] == "..":
        raise ValueError(f"{written} must be a relative path without '..'; give the folder that holds it as --data")
    return path


def _one_or_more(written: object) -> object:
    return [written] if isinstance(written, str) else written


RelativePath = Annotated[Words, AfterValidator(_inside_data)]
RelativePaths = Annotated[tuple[RelativePath, ...], BeforeValidator(_one_or_more)]
Language = Annotated[Words, AfterValidator(language_code)]
MetricName = Annotated[Words, AfterValidator(str.lower)]
SetName = Annotated[Words, StringConstraints(pattern=r"^\w[\w.+-]*$")]


class ExclusionRule(Record):
    """Selects rows and metrics, in every take; a field that is left out selects all."""

    system: Words | None = None
    set: Words | None = None
    language: Language | None = None
    id: Annotated[Words, AfterValidator(clean_id)] | None = None
    metric: MetricName | None = None
    reason: Words

    @model_validator(mode="after")
    def _selects_something(self) -> Self:
        if not (self.system or self.set or self.language or self.id or self.metric):
            raise ValueError("name a system, set, language, id or metric to exclude")
        return self


class ExclusionIndex:
    """Finds the rule that selects a row; one that names its ID comes first."""

    def __init__(self, rules: Iterable[ExclusionRule]) -> None:
        self._by_id: dict[str | None, list[ExclusionRule]] = {None: []}
        for rule in rules:
            self._by_id.setdefault(rule.id, []).append(rule)

    def reason_for(self, system: str, set_name: str | None, language: str, row_id: str, metric: str) -> str | None:
        for rule in (*self._by_id.get(row_id, ()), *self._by_id[None]):
            pairs = ((rule.system, system), (rule.set, set_name), (rule.language, language), (rule.metric, metric))
            if all(selected in (None, actual) for selected, actual in pairs):
                return rule.reason
        return None


class Claim(Record):
    """A published number. The value is text, because its printed digits set the tolerance."""

    system: Words
    against: Words | None = None  # For a preference: the system at 0.
    set: Words | None = None
    language: Language | None = None  # None: the set's only language, or its average.
    metric: MetricName
    value: Annotated[Words, StringConstraints(pattern=r"^-?[0-9]{1,9}(\.[0-9]{1,17})?$")]
    source: Words | None = None
    not_comparable: Words | None = None


class ListSpec(Record):
    """One set's list."""

    utterances: RelativePath
    language: Language | None = None
    rows: Annotated[int, Field(gt=0)] | None = None
    known_list: Words | None = None  # The recognised list that this is meant to be.
    columns: dict[Words, str] = {}  # The file's name for each of our columns that it calls something else.
    list_format: Words | None = None
    subfolder: RelativePath | None = None  # Where the benchmark's own scripts put this set, below a system's folder.


class SystemSpec(Record):
    """Written as a folder or pattern, as a list with one for each take, as either for each set, or as `recordings`."""

    takes: RelativePaths = ()
    sets: dict[SetName, Annotated[RelativePaths, Field(min_length=1)]] = {}
    recordings: Recording | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_short_forms(cls, written: object) -> object:
        if isinstance(written, str | list):
            return {"takes": written}
        if isinstance(written, dict) and written.keys().isdisjoint(cls.model_fields):
            return {"sets": written}
        return written

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        kinds = [kind for kind in (self.takes, self.sets, self.recordings) if kind]
        if len(kinds) != 1:
            raise ValueError("give a folder, a list of them, one for each set, or `recordings: reference` or `source`")
        return self

    def takes_in(self, set_name: str | None) -> tuple[str, ...]:
        """The folders or patterns that serve this set."""
        return self.sets.get(set_name or "", self.takes)


class Manifest(Record):
    format: Annotated[int, Field(ge=MANIFEST_FORMAT, le=MANIFEST_FORMAT)]
    name: Words
    protocol: Words
    utterances: RelativePath | None = None
    language: Language | None = None
    rows: Annotated[int, Field(gt=0)] | None = None
    known_list: Words | None = None
    columns: dict[Words, str] = {}  # These two serve every set that does not have its own.
    list_format: Words | None = None
    sets: dict[SetName, ListSpec] = {}
    systems: dict[Words, SystemSpec] = {}  # A run needs some, which --system may give.
    generation: dict[Words, dict[Words, str]] = {}  # By system: how it was run, on the author's word.
    models: dict[Words, ModelSpec] = {}  # By role, in the place of the protocol's.
    checksums: RelativePath | None = None
    exclude: tuple[ExclusionRule, ...] = ()
    settings: dict[Words, Words] = {}
    ratings: RelativePaths = ()
    claims: tuple[Claim, ...] = ()
    licences: tuple[LicenceNote, ...] = ()

    @model_validator(mode="after")
    def _has_lists(self) -> Self:
        if self.sets and (self.utterances or self.language or self.rows or self.known_list):
            raise ValueError("with `sets`, each set names its own utterances, language, rows and known_list")
        if not (self.sets or self.utterances):
            raise ValueError("utterances: required, but missing")
        return self

    @property
    def lists(self) -> dict[str | None, ListSpec]:
        """By set. Without `sets`, there is one, named None."""
        if self.utterances is not None:
            fields = {name: getattr(self, name) for name in ListSpec.model_fields if name != "subfolder"}
            return {None: ListSpec(**fields)}
        lists: dict[str | None, ListSpec] = {}
        for name, spec in self.sets.items():
            reading = {"columns": spec.columns or self.columns, "list_format": spec.list_format or self.list_format}
            lists[name] = spec.model_copy(update=reading)
        return lists


def parse_manifest(text: str, name: Path | str) -> Manifest:
    document = parse_document(text, name)
    if re.fullmatch(r"[2-9]|[1-9][0-9]", str(document.get("format"))):
        raise NeedsNewerVersion(f"{name}: manifest format {document['format']} needs a newer version of this tool.")
    try:
        return Manifest.model_validate(document)
    except ValidationError as error:
        raise BadInput(f"{name}: not a valid manifest (see docs/inputs.md):{listing(faults_of(error))}") from None


def parse_document(text: str, name: Path | str) -> dict[str, Any]:
    """The manifest as it is written, with every value as text."""
    try:
        _refuse_deep_or_aliased(text)
        document = yaml.load(text, _TextLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f", line {mark.line + 1}" if mark else ""
        raise BadInput(f"{name}{where}: not a valid manifest: {getattr(error, 'problem', error)}.") from None
    if not isinstance(document, dict):
        raise BadInput(
            f"{name}: a manifest is YAML with the keys format, name, protocol, utterances and systems. "
            "To score a list with no manifest, use `score`."
        )
    return document


def _fault(problem: str, mark: Any) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def _refuse_deep_or_aliased(text: str) -> None:
    """Either lets a small file take any amount of time or memory."""
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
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
