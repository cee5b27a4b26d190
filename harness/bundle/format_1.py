"""Opens a bundle of format 1. It is migrated as it is read, checked by its own rules, and then derived afresh."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from harness.bundle.archive import Files
from harness.bundle.checks.accounting import check_accounting
from harness.bundle.checks.format_1_results import OldResults, check_old_standing, check_old_totals
from harness.bundle.checks.rules import check_parts, unknown_to_the_scorer
from harness.bundle.checks.scorer import check_scorer
from harness.bundle.checks.transcripts import check_transcripts
from harness.bundle.contents import MANIFEST, PROVENANCE, RATINGS, REQUIRED_FILES, RESULTS, ROWS, Contents, Facts
from harness.bundle.derivation import derive_results
from harness.bundle.findings import Failure, Finding
from harness.bundle.manifest import Manifest
from harness.bundle.parsing import Parser
from harness.bundle.pins import ModelRecord
from harness.bundle.provenance import ExcludedFile, LicenceNote, Provenance, RunRecord, SetRecord
from harness.bundle.rows import Rating, Row
from harness.bundle.rules import tables
from harness.bundle.rules.copies import with_copy_flags
from harness.bundle.standing import has_textgrids, listed_in, recognised
from harness.errors import CheckFailed
from harness.records import Record, Sha256

_PROTOCOLS = ("seed-tts", "lemas", "lemas-edit", "librispeech-edit", "libris2s")
_ALIGNER = "wdtw.aligner"
_WITH_TEXTGRIDS = "textgrids-or-ctc"  # It was the official value then, and is a departure now.


class _OldList(Record):
    sha256: Sha256
    rows: Annotated[int, Field(gt=0, lt=2**32)]


class _OldProvenance(Record):
    format: Literal[1]
    protocol: str
    metrics: Annotated[list[str], Field(min_length=1)]
    settings: dict[str, str]
    our_choices: list[str]
    models: dict[str, ModelRecord]
    utterances: _OldList
    inputs_pinned: bool
    ratings_files: list[Sha256]
    runs: Annotated[list[RunRecord], Field(min_length=1)]
    excluded_files: list[ExcludedFile]
    licences: list[LicenceNote]
    not_measured: dict[str, str]


class Checker:
    """No later version writes format 1, so whatever is unknown in it is false."""

    def __init__(self, files: Files) -> None:
        """Raises `CheckFailed` for a file that is missing or malformed."""
        parser = Parser(files)
        for name in REQUIRED_FILES:
            parser.required(name)
        manifest_text, manifest = parser.manifest()
        ratings = parser.lines(Rating, RATINGS)
        self._stored_rows = parser.lines(Row, ROWS)
        self._old = parser.record(_OldProvenance, PROVENANCE)
        self._results = parser.record(OldResults, RESULTS)
        for name in sorted(files.keys() - {*REQUIRED_FILES, RATINGS}):
            raise CheckFailed(f"{name}: not a file of a bundle")
        for field in parser.unknown_fields:
            raise CheckFailed(f"format 1 does not have {field.message}")

        rows = with_copy_flags([_with_files_at_fault(row) for row in self._stored_rows])
        provenance = _migrated(self._old, manifest, rows, has_ratings=bool(ratings))
        self.stored = Facts(manifest_text, manifest, rows, ratings, provenance)

    def checks(self) -> Iterator[tuple[str, list[Finding]]]:
        """Each check's name and findings. The report was a page of its own then, and cannot be checked."""
        facts = self.stored
        unknown = [Failure(f"format 1 does not have {name}") for name in unknown_to_the_scorer(facts.provenance)]
        official = _official_settings(self._old)
        changed_settings = {name: value for name, value in self._old.settings.items() if value != official[name]}
        yield "format", []
        yield "rules", [*check_parts(facts), *unknown]
        yield "models", list(check_scorer(facts))
        yield "rows", list(check_accounting(facts))
        yield "wer", list(check_transcripts(facts))
        yield "totals", list(check_old_totals(self._results, self._stored_rows, facts))
        yield "fingerprint", list(check_old_standing(self._results, changed_settings, facts))

    def contents(self) -> Contents:
        """Once the checks have passed: the bundle under today's rules."""
        results = derive_results(self.stored)
        return Contents(**vars(self.stored), results=results, format_1_fingerprint=self._results.fingerprint)


def _official_settings(old: _OldProvenance) -> dict[str, str]:
    """As format 1 wrote them: without revisions, and without the settings that came later."""
    protocol = tables.PROTOCOLS[f"{old.protocol}/1"]
    official = {}
    for name in tables.settings_for(old.metrics):
        if name in old.settings or name in protocol.settings:
            official[name] = tables.without_revision(protocol.official_setting(name))
    if _ALIGNER in official:
        official[_ALIGNER] = _WITH_TEXTGRIDS
    return official


def _migrated(old: _OldProvenance, manifest: Manifest, rows: list[Row], has_ratings: bool) -> Provenance:
    if old.protocol not in _PROTOCOLS or any(metric not in tables.METRIC_RULES for metric in old.metrics):
        raise CheckFailed(f"{PROVENANCE}: format 1 has no such protocol or metric")
    due_settings = {name: manifest.settings.get(name, value) for name, value in _official_settings(old).items()}
    if old.settings != due_settings:
        raise CheckFailed(f"{PROVENANCE}: its settings are not those of {MANIFEST}")

    protocol = tables.PROTOCOLS[f"{old.protocol}/1"]
    settings = _migrated_settings(old, manifest, rows)
    scales = {name: tables.METRIC_RULES[name].scale_under(tables.with_first_values(settings)) for name in old.metrics}
    if has_ratings:
        scales[tables.PREFERENCE] = tables.PREFERENCE_SCALE
    only_set = SetRecord(
        name=None,
        sha256=old.utterances.sha256,
        rows=old.utterances.rows,
        recognised_as=recognised(listed_in(rows)),
        metrics=old.metrics,
        takes=dict.fromkeys(manifest.systems, 1),
    )
    return Provenance(
        format=2,
        protocol=f"{old.protocol}/1",
        scoring_revision=1,
        intervals="prompts-and-texts/1",
        settings=settings,
        our_choices=protocol.choices_left_open(settings, old.models),
        languages=protocol.languages_under(settings),
        scales=scales,
        models=old.models,
        imported=None,
        sets=[only_set],
        inputs_pinned=old.inputs_pinned,
        ratings_files=old.ratings_files,
        runs=old.runs,
        excluded_files=old.excluded_files,
        licences=old.licences,
    )


def _migrated_settings(old: _OldProvenance, manifest: Manifest, rows: list[Row]) -> dict[str, str]:
    """A rule gets its first revision. A run that met no TextGrids did what today's official aligner does."""
    settings = {}
    for name, value in old.settings.items():
        is_a_rule = f"{value}/1" in tables.SETTINGS[name].values
        settings[name] = f"{value}/1" if is_a_rule else value
    took_the_default_aligner = _ALIGNER in settings and _ALIGNER not in manifest.settings
    if took_the_default_aligner and not any(has_textgrids(row.inputs, settings) for row in rows):
        settings[_ALIGNER] = "ctc"
    return settings


def _with_files_at_fault(row: Row) -> Row:
    """Format 1 had the kind of file only at the end of an exclusion's reason."""
    excluded = dict(row.excluded)
    for metric, why in row.excluded.items():
        kind = why.reason.rpartition("-")[2]
        if not why.declared and kind in row.inputs:
            excluded[metric] = why.model_copy(update={"file": kind})
    return row.model_copy(update={"excluded": excluded})
