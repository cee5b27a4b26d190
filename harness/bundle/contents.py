"""A bundle's files, by name and as typed values."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from harness.bundle.generation import Generation
from harness.bundle.listening import ListeningTest
from harness.bundle.manifest import Manifest
from harness.bundle.origins import SystemGeneration
from harness.bundle.provenance import Provenance
from harness.bundle.results import Results
from harness.bundle.rows import Rating, Row, grouped

MANIFEST = "manifest.yaml"
ROWS = "rows.jsonl"
RATINGS = "ratings.jsonl"
GENERATION = "generation.json"
LISTENING = "listening.json"
RESULTS = "results.json"
PROVENANCE = "provenance.json"
REPORT = "report.html"
AUDIT = "audit.json"  # The one file of an audit record.

REQUIRED_FILES = (MANIFEST, ROWS, RESULTS, PROVENANCE, REPORT)
BUNDLE_FILES = (*REQUIRED_FILES, RATINGS, GENERATION, LISTENING)
"""Every file that this version may write into a bundle, besides the checksums and the signatures."""


@dataclass(frozen=True)
class Facts:
    """All that the results are derived from."""

    manifest_text: str
    manifest: Manifest
    rows: Sequence[Row]
    ratings: Sequence[Rating]
    provenance: Provenance
    generations: Sequence[SystemGeneration] = ()
    listening: Sequence[ListeningTest] = ()

    def rows_by_set(self) -> dict[str | None, list[Row]]:
        return grouped(self.rows, lambda row: row.set)

    def generation_of(self, system: str, set_name: str | None) -> Generation | None:
        """The record of how a system's audio for one set was generated, if the bundle has one."""
        for each in self.generations:
            if (each.system, each.set) == (system, set_name):
                return each.generation
        return None


@dataclass(frozen=True)
class Contents(Facts):
    """The facts with their results."""

    _: KW_ONLY
    results: Results
    format_1_fingerprint: str | None = None  # What a bundle of format 1 printed, which its paper may quote.
    stored_results_are_outdated: bool = False  # Today's rules give another standing than the stored files show.
