"""Speaker similarity: the cosine of two clips' speaker embeddings."""

from collections.abc import Mapping

import numpy as np

from harness.inputs.dataset import UnscoredRow
from harness.inputs.faults import Fault, Unscorable
from harness.metrics.metric import Context, Metric, Need, Score
from harness.metrics.outputs import Output


class SpeakerSimilarity(Metric):
    def needs(self, row: UnscoredRow, context: Context) -> Mapping[str, Need]:
        target = context.settings["sim.against"]
        usual = "first" if context.settings["sim.channels"] == "first" else "mean"
        channel = "first" if target == "prompt" else usual
        return {
            "generated": Need("embed", context.role, "audio", (("channel", usual),)),
            "target": Need("embed", context.role, target, (("channel", channel),)),
        }

    def score(self, row: UnscoredRow, context: Context, outputs: Mapping[str, Output]) -> Score:
        generated, target = (outputs[side]["embedding"].astype(np.float64) for side in ("generated", "target"))
        lengths = float(np.linalg.norm(generated) * np.linalg.norm(target))
        if lengths == 0:
            raise Unscorable(Fault.NO_SPEAKER_EMBEDDING)
        return Score(float(np.clip(generated @ target / lengths, -1, 1)))


SIM = SpeakerSimilarity("sim")
