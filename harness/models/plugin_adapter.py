"""Runs a plug-in's function as the engine runs any model."""

import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, redirect_stdout
from typing import Any

import numpy as np

from harness.errors import BadInput
from harness.inputs.arrays import Audio
from harness.inputs.audio import decode
from harness.inputs.samples import Sample
from harness.metrics.outputs import Output
from harness.metrics.plugin_loading import error_with_its_line
from harness.metrics.plugins import FunctionMetric
from harness.models.adapter import Adapter, Options
from harness.models.gpus import gpu_is_offered
from harness.privacy import public_text

_MOST_CAUSE_CHARACTERS = 200


class PluginAdapter(Adapter[Sample]):
    arithmetic = "a plug-in's own"

    def __init__(self, metric: FunctionMetric, device: str) -> None:
        self._metric = metric
        self._device = "cpu"
        self._loaded: list[object] = []  # The further argument of the function, if it takes one.
        if metric.load is None:
            return
        if device != "auto":
            self._device = device
        elif gpu_is_offered():
            self._device = "cuda"
        try:
            with self.running():
                self._loaded.append(metric.load(self._device))
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            raise BadInput(f"The metric {metric.name} could not load its model: {error_with_its_line(error)}") from None

    def device_name(self) -> str:
        return self._device

    def running(self) -> AbstractContextManager[Any]:
        return redirect_stdout(sys.stderr)  # stdout is for results.

    def batch_size(self, seconds: float) -> int:
        return self._metric.batch_size or 1

    def prepare(self, data: bytes, options: Options) -> Sample:
        return self.prepare_with(data, options, {})

    def prepare_with(self, data: bytes, options: Options, further: Mapping[str, bytes]) -> Sample:
        given: dict[str, Any] = {kind: _mono(other) for kind, other in further.items()}
        return Sample(audio=_mono(data), **json.loads(options["texts"]), **given)

    def infer(self, batch: Sequence[Sample]) -> list[Output]:
        try:
            return [{"score": score} for score in self._scores(batch)]
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())
        if len(batch) == 1:  # The cause goes into the bundle, which is published.
            return [{"error": public_text(cause[: 10 * _MOST_CAUSE_CHARACTERS])[:_MOST_CAUSE_CHARACTERS]}]
        # One bad sample must not cost the others in its batch their scores.
        return [output for sample in batch for output in self.infer([sample])]

    def _scores(self, batch: Sequence[Sample]) -> list[float]:
        # Copies, so that a function which changes its samples is given the same ones when they are tried alone.
        samples = [_copy_of(sample) for sample in batch]
        if self._metric.batch_size is None:
            returned = [self._metric.function(sample, *self._loaded) for sample in samples]
        else:
            returned = list(self._metric.function(samples, *self._loaded))
        if len(returned) != len(batch):
            raise ValueError(f"it returned {len(returned)} scores for {len(batch)} sample(s)")
        for value in returned:
            if value is None or isinstance(value, str | bytes):
                raise TypeError(f"it returned {value!r}, which is not a number")
        return [float(value) for value in returned]


def _mono(data: bytes) -> Audio:
    clip = decode(data)
    return clip.mono().astype(np.float32), clip.rate


def _copy_of(sample: Sample) -> Sample:
    fields = dict(vars(sample))
    for name, value in fields.items():
        if isinstance(value, tuple):
            fields[name] = (np.array(value[0]), value[1])
    return Sample(**fields)
