"""What a set's numbers can be compared with: its list, its scorer, and the rows that it covers."""

import posixpath
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from harness.bundle.pins import ModelRecord, all_pins
from harness.bundle.provenance import LanguageRules, Provenance, SetRecord
from harness.bundle.results import Coverage, Standing
from harness.bundle.rows import LISTED_FILES, Row, grouped
from harness.bundle.rules import tables
from harness.bundle.rules.copies import is_copy
from harness.files import sha256_json

DIGEST_LENGTH = 16  # Too long to find another list with the same digest by trial.

_REVISION_LENGTH = 7


class Listed(NamedTuple):
    """What identifies an utterance of a list."""

    id: str
    text: str
    language: str
    prompt: str | None  # A path, of which only the file's name counts.


def list_digest(utterances: Iterable[Listed], by: str = "ids", with_prompts: bool = True) -> str:
    """It is the same whatever a list's name, order, line ends and folders. `by="texts"` ignores IDs and prompts."""
    lines = []
    for utterance in utterances:
        line = [utterance.text, utterance.language]
        if by == "ids":
            line.append(utterance.id)
        if by == "ids" and with_prompts:
            prompt_name, _ = posixpath.splitext(posixpath.basename(utterance.prompt or ""))
            line.append(prompt_name)
        lines.append([unicodedata.normalize("NFC", field) for field in line])
    return sha256_json(sorted(lines))


def listed_in(rows: Sequence[Row]) -> list[Listed]:
    """Each utterance of one set, once."""
    utterances = {}
    for row in rows:
        prompt = row.inputs["prompt"].path if "prompt" in row.inputs else None
        utterances[row.id] = Listed(row.id, row.text, row.language, prompt)
    return list(utterances.values())


def recognised(utterances: Sequence[Listed]) -> str | None:
    """The name of the known list that this is. A copy without prompts, which can have no SIM, is known by the rest."""
    with_prompts = any(utterance.prompt for utterance in utterances)
    for name, known in tables.KNOWN_LISTS.items():
        if known.rows != len(utterances):
            continue
        wanted = known.digest if with_prompts or known.by == "texts" else known.digest_without_prompts
        if list_digest(utterances, known.by, with_prompts) == wanted:
            return name
    return None


def list_label(rows: Sequence[Row], kinds: Collection[str]) -> str:
    """The number of utterances, and a digest of their texts and of the content of these kinds of file."""
    lines = {}
    for row in rows:
        hashes = [row.sha256_of(kind) if kind in kinds else None for kind in LISTED_FILES]
        edit = [row.edit.kind, row.edit.instruction] if row.edit else []
        lines[row.id] = (row.id, row.text, row.language, row.source_text, *hashes, *edit)
    return f"{len(lines)}@{_short_digest(sorted(lines.values()))}"


def _short_digest(value: object) -> str:
    return sha256_json(value)[:DIGEST_LENGTH]


def model_label(model: ModelRecord) -> str:
    """Two models with one label give the same outputs."""
    if model.is_hugging_face:  # Without its name, so that a local copy compares with the hub's files.
        return f"hf@{_short_digest(model.hashes)}"
    edition = model.known_edition
    if edition is None or not model.is_pinned:
        return f"{model.name}@own-{_short_digest(model.hashes)}"
    label = f"{model.name}@{edition.revision[:_REVISION_LENGTH]}"
    # An edition that only added equivalent files keeps the label of the one before it.
    identities = [each.identity for each in all_pins()[model.name].editions]
    first_such_edition = identities.index(edition.identity) + 1
    return label if first_such_edition == 1 else f"{label}/{first_such_edition}"


def model_departure(role: str, model: ModelRecord, protocol: tables.Protocol) -> str:
    """What the standing says of a model that is not the protocol's official one."""
    name = model.shown_name if model.is_pinned or model.is_hugging_face else model_label(model)
    return f"{role} is {name}, not {protocol.official_model(role)}"


def has_textgrids(kinds: Collection[str], settings: tables.Settings) -> bool:
    """Whether a row with these kinds of file takes its word times from them. Two aligners' times do not compare."""
    may_use_textgrids = settings.get("wdtw.aligner") == "textgrids-or-ctc"
    return may_use_textgrids and "alignment" in kinds and "audio_alignment" in kinds


def roles_for(metrics: Iterable[str], language: LanguageRules, by_textgrids: bool = False) -> set[str]:
    """The roles of the models that score a row. One that brings its own word times needs no aligner."""
    roles = set()
    for metric in metrics:
        role = tables.rules_of(metric).role_for(language)
        if role is not None and not (role == "aligner" and by_textgrids):
            roles.add(role)
    return roles


def roles_needed(rows: Sequence[Row], metrics: Sequence[str], provenance: Provenance) -> set[str]:
    kinds_of_row = {(row.language, has_textgrids(row.inputs, provenance.settings)) for row in rows}
    roles: set[str] = set()
    for language, by_textgrids in kinds_of_row:
        roles |= roles_for(metrics, provenance.languages[language], by_textgrids)
    return roles


class Scorer(NamedTuple):
    """What scored one set. Two sets' numbers compare only if their protocols and labels are equal."""

    protocol: str
    models: dict[str, str]  # The labels of the models by role, and of the plug-ins by metric.
    changed_settings: list[str]
    version: str  # The scoring revision, or the tool that the rows are imported from.
    departures: list[str]

    @property
    def label(self) -> str:
        parts = [f"{role}:{label}" for role, label in self.models.items()]
        parts.append(f"settings:{','.join(self.changed_settings) or 'official'}")
        parts.append(self.version)
        return "|".join(parts)


