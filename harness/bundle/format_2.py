"""The checks of a bundle of today's format, some of whose rules may be a later version's."""

from collections.abc import Iterator

from harness.bundle import consistency
from harness.bundle import contents as c
from harness.bundle.archive import Files
from harness.bundle.consistency import Unknown, unknown_to_the_scorer
from harness.bundle.manifest import ExclusionIndex
from harness.bundle.page import page_faults
from harness.bundle.provenance import Provenance
from harness.bundle.results import Results
from harness.bundle.rules import tables
from harness.bundle.rules.details import DETAILS
from harness.bundle.rules.estimate import AVERAGES
from harness.bundle.rules.intervals import CURRENT_INTERVALS, INTERVALS
from harness.bundle.rules.preference import PREFERENCE_RULES
from harness.bundle.rules.text import TEXT_RULES
from harness.bundle.rules.transcripts import TRANSCRIPT_RULES
from harness.bundle.totals import preference_cells, row_cells


class Checker:
    def __init__(self, files: Files) -> None:
        rows, ratings = c.read_rows_and_ratings(files)
        provenance = c.parse_record(Provenance, files[c.PROVENANCE], c.PROVENANCE)
        self.facts = c.Facts(*c.read_bundled_manifest(files[c.MANIFEST]), rows, ratings, provenance)
        self._results = c.parse_record(Results, files[c.RESULTS], c.RESULTS)
        self._page = files[c.REPORT]

    def contents(self) -> c.Contents:
        return c.Contents(**vars(self.facts), results=self._results, format_1_fingerprint=None)

    def faults_by_check(self) -> consistency.Stages:
        yield "rules", _unknown_rules(self.facts)
        yield from consistency.faults_of_the_facts(self.facts)
        yield "totals", self._total_faults()
        if not unknown_to_the_scorer(self.facts.provenance):
            yield "fingerprint", self._standing_faults()
        yield "report", page_faults(self._page, self.contents())

    def _total_faults(self) -> Iterator[str]:
        """Under rules from a later version, whatever the known ones still give."""
        facts, provenance, unchecked = self.facts, self.facts.provenance, set()
        scales = {name: provenance.scales[name] for name in provenance.metrics}
        scales = {name: scale for name, scale in scales.items() if scale.total in AVERAGES}
        if provenance.intervals not in INTERVALS:
            unchecked |= {"low", "high", "interval_over", "no_interval"}
        if any(scale.details not in (None, *DETAILS) for scale in scales.values()):
            unchecked.add("details")
            scales = {name: scale.model_copy(update={"details": None}) for name, scale in scales.items()}
        cells = row_cells(facts.rows, scales, INTERVALS.get(provenance.intervals, INTERVALS[CURRENT_INTERVALS]))
        if facts.ratings and (rule := PREFERENCE_RULES.get(provenance.scales[tables.PREFERENCE].total)):
            cells += preference_cells(facts.ratings, facts.rows, ExclusionIndex(facts.manifest.exclude), rule)
        later = provenance.scales.keys() - {cell.metric for cell in cells}
        if later or unchecked:
            yield Unknown("some figures follow later rules")
        yield from consistency.cell_faults([s for s in self._results.cells if s.metric not in later], cells, unchecked)
        counted = {"status": c.status_of(facts), "flags": c.flag_counts(facts.rows)}
        yield from consistency.differences("", dict(self._results), counted)

    def _standing_faults(self) -> Iterator[str]:
        derived = c.derive_standing(self.facts).model_dump(exclude={"cells"})
        yield from consistency.differences("", self._results.model_dump(exclude={"cells"}), derived)


def _unknown_rules(facts: c.Facts) -> Iterator[str]:
    provenance = facts.provenance
    named = [provenance.intervals, *(rules.text_rules for rules in provenance.languages.values())]
    for scale in provenance.scales.values():
        named += filter(None, [scale.total, scale.details, scale.from_transcript])
    known = {*INTERVALS, *TEXT_RULES, *AVERAGES, *PREFERENCE_RULES, *DETAILS, *TRANSCRIPT_RULES}
    names = unknown_to_the_scorer(provenance) + [f"the rule {rule}" for rule in named if rule not in known]
    if provenance.scoring_revision > tables.SCORING_REVISION:
        names.append(f"scoring revision {provenance.scoring_revision}")
    names += [
        f"the flag {flag}" for flag in {f for row in facts.rows for f in row.flags} if not tables.flag_named(flag)
    ]
    return (Unknown(name) for name in sorted(set(names)))
