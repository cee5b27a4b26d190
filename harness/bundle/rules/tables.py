"""Protocols, metrics, settings, roles, flags, languages and known lists, as `tables/` gives them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar

import yaml

from harness.bundle.pins import ModelRecord
from harness.bundle.provenance import LanguageRules, Scale
from harness.records import Record, Sha256

TABLES = Path(__file__).parents[1] / "tables"

SCORING_REVISION = 3
"""Raised by a change to decoding or to an adapter that can move a number, and by a new flag."""

WER = "wer"
PREFERENCE = "preference"
PREFERENCE_SCALE = Scale(label="Preference", decimals=1, total="listener-means/2")
LIST_SETTINGS = ("list.accents", "list.average")
TEXT_RULES_SETTING = "wer.text_rules"
PREFERENCE_NOT_MEASURED = (
    "Preference (0 to 100; 50 is none) is what these listeners said of these clips' naturalness. "
    "Nothing in a bundle can show who listened, or how carefully."
)

Settings = Mapping[str, str]
Entry = TypeVar("Entry", bound=Record)


class Setting(Record):
    values: list[str]
    only_for: dict[str, list[str]] = {}  # The languages that a value applies to, unless it is all.
    by_language: dict[str, dict[str, dict[str, str]]] = {}  # What else a value changes in a language's rules.
    about: str


class Role(Record):
    job: str
    long_form_job: str | None = None  # Where the model can hear a whole clip in another way.
    official: str
    small: str | None = None
    small_as: str | None = None


class Flag(Record):
    since: int  # The scoring revision that brought it in.
    meaning: str
    of_file: bool = False  # Its name is then followed by a kind of file, as in silent-prompt.
    is_copy: bool = False


class Language(Record):
    names: list[str]
    scripts: list[str]


class KnownList(Record):
    title: str
    rows: int
    digest: Sha256
    digest_without_prompts: Sha256 | None = None
    by: Literal["ids", "texts"] = "ids"
    protocols: list[str]  # Those that its published figures are scored by.
    since: int = 3  # From this scoring revision on, a bundle of this list must say that it is one.
    note: str = ""

    def is_scored_by(self, protocol: str) -> bool:
        return without_revision(protocol) in self.protocols


class Rewording(Record):
    earlier: str
    later: str


class MetricRules(Record):
    scale: Scale
    role: str | None = None
    columns: list[str] = []  # The list columns, besides `id` and `text`, without which no row can be scored.
    optional_files: list[str] = []
    settings: list[str] = []
    tolerance: float = 0.001  # How far a row's score and counts may differ between two honest machines.
    range: tuple[float, float] | None = None  # No score lies outside it, unless the model has the user's own weights.
    note: str = ""  # Stands beside its totals.
    not_measured: str = ""  # What the report says that it does not show.

    @property
    def least_gap(self) -> float:
        """A smaller gap between two totals shows nothing, since an audit lets each be off by the tolerance."""
        return 2 * self.tolerance

    def scale_under(self, settings: Settings) -> Scale:
        """In the table, `total` is a rule, or the name of the setting that chooses one."""
        total = settings.get(self.scale.total, self.scale.total)
        return self.scale.model_copy(update={"total": total})

    def columns_under(self, settings: Settings) -> list[str]:
        return [settings.get(column, column) for column in self.columns]

    def role_for(self, language: LanguageRules) -> str | None:
        if self.role == "recogniser":
            return language.recogniser
        if self.role == "aligner":
            return language.aligner
        return self.role

    def is_out_of_range(self, score: float, model: ModelRecord | None) -> bool:
        """`model` is the one that gave the score, if the metric has one."""
        if self.range is None or self.range[0] <= score <= self.range[1]:
            return False
        return model is None or model.is_pinned


class Protocol(Record):
    metrics: list[str]
    languages: dict[str, LanguageRules]
    models: dict[str, str] = {}
    settings: dict[str, str] = {}
    published: list[str]
    is_benchmark: bool = True  # Whether anyone has published results by it.
    licence: str
    origin: str

    def official_model(self, role: str) -> str:
        return self.models.get(role, ROLES[role].official)

    def is_official(self, role: str, model: ModelRecord) -> bool:
        """Whether these are the pinned files of the model that this protocol has in this role."""
        return model.is_pinned and model.name == self.official_model(role)

    def official_setting(self, name: str) -> str:
        return self.settings.get(name, SETTINGS[name].values[0])

    def languages_under(self, settings: Settings) -> dict[str, LanguageRules]:
        """Other text rules than the protocol's replace those of each language that they apply to."""
        languages = dict(self.languages)
        chosen = settings.get(TEXT_RULES_SETTING)
        if chosen is None or chosen == self.official_setting(TEXT_RULES_SETTING):
            return languages
        setting = SETTINGS[TEXT_RULES_SETTING]
        for code, rules in self.languages.items():
            applies = chosen not in setting.only_for or code in setting.only_for[chosen]
            if applies:
                further_changes = setting.by_language.get(chosen, {}).get(code, {})
                languages[code] = rules.model_copy(update={"text_rules": chosen, **further_changes})
        return languages

    def choices_left_open(self, settings: Iterable[str], roles: Iterable[str]) -> list[str]:
        return [name for name in (*settings, *roles) if name not in self.published]


