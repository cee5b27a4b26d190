"""Gathers the judge's rulings as the audit goes, so that they hold whenever it is stopped."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from harness.audit.judge import Meaning, Pair, Ruling
from harness.bundle.audit_record import RowFinding


@dataclass
class Findings:
    input_faults: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    differing: list[RowFinding] = field(default_factory=list)
    inconclusive: list[RowFinding] = field(default_factory=list)
    near_ties: list[RowFinding] = field(default_factory=list)
    sample: list[Pair] = field(default_factory=list)  # The random rows that have been re-scored.
    ties: list[Pair] = field(default_factory=list)
    rereadings: Counter[str] = field(default_factory=Counter)  # The number of rows for each way of being reread.

    def add_inputs(self, pair: Pair, rulings: Sequence[Ruling]) -> None:
        self.input_faults += texts_of(rulings, Meaning.FALSE)
        if unchecked := texts_of(rulings, Meaning.UNCHECKED):
            self.inconclusive.append(_finding(pair, unchecked, is_rescored=False))
        self.rereadings.update(texts_of(rulings, Meaning.REREAD))

    def add_scores(self, pair: Pair, rulings: Sequence[Ruling], is_near_tie: bool) -> None:
        false = texts_of(rulings, Meaning.FALSE)
        if false and is_near_tie:
            self.ties.append(pair)
            self.near_ties.append(_finding(pair, false, is_rescored=True))
        elif false:
            self.differing.append(_finding(pair, false, is_rescored=True))
        if unchecked := texts_of(rulings, Meaning.UNCHECKED):
            self.inconclusive.append(_finding(pair, unchecked, is_rescored=True))
        self.rereadings.update(texts_of(rulings, Meaning.REREAD))


def texts_of(rulings: Sequence[Ruling], meaning: Meaning) -> list[str]:
    return [ruling.text for ruling in rulings if ruling.meaning is meaning]


def _finding(pair: Pair, texts: list[str], is_rescored: bool) -> RowFinding:
    return RowFinding(
        system=pair.claimed.system,
        set=pair.claimed.set,
        take=pair.claimed.take,
        id=pair.claimed.id,
        differences=texts,
        claimed_transcript=pair.claimed.transcript if is_rescored else None,
        found_transcript=pair.found.transcript if is_rescored else None,
    )
