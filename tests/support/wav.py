"""Samples as the bytes of a file."""

import io

import soundfile


def encode(samples, rate):
    """A WAV file that holds these samples exactly."""
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, rate, format="WAV", subtype="DOUBLE")
    return buffer.getvalue()
