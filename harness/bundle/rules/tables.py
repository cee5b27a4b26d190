"""Protocols, metrics, settings, roles, flags, languages and known lists, as `tables/` gives them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal, TypeVar

import yaml

from harness.bundle.provenance import LanguageRules, Scale
from harness.records import Record, Sha256

TABLES = Path(__file__).parents[1] / "tables"

SCORING_REVISION = 2
"""Raised by a change to decoding or to an adapter that can move a number, and by a new flag."""

WER, PREFERENCE = "wer", "preference"
PREFERENCE_SCALE = Scale(label="Preference", decimals=1, total="listener-means/2")
LIST_SETTINGS = ("list.accents", "list.average")
TEXT_RULES_SETTING = "wer.text_rules"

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
    since: int
    meaning: str
    of_file: bool = False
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
    note: str = ""


class MetricRules(Record):
    scale: Scale
    role: str | None = None
    columns: list[str] = []  # The list columns, besides `id` and `text`, without which no row can be scored.
    optional_files: list[str] = []
    settings: list[str] = []
    note: str = ""  # Stands beside its totals.

    def scale_under(self, settings: Settings) -> Scale:
        return self.scale.model_copy(update={"total": settings.get(self.scale.total, self.scale.total)})

    def columns_under(self, settings: Settings) -> list[str]:
        return [settings.get(column, column) for column in self.columns]

    def role_for(self, language: LanguageRules) -> str | None:
        if self.role == "recogniser":
            return language.recogniser
        return language.aligner if self.role == "aligner" else self.role


class Protocol(Record):
    metrics: list[str]
    languages: dict[str, LanguageRules]
    models: dict[str, str] = {}
    settings: dict[str, str] = {}
    published: list[str]
    licence: str
    origin: str

    def official_model(self, role: str) -> str:
        return self.models.get(role, ROLES[role].official)

    def official_setting(self, name: str) -> str:
        return self.settings.get(name, SETTINGS[name].values[0])

    def languages_under(self, settings: Settings) -> dict[str, LanguageRules]:
        """Other text rules than the protocol's replace those of each language that they apply to."""
        chosen, languages = settings.get(TEXT_RULES_SETTING), dict(self.languages)
        if chosen is not None and chosen != self.official_setting(TEXT_RULES_SETTING):
            setting = SETTINGS[TEXT_RULES_SETTING]
            for code in languages.keys() & setting.only_for.get(chosen, languages):
                changes = {"text_rules": chosen, **setting.by_language.get(chosen, {}).get(code, {})}
                languages[code] = languages[code].model_copy(update=changes)
        return languages

    def choices_left_open(self, settings: Iterable[str], roles: Iterable[str]) -> list[str]:
        return [name for name in (*settings, *roles) if name not in self.published]


def _read(name: str, kind: type[Entry]) -> dict[str, Entry]:
    entries = yaml.safe_load((TABLES / f"{name}.yaml").read_bytes())
    return {key: kind.model_validate(entry) for key, entry in entries.items()}


SETTINGS = _read("settings", Setting)
ROLES = _read("roles", Role)
FLAGS = _read("flags", Flag)
LANGUAGES = _read("languages", Language)
SCRIPTS: dict[str, str] = yaml.safe_load((TABLES / "scripts.yaml").read_bytes())
KNOWN_LISTS = _read("lists", KnownList)
METRIC_RULES = _read("metrics", MetricRules)
PROTOCOLS = _read("protocols", Protocol)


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


def settings_for(metrics: Iterable[str]) -> list[str]:
    """The names of every setting that bears on these metrics."""
    names = list(LIST_SETTINGS)
    for metric in metrics:
        names += METRIC_RULES[metric].settings
    return list(dict.fromkeys(names))


def with_first_values(recorded: Settings) -> dict[str, str]:
    """A bundle that was made before a setting existed has that setting's first value."""
    return {name: setting.values[0] for name, setting in SETTINGS.items()} | dict(recorded)


def files_read_by(metrics: Iterable[str], settings: Settings) -> set[str]:
    """The kinds of file. The prompt is always among them, since it is part of what identifies the list."""
    kinds = {"audio", "prompt"}
    for metric in metrics:
        kinds.update(METRIC_RULES[metric].columns_under(settings), METRIC_RULES[metric].optional_files)
    return kinds - {"source_text"}


def flag_named(name: str) -> Flag | None:
    of_file = FLAGS.get(name.rpartition("-")[0])
    return of_file if of_file and of_file.of_file else FLAGS.get(name)
