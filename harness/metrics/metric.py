"""What a metric is: the model outputs it needs for a row, and a pure function of them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from harness.inputs.dataset import UnscoredRow

Settings = Mapping[str, str]
Counts = Mapping[str, float]
Output = Mapping[str, Any]
"""What an adapter gives for one file: JSON values and float32 arrays. Its `flags` go to the row."""


@dataclass(frozen=True)
class Setting:
    """A choice that shapes a number. The first value is the default."""

    values: tuple[str, ...]
    about: str


@dataclass(frozen=True, slots=True)
class Need:
    """One job done on one of a row's files, by the model that has this role, or by none."""

    job: str
    role: str | None
    kind: str
    options: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, slots=True)
class Score:
    value: float
    counts: Counts = field(default_factory=dict)
    flags: tuple[str, ...] = ()


class Scale:
    """How a kind of number is named and shown."""

    name: ClassVar[str]
    label: ClassVar[str]
    better: ClassVar[Literal["lower", "higher"] | None]
    percent: ClassVar[bool] = False  # Stored as a fraction and shown in percent.
    decimals: ClassVar[int] = 3
    unit: ClassVar[str] = ""
    not_measured: ClassVar[str]

    @property
    def heading(self) -> str:
        return f"{self.label} {'%' if self.percent else self.unit}".strip()

    def scaled(self, value: float) -> float:
        return value * 100 if self.percent else value

    def shown(self, value: float | None) -> str:
        return "n/a" if value is None else f"{self.scaled(value):.{self.decimals}f}"


class Metric(Scale, ABC):
    tolerance: ClassVar[float]  # How far a row's score and counts may differ between machines.
    largest: ClassVar[float] = 1e12  # No true score is further from 0.
    settings: ClassVar[Mapping[str, Setting]] = {}

    def columns(self, settings: Settings) -> tuple[str, ...]:
        """The list columns, besides `id` and `text`, without which no row can be scored."""
        return ()

    def file_kinds(self, settings: Settings) -> tuple[str, ...]:
        """The files it may read besides the generated audio."""
        return self.columns(settings)

    @abstractmethod
    def roles(self, language: str, settings: Settings) -> tuple[str, ...]:
        """The models it may use for rows in this language."""

    @abstractmethod
    def needs(self, row: UnscoredRow, settings: Settings) -> Mapping[str, Need]:
        """The outputs to compute, under the names by which `score` gets them. May raise `Unscorable`."""

    @abstractmethod
    def score(self, row: UnscoredRow, settings: Settings, outputs: Mapping[str, Output]) -> Score:
        """May raise `Unscorable`."""

    def ratio(self, value: float, counts: Counts, settings: Settings) -> tuple[float, float]:
        """A row's part in a total, which is the sum of the first terms over the sum of the second."""
        return value, 1.0

    def details(self, values: Sequence[float], counts: Sequence[Counts]) -> dict[str, float]:
        """Further figures over a cell's rows, to stand beside its total."""
        return {}
