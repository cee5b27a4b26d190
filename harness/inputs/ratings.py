"""Ratings from the A/B listening page."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationError

from harness.bundle.rows import Preference, Rating, Row
from harness.errors import BadInput, CheckFailed, listing
from harness.files import decode_text, read_limited, sha256_bytes, sha256_json
from harness.inputs.data_folder import DataFolder, names_in
from harness.records import Record, Sha256, faults_of

MOST_RATINGS_BYTES = 16 * 2**20


class Answer(Record):
    """The page knows its clips only by their hashes, so that it cannot give away their systems."""

    id: str
    first: Sha256
    second: Sha256
    value: Preference  # 0 strongly prefers the first, 100 the second.


class RatingsFile(Record):
    format: Literal[1]
    test: Sha256 | None = None  # Identifies the pairs that the page held. The page of 0.1 does not write it.
    listener: Annotated[str, Field(min_length=1)]  # Drawn at random by the page.
    answers: tuple[Answer, ...]


def listening_test_id(rows: Sequence[Row]) -> str:
    """Identifies a listening test by its systems' clips, whatever its seed and its exclusions."""
    return sha256_json(sorted([row.id, row.sha256_of("audio") or ""] for row in rows if row.take == 1))


def _paths_of(written: Sequence[str], data: DataFolder) -> list[Path]:
    """Each is a file, a folder of `.json` files, or a pattern."""
    paths = []
    for entry in written:
        location = data.locate(entry)
        if location.is_dir():
            found = [location / name for name in names_in(location) if name.lower().endswith(".json")]
        elif location.exists():
            found = [location]
        else:
            found = sorted(path for path in data.root.glob(entry) if not path.name.startswith("._"))
        if not found:
            raise BadInput(f"ratings: there is no file at {location}. Name the files that listeners saved.")
        paths += found
    return list(dict.fromkeys(paths))


def read_ratings_file(path: Path) -> tuple[RatingsFile, str]:
    """The file and its hash."""
    data = read_limited(path, MOST_RATINGS_BYTES)
    try:
        return RatingsFile.model_validate_json(decode_text(data, path)), sha256_bytes(data)
    except ValidationError as error:
        raise BadInput(f"{path}: not a file saved by the listening page ({faults_of(error)[0]}).") from None


@dataclass(frozen=True)
class RatingsFiles:
    """Read once, so that the ratings used are those that were hashed."""

    files: dict[Path, RatingsFile]
    hashes: dict[Path, str]
    unreadable: list[str]

    @classmethod
    def read(cls, written: Sequence[str], data: DataFolder) -> Self:
        files, hashes, unreadable = {}, {}, []
        for path in _paths_of(written, data):
            try:
                files[path], hashes[path] = read_ratings_file(path)
            except BadInput as error:
                unreadable.append(str(error))
        return cls(files, hashes, unreadable)

    def matched(self, rows: Sequence[Row], test: str | None) -> list[Rating]:
        """Names the systems that were compared, or every bad file. `test` is that of the page for these rows."""
        by_clip: dict[tuple[str, str | None], list[Row]] = defaultdict(list)
        for row in rows:
            if row.take == 1:
                by_clip[row.id, row.sha256_of("audio")].append(row)
        systems = list(dict.fromkeys(row.system for row in rows))
        ratings, listeners, faults = [], dict[str, Path](), list(self.unreadable)
        are_other_clips = False
        for number, (path, file) in enumerate(self.files.items(), 1):
            try:
                if listeners.setdefault(file.listener, path) != path:
                    raise BadInput(f"it and {listeners[file.listener]} are from one listener. Name only the later one")
                ratings += _ratings_in(file, f"listener-{number}", by_clip, systems)
                if test and file.test not in (None, test):
                    raise BadInput("it was saved from another test, such as a pilot, than this manifest's")
            except (BadInput, CheckFailed) as error:
                are_other_clips |= isinstance(error, CheckFailed)
                faults.append(f"{path}: {error}.")
        if faults:
            raise (CheckFailed if are_other_clips else BadInput)(f"These ratings cannot be used:{listing(faults)}")
        return ratings


def _ratings_in(
    file: RatingsFile, listener: str, by_clip: Mapping[tuple[str, str | None], list[Row]], systems: list[str]
) -> list[Rating]:
    ratings = {}
    for answer in file.answers:
        sides = [by_clip.get((answer.id, digest), []) for digest in (answer.first, answer.second)]
        if not all(sides):
            raise CheckFailed(f"the clips rated for {answer.id} are not those that the manifest names")
        if any(len(side) > 1 for side in sides) or answer.first == answer.second or sides[0][0].set != sides[1][0].set:
            raise BadInput(f"two systems have the same file for {answer.id}, so its rating is ambiguous")
        first, second = sides[0][0], sides[1][0]
        a, b = sorted((first.system, second.system), key=systems.index)
        key = (first.set or "", answer.id, a, b)
        if key in ratings:
            raise BadInput(f"the same pair is rated twice for {answer.id}. Save the file again from the page")
        value = answer.value if first.system == a else 100 - answer.value
        where = {"set": first.set, "id": answer.id, "language": first.language}
        ratings[key] = Rating(listener=listener, **where, a=a, b=b, preference=value)
    return [ratings[key] for key in sorted(ratings)]
