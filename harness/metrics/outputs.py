"""What an adapter gives for one file: JSON values and float32 arrays, so that it can be cached and sent."""

from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class Transcription(TypedDict, total=False):
    transcript: str  # As the model said it.
    tokens: Floats
    gaps: Floats  # How far each token's logit led the next best.
    transcripts: list[str]  # For near ties: all that rounding could give.


class Voice(TypedDict, total=False):
    embedding: Floats


class Opinion(TypedDict, total=False):
    score: float


class Prosody(TypedDict, total=False):
    durations: list[float]  # Of each word, in seconds.
    voiced: Floats  # The pitch of each voiced frame, in Hz.
    energy: Floats


class Output(Transcription, Voice, Opinion, Prosody, total=False):
    """Each job fills in its own part, or gives a `fault`."""

    fault: str
    error: str  # What a plug-in's function raised.
    flags: list[str]  # These go to the row.
    device: str
    arithmetic: str
    why_plain: str | None  # Why a GPU did not use split products.
    cached: bool
