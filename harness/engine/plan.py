"""Settles which metrics, settings and models a run uses."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from harness.errors import BadInput
from harness.inputs.manifest import Manifest
from harness.metrics import METRICS, SCALES
from harness.metrics.metric import Metric, Settings
from harness.models.adapter import ROLE_JOBS, has_adapter
from harness.models.store.choices import ModelChoice
from harness.protocols.protocol import SMALL_MODELS, SMALL_STAND_INS, Protocol

ModelSet = Literal["official", "small"]


@dataclass(frozen=True)
class Plan:
    protocol: Protocol
    metrics: tuple[Metric, ...]
    settings: Settings

    @property
    def file_kinds(self) -> set[str]:
        """The prompt is always among them, since it is part of what identifies the list."""
        return {
            "audio",
            "prompt",
            *(kind for metric in self.metrics for kind in metric.file_kinds(self.settings)),
        }

    def roles(self, languages: Iterable[str]) -> list[str]:
        pairs = ((metric, language) for language in set(languages) for metric in self.metrics)
        return sorted({role for metric, language in pairs for role in metric.roles(language, self.settings)})


def make_plan(
    protocol: Protocol, chosen_settings: Settings, metric_names: Sequence[str] | None, columns: Collection[str] | None
) -> Plan:
    """With no metrics named, takes those of the protocol that a list with these columns can serve."""
    if unknown := [name for name in metric_names or () if name not in METRICS]:
        raise BadInput(f"There is no metric {unknown[0]}. The metrics are: {', '.join(METRICS)}.")
    every_setting = protocol.settings_with(METRICS, chosen_settings)
    metrics = []
    for metric in METRICS.values():
        lacking = [column for column in metric.columns(every_setting) if columns is not None and column not in columns]
        if metric.name in (metric_names or protocol.metrics):
            if not lacking:
                metrics.append(metric)
            elif metric_names:
                raise BadInput(
                    f"The metric {metric.name} needs the list column {lacking[0]}. Add it, or drop the metric."
                )
    return Plan(protocol, tuple(metrics), protocol.settings_with([m.name for m in metrics], chosen_settings))


def choose_models(
    plan: Plan, roles: Collection[str], model_set: ModelSet, chosen: Mapping[str, ModelChoice]
) -> dict[str, ModelChoice]:
    for role, choice in chosen.items():
        if role not in ROLE_JOBS:
            raise BadInput(f"--model: there is no role {role}. The roles are: {', '.join(ROLE_JOBS)}.")
        if not has_adapter(ROLE_JOBS[role], choice.pin.architecture):
            raise BadInput(f"--model: {choice.name} cannot serve as {role}. See `speech-harness models list`.")

    def choose(role: str) -> ModelChoice:
        if role in chosen:
            return chosen[role]
        if model_set == "small" and role in SMALL_STAND_INS:
            return choose(SMALL_STAND_INS[role])
        return ModelChoice((model_set == "small" and SMALL_MODELS.get(role)) or plan.protocol.official_model(role))

    return {role: choose(role) for role in roles}


def claim_faults(manifest: Manifest) -> Iterator[str]:
    seen = set()
    for number, claim in enumerate(manifest.claims, 1):
        if claim.metric not in SCALES:
            yield f"claims.{number}: there is no metric {claim.metric}"
        if (key := (claim.system, claim.language, claim.metric, claim.source)) in seen:
            yield f"claims.{number}: the same source gives this number twice"
        seen.add(key)
