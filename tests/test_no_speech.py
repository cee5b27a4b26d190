"""Files that hold no speech, or a long gap in it."""

import numpy as np
import pytest
import soundfile

from harness.inputs.input_files import inspect_file
from tests.support.paths import SAMPLE
from tests.support.wav import encode

SPEECH, RATE = soundfile.read(SAMPLE / "generated" / "plain.wav")
NOISE = np.random.default_rng(0).normal(size=40 * RATE)
TIME = np.arange(3 * RATE) / RATE


def flags(samples):
    return set(inspect_file("", encode(samples, RATE)).flags)


def click(background):
    return np.concatenate([background[:RATE], 0.9 * np.exp(-np.arange(200) / 30), background[RATE : 2 * RATE]])


@pytest.mark.parametrize(
    "samples",
    [
        0.0005 * NOISE[: 2 * RATE],
        0.2 * NOISE,
        np.full(2 * RATE, 0.1),
        0.1 + 0.0001 * NOISE[: 2 * RATE],
        0.3 * np.sin(2 * np.pi * 100 * TIME),
        click(np.zeros(2 * RATE)),
        click(0.001 * NOISE),
    ],
    ids=["faint hiss", "loud hiss", "an offset", "an offset with hiss", "a hum", "a click", "a click in hiss"],
)
def test_what_holds_no_speech_is_flagged_and_is_not_called_narrowband_speech(samples):
    assert flags(samples) & {"no-speech", "upsampled"} == {"no-speech"}


@pytest.mark.parametrize(
    "samples",
    [
        SPEECH,
        0.002 * SPEECH,
        0.3 + 0.5 * SPEECH,
        SPEECH + SPEECH.std() * NOISE[: len(SPEECH)],
        np.concatenate([SPEECH[: RATE // 2], 0.0001 * NOISE]),
    ],
    ids=["plain", "very quiet", "with an offset", "under noise", "one word in a long file"],
)
def test_speech_is_not(samples):
    assert "no-speech" not in flags(samples)


@pytest.mark.parametrize(("seconds", "level", "is_flagged"), [(10, 0, True), (3, 0.0002, True), (1.2, 0, False)])
def test_a_long_pause_inside_a_clip_is_flagged(seconds, level, is_flagged):
    samples = np.concatenate([SPEECH[:RATE], level * NOISE[: int(seconds * RATE)], SPEECH[RATE:]])
    assert flags(samples) == ({"long-pause"} if is_flagged else set())
