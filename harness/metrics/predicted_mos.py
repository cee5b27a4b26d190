"""Listening-test scores as a network predicts them."""

from collections.abc import Mapping

from harness.bundle.rules.tables import ROLES
from harness.inputs.dataset import UnscoredRow
from harness.metrics.metric import Context, Metric, Need, Score
from harness.metrics.outputs import Output


class PredictedMos(Metric):
    def needs(self, row: UnscoredRow, context: Context) -> Mapping[str, Need]:
        return {"rated": Need(ROLES[context.role or ""].job, context.role, "audio")}

    def score(self, row: UnscoredRow, context: Context, outputs: Mapping[str, Output]) -> Score:
        return Score(outputs["rated"]["score"])


DNSMOS = PredictedMos("dnsmos")
MOSNET = PredictedMos("mosnet")
UTMOS = PredictedMos("utmos")
