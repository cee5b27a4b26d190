"""What a job in the image must be able to read."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness.inputs.data_folder import DataFolder, absolute
from harness.inputs.dataset import LocatedRow
from harness.locating.takes import SystemTakes
from harness.models.store.choices import ModelChoice

_MOST_LINKS = 40


def pins_in_image(choices: Iterable[ModelChoice]) -> set[str]:
    """A model whose files are all the user's own is mounted, not built in."""
    return {choice.name for choice in choices if choice.stored_files()}


def paths_that_show_takes(found: Sequence[SystemTakes]) -> list[Path]:
    """The generation records, and each take that lacks its folder: it would vanish unless the one above is seen."""
    paths = [journal for system in found if system.generated for journal in system.generated.journals]
    for take in (each.take for system in found for each in system.takes):
        first_missing = take.folder
        while not first_missing.parent.is_dir():
            first_missing = first_missing.parent
        if not first_missing.is_dir():
            paths.append(first_missing)
    return paths


def readable_paths(
    data: DataFolder,
    named: Iterable[Path],
    rows: Iterable[LocatedRow],
    choices: Iterable[ModelChoice],
    other: Path | None,
) -> set[Path]:
    """The data, any folders outside it, one other path, the user's own weights, and wherever links among them lead."""
    pending = {*named, *(file.location for row in rows for file in row.files.values())}
    outside = {path.parent for path in pending if not path.is_relative_to(data.root)}
    singles = [*filter(None, [other]), *(path for choice in choices for path in choice.own_files().values())]
    readable = {data.root, *(path for path in singles if path.exists()), *(path for path in outside if path.is_dir())}
    for _ in range(_MOST_LINKS):
        links = {step for step in {step for path in pending for step in (path, *path.parents)} if step.is_symlink()}
        # A mount point is resolved by the engine; only the links below one are followed inside the container.
        below = {link for link in links if not readable.isdisjoint(link.parents)}
        targets = {link: absolute(link.parent / os.readlink(link)) for link in below if link.exists()}  # noqa: PTH115
        readable |= {target if target.is_dir() else target.parent for target in targets.values()}
        pending = {targets[s] / path.relative_to(s) for path in pending for s in (path, *path.parents) if s in targets}
    return readable
