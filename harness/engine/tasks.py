"""The units of model work. Rows that need the same output share one task."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from harness.files import sha256_json
from harness.inputs.input_files import InputFile
from harness.metrics.outputs import Output
from harness.metrics.plugin_loading import Plugin, PluginAddress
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
    weights: str  # Identifies the model's files, or the plug-in's.
    plugin: Plugin | PluginAddress | None = field(default=None, compare=False)

    @classmethod
    def of(cls, job: str, model: Model | None) -> "ModelJob":
        return cls(job, model, sha256_json(model and [model.record.name, model.record.hashes]))

    @classmethod
    def of_plugin(cls, plugin: Plugin) -> "ModelJob":
        return cls(plugin.metric.name, None, plugin.record.sha256, plugin)

    @property
    def may_be_cached(self) -> bool:
        return not isinstance(self.plugin, Plugin) or self.plugin.may_be_cached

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
    further: tuple[tuple[str, InputFile], ...] = ()  # By kind.

    @property
    def key(self) -> str:
        options = "".join(f",{name}={value}" for name, value in self.options)
        further = "".join(f",{kind}={file.sha256}" for kind, file in self.further)
        return f"{self.file.sha256}{options}{further}"

    def with_its_bytes(self) -> "Task":
        """For a machine that does not share this one's disk."""
        further = tuple((kind, replace(file, location=file.read())) for kind, file in self.further)
        return Task(replace(self.file, location=self.file.read()), self.options, further)


Outputs = dict[str, Output]
"""By task key. Each names its `device` and `arithmetic`; that of a file which the model cannot take has a `fault`."""