def _load(name: str) -> Any:
    """Every command reads the tables, and the loader that is written in Python would take a tenth of a second."""
    return yaml.load((TABLES / f"{name}.yaml").read_bytes(), yaml.CSafeLoader)


def _read(name: str, kind: type[Entry]) -> dict[str, Entry]:
    entries = _load(name)
    return {key: kind.model_validate(entry) for key, entry in entries.items()}


SETTINGS = _read("settings", Setting)
ROLES = _read("roles", Role)
FLAGS = _read("flags", Flag)
FAULTS: dict[str, str] = _load("faults")
LANGUAGES = _read("languages", Language)
SCRIPTS: dict[str, str] = _load("scripts")
ALL_SCRIPTS: dict[str, str] = SCRIPTS | _load("later_scripts")
KNOWN_LISTS = _read("lists", KnownList)
METRIC_RULES = _read("metrics", MetricRules)
PROTOCOLS = _read("protocols", Protocol)
REWORDINGS = [Rewording.model_validate(entry) for entry in _load("rewordings")]

_RULES_OF_ANY_OTHER_METRIC = MetricRules(
    scale=Scale(label=""), optional_files=["source", "reference"], tolerance=0.0001
)


def code_points(name: str) -> frozenset[str]:
    """From a file, since `unicodedata` changes with Python and `verify` must agree on every machine."""
    characters: set[str] = set()
    for span in (TABLES / f"{name}.txt").read_text("utf-8").split():
        first, _, last = span.partition("-")
        characters.update(map(chr, range(int(first, 16), int(last or first, 16) + 1)))
    return frozenset(characters)


def without_revision(rule: str) -> str:
    return rule.partition("/")[0]


def latest_revisions(rules: Iterable[str]) -> dict[str, str]:
    """By name. A table lists a rule's revisions in order."""
    return {without_revision(rule): rule for rule in rules}


def rules_of(metric: str) -> MetricRules:
    """A metric that is not ours has no model and no settings, and may have read any of a row's audio."""
    return METRIC_RULES.get(metric, _RULES_OF_ANY_OTHER_METRIC)


def in_table_order(metrics: Iterable[str]) -> list[str]:
    """Each once: ours in the order of their table, and then the others as they are given."""
    given = list(dict.fromkeys(metrics))
    ours = [name for name in METRIC_RULES if name in given]
    return ours + [name for name in given if name not in METRIC_RULES]


def stated_scale(metric: str) -> Scale:
    """For scores that were copied from a file. Their total is the plain mean, as there is nothing else to go by."""
    if metric not in METRIC_RULES:
        return Scale(label=metric)
    plain_mean = {"total": "mean/1", "ratio": None, "details": None, "from_transcript": None}
    return METRIC_RULES[metric].scale.model_copy(update=plain_mean)


def why_no_plugin_may_be(metric: str, scale: Scale) -> str | None:
    """A plug-in describes itself, but it may not pass for one of our metrics, and its total is the plain mean."""
    our_names = {PREFERENCE, "cer", *METRIC_RULES, *(rules.scale.label for rules in METRIC_RULES.values())}
    reserved = {_letters_of(name) for name in our_names}
    if _letters_of(metric) in reserved or _letters_of(scale.label) in reserved:
        return f"the plug-in metric {metric}, labelled {scale.label}, has the name of a built-in metric"
    described = Scale(label=scale.label, unit=scale.unit, decimals=scale.decimals, better=scale.better)
    if scale != described:
        return f"the plug-in metric {metric} may describe only its label, unit, decimals and direction"
    return None


def _letters_of(name: str) -> str:
    return "".join(character for character in name.casefold() if character.isalnum())


def settings_for(metrics: Iterable[str]) -> list[str]:
    """The names of every setting that bears on these metrics."""
    names = list(LIST_SETTINGS)
    for metric in metrics:
        names += rules_of(metric).settings
    return list(dict.fromkeys(names))


def with_first_values(recorded: Settings) -> dict[str, str]:
    """A bundle that was made before a setting existed has that setting's first value."""
    first_values = {name: setting.values[0] for name, setting in SETTINGS.items()}
    return first_values | dict(recorded)


def files_read_by(metrics: Iterable[str], settings: Settings) -> set[str]:
    """The kinds of file. The prompt is always among them, since it is part of what identifies the list."""
    kinds = {"audio", "prompt"}
    for metric in metrics:
        kinds.update(rules_of(metric).columns_under(settings), rules_of(metric).optional_files)
    return kinds - {"source_text", "edit_kind"}


def flag_named(name: str) -> Flag | None:
    """None for a flag that only a later version knows."""
    without_kind_of_file = FLAGS.get(name.rpartition("-")[0])
    if without_kind_of_file and without_kind_of_file.of_file:
        return without_kind_of_file
    return FLAGS.get(name)
