"""What `claims` found: a verdict on each number, and whether the printed averages follow from their rows."""

from collections.abc import Sequence
from typing import Literal

from pydantic import computed_field

from harness.analysis.arithmetic import AverageCheck, check_averages
from harness.analysis.claims import ClaimVerdict
from harness.analysis.metric_names import CER
from harness.bundle.contents import Contents
from harness.bundle.manifest import Claim
from harness.bundle.provenance import Scale
from harness.bundle.results import Results
from harness.bundle.rules import tables
from harness.bundle.summary import standing_lines
from harness.records import Record

Question = Literal["holds", "reproduces", "arithmetic"]
"""Does the bundle hold these numbers? Does it reproduce them? Or, with no bundle: do the averages follow?"""


class ClaimsReport(Record):
    question: Question
    claims: tuple[Claim, ...]
    scales: dict[str, Scale]  # Of the claims' metrics.
    averages: list[AverageCheck]
    verdicts: list[ClaimVerdict] | None  # None: no bundle was given.
    standing: list[str] = []  # The bundle's, in words.
    results: Results | None = None  # The bundle's, without their cells.
    example: str | None = None  # A --claim that this bundle can answer.

    @computed_field  # type: ignore[prop-decorator]
    @property
    def outcome(self) -> Literal["passed", "failed", "nothing checked"]:
        verdicts = {verdict.verdict for verdict in self.verdicts or ()}
        if "differs" in verdicts or not all(check.follows for check in self.averages):
            return "failed"
        is_answered = self.averages if self.verdicts is None else verdicts - {"not comparable"}
        return "passed" if is_answered else "nothing checked"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return self.outcome == "passed"


def arithmetic_report(claims: Sequence[Claim], bundle: Contents | None = None) -> ClaimsReport:
    known = {name: rules.scale for name, rules in tables.METRIC_RULES.items()}
    known[CER] = known[tables.WER].model_copy(update={"label": "CER"})
    known[tables.PREFERENCE] = tables.PREFERENCE_SCALE
    if bundle is not None:
        known |= bundle.provenance.scales
    averages = list(check_averages(claims))
    metrics = [*(claim.metric for claim in claims), *(check.metric for check in averages)]
    scales = {metric: known.get(metric) or Scale(label=metric) for metric in metrics}
    return ClaimsReport(question="arithmetic", claims=tuple(claims), scales=scales, averages=averages, verdicts=None)


def judged_report(question: Question, verdicts: list[ClaimVerdict], bundle: Contents) -> ClaimsReport:
    report = arithmetic_report([verdict.claim for verdict in verdicts], bundle)
    first = bundle.results.cells[0]
    where = [first.system, first.set or first.language]
    found = {
        "question": question,
        "verdicts": verdicts,
        "standing": standing_lines(bundle.results),
        "results": bundle.results.model_copy(update={"cells": []}),
        "example": f"{' '.join(where)} {first.metric}=VALUE",
    }
    return report.model_copy(update=found)
