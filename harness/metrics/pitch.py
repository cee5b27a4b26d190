"""Pitch: its moments within a clip, and its distance from the reference recording's."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from harness.bundle.rules.details import REFERENCE_PREFIX, shape_of
from harness.inputs.dataset import UnscoredRow
from harness.inputs.faults import Fault, Unscorable
from harness.metrics.dtw import Floats, symmetric_distance
from harness.metrics.metric import Context, Metric, Need, Score
from harness.metrics.outputs import Output


class PitchCounts(NamedTuple):
    """Of the voiced frames of the generated clip and, where the list has one, of the reference."""

    frames: float
    mean: float | None = None
    std: float | None = None
    skew: float | None = None
    kurtosis: float | None = None
    reference_frames: float | None = None
    reference_mean: float | None = None
    reference_std: float | None = None
    reference_skew: float | None = None
    reference_kurtosis: float | None = None


def moments(voiced: Floats) -> dict[str, float]:
    """Population moments, with excess kurtosis. Those that are undefined are absent."""
    if len(voiced) < 2:
        return {}
    centred = voiced - voiced.mean()
    central = (float((centred**power).mean()) for power in (2, 3, 4))
    return {"frames": len(voiced), "mean": float(voiced.mean()), **shape_of(*central)}


def _voiced(outputs: Mapping[str, Output], kind: str) -> Floats:
    voiced = outputs[kind]["voiced"].astype(np.float64)
    if not len(voiced):
        raise Unscorable(Fault.UNVOICED, kind)
    return voiced


class PitchMoment(Metric):
    """The aim is the reference's value, so neither way is better."""

    def __init__(self, moment: str) -> None:
        super().__init__(f"pitch_{moment}")
        self._moment = moment

    def needs(self, row: UnscoredRow, context: Context) -> Mapping[str, Need]:
        return {kind: Need("pitch", None, kind) for kind in ("audio", "reference") if kind in row.files}

    def score(self, row: UnscoredRow, context: Context, outputs: Mapping[str, Output]) -> Score:
        figures: dict[str, float] = {}
        for kind in outputs:
            own = moments(_voiced(outputs, kind))
            if self._moment not in own:
                raise Unscorable(Fault.STEADY, kind)
            prefix = REFERENCE_PREFIX if kind == "reference" else ""
            figures |= {prefix + name: value for name, value in own.items()}
        return Score(figures[self._moment], PitchCounts(**figures))


class PitchDtw(Metric):
    def needs(self, row: UnscoredRow, context: Context) -> Mapping[str, Need]:
        return {kind: Need("pitch", None, kind) for kind in ("audio", "reference")}

    def score(self, row: UnscoredRow, context: Context, outputs: Mapping[str, Output]) -> Score:
        generated, recorded = _voiced(outputs, "audio"), _voiced(outputs, "reference")
        distance = symmetric_distance(generated, recorded) / (len(generated) + len(recorded))
        return Score(distance, PitchCounts(frames=len(generated), reference_frames=len(recorded)))


PITCH_STD = PitchMoment("std")
PITCH_SKEW = PitchMoment("skew")
PITCH_KURTOSIS = PitchMoment("kurtosis")
PITCH_DTW = PitchDtw("pitch_dtw")
