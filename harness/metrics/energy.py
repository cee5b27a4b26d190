"""Energy MAE, frame by frame, for speech that was synthesised with the reference's durations."""

import math
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from harness.errors import Unscorable
from harness.inputs.dataset import UnscoredRow
from harness.metrics.metric import Metric, Need, Output, Score, Setting, Settings

PROSODY_RATE, PROSODY_HOP = 22_050, 256

_MOST_FRAMES_APART = 2


def _spoken_span(row: UnscoredRow) -> tuple[float, float] | None:
    """From the reference's first phone to its last."""
    if "alignment" not in row.files:
        return None
    file = row.files["alignment"]
    if file.grid is None:
        raise Unscorable(f"{file.fault}-alignment")
    phones = file.grid.spoken("phone")
    if not phones or phones[-1].end > row.files["reference"].seconds + 0.1:
        raise Unscorable("mismatched-alignment")
    return phones[0].start, max(phone.end for phone in phones)


def _frames(samples: float) -> int:
    return 1 + math.ceil(round(samples, 6)) // PROSODY_HOP


class EnergyMae(Metric):
    name = "energy_mae"
    label = "Energy MAE"
    better = "lower"
    tolerance = 1e-3
    not_measured = "Energy MAE is in raw STFT units and depends on level. It means nothing if the durations differ."
    settings: ClassVar[Mapping[str, Setting]] = {
        "energy_mae.frames": Setting(("stft-l2-raw",), "The L2 norm of STFT frames of 1024, hop 256, at 22,050 Hz"),
        "energy_mae.span": Setting(("spoken-phones",), "The reference's first phone to its last, or the whole clip"),
    }

    def columns(self, settings: Settings) -> tuple[str, ...]:
        return ("reference",)

    def file_kinds(self, settings: Settings) -> tuple[str, ...]:
        return ("reference", "alignment")

    def roles(self, language: str, settings: Settings) -> tuple[str, ...]:
        return ()

    def needs(self, row: UnscoredRow, settings: Settings) -> Mapping[str, Need]:
        needs = {kind: Need("energy", None, kind) for kind in ("audio", "reference")}
        if any(kind not in row.files or row.files[kind].fault for kind in needs):
            return needs  # The engine names the fault.
        generated, whole = (row.files[kind].seconds * PROSODY_RATE for kind in needs)
        fits_whole = abs(_frames(generated) - _frames(whole)) <= _MOST_FRAMES_APART
        if (span := _spoken_span(row)) is None:
            if not fits_whole:
                raise Unscorable("other-duration-audio")
            return needs
        start, end = (int(PROSODY_RATE * seconds) for seconds in span)
        if not fits_whole and abs(_frames(generated) - _frames(min(end, whole) - start)) > _MOST_FRAMES_APART:
            raise Unscorable("other-duration-audio")
        cut = (("start", str(start)), ("end", str(end)))
        return needs | {kind: Need("energy", None, kind, cut) for kind in needs if kind == "reference" or fits_whole}

    def score(self, row: UnscoredRow, settings: Settings, outputs: Mapping[str, Output]) -> Score:
        generated, recorded = (outputs[kind]["energy"].astype(np.float64) for kind in ("audio", "reference"))
        frames = min(len(generated), len(recorded))
        if span := _spoken_span(row):
            first, last = (round(seconds * PROSODY_RATE / PROSODY_HOP) for seconds in span)
            frames = min(frames, last - first)
        if frames < 1:
            raise Unscorable("mismatched-alignment")
        error = float(np.abs(generated[:frames] - recorded[:frames]).mean())
        return Score(error, {"frames": frames}, () if span else ("no-alignment",))
