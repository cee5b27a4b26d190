"""What the re-scored rows show together. This module is pure."""

import math
from collections.abc import Iterator, Sequence

from harness.analysis.significance import p_value, paired_difference
from harness.audit.judge import Pair
from harness.bundle.audit_record import SampleTotal, TieWorth
from harness.bundle.contents import Contents
from harness.bundle.provenance import Provenance
from harness.bundle.rows import grouped
from harness.bundle.rules.estimate import Estimate
from harness.bundle.rules.tables import WER
from harness.bundle.rules.variance import TooFew
from harness.bundle.totals import total_of

FALSE_SHARE = 0.01
BEYOND_CHANCE = 0.001


def chance_to_find(rows: int, sampled: int, false_share: float = FALSE_SHARE) -> float:
    """The hypergeometric chance that a sample holds at least one false row, if this share of all rows is false."""
    false_rows = math.ceil(round(rows * false_share, 9))
    chance_of_none = 1.0
    for drawn in range(sampled):
        chance_of_none *= max(rows - false_rows - drawn, 0) / (rows - drawn)
    return 1 - chance_of_none


def sample_totals(sample: Sequence[Pair], provenance: Provenance, metrics: Sequence[str]) -> Iterator[SampleTotal]:
    by_system = grouped(sample, lambda pair: (pair.claimed.set, pair.claimed.system))
    for test_set in provenance.sets:
        for system in test_set.takes:
            claimed = [pair.claimed for pair in by_system.get((test_set.name, system), ())]
            found = [pair.found for pair in by_system.get((test_set.name, system), ())]
            for metric in test_set.metrics:
                if claimed and metric in metrics:
                    yield SampleTotal(
                        system=system,
                        set=test_set.name,
                        metric=metric,
                        rows=len(claimed),
                        claimed=total_of(claimed, metric, provenance.scales[metric]),
                        found=total_of(found, metric, provenance.scales[metric]),
                        claimed_excluded=sum(metric in row.excluded for row in claimed),
                        found_excluded=sum(metric in row.excluded for row in found),
                    )


def worth_of_ties(ties: Sequence[Pair], bundle: Contents) -> Iterator[TieWorth]:
    """How far each of the bundle's totals would move if the auditor's transcripts took the place of the author's."""
    rows_by_system = grouped(bundle.rows, lambda row: (row.set, row.system))
    for (set_name, system), own_ties in grouped(ties, lambda pair: (pair.claimed.set, pair.claimed.system)).items():
        found = {pair.found.key: pair.found for pair in own_ties}
        claimed_rows = rows_by_system[set_name, system]
        found_rows = [found.get(row.key, row) for row in claimed_rows]
        for metric, scale in bundle.provenance.scales.items():
            claimed_total = total_of(claimed_rows, metric, scale) if scale.from_transcript else None
            found_total = total_of(found_rows, metric, scale) if scale.from_transcript else None
            if claimed_total is not None and found_total is not None:
                points = scale.scaled(found_total - claimed_total)
                yield TieWorth(system=system, set=set_name, metric=metric, ties=len(own_ties), points=points)


def ties_beyond_chance(ties: Sequence[Pair], provenance: Provenance) -> Iterator[str]:
    """Rounding knows nothing of the text, so an honest tie is as likely to add an error as to remove one.

    An author gains by ties that flatter their systems, or that harm a baseline. Each is put to a sign test.
    """
    for metric, scale in provenance.scales.items():
        if scale.from_transcript is None:
            continue
        # The same audio of the same text ties in the same way every time, so it counts once.
        distinct = {(pair.claimed.sound_of("audio"), pair.claimed.text): pair for pair in ties}.values()
        lower, higher = _signs(list(distinct), metric)
        if _sign_test(lower, higher) <= BEYOND_CHANCE:
            yield f"{lower} near-ties lower the bundle's {scale.label} and {higher} raise it, which is beyond chance"
            continue
        for system, own in grouped(distinct, lambda pair: pair.claimed.system).items():
            lower, higher = _signs(own, metric)
            if 2 * _sign_test(max(lower, higher), min(lower, higher)) <= BEYOND_CHANCE:
                yield f"{lower} near-ties lower the {scale.label} of {system} and {higher} raise it, beyond chance"


def _signs(ties: Sequence[Pair], metric: str) -> tuple[int, int]:
    """How many of the claimed scores are lower than the auditor's, and how many are higher."""
    gaps = []
    for pair in ties:
        if metric in pair.claimed.scores and metric in pair.found.scores:
            gaps.append(pair.claimed.scores[metric] - pair.found.scores[metric])
    return sum(gap < 0 for gap in gaps), sum(gap > 0 for gap in gaps)


def _sign_test(one_way: int, other_way: int) -> float:
    """The chance that fair coins fall one way at least this often."""
    count = one_way + other_way
    outcomes: int = 2**count
    return sum(math.comb(count, heads) for heads in range(one_way, count + 1)) / outcomes


def is_clearly_worse(sample: Sequence[Pair], provenance: Provenance) -> bool:
    """Whether the audio's WER is above that of imported transcripts by more than chance."""
    both_scored = [pair for pair in sample if pair.claimed.counts_toward(WER) and pair.found.counts_toward(WER)]
    if not both_scored:
        return False
    claimed = Estimate.of([pair.claimed for pair in both_scored], WER, provenance.scales[WER])
    found = Estimate.of([pair.found for pair in both_scored], WER, provenance.scales[WER])
    change = paired_difference(claimed, found)
    try:
        return change.value > 0 and p_value(change) <= BEYOND_CHANCE
    except TooFew:
        return False
