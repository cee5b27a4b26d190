"""The units of model work. Rows that need the same output share one task."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from harness.files import sha256_json
from harness.inputs.input_files import InputFile
from harness.metrics.outputs import Output
from harness.models.store.choices import Model

Precision = Literal["auto", "fp32"]


class Placement(NamedTuple):
    """Where one worker's models run, and whether they may use split products there."""

    device: str
    precision: Precision = "auto"


@dataclass(frozen=True)
class ModelJob:
    """One job as one model does it."""

    job: str
    model: Model | None = field(compare=False)
    weights: str  # Identifies the model's files.

    @classmethod
    def of(cls, job: str, model: Model | None) -> "ModelJob":
        return cls(job, model, sha256_json(model and [model.record.name, model.record.hashes]))

    @property
    def architecture(self) -> str | None:
        return self.model.choice.pin.architecture if self.model else None

    @property
    def label(self) -> str:
        return f"{self.job} ({self.model.record.shown_name})" if self.model else self.job


@dataclass(frozen=True, slots=True)
class Task:
    file: InputFile
    options: tuple[tuple[str, str], ...]

    @property
    def key(self) -> str:
        return f"{self.file.sha256}{''.join(f',{name}={value}' for name, value in self.options)}"


Outputs = dict[str, Output]
"""By task key. Each names its `device` and `arithmetic`; that of a file which the model cannot take has a `fault`."""
