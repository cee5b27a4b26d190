"""What is wrong with a manifest that only its lists, or the bundle that it would give, can show."""

from collections.abc import Collection, Iterator, Mapping

from harness.analysis.claims import claim_faults
from harness.bundle.listening import KINDS as LISTENING_TESTS
from harness.bundle.manifest import ExclusionRule, Manifest
from harness.bundle.rules import tables
from harness.errors import BadInput, listing
from harness.inputs.utterances import UtteranceList

MOST_REPEATED_CHARACTERS = 2_000
"""Of a system's name or an exclusion's reason. Rows repeat them, and a bundle's line has a limit."""

Languages = dict[str, set[str]]
"""The languages of the rows with each ID."""


def require_sound_manifest(
    manifest: Manifest, whole: Manifest, lists: Mapping[str | None, UtteranceList], own_metrics: Collection[str]
) -> None:
    """`whole` also has the sets that --sets left out, and `lists` those of their lists that are at hand."""
    if not manifest.systems:
        raise BadInput("The manifest names no systems. Add `systems:` to it, or give --system NAME=FOLDER.")
    for text in (*manifest.systems, *(rule.reason for rule in manifest.exclude)):
        if len(text) > MOST_REPEATED_CHARACTERS:
            raise BadInput(
                f"A system's name or an exclusion's reason is longer than the limit of {MOST_REPEATED_CHARACTERS:,} "
                f"characters. Shorten the one that begins: {text[:40]}"
            )
    faults = [
        *_exclusion_faults(manifest, whole, lists, own_metrics),
        *_system_faults(manifest, whole),
        *claim_faults(manifest, own_metrics),
    ]
    if faults:
        raise BadInput(f"The manifest names things that do not exist:{listing(faults)}")


def may_select_rows_of_any_set(rule: ExclusionRule) -> bool:
    return rule.set is None and (rule.id is not None or rule.language is not None)


def _exclusion_faults(
    manifest: Manifest, whole: Manifest, lists: Mapping[str | None, UtteranceList], own_metrics: Collection[str]
) -> Iterator[str]:
    """A misspelt exclusion would otherwise exclude nothing, in silence."""
    known = {
        "system": set(manifest.systems),
        "set": set(manifest.sets),
        "metric": {*tables.METRIC_RULES, *LISTENING_TESTS, *own_metrics},
    }
    lacks_a_list = len(lists) < len(whole.lists)
    languages_by_set: dict[str | None, Languages] = {}
    for number, rule in enumerate(manifest.exclude, 1):
        for field, values in known.items():
            value = getattr(rule, field)
            if value is not None and value not in values:
                yield f"exclude.{number}: there is no {field} {value}"
        if lacks_a_list and may_select_rows_of_any_set(rule):
            continue
        if rule.set not in languages_by_set:
            languages_by_set[rule.set] = _languages_by_id(lists, rule.set)
        if fault := _row_fault(rule, languages_by_set[rule.set]):
            yield f"exclude.{number}: {fault}"


def _languages_by_id(lists: Mapping[str | None, UtteranceList], set_name: str | None) -> Languages:
    languages: Languages = {}
    for name, utterances in lists.items():
        if set_name in (None, name):
            for entry in utterances.entries:
                languages.setdefault(entry.utterance.id, set()).add(entry.utterance.language)
    return languages


def _row_fault(rule: ExclusionRule, languages: Languages) -> str | None:
    if rule.id is None:
        has_language = rule.language is None or any(rule.language in each for each in languages.values())
        return None if has_language else f"there is no language {rule.language}"
    if rule.id not in languages:
        return f"there is no id {rule.id}"
    if rule.language is not None and rule.language not in languages[rule.id]:
        return f"the row {rule.id} is not in the language {rule.language}"
    return None


def _system_faults(manifest: Manifest, whole: Manifest) -> Iterator[str]:
    for system, spec in manifest.systems.items():
        for set_name in spec.sets:
            if set_name not in whole.sets:
                yield f"systems.{system}: there is no set {set_name}"
    for system in manifest.generation:
        if system not in manifest.systems:
            yield f"generation: there is no system {system}"
