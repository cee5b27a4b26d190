"""Ratings from the A/B listening page."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, ValidationError

from harness.errors import BadInput, CheckFailed, listing
from harness.files import decode_text, read_limited, sha256_bytes
from harness.records import Record, Sha256, faults_of

MOST_RATINGS_BYTES = 16 * 2**20

Preference = Annotated[int, Field(ge=0, le=100, strict=True)]


class Answer(Record):
    """The page knows its clips only by their hashes, so that it cannot give away their systems."""

    id: str
    first: Sha256
    second: Sha256
    value: Preference  # 0 strongly prefers the first, 100 the second.


class RatingsFile(Record):
    format: Literal[1]
    listener: Annotated[str, Field(min_length=1)]  # Drawn at random by the page.
    answers: tuple[Answer, ...]


class Rating(Record):
    listener: str  # A pseudonym.
    id: str
    language: str
    a: str
    b: str
    preference: Preference  # 0 strongly prefers system `a`, 100 system `b`.


def read_ratings_file(path: Path) -> tuple[RatingsFile, str]:
    """The file and its hash."""
    data = read_limited(path, MOST_RATINGS_BYTES)
    try:
        return RatingsFile.model_validate_json(decode_text(data, path)), sha256_bytes(data)
    except ValidationError as error:
        raise BadInput(f"{path}: not a file saved by the listening page:{listing(faults_of(error), 5)}") from None


def match_ratings(files: Mapping[Path, RatingsFile], clips: Iterable[tuple[str, str, str, str | None]]) -> list[Rating]:
    """Name the systems that were compared. `clips` gives each row's system, ID, language and audio hash."""
    systems_of: dict[tuple[str, str | None], list[str]] = {}
    languages: dict[str, str] = {}
    order: dict[str, int] = {}
    for system, utterance_id, language, digest in clips:
        systems_of.setdefault((utterance_id, digest), []).append(system)
        languages[utterance_id] = language
        order.setdefault(system, len(order))
    seen: dict[str, Path] = {}
    ratings = {}
    for number, (path, file) in enumerate(files.items(), 1):
        if seen.setdefault(file.listener, path) != path:
            raise BadInput(f"{path} and {seen[file.listener]} are from one listener. Name only the later one.")
        for answer in file.answers:
            sides = [systems_of.get((answer.id, digest), []) for digest in (answer.first, answer.second)]
            if not all(sides):
                raise CheckFailed(f"{path}: the clips rated for {answer.id} are not those that the manifest names.")
            if any(len(side) > 1 for side in sides) or answer.first == answer.second:
                raise BadInput(f"{path}: two systems have the same file for {answer.id}, so its rating is ambiguous.")
            first, second = sides[0][0], sides[1][0]
            a, b = sorted((first, second), key=order.__getitem__)
            if (number, answer.id, a, b) in ratings:
                raise BadInput(
                    f"{path}: the same pair is rated twice for {answer.id}. Save the file again from the page."
                )
            ratings[number, answer.id, a, b] = Rating(
                listener=f"listener-{number}",
                id=answer.id,
                language=languages[answer.id],
                a=a,
                b=b,
                preference=answer.value if first == a else 100 - answer.value,
            )
    return [ratings[key] for key in sorted(ratings)]
