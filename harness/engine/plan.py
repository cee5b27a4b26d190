"""Settles which metrics, settings and models a run uses."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Self

from harness.bundle.provenance import LanguageRules, Provenance, Scale
from harness.bundle.rules import tables
from harness.bundle.rules.copies import GIVEN_AUDIO
from harness.bundle.rules.tables import METRIC_RULES, ROLES, SETTINGS, Protocol, Settings
from harness.bundle.standing import has_textgrids, roles_for
from harness.errors import BadInput
from harness.inputs.dataset import LocatedRow, UnscoredRow
from harness.metrics import METRICS
from harness.metrics.metric import Context, Metric
from harness.metrics.plugin_loading import Plugin, installed_metrics
from harness.metrics.wer import recognition_job
from harness.models.adapter import has_adapter
from harness.models.store.choices import ModelChoice

ModelSet = Literal["official", "small"]

_WIDEST_RECOGNISER = "whisper-large-v3-turbo"


@dataclass(frozen=True)
class Plan:
    protocol_revision: str
    settings: Settings  # Every one, whether or not it bears on these metrics.
    metrics_by_set: Mapping[str | None, Sequence[str]]
    plugins: Mapping[str, Plugin] = field(default_factory=dict)  # By metric.

    @classmethod
    def recorded_in(cls, provenance: Provenance) -> Self:
        """It holds no plug-in, since a bundle only names those."""
        metrics = {test_set.name: test_set.metrics for test_set in provenance.sets}
        return cls(provenance.protocol, tables.with_first_values(provenance.settings), metrics)

    @property
    def protocol(self) -> Protocol:
        return tables.PROTOCOLS[self.protocol_revision]

    @cached_property
    def languages(self) -> dict[str, LanguageRules]:
        return self.protocol.languages_under(self.settings)

    @cached_property
    def scales(self) -> dict[str, Scale]:
        """By metric, for those of every set."""
        scales = {}
        for name in tables.in_table_order(name for metrics in self.metrics_by_set.values() for name in metrics):
            plugin = self.plugins.get(name)
            scales[name] = plugin.metric.scale if plugin else METRIC_RULES[name].scale_under(self.settings)
        return scales

    def metric(self, name: str) -> Metric:
        return self.plugins[name].metric if name in self.plugins else METRICS[name]

    def context(self, metric: str, language: str) -> Context:
        rules = self.languages[language]
        return Context(self.scales[metric], self.settings, rules, tables.rules_of(metric).role_for(rules))

    def files_read(self, set_name: str | None) -> set[str]:
        return tables.files_read_by(self.metrics_by_set[set_name], self.settings)

    def files_compared(self, set_name: str | None) -> set[str]:
        """No metric reads these, but a generated file could be a copy of one."""
        return set(GIVEN_AUDIO) - self.files_read(set_name)

    def roles(self, rows: Iterable[LocatedRow | UnscoredRow]) -> list[str]:
        kinds_of_row = {(row.set, row.utterance.language, has_textgrids(row.files, self.settings)) for row in rows}
        roles: set[str] = set()
        for set_name, language, by_textgrids in kinds_of_row:
            roles |= roles_for(self.metrics_by_set[set_name], self.languages[language], by_textgrids)
        return sorted(roles)

    def roles_for(self, set_name: str | None, languages: Iterable[str]) -> set[str]:
        roles: set[str] = set()
        for language in languages:
            roles |= roles_for(self.metrics_by_set[set_name], self.languages[language])
        return roles


def current_protocol(name: str) -> str:
    latest = tables.latest_revisions(tables.PROTOCOLS)
    if name not in latest:
        raise BadInput(f"There is no protocol {name}. The protocols are: {', '.join(latest)}.")
    return latest[name]


def settings_under(protocol: Protocol, chosen: Settings) -> dict[str, str]:
    """A rule named without its revision is the protocol's own, or else the latest."""
    settings = {name: protocol.official_setting(name) for name in SETTINGS}
    for name, value in chosen.items():
        if name not in SETTINGS:
            raise BadInput(f"There is no setting {name}. The settings are: {', '.join(SETTINGS)}.")
        by_name = tables.latest_revisions([*SETTINGS[name].values, settings[name]])
        if value not in SETTINGS[name].values and value not in by_name:
            raise BadInput(f"The setting {name} cannot be {value}. It can be: {', '.join(by_name)}.")
        settings[name] = by_name.get(value, value)
    return settings


