"""What to score and with which models, in a form that can cross into the container."""

from collections.abc import Mapping, Sequence
from typing import Self

from harness.arguments import Names, as_list, split_names
from harness.bundle.provenance import Shard
from harness.engine.executor import ExecutorOptions
from harness.engine.plan import ModelSet
from harness.errors import BadInput
from harness.locating.evaluation import Evaluation
from harness.models.store.choices import ModelChoice, parse_choices
from harness.records import Record


class Selection(Record):
    models: ModelSet = "official"
    metrics: Sequence[str] | None = None
    chosen: Mapping[str, ModelChoice] = {}

    @classmethod
    def parse(cls, models: str, metrics: Names | None, model: Names) -> Self:
        if models != "official" and models != "small":
            raise BadInput(f"--models {models}: give official or small.")
        names = [name.lower() for name in split_names(metrics) or ()]
        return cls(models=models, metrics=names or None, chosen=parse_choices(as_list(model)))


class RunRequest(Record):
    evaluation: Evaluation
    selection: Selection
    executor: ExecutorOptions
    shard: Shard | None = None
