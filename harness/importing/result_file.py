"""What every kind of result file is read into."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal

from harness.bundle.rows import MOST_TEXT_CHARACTERS
from harness.inputs.json_rows import Digits

NUMBER = r"-?\d{1,15}(?:\.\d{1,30})?(?:[eE][-+]?\d{1,2})?"

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class ResultRow:
    name: str  # The audio's path or ID, without its ending. A path is never recorded whole.
    text: str | None = None
    transcript: str | None = None  # None where the tool gave up on the row, or the file has only scores.
    wer: float | None = None  # As the file prints it.
    language: str | None = None
    system: str | None = None
    set: str | None = None
    take: str | None = None
    failure: str | None = None  # Why the tool gave up on the row, in its own words.
    normalised: tuple[str, str] | None = None  # The text and the transcript after the tool's text rules.
    scores: dict[str, float] = field(default_factory=dict)  # By metric. These are only the author's word.


def tokens_of(normalised: str, unit: str) -> list[str]:
    """Of a text that another tool has normalised. Only some tools put spaces between characters."""
    return list("".join(normalised.split())) if unit == "character" else normalised.split()


@dataclass(frozen=True)
class PrintedFigure:
    """A total or a count that a file prints."""

    statistic: str  # A key of `figures.STATISTICS`.
    digits: str
    decimals: int | None  # That the tool rounds to. None if it prints every digit.
    is_percent: bool = False
    key: str | None = None  # Its name in the file.

    @property
    def value(self) -> Decimal:
        return Decimal(self.digits)


@dataclass
class ResultFile:
    tool: str
    sha256: str
    protocol: str = "seed-tts"
    text_rules: str | None = "seed-tts/1"  # None: the protocol's own.
    average: str | None = "mean/1"  # The one that the tool reports first. None: the protocol's own.
    rules_are_known: bool = True  # Whether `text_rules` are known to be the tool's.
    normalise_listed: Callable[[str], str] | None = None  # What the tool does to a text before `text_rules` apply.
    names_are_paths: bool = True
    has_transcripts: bool = True
    stated_metrics: list[str] = field(default_factory=list)
    language: str | None = None
    row_decimals: int = 12
    declared_rows: int | None = None  # How many rows the file says that it has.
    rows: list[ResultRow] = field(default_factory=list)
    figures: list[PrintedFigure] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)  # What keeps the file from passing, though it may be honest.
    notes: list[str] = field(default_factory=list)


def as_text(value: object, most_characters: int | None = None) -> str:
    """Raises `ValueError` for anything but text, such as a JSON number or half of a surrogate pair."""
    if not isinstance(value, str) or isinstance(value, Digits) or _NOT_TEXT.search(value):
        raise ValueError
    if most_characters is not None and len(value) > most_characters:
        raise ValueError
    return value


def as_reference_text(value: object) -> str:
    return as_text(value, MOST_TEXT_CHARACTERS)


def as_name(value: object) -> str:
    """An ID, which JSON may hold as a number. Raises `ValueError`."""
    name = as_text(str(value) if isinstance(value, Digits) else value, MOST_TEXT_CHARACTERS).strip()
    if not name:
        raise ValueError
    return name


def as_number(value: object) -> float:
    """Raises `ValueError` unless it is a finite number."""
    if not isinstance(value, str) or not math.isfinite(float(value)):
        raise ValueError
    return float(value)
