"""Fills in the records of what produced a run's rows."""

import platform
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from harness import __version__
from harness.bundle import provenance as records
from harness.bundle.manifest import Manifest
from harness.bundle.pins import ModelRecord
from harness.bundle.rows import Row
from harness.bundle.rules import tables
from harness.bundle.rules.intervals import BOOTSTRAP_SEED, CURRENT_INTERVALS
from harness.container.launcher import launched_by
from harness.engine.plan import Plan
from harness.engine.scoring import Scored
from harness.installation import code_sha256, commit, package_versions
from harness.models.store.choices import licence_note

_CONVERTER_NOTE = records.LicenceNote(
    covers="zhconv",
    licence="GPL-2.0-or-later",
    note="Converts Chinese transcripts to Simplified characters, as the reference does. The image contains it.",
)


def harness_record() -> records.HarnessRecord:
    launcher = launched_by()
    return records.HarnessRecord(
        version=__version__, commit=launcher.commit if launcher else commit(), code_sha256=code_sha256()
    )


def container_record() -> records.ContainerRecord | None:
    launcher = launched_by()
    return records.ContainerRecord(image_id=launcher.image_id) if launcher else None


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def run_record(scored: Scored, shard: records.Shard | None = None) -> records.RunRecord:
    return records.RunRecord(
        shard=shard,
        finished=now(),
        harness=harness_record(),
        python=platform.python_version(),
        system=f"{platform.system()} {platform.machine()}",
        container=container_record(),
        devices=scored.devices,
        precision=" and ".join(scored.arithmetics) or "no model ran",
        seeds={"bootstrap": BOOTSTRAP_SEED, "dither and sampling": "the SHA-256 of each clip's samples"},
        rows=len(scored.rows),
        rows_from_cache=scored.rows_from_cache,
        packages=package_versions(),
    )


def _licence_notes(plan: Plan, models: Mapping[str, ModelRecord], rows: Sequence[Row]) -> list[records.LicenceNote]:
    covers = f"protocol {tables.without_revision(plan.protocol_revision)}"
    notes = [records.LicenceNote(covers=covers, licence=plan.protocol.licence, note=plan.protocol.origin)]
    by_name = {model.name: model for model in models.values()}
    notes += [licence_note(by_name[name]) for name in sorted(by_name)]
    if any(row.transcript is not None and plan.languages[row.language].simplified for row in rows):
        notes.append(_CONVERTER_NOTE)
    return notes


def make_provenance(
    manifest: Manifest,
    plan: Plan,
    models: Mapping[str, ModelRecord],
    sets: Sequence[records.SetRecord],
    run: records.RunRecord,
    rows: Sequence[Row],
    ratings_files: Sequence[str] = (),
    imported: records.ImportRecord | None = None,
) -> records.Provenance:
    """`ratings_files` are the hashes of those that hold a rating."""
    settings = {name: plan.settings[name] for name in tables.settings_for(plan.scales)}
    return records.Provenance(
        format=records.BUNDLE_FORMAT,
        protocol=plan.protocol_revision,
        scoring_revision=tables.SCORING_REVISION,
        intervals=CURRENT_INTERVALS,
        settings=settings,
        our_choices=plan.protocol.choices_left_open(settings, models),
        languages=plan.protocol.languages_under(settings),
        scales=plan.scales | ({tables.PREFERENCE: tables.PREFERENCE_SCALE} if ratings_files else {}),
        models=dict(models),
        plugins={metric: plugin.record for metric, plugin in plan.plugins.items()} or None,
        imported=imported,
        sets=list(sets),
        inputs_pinned=manifest.checksums is not None,
        ratings_files=list(ratings_files),
        runs=[run],
        excluded_files=records.excluded_files(rows),
        licences=[*_licence_notes(plan, models, rows), *manifest.licences],
    )
