"""A bundle as the run that made it knows it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.bundle.provenance import ExcludedFile
from harness.evaluation.preflight import Preflight
from harness.locating.listed import AbsentFiles
from harness.publishing.bundles import Bundle


@dataclass(frozen=True)
class ScoredBundle(Bundle):
    """Adds what is only for the user's own screen. None of it is written, since a path could name the user."""

    locations: Mapping[tuple[str, str | None, str], Path]  # Of the excluded files, by system, set and recorded path.
    absent: Sequence[AbsentFiles]

    def location_of(self, file: ExcludedFile) -> Path:
        return self.locations[file.system, file.set, file.path]


def with_locations(bundle: Bundle, found: Preflight) -> ScoredBundle:
    with_exclusions = {row.key for row in bundle.rows if row.excluded}
    locations = {}
    for row in found.located:
        if row.key in with_exclusions:
            for file in row.files.values():
                locations[row.system, row.set, file.path] = file.location
    return ScoredBundle(**vars(bundle), locations=locations, absent=found.absent)
