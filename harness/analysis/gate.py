"""A gate for nightly runs: is B worse than A by more than a margin? It weighs totals, and asks for no significance."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from harness.analysis.copies import count_copies, has_too_many_copies
from harness.analysis.differences import SetPair, Side, list_differences, pair_sets
from harness.bundle.provenance import Scale
from harness.bundle.rows import Row
from harness.bundle.rules.estimate import Estimate
from harness.bundle.rules.tables import METRIC_RULES, rules_of
from harness.bundle.totals import total_of
from harness.errors import BadInput
from harness.records import Record

_ROUNDING = 1e-9


class GateFinding(Record):
    holds: bool
    about: str


def parse_margins(written: str | Mapping[str, float], option: str = "--fail-if-worse") -> dict[str, float]:
    """As `wer=0.2,sim=0.005`, in the units of the tables."""
    pairs = [part.partition("=")[::2] for part in written.split(",")] if isinstance(written, str) else written.items()
    margins = {}
    for name, text in pairs:
        metric = name.strip().lower()
        if metric in margins:
            raise BadInput(f"{option} names {metric} twice. Give it one margin.")
        try:
            margins[metric] = float(text)
        except ValueError:
            margins[metric] = math.nan
        if not 0 <= margins[metric] < math.inf:
            raise BadInput(f"{option}: give {metric or 'each metric'} a margin from 0 up, as in wer=0.2,sim=0.005.")
    return margins


def gate_findings(a: Side, b: Side, margins: Mapping[str, float]) -> list[GateFinding]:
    scales = _scales_with_a_direction(a, b)
    for metric in margins:
        if metric not in scales:
            raise BadInput(f"--fail-if-worse: {metric!r} must be one of these: {', '.join(scales)}.")
    pairs = pair_sets(a, b)
    findings = [GateFinding(holds=False, about=f"the lists differ: {line}") for line in list_differences(a, b, pairs)]
    for pair in pairs:
        for metric, margin in margins.items():
            scale = scales[metric]
            where = f"{pair.name}, {scale.heading}" if pair.name else scale.heading
            for holds, about in _judge(a, b, pair, metric, scale, margin):
                findings.append(GateFinding(holds=holds, about=f"{where}: {about}"))
    return findings


def _scales_with_a_direction(a: Side, b: Side) -> dict[str, Scale]:
    """Only these can be worse. A metric that is not built in is described by the bundle that has it."""
    built_in = {name: rules.scale for name, rules in METRIC_RULES.items()}
    scales = b.contents.provenance.scales | a.contents.provenance.scales | built_in
    return {name: scale for name, scale in scales.items() if scale.better}


def _judge(a: Side, b: Side, pair: SetPair, metric: str, scale: Scale, margin: float) -> Iterator[tuple[bool, str]]:
    if metric not in a.metrics_in(pair.name) or metric not in b.metrics_in(pair.name_in_b):
        yield False, "a side does not have it"
        return
    rows_a = a.rows_in(pair.name)
    rows_b = b.rows_in(pair.name_in_b)
    scorer_a = a.scorer(rows_a, metric)
    scorer_b = b.scorer(rows_b, metric)
    if (scorer_a.protocol, scorer_a.label) != (scorer_b.protocol, scorer_b.label):
        yield False, "the scorers differ"
    if has_too_many_copies(rows_b, metric) and not has_too_many_copies(rows_a, metric):
        yield False, f"{count_copies(rows_b, metric):,} of B's files copy the audio that it was given, or each other"

    gaps_a = [row for row in rows_a if metric in row.excluded]
    gaps_b = [row for row in rows_b if metric in row.excluded]
    shared_ids = set(pair.paired)
    if _share_left_out(gaps_a, rows_a) != _share_left_out(gaps_b, rows_b):
        yield False, f"the coverage differs: A leaves out {_described(gaps_a)}, and B {_described(gaps_b)}"
        shared_ids -= {row.id for row in (*gaps_a, *gaps_b)}

    # A row that only one side has would move that side's total, though no audio had changed.
    total_a = total_of([row for row in rows_a if row.id in shared_ids], metric, a.contents.provenance.scales[metric])
    total_b = total_of([row for row in rows_b if row.id in shared_ids], metric, b.contents.provenance.scales[metric])
    if total_a is None or total_b is None:
        yield False, "a side has no total on the rows that both have"
        return
    totals = f"{scale.shown(total_a)} in A, {scale.shown(total_b)} in B"
    if shared_ids != pair.a.keys() | pair.b.keys():
        scored = {row.id for row in rows_a if row.id in shared_ids and row.counts_toward(metric)}
        totals += f", on the {len(scored):,} utterance(s) that both scored"
    if any(metric in side.contents.provenance.stated_metrics for side in (a, b)):
        totals += ", on the author's word"
    if gaps_a and gaps_b and all(metric in row.scores for row in (*gaps_a, *gaps_b)):
        whole_a, whole_b = (
            Estimate.of(rows, metric, a.contents.provenance.scales[metric]).value for rows in (rows_a, rows_b)
        )
        totals += (
            f" (with the declared rows, which the gate ignores: {scale.shown(whole_a)} and {scale.shown(whole_b)})"
        )
    worse_by = scale.scaled(total_b - total_a if scale.better == "lower" else total_a - total_b)
    if worse_by <= max(margin, scale.scaled(rules_of(metric).least_gap)) + _ROUNDING:  # Machines differ by that much.
        yield True, f"{totals}: within the margin of {margin:g}"
    else:
        yield False, f"{totals}: worse by {worse_by:.{scale.decimals}f}, past {margin:g}"


def _share_left_out(gaps: Sequence[Row], rows: Sequence[Row]) -> dict[str, float]:
    """For each utterance that is left out, the share of its takes that are."""
    takes = max(row.take for row in rows)
    return {key: count / takes for key, count in Counter(row.id for row in gaps).items()}


def _described(gaps: Sequence[Row]) -> str:
    return f"{len(gaps):,} row(s), such as {gaps[0].id}" if gaps else "0 row(s)"
