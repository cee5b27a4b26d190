"""Metrics: pure functions of text and arrays.

A module registers a metric by holding a `Metric` at its top level, whether it is one of these or a user's plug-in.
A built-in one also has an entry in tables/metrics.yaml, by which `verify` holds a bundle to its scale and its range.
"""

from harness.metrics import energy, pitch, predicted_mos, sim, wdtw, wer
from harness.metrics.metric import Metric, metrics_in

METRICS: dict[str, Metric] = metrics_in(wer, sim, predicted_mos, wdtw, pitch, energy)
