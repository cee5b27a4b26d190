"""Format 1, migrated as it is read. Its own results are checked by its own rules, and then derived afresh."""

import statistics
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from pydantic import Field

from harness.bundle import contents as c
from harness.bundle.archive import Files
from harness.bundle.consistency import Stages, cell_faults, differences, faults_of_the_facts, unknown_to_the_scorer
from harness.bundle.manifest import ExclusionIndex, Manifest
from harness.bundle.pins import ModelRecord
from harness.bundle.provenance import ExcludedFile, LicenceNote, Provenance, RunRecord, SetRecord
from harness.bundle.results import AVERAGE, Cell, Status
from harness.bundle.rows import LISTED_FILES, Rating, Row
from harness.bundle.rules import intervals, tables
from harness.bundle.rules.copies import with_copy_flags
from harness.bundle.rules.estimate import Estimate, codes
from harness.bundle.rules.preference import listeners_interval, means_by_listener
from harness.bundle.rules.student import t_quantile
from harness.bundle.standing import has_textgrids, list_label, listed_in, model_label, recognised
from harness.bundle.totals import preference_cells, row_cells
from harness.errors import CheckFailed
from harness.records import Record, Sha256

_PROTOCOLS = ("seed-tts", "lemas", "lemas-edit", "librispeech-edit", "libris2s")
_GRIDS = {"wdtw.aligner": "textgrids-or-ctc"}  # Official then, and a departure now.
_LATER_FIELDS = {"interval_over", "copies", "without_languages", "like_for_like"}
_LATER_DETAILS = {"partial_listeners", "mean_capped", "mean_up_to_half"}


class _List(Record):
    sha256: Sha256
    rows: Annotated[int, Field(gt=0, lt=2**32)]


class OldProvenance(Record):
    format: Literal[1]
    protocol: str
    metrics: Annotated[list[str], Field(min_length=1)]
    settings: dict[str, str]
    our_choices: list[str]
    models: dict[str, ModelRecord]
    utterances: _List
    inputs_pinned: bool
    ratings_files: list[Sha256]
    runs: Annotated[list[RunRecord], Field(min_length=1)]
    excluded_files: list[ExcludedFile]
    licences: list[LicenceNote]
    not_measured: dict[str, str]


class OldResults(Record):
    format: Literal[1]
    status: Status
    comparable: bool
    departures: list[str]
    fingerprint: str
    cells: list[Cell]
    flags: dict[str, int]


class Checker:
    def __init__(self, files: Files) -> None:
        self._rows, ratings = c.read_rows_and_ratings(files)
        self._old = c.parse_record(OldProvenance, files[c.PROVENANCE], c.PROVENANCE)
        self._results = c.parse_record(OldResults, files[c.RESULTS], c.RESULTS)
        self.facts = _migrated(*c.read_bundled_manifest(files[c.MANIFEST]), self._rows, ratings, self._old)

    def contents(self) -> c.Contents:
        results = c.derive_results(self.facts)
        return c.Contents(**vars(self.facts), results=results, format_1_fingerprint=self._results.fingerprint)

    def faults_by_check(self) -> Stages:
        """No later version writes format 1, so what is unknown in it is false. Its report cannot be checked."""
        yield "rules", [f"format 1 does not have {name}" for name in unknown_to_the_scorer(self.facts.provenance)]
        yield from faults_of_the_facts(self.facts)
        yield "totals", _total_faults(self._results, self._rows, self.facts)
        yield "fingerprint", _standing_faults(self._results, self._old, self.facts)


def _official_settings(old: OldProvenance) -> dict[str, str]:
    protocol = tables.PROTOCOLS[f"{old.protocol}/1"]
    names = [name for name in tables.settings_for(old.metrics) if name in old.settings or name in protocol.settings]
    return {name: _GRIDS.get(name) or tables.without_revision(protocol.official_setting(name)) for name in names}


def _migrated(text: str, manifest: Manifest, rows: list[Row], ratings: list[Rating], old: OldProvenance) -> c.Facts:
    if old.protocol not in _PROTOCOLS or not set(old.metrics) <= tables.METRIC_RULES.keys():
        raise CheckFailed(f"{c.PROVENANCE}: format 1 has no such protocol or metric")
    if old.settings != {name: manifest.settings.get(name, value) for name, value in _official_settings(old).items()}:
        raise CheckFailed(f"{c.PROVENANCE}: its settings are not those of {c.MANIFEST}")
    protocol, settings = tables.PROTOCOLS[f"{old.protocol}/1"], {}
    for name, value in old.settings.items():
        settings[name] = f"{value}/1" if f"{value}/1" in tables.SETTINGS[name].values else value
    if "wdtw.aligner" in settings.keys() - manifest.settings.keys():
        settings |= _GRIDS if any(has_textgrids(row.inputs, _GRIDS) for row in rows) else {"wdtw.aligner": "ctc"}
    scales = {name: tables.METRIC_RULES[name].scale_under(tables.with_first_values(settings)) for name in old.metrics}
    takes, known = dict.fromkeys(manifest.systems, 1), recognised(listed_in(rows))
    provenance = Provenance(
        format=2,
        protocol=f"{old.protocol}/1",
        scoring_revision=1,
        intervals="prompts-and-texts/1",
        settings=settings,
        our_choices=protocol.choices_left_open(settings, old.models),
        languages=protocol.languages_under(settings),
        scales=scales | ({tables.PREFERENCE: tables.PREFERENCE_SCALE} if ratings else {}),
        imported=None,
        sets=[SetRecord(name=None, recognised_as=known, metrics=old.metrics, takes=takes, **dict(old.utterances))],
        **{name: getattr(old, name) for name in ("models", "inputs_pinned", "ratings_files", "runs")},
        **{name: getattr(old, name) for name in ("excluded_files", "licences")},
    )
    return c.Facts(text, manifest, with_copy_flags([_with_files_at_fault(row) for row in rows]), ratings, provenance)


