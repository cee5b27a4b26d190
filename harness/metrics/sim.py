"""Speaker similarity: the cosine of two clips' speaker embeddings."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from harness.errors import Unscorable
from harness.inputs.dataset import UnscoredRow
from harness.metrics.metric import Metric, Need, Output, Score, Setting, Settings


class SpeakerSimilarity(Metric):
    name = "sim"
    label = "SIM"
    better = "higher"
    tolerance = 1e-4
    largest = 1.0
    not_measured = (
        "SIM measures how alike one speaker model finds two recordings, room and microphone included. "
        "It says nothing of naturalness, prosody, emotion or timing."
    )
    settings: ClassVar[Mapping[str, Setting]] = {
        "sim.against": Setting(("prompt", "source", "reference"), "The list column whose voice is to be matched"),
    }

    def columns(self, settings: Settings) -> tuple[str, ...]:
        return (settings["sim.against"],)

    def roles(self, language: str, settings: Settings) -> tuple[str, ...]:
        return ("speaker",)

    def needs(self, row: UnscoredRow, settings: Settings) -> Mapping[str, Need]:
        target = settings["sim.against"]
        channel = "first" if target == "prompt" else "mean"
        return {
            "generated": Need("embed", "speaker", "audio", (("channel", "mean"),)),
            "target": Need("embed", "speaker", target, (("channel", channel),)),
        }

    def score(self, row: UnscoredRow, settings: Settings, outputs: Mapping[str, Output]) -> Score:
        generated, target = (outputs[side]["embedding"].astype(np.float64) for side in ("generated", "target"))
        lengths = float(np.linalg.norm(generated) * np.linalg.norm(target))
        if lengths == 0:
            raise Unscorable("no-speaker-embedding")
        return Score(float(np.clip(generated @ target / lengths, -1, 1)))
