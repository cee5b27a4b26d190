"""What an auditor asks for, in a form that can cross into the container."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from pydantic import Field, InstanceOf

from harness.inputs.data_folder import DataFolder
from harness.metrics.plugin_loading import Plugin
from harness.models.store.choices import ModelChoice
from harness.records import Record


class AuditRequest(Record):
    bundle: Path
    data: DataFolder
    systems: dict[str, list[str]]  # Those to audit, each with the folders that the auditor named for it, if any.
    lists: list[tuple[str | None, Path]]  # The auditor's own, by set.
    sample: int | None  # The size of the random sample. None: every row.
    seed: int
    seed_by_hand: bool
    screen: bool
    chosen: Mapping[str, ModelChoice]
    plugins: Annotated[Mapping[str, InstanceOf[Plugin]], Field(exclude=True)] = {}  # These never cross.
    device: str
