"""Do the recorded protocol, settings, metrics and models fit the manifest, the rows and our own tables?

A bundle describes itself, but it may not describe a protocol or a metric that we know as something else.
"""

from collections.abc import Iterator

from harness.bundle.checks.rules import unknown_to_the_scorer
from harness.bundle.contents import MANIFEST, PROVENANCE, ROWS, Facts
from harness.bundle.findings import Failure
from harness.bundle.listening import OPINION_SCALES, is_opinion, scales_of
from harness.bundle.provenance import Provenance, Scale
from harness.bundle.rules import tables
from harness.bundle.standing import listed_in, recognised, roles_needed


def check_scorer(facts: Facts) -> Iterator[Failure]:
    failures = [*_against_the_manifest(facts), *_pins(facts.provenance), *_against_the_rows(facts)]
    if not failures:
        failures = list(_scales(facts.provenance))
    if not failures and not unknown_to_the_scorer(facts.provenance):
        failures = list(_against_the_protocol(facts.provenance))
        failures = failures or [*_recognised_lists(facts), *_roles(facts)]
    yield from failures


def _against_the_manifest(facts: Facts) -> Iterator[Failure]:
    manifest = facts.manifest
    provenance = facts.provenance
    if tables.without_revision(provenance.protocol) != manifest.protocol:
        yield Failure(f"{PROVENANCE}: its protocol is not that of {MANIFEST}")
    for name, chosen in manifest.settings.items():
        recorded = provenance.settings.get(name)  # A setting that bears on no scored metric is not recorded.
        if recorded is not None and chosen not in (recorded, tables.without_revision(recorded)):
            yield Failure(f"{PROVENANCE}: its setting {name} is not that of {MANIFEST}")
    for role, spec in manifest.models.items():
        model = provenance.models.get(role)  # A role that no scored metric needs is not recorded.
        if model is not None and spec.sha256 not in (None, model.sha256):
            yield Failure(f"{PROVENANCE}: the files recorded for {role} are not those that {MANIFEST} pins")
    if provenance.inputs_pinned != (manifest.checksums is not None):
        yield Failure(f"{PROVENANCE}: it and {MANIFEST} disagree on whether the inputs were pinned")


def _pins(provenance: Provenance) -> Iterator[Failure]:
    for role, model in provenance.models.items():
        edition = model.known_edition
        if edition is None:
            continue
        due_revision = edition.revision if model.is_pinned else None
        if model.revision != due_revision:
            named = f"{model.name}@{model.revision}"
            yield Failure(f"{PROVENANCE}: the files recorded for {role} are not those of a pin {named}")


def _against_the_rows(facts: Facts) -> Iterator[Failure]:
    provenance = facts.provenance
    scored = {metric for test_set in provenance.sets for metric in test_set.metrics}
    if tables.PREFERENCE in scored:
        yield Failure(f"{PROVENANCE}: {tables.PREFERENCE} comes from ratings, and is no metric of rows")
    if facts.ratings:
        scored.add(tables.PREFERENCE)
    scored.update(scales_of(facts.listening))
    if scored != provenance.scales.keys():
        yield Failure(f"{PROVENANCE}: its scales are not those of its metrics")
    if any(row.language not in provenance.languages for row in facts.rows):
        yield Failure(f"{ROWS}: it has a language that the protocol lacks")
    if {row.set for row in facts.rows} != {test_set.name for test_set in provenance.sets}:
        yield Failure(f"{ROWS}: its sets are not those of {PROVENANCE}")


def _scales(provenance: Provenance) -> Iterator[Failure]:
    for name in (*(provenance.plugins or ()), *provenance.stated_metrics):
        if name not in provenance.metrics:
            yield Failure(f"{PROVENANCE}: it says where the metric {name} came from, and no row has that metric")
    for name, scale in provenance.scales.items():
        if name in (provenance.plugins or ()):
            if problem := tables.why_no_plugin_may_be(name, scale):
                yield Failure(f"{PROVENANCE}: {problem}")
            continue
        due = _due_scale(name, provenance)
        if due is not None and scale != due:
            yield Failure(f"{PROVENANCE}: it describes {name} otherwise than its settings do")


def _due_scale(name: str, provenance: Provenance) -> Scale | None:
    """None for a metric that only a later version knows."""
    if name == tables.PREFERENCE:
        return tables.PREFERENCE_SCALE.model_copy(update={"total": provenance.scales[name].total})
    if is_opinion(name, provenance):
        return OPINION_SCALES[name].model_copy(update={"total": provenance.scales[name].total})
    if name in provenance.stated_metrics:
        return tables.stated_scale(name)
    if name in tables.METRIC_RULES:
        return tables.METRIC_RULES[name].scale_under(tables.with_first_values(provenance.settings))
    return None


def _against_the_protocol(provenance: Provenance) -> Iterator[Failure]:
    protocol = tables.PROTOCOLS[provenance.protocol]
    due_languages = protocol.languages_under(provenance.settings)
    if any(due_languages.get(code) != rules for code, rules in provenance.languages.items()):
        yield Failure(f"{PROVENANCE}: its languages' rules are not those of its protocol and settings")
    if provenance.our_choices != protocol.choices_left_open(provenance.settings, provenance.models):
        yield Failure(f"{PROVENANCE}: our_choices is not what its protocol leaves open")
    for test_set in provenance.sets:
        if test_set.metrics != tables.in_table_order(test_set.metrics):
            yield Failure(f"{PROVENANCE}: its metrics are repeated or out of order")


def _recognised_lists(facts: Facts) -> Iterator[Failure]:
    provenance = facts.provenance
    rows_by_set = facts.rows_by_set()
    for test_set in provenance.sets:
        found = recognised(listed_in(rows_by_set[test_set.name]))
        if test_set.recognised_as is not None and test_set.recognised_as != found:
            yield Failure(f"{PROVENANCE}: its rows are not those of the list {test_set.recognised_as}")
        was_known_then = found is not None and tables.KNOWN_LISTS[found].since <= provenance.scoring_revision
        if test_set.recognised_as is None and was_known_then and not provenance.shard:
            yield Failure(f"{PROVENANCE}: its rows are those of the list {found}, and it does not say so")


def _roles(facts: Facts) -> Iterator[Failure]:
    provenance = facts.provenance
    if provenance.imported:
        derivable = {tables.WER, *provenance.stated_metrics}
        if provenance.models or not derivable.issuperset(provenance.metrics):
            yield Failure(f"{PROVENANCE}: an import has no models, and no metric but {tables.WER} and stated scores")
        return
    rows_by_set = facts.rows_by_set()
    needed: set[str] = set()
    for test_set in provenance.sets:
        needed |= roles_needed(rows_by_set[test_set.name], test_set.metrics, provenance)
    lacks_a_model = not needed.issubset(provenance.models)
    has_no_such_role = any(role not in tables.ROLES for role in provenance.models)
    if lacks_a_model or has_no_such_role:
        roles = ", ".join(sorted(needed)) or "no role"
        yield Failure(f"{PROVENANCE}: the rows need models for {roles}, and it names others")
