"""What the engine asks of an adapter, and which adapter does which job."""

import importlib
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from harness.inputs.faults import Fault
from harness.metrics.outputs import Output

MODEL_RATE = 16_000
PLAIN, SPLIT = "fp32", "split-fp16"
"""The names of the two arithmetics."""

Options = Mapping[str, str]
Prepared = TypeVar("Prepared")


@dataclass(frozen=True)
class _Entry:
    path: str  # In text, so that an adapter's libraries load only when it is used.
    least_samples: int = 0  # At 16 kHz.
    most_seconds: float = math.inf
    uses_torch: bool = True


_CTC = _Entry("networks.hugging_face.CtcRecogniser", 1600, 300)
_SEQ2SEQ = _Entry("networks.hugging_face.Seq2SeqRecogniser", 1600, 300)
_PARAFORMER = _Entry("networks.paraformer.Paraformer", 400, 300)
_WHISPER_LONG = _Entry("whisper.long_form.WhisperLong", 400)
_ADAPTERS: dict[tuple[str, str | None], _Entry] = {
    ("transcribe", "whisper"): _Entry("whisper.greedy.Whisper", 2),
    ("near-ties", "whisper"): _Entry("whisper.near_ties.WhisperNearTies", 2),
    ("transcribe", "paraformer"): _PARAFORMER,
    ("embed", "wavlm-ecapa"): _Entry("networks.wavlm_ecapa.WavLMEcapa", 720, 300),
    ("embed", "wavlm-xvector"): _Entry("networks.wavlm_xvector.WavLMXVector", 5200, 120),
    ("embed", "ge2e"): _Entry("networks.ge2e.Ge2e", 400),
    ("embed", "eres2net"): _Entry("networks.eres2net.Eres2Net", 1680, 300),
    ("utmos", "utmos"): _Entry("networks.utmos.Utmos", 400, 300),
    ("transcribe-long", "whisper"): _WHISPER_LONG,
    ("embed", "hf-xvector"): _Entry("networks.hugging_face.XVector", 5600, 120),
    ("transcribe", "hf-ctc"): _CTC,
    ("transcribe", "hf-seq2seq"): _SEQ2SEQ,
    ("transcribe-long", "hf-ctc"): _CTC,  # These always hear the whole clip.
    ("transcribe-long", "hf-seq2seq"): _SEQ2SEQ,
    ("transcribe-whole", "whisper"): _WHISPER_LONG,
    ("transcribe-whole", "paraformer"): _PARAFORMER,
    ("transcribe-whole", "hf-ctc"): _CTC,
    ("transcribe-whole", "hf-seq2seq"): _SEQ2SEQ,
    ("align", "wav2vec2-ctc"): _Entry("networks.aligner.CtcAligner", 400, 300),
    ("dnsmos", "dnsmos"): _Entry("networks.dnsmos.Dnsmos", uses_torch=False),
    ("mosnet", "mosnet"): _Entry("networks.mosnet.Mosnet", 0, 600),
    ("pitch", None): _Entry("networks.prosody.Pitch", 400, 600, uses_torch=False),
    ("energy", None): _Entry("networks.prosody.Energy", 0, 600, uses_torch=False),
}
"""By job and architecture."""


class Adapter(ABC, Generic[Prepared]):
    """Turns files into outputs. An output must not depend on the other files in its batch."""

    arithmetic = PLAIN

    @abstractmethod
    def __init__(self, files: Mapping[str, Path], device: str) -> None: ...

    def use_split_products(self, files: Mapping[str, Path]) -> str | None:
        """Changes the arithmetic where that is quicker. Returns why not, where the user would expect it."""
        return None

    @abstractmethod
    def prepare(self, data: bytes, options: Options) -> Prepared:
        """Decode and resample. Runs in a thread while an earlier batch is inferred. May raise `Unscorable`."""

    def prepare_with(self, data: bytes, options: Options, further: Mapping[str, bytes]) -> Prepared:
        """For a job that takes further files of the row, which come by their kind."""
        return self.prepare(data, options)

    @abstractmethod
    def infer(self, batch: Sequence[Prepared]) -> list[Output]: ...

    def running(self) -> AbstractContextManager[None]:
        """Held for a whole job, so that settings of the process also hold in the threads that `prepare`."""
        return nullcontext()

    def batch_size(self, seconds: float) -> int:
        """How many clips of this length to take at once."""
        return 1

    def scheduler(self, share: float) -> "BatchScheduler[Prepared]":
        return BatchScheduler(self, share)

    def device_name(self) -> str:
        return "cpu"


class BatchScheduler(Generic[Prepared]):
    """Takes one run's clips through an adapter, at this share of its batch size. Holds all state of that run."""

    def __init__(self, adapter: Adapter[Prepared], share: float) -> None:
        self._adapter, self._share = adapter, share

    def capacity(self, seconds: float) -> int:
        """How many clips of this length may be under way at once."""
        return max(1, int(self._share * self._adapter.batch_size(seconds)))

    def advance(self, arrivals: Mapping[str, Prepared], more: bool) -> dict[str, Output]:
        """The outputs of finished clips. While `more` are to come, a subclass may keep some for a later call."""
        return dict(zip(arrivals, self._adapter.infer(list(arrivals.values())), strict=True)) if arrivals else {}


def has_adapter(job: str, architecture: str | None) -> bool:
    return (job, architecture) in _ADAPTERS


def uses_torch(architecture: str) -> bool:
    """Any other model runs on the CPU, whatever the device."""
    return any(entry.uses_torch for (_, own), entry in _ADAPTERS.items() if own == architecture)


def length_fault(job: str, architecture: str | None, seconds: float) -> Fault | None:
    entry = _ADAPTERS[job, architecture]
    if seconds and math.ceil(round(seconds * MODEL_RATE, 6)) < entry.least_samples:
        return Fault.TOO_SHORT
    return Fault.TOO_LONG if seconds > entry.most_seconds else None


def adapter_class(job: str, architecture: str | None) -> type[Adapter[object]]:
    module, name = _ADAPTERS[job, architecture].path.rsplit(".", 1)
    found: type[Adapter[object]] = getattr(importlib.import_module(f"harness.models.{module}"), name)
    return found
