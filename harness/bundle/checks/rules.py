"""Does this version know everything that the bundle names?"""

from collections.abc import Iterator

from harness.bundle.contents import PROVENANCE, Facts
from harness.bundle.findings import Failure, Finding, FromLaterVersion
from harness.bundle.listening import OPINION_RULE, is_opinion
from harness.bundle.parts import PARTS, parts_used
from harness.bundle.provenance import Provenance
from harness.bundle.rules import tables
from harness.bundle.rules.details import DETAILS
from harness.bundle.rules.estimate import AVERAGES
from harness.bundle.rules.intervals import INTERVALS
from harness.bundle.rules.preference import PREFERENCE_RULES
from harness.bundle.rules.text import TEXT_RULES
from harness.bundle.rules.transcripts import TRANSCRIPT_RULES


def check_rules(facts: Facts) -> Iterator[Finding]:
    provenance = facts.provenance
    yield from check_parts(facts)
    unknown = {*unknown_to_the_scorer(provenance), *_unknown_rules(provenance)}
    unknown.update(f"the part {name}" for name in unknown_parts(provenance))
    unknown.update(f"the flag {name}" for name in unknown_flags(facts))
    if provenance.scoring_revision > tables.SCORING_REVISION:
        unknown.add(f"scoring revision {provenance.scoring_revision}")
    for name in sorted(unknown):
        yield FromLaterVersion(name)


def check_parts(facts: Facts) -> Iterator[Failure]:
    listed = facts.provenance.parts
    used = parts_used(facts)
    if facts.provenance.format < 3:
        if listed is not None or used:
            yield Failure(f"{PROVENANCE}: only format 3 has optional parts, such as {', '.join(used) or 'parts'}")
    elif listed is None or [name for name in listed if name in PARTS] != used:
        yield Failure(f"{PROVENANCE}: `parts` must list the optional parts that it uses: {', '.join(used) or 'none'}")


def unknown_parts(provenance: Provenance) -> list[str]:
    return [name for name in provenance.parts or () if name not in PARTS]


def unknown_flags(facts: Facts) -> set[str]:
    flags = {flag for row in facts.rows for flag in row.flags}
    return {flag for flag in flags if tables.flag_named(flag) is None}


def unknown_to_the_scorer(provenance: Provenance) -> list[str]:
    """The protocols, settings, metrics, pins and lists that the standing rests on and that this version lacks."""
    unknown = []
    if provenance.protocol not in tables.PROTOCOLS:
        unknown.append(f"the protocol {provenance.protocol}")
    for name, value in provenance.settings.items():
        if name not in tables.SETTINGS or value not in tables.SETTINGS[name].values:
            unknown.append(f"the setting {name}={value}")
    for name in provenance.metrics:
        if name not in tables.METRIC_RULES and not provenance.is_authors_metric(name):
            unknown.append(f"the metric {name}")
    for model in provenance.models.values():
        if model.known_edition is None and not model.is_hugging_face:
            unknown.append(f"edition {model.edition} of the pin {model.name}")
    for test_set in provenance.sets:
        if test_set.recognised_as is not None and test_set.recognised_as not in tables.KNOWN_LISTS:
            unknown.append(f"the list {test_set.recognised_as}")
    return unknown


def _unknown_rules(provenance: Provenance) -> Iterator[str]:
    if provenance.intervals not in INTERVALS:
        yield f"the rule {provenance.intervals}"
    for language in provenance.languages.values():
        if language.text_rules not in TEXT_RULES:
            yield f"the rule {language.text_rules}"
    for metric, scale in provenance.scales.items():
        known_totals = PREFERENCE_RULES if metric == tables.PREFERENCE else AVERAGES
        is_known = scale.total == OPINION_RULE if is_opinion(metric, provenance) else scale.total in known_totals
        if not is_known:
            yield f"the rule {scale.total}"
        if scale.details is not None and scale.details not in DETAILS:
            yield f"the rule {scale.details}"
        if scale.from_transcript is not None and scale.from_transcript not in TRANSCRIPT_RULES:
            yield f"the rule {scale.from_transcript}"
