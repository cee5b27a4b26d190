"""Cuts the padded batches of a training loop into clips. Each function raises `ValueError` with the cause."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from harness.inputs.arrays import Audio, as_array, samples_and_rate

Text = TypeVar("Text", str, str | None)


def clips_of(batch: Audio, lengths: ArrayLike, name: str = "lengths") -> list[Audio]:
    """Each row up to its length, so that no model ever meets the padding. `name` is that of the lengths' argument."""
    samples, rate = samples_and_rate(batch)
    if samples.ndim == 3 and samples.shape[1] == 1:
        samples = samples[:, 0]
    if samples.ndim != 2:
        raise ValueError(f"a batch has the shape (batch, samples) or (batch, 1, samples), not {samples.shape}")
    counts = as_array(lengths)
    if counts.shape != (len(samples),):
        raise ValueError(f"{name} must have a number for each of {len(samples)} clips, not the shape {counts.shape}")
    if counts.size and counts.dtype.kind not in "iu":
        raise ValueError(f"{name} must be whole numbers of samples, not {counts.dtype}")
    if np.any(counts < 0) or np.any(counts > samples.shape[1]):
        raise ValueError(f"{name} must lie between 0 and the batch's {samples.shape[1]} samples")
    return [(row[:count], rate) for row, count in zip(samples, counts, strict=True)]


def given_clips(
    kind: str, audio: Audio | Sequence[Audio] | None, lengths: ArrayLike | None, rows: int
) -> Sequence[Audio | None]:
    """The prompts, sources or references: a padded batch, a list with a clip for each row, or one clip for all."""
    clips: Sequence[Audio | None]
    if audio is None and lengths is not None:
        raise ValueError(f"{kind}_lengths is given, and {kind}s is not")
    if audio is None:
        clips = [None] * rows
    elif isinstance(audio, list):
        if lengths is not None:
            raise ValueError(f"{kind}_lengths goes with a padded batch, and {kind}s is a list of clips")
        clips = audio
    elif lengths is not None:
        clips = clips_of(samples_and_rate(audio), lengths, f"{kind}_lengths")
    else:
        samples, rate = samples_and_rate(audio)
        if np.squeeze(samples).ndim > 1:
            raise ValueError(f"a batch of {kind}s needs {kind}_lengths. One {kind} for all rows must be mono")
        clips = [(samples, rate)] * rows
    if len(clips) != rows:
        raise ValueError(f"there are {len(clips)} {kind}s for {rows} clips")
    return clips


def one_for_each(name: str, given: Sequence[Text] | Text, rows: int) -> Sequence[Text]:
    """A single text or language serves every row."""
    if given is None or isinstance(given, str):
        return [given] * rows
    if len(given) != rows:
        raise ValueError(f"{name} has {len(given)} values for {rows} clips")
    return list(given)
