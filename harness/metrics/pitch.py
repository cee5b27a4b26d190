"""Pitch: its moments within a clip, and its distance from the reference recording's."""

import statistics
from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from harness.errors import Unscorable
from harness.inputs.dataset import UnscoredRow
from harness.metrics.dtw import Floats, symmetric_distance
from harness.metrics.metric import Counts, Metric, Need, Output, Score, Setting, Settings

_REFERENCE = "reference_"
_TRACKER = {
    "pitch.tracker": Setting(("dio-stonemask",), "WORLD at 22,050 Hz with a hop of 256, from 71 to 800 Hz"),
    "pitch.frames": Setting(("voiced-hz",), "Voiced frames only, in Hz, with no interpolation"),
}


def moments(voiced: Floats) -> dict[str, float]:
    """Population moments, with excess kurtosis. Those that are undefined are absent."""
    if len(voiced) < 2:
        return {}
    centred = voiced - voiced.mean()
    central = (float((centred**power).mean()) for power in (2, 3, 4))
    return {"frames": len(voiced), "mean": float(voiced.mean()), **_shape(*central)}


def _shape(m2: float, m3: float, m4: float) -> dict[str, float]:
    return {"std": m2**0.5} | ({"skew": m3 / m2**1.5, "kurtosis": m4 / m2**2 - 3} if m2 > 0 else {})


def pooled_shape(clips: Sequence[Counts]) -> dict[str, float]:
    """The moments of all the clips' frames together, from each clip's own."""
    frames, means, std, skew, kurtosis = (
        np.array([clip.get(name, 0.0) for clip in clips]) for name in ("frames", "mean", "std", "skew", "kurtosis")
    )
    shift, m2, m3, m4 = means - np.average(means, weights=frames), std**2, skew * std**3, (kurtosis + 3) * std**4
    central = (m2 + shift**2, m3 + 3 * shift * m2 + shift**3, m4 + 4 * shift * m3 + 6 * shift**2 * m2 + shift**4)
    return _shape(*(float(np.average(moment, weights=frames)) for moment in central))


def _voiced(outputs: Mapping[str, Output], kind: str) -> Floats:
    voiced: Floats = outputs[kind]["voiced"].astype(np.float64)
    if not len(voiced):
        raise Unscorable(f"unvoiced-{kind}")
    return voiced


class _Pitch(Metric):
    tolerance = 1e-3
    not_measured = (
        "Pitch figures describe one tracker's contour. They do not say whether the intonation suits the text."
    )

    def file_kinds(self, settings: Settings) -> tuple[str, ...]:
        return ("reference",)

    def roles(self, language: str, settings: Settings) -> tuple[str, ...]:
        return ()


class _PitchMoment(_Pitch):
    moment: ClassVar[str]
    better = None  # The aim is the reference's value.
    settings: ClassVar[Mapping[str, Setting]] = {
        **_TRACKER,
        "pitch.moments": Setting(
            ("population-by-clip",), "Population moments and excess kurtosis, averaged over clips"
        ),
    }

    def needs(self, row: UnscoredRow, settings: Settings) -> Mapping[str, Need]:
        kinds = ("audio", "reference") if "reference" in row.files else ("audio",)
        return {kind: Need("pitch", None, kind) for kind in kinds}

    def score(self, row: UnscoredRow, settings: Settings, outputs: Mapping[str, Output]) -> Score:
        counts: dict[str, float] = {}
        for kind in outputs:
            own = moments(_voiced(outputs, kind))
            if self.moment not in own:
                raise Unscorable(f"steady-{kind}")
            counts |= {_REFERENCE * (kind == "reference") + name: value for name, value in own.items()}
        return Score(counts[self.moment], counts)

    def details(self, values: Sequence[float], counts: Sequence[Counts]) -> dict[str, float]:
        details = {"pooled": pooled_shape(counts)[self.moment]}
        recorded = [
            {k.removeprefix(_REFERENCE): v for k, v in row.items() if k.startswith(_REFERENCE)} for row in counts
        ]
        if recorded := [row for row in recorded if row]:
            details["ground_truth"] = statistics.fmean(row[self.moment] for row in recorded)
            details["ground_truth_pooled"] = pooled_shape(recorded)[self.moment]
        return details


class PitchStd(_PitchMoment):
    name, label, unit, moment = "pitch_std", "Pitch std", "Hz", "std"


class PitchSkew(_PitchMoment):
    name, label, moment = "pitch_skew", "Pitch skew", "skew"


class PitchKurtosis(_PitchMoment):
    name, label, moment = "pitch_kurtosis", "Pitch kurtosis", "kurtosis"


class PitchDtw(_Pitch):
    name, label, unit = "pitch_dtw", "Pitch DTW", "Hz"
    better = "lower"
    settings: ClassVar[Mapping[str, Setting]] = {
        **_TRACKER,
        "pitch_dtw.distance": Setting(("symmetric2-normalised",), "dtw-python's default, over the two lengths' sum"),
    }

    def columns(self, settings: Settings) -> tuple[str, ...]:
        return ("reference",)

    def needs(self, row: UnscoredRow, settings: Settings) -> Mapping[str, Need]:
        return {kind: Need("pitch", None, kind) for kind in ("audio", "reference")}

    def score(self, row: UnscoredRow, settings: Settings, outputs: Mapping[str, Output]) -> Score:
        generated, recorded = _voiced(outputs, "audio"), _voiced(outputs, "reference")
        return Score(symmetric_distance(generated, recorded) / (len(generated) + len(recorded)))
