"""Energy MAE, frame by frame, for speech that was synthesised with the reference's durations."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from harness.inputs.dataset import UnscoredRow
from harness.inputs.faults import Fault, Unscorable
from harness.metrics.metric import Context, Metric, Need, Score
from harness.metrics.outputs import Output

PROSODY_RATE, PROSODY_HOP = 22_050, 256

_MOST_FRAMES_APART = 2


class Compared(NamedTuple):
    frames: int


def _spoken_span(row: UnscoredRow) -> tuple[float, float] | None:
    """From the reference's first phone to its last."""
    if "alignment" not in row.files:
        return None
    file = row.files["alignment"]
    if file.grid is None:
        raise Unscorable(file.fault or Fault.UNREADABLE, "alignment")
    phones = file.grid.spoken("phone")
    if not phones or phones[-1].end > row.files["reference"].seconds + 0.1:
        raise Unscorable(Fault.MISMATCHED, "alignment")
    return phones[0].start, max(phone.end for phone in phones)


def _frames(samples: float) -> int:
    return 1 + math.ceil(round(samples, 6)) // PROSODY_HOP


class EnergyMae(Metric):
    def needs(self, row: UnscoredRow, context: Context) -> Mapping[str, Need]:
        needs = {kind: Need("energy", None, kind) for kind in ("audio", "reference")}
        if any(kind not in row.files or row.files[kind].fault for kind in needs):
            return needs  # The engine names the fault.
        generated, whole = (row.files[kind].seconds * PROSODY_RATE for kind in needs)
        fits_whole = abs(_frames(generated) - _frames(whole)) <= _MOST_FRAMES_APART
        if (span := _spoken_span(row)) is None:
            if not fits_whole:
                raise Unscorable(Fault.OTHER_DURATION, "audio")
            return needs
        start, end = (int(PROSODY_RATE * seconds) for seconds in span)
        if not fits_whole and abs(_frames(generated) - _frames(min(end, whole) - start)) > _MOST_FRAMES_APART:
            raise Unscorable(Fault.OTHER_DURATION, "audio")
        cut = (("start", str(start)), ("end", str(end)))
        return needs | {kind: Need("energy", None, kind, cut) for kind in needs if kind == "reference" or fits_whole}

    def score(self, row: UnscoredRow, context: Context, outputs: Mapping[str, Output]) -> Score:
        generated, recorded = (outputs[kind]["energy"].astype(np.float64) for kind in ("audio", "reference"))
        frames = min(len(generated), len(recorded))
        if span := _spoken_span(row):
            first, last = (round(seconds * PROSODY_RATE / PROSODY_HOP) for seconds in span)
            frames = min(frames, last - first)
        if frames < 1:
            raise Unscorable(Fault.MISMATCHED, "alignment")
        error = float(np.abs(generated[:frames] - recorded[:frames]).mean())
        return Score(error, Compared(frames), () if span else ("no-alignment",))


ENERGY_MAE = EnergyMae("energy_mae")