def make_plan(
    protocol_name: str,
    chosen_settings: Settings,
    metric_names: Sequence[str] | None,
    columns_by_set: Mapping[str | None, Collection[str] | None],
    plugins: Mapping[str, Plugin] | None = None,
) -> Plan:
    """With no metrics named, takes the plug-ins' and those of the protocol that these columns can serve."""
    revision = current_protocol(protocol_name)
    protocol = tables.PROTOCOLS[revision]
    plugins = plugins or {}
    for name in metric_names or ():
        if name not in METRIC_RULES and name not in plugins:
            known = ", ".join(dict.fromkeys([*METRIC_RULES, *plugins, *installed_metrics()]))
            raise BadInput(f"There is no metric {name}. The metrics are: {known}. For your own, add --plugin FILE.")
    wanted = tables.in_table_order(sorted(metric_names or [*protocol.metrics, *plugins]))
    settings = settings_under(protocol, chosen_settings)
    metrics_by_set: dict[str | None, list[str]] = {}
    for set_name, columns in columns_by_set.items():
        metrics_by_set[set_name] = []
        for name in wanted:
            needed = tables.rules_of(name).columns_under(settings)
            lacking = [] if columns is None else [column for column in needed if column not in columns]
            if not lacking:
                metrics_by_set[set_name].append(name)
            elif metric_names:
                raise BadInput(f"The metric {name} needs the list column {lacking[0]}. Add it, or drop the metric.")
    return Plan(revision, settings, metrics_by_set, {name: plugins[name] for name in wanted if name in plugins})


def choose_models(
    protocol: Protocol, roles: Collection[str], model_set: ModelSet, chosen: Mapping[str, ModelChoice]
) -> dict[str, ModelChoice]:
    for name, choice in chosen.items():
        if not has_adapter(ROLES[name].job, choice.pin.architecture):
            fitting = [other for other in ROLES if has_adapter(ROLES[other].job, choice.pin.architecture)]
            raise BadInput(f"--model: {choice} cannot serve as {name}. It can serve as {' or '.join(fitting)}.")

    def choose(name: str) -> ModelChoice:
        role = ROLES[name]
        if name in chosen:
            return chosen[name]
        if model_set == "small" and role.small_as:
            return choose(role.small_as)
        if model_set == "small" and role.small:
            return ModelChoice(role.small)
        return ModelChoice(protocol.official_model(name), has_small_stand_in=bool(role.small or role.small_as))

    return {name: choose(name) for name in roles}


def require_languages(plan: Plan, choices: Mapping[str, ModelChoice], rows: Iterable[LocatedRow | UnscoredRow]) -> None:
    """Each recogniser must know its rows' languages, and be able to decode as the settings ask."""
    for set_name, code in sorted({(row.set or "", row.utterance.language) for row in rows}):
        language = plan.languages[code]
        role = language.recogniser
        if role not in plan.roles_for(set_name or None, [code]):
            continue
        choice = choices[role]
        language_name = f"{tables.LANGUAGES[code].names[0].title()} ({code})"
        if choice.lacks(code):
            other = "hf:OWNER/NAME" if ModelChoice(_WIDEST_RECOGNISER).lacks(code) else _WIDEST_RECOGNISER
            raise BadInput(
                f"{choice} does not know {language_name}. Take one that does, with --model {role}={other}, "
                "or leave the language out with --sets."
            )
        if not has_adapter(recognition_job(language, plan.settings), choice.pin.architecture):
            raise BadInput(
                f"{choice} cannot serve as {role}, which hears {language_name} here: the setting wer.decoding is "
                f"{plan.settings['wer.decoding']}, which needs a Whisper model. Take one, such as --model "
                f"{role}=whisper-small, or set wer.decoding to greedy-30s in the manifest."
            )
