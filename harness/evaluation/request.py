"""What to score and with which models, in a form that can cross into the container."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Self

from pydantic import Field, InstanceOf

from harness.arguments import Names, as_list, split_names
from harness.bundle.provenance import Shard
from harness.bundle.rules.tables import METRIC_RULES
from harness.engine.executor import ExecutorOptions
from harness.engine.plan import ModelSet
from harness.errors import BadInput
from harness.locating.evaluation import Evaluation
from harness.metrics.plugin_loading import Plugin, Plugins, installed_metrics, load_plugins
from harness.models.store.choices import ModelChoice, parse_choices
from harness.records import Record


class Selection(Record):
    models: ModelSet = "official"
    metrics: Sequence[str] | None = None
    chosen: Mapping[str, ModelChoice] = {}
    plugins: Annotated[Mapping[str, InstanceOf[Plugin]], Field(exclude=True)] = {}  # These never cross.

    @classmethod
    def parse(cls, models: str, metrics: Names | None, model: Names, plugins: Plugins = ()) -> Self:
        if models != "official" and models != "small":
            raise BadInput(f"--models {models}: give official or small.")
        names = [name.lower() for name in split_names(metrics) or ()]
        loaded = load_plugins(plugins)
        unknown = [name for name in names if name not in METRIC_RULES and name not in loaded]
        loaded |= load_plugins([name for name in unknown if name in installed_metrics()])
        return cls(models=models, metrics=names or None, chosen=parse_choices(as_list(model)), plugins=loaded)


class RunRequest(Record):
    evaluation: Evaluation
    selection: Selection
    executor: ExecutorOptions
    shard: Shard | None = None
