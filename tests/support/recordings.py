"""A system that plays one of two recordings: the right words, or for about half of all seeds the wrong ones."""

import wave
from array import array
from pathlib import Path

TEXT = "Please return the keys before you leave."
GENERATED = Path(__file__).parents[2] / "sample" / "generated"


def _played(name):
    with wave.open(str(GENERATED / f"{name}.wav")) as stream:
        return array("h", stream.readframes(stream.getnframes())), stream.getframerate()


def speak(request):
    return _played("narrowband" if request.seed % 2 else "hyphen")


def best_of_many(request):
    return _played("narrowband")
