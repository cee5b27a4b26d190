"""Which rows an auditor generates again, and how their scores are paired with the bundle's. This module is pure."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from harness.audit.paired_test import PairedTotal
from harness.bundle.provenance import Scale
from harness.bundle.rows import Row, RowKey, grouped
from harness.bundle.rules.estimate import Estimate, Floats, codes
from harness.bundle.rules.tables import rules_of
from harness.bundle.totals import by_language

MARGINS = {"wer": 0.002, "sim": 0.005}
"""A smaller gap may come from other hardware or library versions. As in files, WER is a fraction."""

OTHER_MARGINS = 0.01
"""For any other metric, as a share of the bundle's total."""

FEWEST_ROWS_FOR_A_LANGUAGE = 20
"""A language with fewer drawn rows is tested only within the average."""


def draw_rows(rows: Sequence[Row], size: int | None, draws: random.Random) -> list[Row]:
    """`size` rows of each set, or all with None.

    Languages count alike in an average, so each gets as many rows. No ID is drawn in a second take before every ID
    of its language has been drawn once.
    """
    drawn = []
    for in_set in grouped(rows, lambda row: row.set).values():
        times_drawn: Counter[str] = Counter()
        rounds = {}
        shuffled = draws.sample(in_set, len(in_set))
        for row in shuffled:
            rounds[row.key] = times_drawn[row.id]
            times_drawn[row.id] += 1
        shuffled.sort(key=lambda row: rounds[row.key])
        places: dict[RowKey, int] = {}
        for in_language in grouped(shuffled, lambda row: row.language).values():
            places |= {row.key: place for place, row in enumerate(in_language)}
        drawn += sorted(shuffled, key=lambda row: places[row.key])[:size]
    return drawn


def paired_totals(
    drawn: Sequence[Row], fresh: Mapping[RowKey, Row], scales: Mapping[str, Scale], margins: Mapping[str, float]
) -> list[PairedTotal]:
    """One for each set, metric and language that the bundle's table has, over the rows that count on both sides."""
    totals = []
    for set_name, in_set in grouped(drawn, lambda row: row.set).items():
        for metric, scale in scales.items():
            scored_again = [row for row in in_set if row.key in fresh and fresh[row.key].counts_toward(metric)]
            paired = [row for row in scored_again if row.counts_toward(metric)]
            for language, rows in by_language(paired).items():
                is_the_whole_set = len(rows) == len(paired)
                if not is_the_whole_set and len({row.id for row in rows}) < FEWEST_ROWS_FOR_A_LANGUAGE:
                    continue
                recorded = _shares_by_id(rows, metric, scale)
                regenerated = _shares_by_id(
                    [_beyond_rounding(fresh[row.key], row, metric) for row in rows], metric, scale
                )
                margin = margins.get(metric, MARGINS.get(metric, OTHER_MARGINS * abs(float(recorded.sum()))))
                is_lower_better = scale.better == "lower"
                totals.append(PairedTotal(set_name, language, metric, is_lower_better, margin, recorded, regenerated))
    return totals


def _beyond_rounding(fresh: Row, recorded: Row, metric: str) -> Row:
    """The same audio scores a little differently on another machine, which is no difference between the rows."""
    is_the_same = abs(fresh.scores[metric] - recorded.scores[metric]) <= rules_of(metric).tolerance
    return recorded if is_the_same else fresh


def _shares_by_id(rows: Sequence[Row], metric: str, scale: Scale) -> Floats:
    """The takes of one ID are added up, since a system that ignores its seed gives the same audio in each."""
    as_one_take = [row.model_copy(update={"take": 1}) for row in rows]
    shares = Estimate.of(as_one_take, metric, scale).shares
    return np.bincount(codes([row.id for row in rows]), shares).astype(np.float64)
