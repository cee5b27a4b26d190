"""What a metric is: the model outputs that it needs for a row, and a pure function of them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Protocol

from harness.bundle.provenance import LanguageRules, Scale
from harness.bundle.rules.tables import Settings
from harness.inputs.dataset import UnscoredRow
from harness.metrics.outputs import Output


@dataclass(frozen=True)
class Context:
    """What the protocol and the manifest settle for one metric in one language."""

    scale: Scale
    settings: Settings
    language: LanguageRules
    role: str | None  # Of the metric's model.


@dataclass(frozen=True, slots=True)
class Need:
    """One job done on one of a row's files, by the model that has this role, or by none."""

    job: str
    role: str | None
    kind: str
    options: tuple[tuple[str, str], ...] = ()
    further_kinds: tuple[str, ...] = ()  # Of other files that the job takes with it.


class Counts(Protocol):
    """A named tuple of numbers, which the row keeps beside its score. A field that is None is left out."""

    def _asdict(self) -> dict[str, Any]: ...


@dataclass(frozen=True, slots=True)
class Score:
    value: float
    counts: Counts | None = None
    flags: tuple[str, ...] = ()
    transcript: str | None = None


class Metric(ABC):
    name: str

    def __init__(self, name: str) -> None:
        self.name = name

    @abstractmethod
    def needs(self, row: UnscoredRow, context: Context) -> Mapping[str, Need]:
        """The outputs to compute, under the names by which `score` gets them. May raise `Unscorable`."""

    @abstractmethod
    def score(self, row: UnscoredRow, context: Context, outputs: Mapping[str, Output]) -> Score:
        """May raise `Unscorable`."""


def metrics_in(*modules: ModuleType) -> dict[str, Metric]:
    """Those at these modules' top level, by name."""
    values = [value for module in modules for value in vars(module).values()]
    return {value.name: value for value in values if isinstance(value, Metric)}
