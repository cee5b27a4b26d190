"""A bundle as the run that made it knows it."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass

from harness.bundle.provenance import ExcludedFile
from harness.evaluation.preflight import Preflight
from harness.inputs.listed_files import FileRef
from harness.locating.listed import AbsentFiles
from harness.publishing.bundles import Bundle


@dataclass(frozen=True)
class ScoredBundle(Bundle):
    """Adds what is only for the user's own screen. None of it is written, since a path could name the user."""

    _: KW_ONLY
    excluded: Mapping[tuple[str, str | None, str], FileRef]  # Their files, by system, set and recorded path.
    absent: Sequence[AbsentFiles]

    def on_disk(self, file: ExcludedFile) -> FileRef:
        return self.excluded[file.system, file.set, file.path]


def with_locations(bundle: Bundle, found: Preflight) -> ScoredBundle:
    with_exclusions = {row.key for row in bundle.rows if row.excluded}
    excluded = {}
    for row in found.located:
        if row.key in with_exclusions:
            for file in row.files.values():
                excluded[row.system, row.set, file.path] = file
    return ScoredBundle(**vars(bundle), excluded=excluded, absent=found.absent)