def scorer_of(rows: Sequence[Row], metrics: Sequence[str], provenance: Provenance) -> Scorer:
    protocol = tables.PROTOCOLS[provenance.protocol]
    computed = [metric for metric in metrics if metric not in provenance.stated_metrics]
    models = {}
    departures = []
    if not protocol.is_benchmark:
        departures.append(f"the protocol {tables.without_revision(provenance.protocol)} is no published benchmark's")

    if provenance.imported:
        version = f"imported:{provenance.imported.tool}"
        if computed:
            departures.append(f"the transcripts are imported from {provenance.imported.tool}")
    else:
        version = f"scoring:{provenance.scoring_revision}"
        for role in sorted(roles_needed(rows, computed, provenance)):
            model = provenance.models[role]
            models[role] = model_label(model)
            if not protocol.is_official(role, model):
                departures.append(model_departure(role, model, protocol))

    for metric in metrics:
        if provenance.plugins and metric in provenance.plugins:
            plugin = provenance.plugins[metric]
            scale = provenance.scales[metric]  # The same code with another direction or total is another metric.
            models[metric] = (
                f"plugin@{plugin.sha256[:DIGEST_LENGTH]}/{_short_digest(scale.model_dump(mode='json'))[:8]}"
            )
            departures.append(f"{metric} comes from the plug-in {plugin.name}")
        elif metric in provenance.stated_metrics:
            models[metric] = "stated"
            departures.append(f"the {metric} scores are the author's word")

    changed_settings, setting_departures = _changed_settings(rows, computed, provenance)
    return Scorer(provenance.protocol, models, changed_settings, version, departures + setting_departures)


def _changed_settings(
    rows: Sequence[Row], metrics: Sequence[str], provenance: Provenance
) -> tuple[list[str], list[str]]:
    """As the fingerprint names them, and as the standing says them."""
    protocol = tables.PROTOCOLS[provenance.protocol]
    settings = tables.with_first_values(provenance.settings)
    names = sorted(tables.settings_for(metrics))
    changed = [f"{name}={settings[name]}" for name in names if settings[name] != protocol.official_setting(name)]
    departures = [f"the setting {setting} is not the protocol's" for setting in changed]
    if "wdtw.aligner" in names:
        with_textgrids = sorted({row.id for row in rows if has_textgrids(row.inputs, settings)})
        if with_textgrids:
            changed.append(f"textgrids={len(with_textgrids)}@{_short_digest(with_textgrids)}")
            departures.append(f"the word times of {len(with_textgrids)} utterance(s) are the author's own TextGrids")
    return changed, departures


def coverage_of(rows: Sequence[Row]) -> Coverage:
    left_out = [row for row in rows if row.excluded]
    declared = [row for row in left_out if all(why.declared for why in row.excluded.values())]
    return Coverage(
        rows=len(rows),
        declared=len(declared),
        undeclared=len(left_out) - len(declared),
        copies=sum(is_copy(row) for row in rows),
    )


def coverage_label(rows: Sequence[Row]) -> str:
    """`all`, or the number of utterances that are left out, with a digest of which."""
    utterances_left_out = {row.id for row in rows if row.excluded}
    if not utterances_left_out:
        return "all"
    gaps_by_take = {}
    for (system, take), of_take in grouped(rows, lambda row: (row.system, row.take)).items():
        gaps_by_take[f"{system}/{take}"] = sorted((row.id, metric) for row in of_take for metric in row.excluded)
    # The systems' names enter the digest only where the systems leave out different rows.
    first_gaps = next(iter(gaps_by_take.values()))
    are_alike = all(gaps == first_gaps for gaps in gaps_by_take.values())
    return f"less-{len(utterances_left_out)}@{_short_digest(first_gaps if are_alike else gaps_by_take)}"


def standing_of(test_set: SetRecord, rows: Sequence[Row], provenance: Provenance, any_protocol: bool) -> Standing:
    """Unless `any_protocol`, a recognised list is comparable only under its own protocol."""
    scorer = scorer_of(rows, test_set.metrics, provenance)
    coverage = coverage_of(rows)
    known = tables.KNOWN_LISTS[test_set.recognised_as] if test_set.recognised_as else None
    departures = list(scorer.departures)
    if known and not known.is_scored_by(provenance.protocol) and not any_protocol:
        used = tables.without_revision(provenance.protocol)
        departures.append(f"the protocol is {used}, and {known.title} is published under {known.protocols[0]}")

    kinds_read = tables.files_read_by(test_set.metrics, tables.with_first_values(provenance.settings))
    fingerprint = [
        provenance.protocol,
        f"list:{list_label(rows, kinds_read)}",
        f"metrics:{','.join(test_set.metrics)}",
        scorer.label,
        f"rows:{coverage_label(rows)}",
    ]
    return Standing(
        set=test_set.name,
        known_list=known.title if known else None,
        departures=departures,
        coverage=coverage,
        comparable=not departures and not coverage.left_out and not provenance.shard,
        fingerprint="|".join(fingerprint),
    )


def revision_notes(provenance: Provenance) -> list[str]:
    """What has been revised since the bundle was made. These are for readers, and are not stored."""
    notes = []
    current = tables.latest_revisions(tables.PROTOCOLS)[tables.without_revision(provenance.protocol)]
    if current != provenance.protocol:
        notes.append(f"It was scored by {provenance.protocol}; a run today takes {current}.")
    if provenance.scoring_revision < tables.SCORING_REVISION:
        notes.append(f"Its scoring revision is {provenance.scoring_revision}; today's is {tables.SCORING_REVISION}.")
    for model in provenance.models.values():
        if model.known_edition and model.known_edition.corrected_because:
            notes.append(f"The pin {model.name} has since been corrected: {model.known_edition.corrected_because}.")
    return list(dict.fromkeys(notes))
