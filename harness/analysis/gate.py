"""A gate for nightly runs: is B worse than A by more than a margin? It weighs totals, and asks for no significance."""

import math
from collections.abc import Iterator, Mapping

from harness.analysis.differences import SetPair, Side, list_differences, pair_sets
from harness.bundle.rules.tables import METRIC_RULES
from harness.bundle.totals import total_of
from harness.errors import BadInput
from harness.records import Record

_ROUNDING = 1e-9


class GateFinding(Record):
    holds: bool
    about: str


def parse_margins(written: str | Mapping[str, float]) -> dict[str, float]:
    """As `wer=0.2,sim=0.005`, in the units of the tables."""
    pairs = [part.partition("=")[::2] for part in written.split(",")] if isinstance(written, str) else written.items()
    margins = {}
    for name, text in pairs:
        metric = name.strip().lower()
        if metric not in METRIC_RULES or METRIC_RULES[metric].scale.better is None or metric in margins:
            usable = ", ".join(name for name, rules in METRIC_RULES.items() if rules.scale.better)
            raise BadInput(f"--fail-if-worse: {name.strip()!r} must be one of these, and given once: {usable}.")
        try:
            margins[metric] = float(text)
        except ValueError:
            margins[metric] = math.nan
        if not 0 <= margins[metric] < math.inf:
            raise BadInput(f"--fail-if-worse: give {metric} a margin from 0 up, as in wer=0.2,sim=0.005.")
    return margins


def gate_findings(a: Side, b: Side, margins: Mapping[str, float]) -> list[GateFinding]:
    pairs = pair_sets(a, b)
    findings = [GateFinding(holds=False, about=f"the lists differ: {line}") for line in list_differences(a, b, pairs)]
    for pair in pairs:
        for metric, margin in margins.items():
            findings += _finding(a, b, pair, metric, margin)
    return findings


def _finding(a: Side, b: Side, pair: SetPair, metric: str, margin: float) -> Iterator[GateFinding]:
    scale = METRIC_RULES[metric].scale
    where = f"{pair.name}, {scale.heading}" if pair.name else scale.heading
    if metric not in a.metrics_in(pair.name) or metric not in b.metrics_in(pair.name_in_b):
        yield GateFinding(holds=False, about=f"{where}: a side does not have it")
        return
    rows_a, rows_b = a.rows_in(pair.name), b.rows_in(pair.name_in_b)
    scorer_a, scorer_b = a.scorer(rows_a, metric), b.scorer(rows_b, metric)
    if (scorer_a.protocol, scorer_a.label) != (scorer_b.protocol, scorer_b.label):
        yield GateFinding(holds=False, about=f"{where}: the scorers differ")
    gaps = [{(row.id, row.take) for row in rows if metric in row.excluded} for rows in (rows_a, rows_b)]
    takes = [max(row.take for row in rows) for rows in (rows_a, rows_b)]
    shares = [len(gap) / count for gap, count in zip(gaps, takes, strict=True)]
    if {key for key, _ in gaps[0]} != {key for key, _ in gaps[1]} or shares[0] != shares[1]:
        yield GateFinding(
            holds=False, about=f"{where}: A leaves out {len(gaps[0])} row(s), and B {len(gaps[1])}, not alike"
        )
    first = total_of(rows_a, metric, a.contents.provenance.scales[metric])
    second = total_of(rows_b, metric, b.contents.provenance.scales[metric])
    if first is None or second is None:
        yield GateFinding(holds=False, about=f"{where}: a side has no total")
        return
    worse_by = scale.scaled(second - first if scale.better == "lower" else first - second)
    holds = worse_by <= margin + _ROUNDING
    verdict = (
        f"within the margin of {margin:g}" if holds else f"worse by {worse_by:.{scale.decimals}f}, past {margin:g}"
    )
    yield GateFinding(holds=holds, about=f"{where}: {scale.shown(first)} in A, {scale.shown(second)} in B: {verdict}")