def _with_files_at_fault(row: Row) -> Row:
    """Format 1 had the kind of file only at the end of the reason."""
    excluded = dict(row.excluded)
    for metric, why in row.excluded.items():
        kind = why.reason.rpartition("-")[2]
        if not why.declared and kind in row.inputs:
            excluded[metric] = why.model_copy(update={"file": kind})
    return row.model_copy(update={"excluded": excluded})


def _interval_over_prompts(estimate: Estimate) -> intervals.Interval:
    prompts, languages = codes(estimate.prompts), codes(estimate.languages)
    if intervals.clusters_by_language(prompts, languages).min() < intervals.LEAST_CLUSTERS:
        raise intervals.TooFew("too few rows")
    spread = intervals.Spread(intervals.stratified(estimate.pulls, prompts, languages), [], ())
    return intervals.bootstrap(estimate, spread)


def _listener_means(ratings: Sequence[Rating]) -> list[float]:
    return [statistics.fmean(means.values()) for means in means_by_listener(ratings)]


def _interval_from_a_table(figures: Sequence[float]) -> intervals.Interval:
    return listeners_interval(figures, lambda degrees: round(t_quantile(min(degrees, 30)), 4))


def _as_format_1_gave_it(cell: Cell, facts: c.Facts) -> Cell:
    details = {name: value for name, value in cell.details.items() if name not in _LATER_DETAILS}
    if cell.metric == tables.PREFERENCE:
        return cell.model_copy(update={"details": details})
    own = [row for row in facts.rows if row.system == cell.system and cell.language in (row.language, AVERAGE)]
    with_score = [row for row in own if cell.metric in row.scores]
    counted = [row for row in own if row.counts_toward(cell.metric)]
    if cell.language == AVERAGE and counted:
        details["languages"] = len({row.language for row in counted})
    if "ground_truth" in details:  # The mean of all rows, whatever their language.
        name = f"reference_{cell.metric.removeprefix('pitch_')}"
        moments = [row.counts[cell.metric][name] for row in counted if name in row.counts[cell.metric]]
        details["ground_truth"] = statistics.fmean(moments)
    second_total = None
    if cell.declared and with_score:  # Even if some declared rows had no score.
        second_total = Estimate.of(with_score, cell.metric, facts.provenance.scales[cell.metric]).value
    return cell.model_copy(update={"details": details, "value_with_excluded": second_total})


def _total_faults(stored: OldResults, stored_rows: Sequence[Row], facts: c.Facts) -> Iterator[str]:
    with_prompts_alone = []  # Format 1 did not resample by the source recording.
    for row in facts.rows:
        inputs = {kind: file for kind, file in row.inputs.items() if kind != "source"}
        with_prompts_alone.append(row.model_copy(update={"inputs": inputs}))
    cells = row_cells(with_prompts_alone, facts.provenance.scales, _interval_over_prompts)
    cells += preference_cells(facts.ratings, facts.rows, ExclusionIndex(()), _listener_means, _interval_from_a_table)
    yield from cell_faults(stored.cells, [_as_format_1_gave_it(cell, facts) for cell in cells], _LATER_FIELDS)
    yield from differences("", dict(stored), {"status": c.status_of(facts), "flags": c.flag_counts(stored_rows)})


def _standing_faults(stored: OldResults, old: OldProvenance, facts: c.Facts) -> Iterator[str]:
    protocol, official = tables.PROTOCOLS[facts.provenance.protocol], _official_settings(old)
    changed = [f"{name}={value}" for name, value in sorted(old.settings.items()) if official[name] != value]
    parts, departures = [old.protocol, f"list:{list_label(facts.rows, LISTED_FILES)}"], []
    for role, model in sorted(old.models.items()):
        parts.append(f"{role}:{model_label(model)}")
        if not model.is_pinned or model.name != protocol.official_model(role):
            name = model.name if model.is_pinned else model_label(model)
            departures.append(f"{role} is {name}, not {protocol.official_model(role)}")
    departures += [f"the setting {setting} is not the protocol's" for setting in changed]
    parts += [f"metrics:{','.join(old.metrics)}", f"settings:{','.join(changed) or 'official'}"]
    derived = {"fingerprint": "|".join(parts), "comparable": not departures, "departures": departures}
    yield from differences("", dict(stored), derived)
