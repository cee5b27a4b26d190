"""Loads several bundles, and gives each a short name and the signers that the reader knows."""

import os
from collections.abc import Sequence
from pathlib import Path

from harness.analysis.ranking import Source
from harness.arguments import as_path
from harness.bundle.verification import key_ids
from harness.errors import BadInput
from harness.inputs.data_folder import absolute
from harness.publishing.bundles import Bundle, BundleLike, load, verify


def load_sources(given: Sequence[BundleLike], keys: Sequence[str]) -> list[Source]:
    """A bundle that is given twice counts once. One need not be signed by any of the keys."""
    if not given:
        raise BadInput("Give at least one bundle.")
    key_files = {key_id: Path(path).name for path, key_id in key_ids(keys).items()}
    paths = [absolute(as_path(each, "A bundle")) for each in given if not isinstance(each, Bundle)]
    names = _short_names(paths)
    sources: dict[str, Source] = {}
    for each in given:
        bundle = load(each)
        name = bundle.id[:8] if isinstance(each, Bundle) else names[absolute(each)]
        if any(name == other.name for other in sources.values()):
            name = f"{bundle.id[:8]} {name}"
        # A signer chooses their own name, so the reader's key file stands beside it.
        signers = verify(bundle).signers if keys else []
        known = [f"{signer.name} ({key_files[signer.key_id]})" for signer in signers if signer.key_id in key_files]
        sources.setdefault(bundle.id, Source(name, bundle.id, bundle, known))
    return list(sources.values())


def _short_names(paths: Sequence[Path]) -> dict[Path, str]:
    """Each bundle's own name or, if that repeats, the nearest folder's that tells them apart: `step-9/results`."""
    for depth in range(1, max((len(path.parts) for path in paths), default=0) + 1):
        names = {path: path.parts[-min(depth, len(path.parts))].removesuffix(".zip") for path in paths}
        if len(set(names.values())) == len(names):
            return names
    shared = os.path.commonpath(paths) if paths else ""
    return {path: path.relative_to(shared).as_posix().removesuffix(".zip") for path in paths}
