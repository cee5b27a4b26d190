"""The models of an audit. They come from our own pins or from the auditor's command line; a bundle only names them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from harness.bundle.pins import ModelRecord
from harness.bundle.provenance import Provenance
from harness.engine.plan import Plan, choose_models, require_languages
from harness.errors import CheckFailed, OutOfReach
from harness.inputs.dataset import LocatedRow, UnscoredRow
from harness.metrics.plugin_loading import Plugin
from harness.models.store.choices import Model, ModelChoice, recorded_choice

SCREENED_METRICS = ("wer", "sim")


def audit_plan(provenance: Provenance, plugins: Mapping[str, Plugin]) -> Plan:
    """For the metrics that the auditor can score: ours, and those whose very plug-in the auditor has named."""
    same_plugins = {}
    for metric, recorded in (provenance.plugins or {}).items():
        if metric in plugins and plugins[metric].record.sha256 == recorded.sha256:
            same_plugins[metric] = plugins[metric]
    metrics = [name for name in provenance.metrics if name in same_plugins or not provenance.is_authors_metric(name)]
    return replace(plan_for(provenance, metrics), plugins=same_plugins)


def why_unchecked(metric: str, provenance: Provenance, plugins: Mapping[str, Plugin]) -> str:
    """For a metric that the audit's plan lacks."""
    recorded = (provenance.plugins or {}).get(metric)
    if recorded is None:
        return f"the {metric} scores are the author's word, and name no model to score them by"
    if metric in plugins:
        return f"your plug-in for {metric} is not the author's: its code, its version or a file that it needs differs"
    return f"{metric} needs the author's plug-in {recorded.name}. If you have it and trust its code, add --plugin"


def plan_for(provenance: Provenance, metrics: Collection[str]) -> Plan:
    """The bundle's own plan, for only these of its metrics."""
    recorded = Plan.recorded_in(provenance)
    metrics_by_set = {}
    for set_name, of_set in recorded.metrics_by_set.items():
        metrics_by_set[set_name] = [metric for metric in of_set if metric in metrics]
    return Plan(recorded.protocol_revision, recorded.settings, metrics_by_set)


def recorded_choices(
    plan: Plan, provenance: Provenance, chosen: Mapping[str, ModelChoice], rows: Sequence[LocatedRow | UnscoredRow]
) -> dict[str, ModelChoice]:
    """Imported transcripts name no model, so they get the official ones unless the auditor chooses others."""
    roles = plan.roles(rows)
    named = dict(chosen)
    for role in roles:
        if role not in named and role in provenance.models:
            named[role] = recorded_choice(role, provenance.models[role])
    choices = choose_models(plan.protocol, roles, "official", named)
    require_languages(plan, choices, rows)
    return choices


def screen_plan(provenance: Provenance) -> Plan:
    return plan_for(provenance, [metric for metric in SCREENED_METRICS if metric not in provenance.stated_metrics])


def screen_choices(provenance: Provenance, rows: Sequence[tuple[str | None, str]]) -> dict[str, ModelChoice]:
    """The small models for rows of these sets and languages."""
    plan = screen_plan(provenance)
    roles: set[str] = set()
    for set_name, language in set(rows):
        roles |= plan.roles_for(set_name, [language])
    return choose_models(plan.protocol, sorted(roles), "small", {})


def as_recorded(role: str, model: Model, recorded: ModelRecord) -> ModelRecord:
    """The auditor's model in the terms of the bundle's record of it. Raises unless they are the same model."""
    files = {}
    for name in sorted(model.record.files.keys() | recorded.files.keys()):
        size = _size_if_equivalent(model, name, recorded.hashes.get(name))
        if size is not None:
            files[name] = recorded.files[name].model_copy(update={"size": size})
        elif recorded.is_pinned and model.record.is_pinned and recorded.name == model.record.name:
            raise OutOfReach(
                f"The bundle's {name} is of an earlier edition of the pin {recorded.name}. "
                f"Get that file, and add --model {role}={recorded.name}@FOLDER"
            )
        else:
            raise CheckFailed(
                f"{model.paths.get(name, model.choice)} is not the {name} that the bundle records for {role}."
            )
    return recorded.model_copy(update={"files": files})


def _size_if_equivalent(model: Model, name: str, recorded_hash: str | None) -> int | None:
    """The true size of the recorded file, if the auditor's is that file or one that its pin says gives the same."""
    own = model.record.files.get(name)
    if own is None or recorded_hash is None:
        return None
    if own.sha256 == recorded_hash:
        return own.size
    pinned = model.choice.pin.files.get(name)
    if pinned is not None and own.sha256 in pinned.accepted:
        return pinned.accepted.get(recorded_hash)
    return None
