"""What a set's numbers can be compared with: its list, its scorer, and the rows that it covers."""

import posixpath
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from harness.bundle.pins import ModelRecord, all_pins
from harness.bundle.provenance import Provenance, SetRecord
from harness.bundle.results import Coverage, Standing
from harness.bundle.rows import LISTED_FILES, Row, grouped
from harness.bundle.rules import tables
from harness.bundle.rules.copies import COPY_FLAGS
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
    """The same whatever a list's name, order, line ends and folders."""
    lines = []
    for utterance in utterances:
        line = [utterance.text, utterance.language]
        if by == "ids":
            line.append(utterance.id)
        if by == "ids" and with_prompts:
            line.append(posixpath.splitext(posixpath.basename(utterance.prompt or ""))[0])
        lines.append([unicodedata.normalize("NFC", field) for field in line])
    return sha256_json(sorted(lines))


def listed_in(rows: Sequence[Row]) -> list[Listed]:
    """Each utterance of one set, once."""
    once = {row.id: row for row in rows}.values()
    return [Listed(r.id, r.text, r.language, r.inputs["prompt"].path if "prompt" in r.inputs else None) for r in once]


def recognised(utterances: Sequence[Listed]) -> str | None:
    """A key of the known lists. One with no prompts, which can have no SIM, is known by the rest."""
    with_prompts = any(utterance.prompt for utterance in utterances)
    for name, known in tables.KNOWN_LISTS.items():
        wanted = known.digest if with_prompts or known.by == "texts" else known.digest_without_prompts
        if known.rows == len(utterances) and list_digest(utterances, known.by, with_prompts) == wanted:
            return name
    return None


def list_label(rows: Sequence[Row], kinds: Iterable[str]) -> str:
    """What the list says of each row, with these kinds of file by their content."""
    lines = {}
    for row in rows:
        hashes = [row.sha256_of(kind) if kind in kinds else None for kind in LISTED_FILES]
        lines[row.id] = (row.id, row.text, row.language, row.source_text, *hashes)
    return f"{len(lines)}@{sha256_json(sorted(lines.values()))[:DIGEST_LENGTH]}"


def model_label(model: ModelRecord) -> str:
    """An edition that only added equivalent files keeps the label of the one before it."""
    edition = model.known_edition
    if edition is None or not model.is_pinned:
        return f"{model.name}@own-{sha256_json(model.hashes)[:DIGEST_LENGTH]}"
    first = 1 + [each.identity for each in all_pins()[model.name].editions].index(edition.identity)
    return f"{model.name}@{edition.revision[:_REVISION_LENGTH]}" + (f"/{first}" if first > 1 else "")


def has_textgrids(kinds: Iterable[str], settings: tables.Settings) -> bool:
    """Whether a row with these kinds of file takes its word times from them. Two aligners' times do not compare."""
    return settings.get("wdtw.aligner") == "textgrids-or-ctc" and {"alignment", "audio_alignment"} <= set(kinds)


def roles_needed(rows: Sequence[Row], metrics: Sequence[str], provenance: Provenance) -> set[str]:
    roles = set()
    for language, by_grids in {(row.language, has_textgrids(row.inputs, provenance.settings)) for row in rows}:
        for metric in metrics:
            role = tables.METRIC_RULES[metric].role_for(provenance.languages[language])
            if role and not (role == "aligner" and by_grids):
                roles.add(role)
    return roles


class Scorer(NamedTuple):
    """What scored one set. Two sets' numbers compare only if this is equal."""

    protocol: str
    models: dict[str, str]  # Labels, by role.
    changed_settings: list[str]
    version: str  # The scoring revision, or the tool that the transcripts are from.
    departures: list[str]

    @property
    def label(self) -> str:
        models = [f"{role}:{label}" for role, label in self.models.items()]
        return "|".join([*models, f"settings:{','.join(self.changed_settings) or 'official'}", self.version])


def scorer_of(rows: Sequence[Row], metrics: Sequence[str], provenance: Provenance) -> Scorer:
    protocol, settings = tables.PROTOCOLS[provenance.protocol], tables.with_first_values(provenance.settings)
    models, departures, changed = {}, [], []
    if provenance.imported:
        version = f"imported:{provenance.imported.tool}"
        departures.append(f"the transcripts are imported from {provenance.imported.tool}")
    else:
        version = f"scoring:{provenance.scoring_revision}"
        for role in sorted(roles_needed(rows, metrics, provenance)):
            model, official = provenance.models[role], protocol.official_model(role)
            models[role] = model_label(model)
            if not model.is_pinned or model.name != official:
                departures.append(f"{role} is {model.name if model.is_pinned else models[role]}, not {official}")
    for name in sorted(tables.settings_for(metrics)):
        if settings[name] != protocol.official_setting(name):
            changed.append(f"{name}={settings[name]}")
            departures.append(f"the setting {changed[-1]} is not the protocol's")
    by_grids = sorted({row.id for row in rows if has_textgrids(row.inputs, settings)})
    if by_grids and "wdtw.aligner" in tables.settings_for(metrics):
        changed.append(f"textgrids={len(by_grids)}@{sha256_json(by_grids)[:DIGEST_LENGTH]}")
        departures.append(f"the word times of {len(by_grids)} utterance(s) are the author's own TextGrids")
    return Scorer(provenance.protocol, models, changed, version, departures)


def coverage_of(rows: Sequence[Row]) -> Coverage:
    left_out = [row for row in rows if row.excluded]
    declared = sum(all(why.declared for why in row.excluded.values()) for row in left_out)
    copies = sum(not COPY_FLAGS.isdisjoint(row.flags) for row in rows)
    return Coverage(rows=len(rows), declared=declared, undeclared=len(left_out) - declared, copies=copies)


def coverage_label(rows: Sequence[Row]) -> str:
    """Systems' names enter it only where they leave out different rows."""
    gaps = {}
    for (system, take), own in grouped(rows, lambda row: (row.system, row.take)).items():
        gaps[f"{system}/{take}"] = sorted((row.id, metric) for row in own for metric in row.excluded)
    if not any(gaps.values()):
        return "all"
    first = next(iter(gaps.values()))
    utterances = len({row.id for row in rows if row.excluded})
    digest = sha256_json(first if all(each == first for each in gaps.values()) else gaps)
    return f"less-{utterances}@{digest[:DIGEST_LENGTH]}"


def standing_of(test_set: SetRecord, rows: Sequence[Row], provenance: Provenance) -> Standing:
    scorer, coverage = scorer_of(rows, test_set.metrics, provenance), coverage_of(rows)
    kinds = tables.files_read_by(test_set.metrics, tables.with_first_values(provenance.settings))
    parts = [provenance.protocol, f"list:{list_label(rows, kinds)}", f"metrics:{','.join(test_set.metrics)}"]
    return Standing(
        set=test_set.name,
        known_list=tables.KNOWN_LISTS[test_set.recognised_as].title if test_set.recognised_as else None,
        departures=scorer.departures,
        coverage=coverage,
        comparable=not (scorer.departures or coverage.left_out or provenance.shard),
        fingerprint="|".join([*parts, scorer.label, f"rows:{coverage_label(rows)}"]),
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
