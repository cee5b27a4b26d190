"""The record of what produced a bundle's rows."""

import platform
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import Field

from harness import __version__
from harness.bundle.intervals import BOOTSTRAP_SEED
from harness.container.launcher import launched_by
from harness.engine.executor import Executor, Precision
from harness.engine.guard import GuardRecord
from harness.engine.plan import Plan
from harness.engine.scoring import Scored
from harness.engine.shards import Shard
from harness.inputs.manifest import LicenceNote, Manifest
from harness.installation import code_sha256, commit, package_versions
from harness.metrics import SCALES
from harness.models.pins import ModelRecord, pin_named
from harness.records import Record, Sha256
from harness.rows import Row, slot_at_fault

BUNDLE_FORMAT: Literal[1] = 1

_CONVERTER_NOTE = LicenceNote(
    covers="zhconv",
    licence="GPL-2.0-or-later",
    note="Converts Chinese transcripts to Simplified characters, as the reference does. The image contains it.",
)


class HarnessRecord(Record):
    version: str
    commit: str | None
    code_sha256: Sha256


class ContainerRecord(Record):
    image_id: str
    image_id_source: Literal["declared by the launcher"] = "declared by the launcher"


class RunRecord(Record):
    """One process's part. A merged bundle has one for each shard."""

    shard: Shard | None
    finished: str
    harness: HarnessRecord
    python: str
    system: str
    container: ContainerRecord | None
    devices: list[str]
    precision: Precision
    guards: list[GuardRecord]
    seeds: dict[str, int | str]
    rows: int
    rows_from_cache: int
    packages: dict[str, str]


class ListRecord(Record):
    sha256: Sha256
    rows: Annotated[int, Field(gt=0)]


class ExcludedFile(Record):
    system: str
    id: str
    path: str
    metric: str
    reason: str
    declared: bool


class Provenance(Record):
    format: Literal[1]
    protocol: str
    metrics: list[str]
    settings: dict[str, str]
    our_choices: list[str]  # The settings and roles that the protocol's authors leave open.
    models: dict[str, ModelRecord]
    utterances: ListRecord
    inputs_pinned: bool
    ratings_files: list[Sha256]
    runs: Annotated[list[RunRecord], Field(min_length=1)]
    excluded_files: list[ExcludedFile]
    licences: list[LicenceNote]
    not_measured: dict[str, str]

    @property
    def is_shard(self) -> bool:
        return len(self.runs) == 1 and self.runs[0].shard is not None


def harness_record() -> HarnessRecord:
    launcher = launched_by()
    return HarnessRecord(
        version=__version__, commit=launcher.commit if launcher else commit(), code_sha256=code_sha256()
    )


def container_record() -> ContainerRecord | None:
    launcher = launched_by()
    return ContainerRecord(image_id=launcher.image_id) if launcher else None


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def run_record(scored: Scored, executor: Executor, shard: Shard | None) -> RunRecord:
    return RunRecord(
        shard=shard,
        finished=now(),
        harness=harness_record(),
        python=platform.python_version(),
        system=f"{platform.system()} {platform.machine()}",
        container=container_record(),
        devices=scored.devices,
        precision=executor.options.precision,
        guards=executor.guards,
        seeds={"bootstrap": BOOTSTRAP_SEED, "dither and sampling": "the SHA-256 of each clip's samples"},
        rows=len(scored.rows),
        rows_from_cache=scored.rows_from_cache,
        packages=package_versions(),
    )


def excluded_files(rows: Sequence[Row]) -> list[ExcludedFile]:
    """Each names the file at fault or else the generated one."""
    return [
        ExcludedFile(
            system=row.system,
            id=row.id,
            path=row.inputs.get("" if why.declared else slot_at_fault(why.reason), row.inputs["audio"]).path,
            metric=metric,
            reason=why.reason,
            declared=why.declared,
        )
        for row in rows
        for metric, why in row.excluded.items()
    ]


def make_provenance(
    manifest: Manifest,
    plan: Plan,
    models: Mapping[str, ModelRecord],
    utterances: ListRecord,
    ratings_files: Sequence[str],
    run: RunRecord,
    rows: Sequence[Row],
) -> Provenance:
    pins = (pin_named(name) for name in sorted({model.name for model in models.values()}))
    metrics = [metric.name for metric in plan.metrics]
    return Provenance(
        format=BUNDLE_FORMAT,
        protocol=plan.protocol.name,
        metrics=metrics,
        settings=dict(plan.settings),
        our_choices=[name for name in (*plan.settings, *models) if name not in plan.protocol.published],
        models=dict(models),
        utterances=utterances,
        inputs_pinned=manifest.checksums is not None,
        ratings_files=list(ratings_files),
        runs=[run],
        excluded_files=excluded_files(rows),
        licences=[
            plan.protocol.origin,
            *(LicenceNote(covers=f"model {pin.name}", licence=pin.licence, note=pin.licence_note) for pin in pins),
            *[_CONVERTER_NOTE] * ("asr-zh" in models),
            *manifest.licences,
        ],
        not_measured={name: SCALES[name].not_measured for name in (*metrics, *["preference"] * bool(ratings_files))},
    )
