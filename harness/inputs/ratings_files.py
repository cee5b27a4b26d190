"""The files that the listening page saves: their formats, and where they lie."""

import glob
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationError, model_validator

from harness.bundle.listening import KINDS, CheckAnswer, Count, Design, TestKind, Value
from harness.errors import BadInput, NeedsNewerVersion
from harness.files import decode_text, read_limited, sha256_bytes
from harness.inputs.data_folder import DataFolder, absolute, names_in
from harness.records import Record, Sha256, faults_of

MOST_RATINGS_BYTES = 16 * 2**20
RATINGS_FORMAT = 2

_MOST_FOLDER_DEPTH = 8


class Answer(Record):
    """The page knows its clips only by their hashes, so that it cannot give away their systems."""

    set: str | None = None  # Format 1 does not say.
    id: str
    first: Sha256
    second: Sha256 | None = None  # In a test of pairs.
    prompt: Sha256 | None = None  # In SMOS: the recording that the clip was compared with.
    value: Value  # For a pair, the lowest value strongly prefers the first.


class RatingsFile(Record):
    """Format 1 is that of the pages of 0.1 and 0.2, which had only the preference test."""

    format: Literal[1, 2]
    test: Sha256 | None = None  # In format 2, the design's ID. 0.2 wrote a hash of the clips, and 0.1 nothing.
    design: Design | None = None
    listener: Annotated[str, Field(min_length=1)]  # Drawn at random by the page.
    link: Count = 1
    revision: Count | None = None  # Grows with each answer, so that the later of two files is known.
    saved: str | None = None  # The time, by the listener's clock.
    answers: tuple[Answer, ...]
    checks: tuple[CheckAnswer, ...] = ()

    @property
    def kind(self) -> TestKind:
        return self.design.kind if self.design else "preference"

    @model_validator(mode="after")
    def _fits_its_design(self) -> Self:
        if (self.format == 2) != (self.design is not None) or (self.design and self.design.id != self.test):
            raise ValueError("its design is not the one that the test was made with")
        kind = KINDS[self.kind]
        for answer in self.answers:
            if answer.value not in kind.values or kind.compares_two != (answer.second is not None):
                raise ValueError(f"the answer for {answer.id} does not fit a {self.kind} test")
        numbers = {check.number for check in self.checks}
        if len(numbers) < len(self.checks) or not numbers <= set(range(len(self.design.checks) if self.design else 0)):
            raise ValueError("its attention checks are not those of its test")
        return self


def read_ratings_file(path: Path) -> tuple[RatingsFile, str]:
    """The file and its hash."""
    data = read_limited(path, MOST_RATINGS_BYTES)
    text = decode_text(data, path)
    try:
        return RatingsFile.model_validate_json(text), sha256_bytes(data)
    except ValidationError as error:
        if _has_a_later_format(text):
            raise NeedsNewerVersion(f"{path}: it was saved by the page of a newer version of this tool.") from None
        raise BadInput(f"{path}: not a file saved by the listening page ({faults_of(error)[0]}).") from None


def _has_a_later_format(text: str) -> bool:
    try:
        fields = json.loads(text)
        return "listener" in fields and bool(fields["format"] > RATINGS_FORMAT)
    except (ValueError, RecursionError, LookupError, TypeError):
        return False


def find_ratings_files(written: Sequence[str], data: DataFolder) -> tuple[list[Path], list[Path]]:
    """Each entry is a file, a folder or a pattern. Returns the files to read, and those nearby that are passed over."""
    found: list[Path] = []
    nearby: list[Path] = []
    for entry in written:
        location = data.locate(entry)
        own = []
        for match in [location] if location.exists() else _matches(entry, data):
            if match.is_dir():
                below = list(_files_below(match))
                own += [path for path in below if _is_named_like_ratings(path)]
                nearby += below
            else:
                own.append(match)
        if not own:
            raise BadInput(f"ratings: there is no file at {location}. Name the files that listeners saved.")
        if not location.exists():
            for folder in {path.parent for path in own}:
                nearby += [path for path in _files_below(folder) if path.name.lower().startswith("ratings-")]
        found += own
    return list(dict.fromkeys(found)), sorted(set(nearby) - set(found))


def _matches(pattern: str, data: DataFolder) -> list[Path]:
    at_any_depth = re.sub(r"\*\*+(?=[^/*])", "**/*", pattern)  # `**.json` means `**/*.json`.
    names = glob.glob(at_any_depth, root_dir=data.root, recursive=True)  # noqa: PTH207
    return sorted(absolute(data.root / name) for name in names)


def _files_below(folder: Path, depth: int = 0) -> Iterator[Path]:
    for name in names_in(folder):
        if name.startswith("."):
            continue
        if (folder / name).is_dir() and depth < _MOST_FOLDER_DEPTH:
            yield from _files_below(folder / name, depth + 1)
        else:
            yield folder / name


def _is_named_like_ratings(path: Path) -> bool:
    """Phones and mail programs add `.txt` to the name, or put it in the place of `.json`."""
    name = path.name.lower()
    return name.endswith((".json", ".json.txt")) or (name.startswith("ratings-") and name.endswith(".txt"))
