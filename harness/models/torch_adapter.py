"""What the adapters that run on torch share: devices, strict fp32 and batch sizes."""

import random
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from harness.errors import OutOfReach
from harness.files import sha256_bytes
from harness.metrics.metric import Output
from harness.models.adapter import Adapter, Prepared
from harness.models.cpu_layers import speed_up_on_cpu

_SHARE_OF_FREE_MEMORY = 0.7
_MOST_GPU_BATCH = 256
_BACKENDS: Any = torch.backends
_PRECISION_SWITCHES = (
    *(_BACKENDS.cuda.matmul, _BACKENDS.cudnn.conv, _BACKENDS.cudnn.rnn),
    *(_BACKENDS.mkldnn.matmul, _BACKENDS.mkldnn.conv, _BACKENDS.mkldnn.rnn),
)


class TorchAdapter(Adapter[Prepared]):
    def __init__(self, files: Mapping[str, Path], device: str, half: bool) -> None:
        self.device = resolve_device(device)
        self.dtype = torch.float16 if half else torch.float32
        if self.device.type == "cuda":
            torch.cuda.empty_cache()  # Gives back what an earlier model held.
        with seeded(0, self.device), _memory_errors():
            self.load(files)

    @abstractmethod
    def load(self, files: Mapping[str, Path]) -> None: ...

    @abstractmethod
    def forward(self, batch: Sequence[Prepared]) -> list[Output]: ...

    def infer(self, batch: Sequence[Prepared]) -> list[Output]:
        with self.exact():
            return self.forward(batch)

    @contextmanager
    def exact(self) -> Iterator[None]:
        """No TF32 and no autocast, whatever the calling program has set; its settings come back afterwards."""
        before = [switch.fp32_precision for switch in _PRECISION_SWITCHES]
        try:
            for switch in _PRECISION_SWITCHES:
                switch.fp32_precision = "ieee"
            with torch.inference_mode(), torch.autocast(self.device.type, enabled=False), _memory_errors():
                yield
        finally:
            for switch, precision in zip(_PRECISION_SWITCHES, before, strict=True):
                switch.fp32_precision = precision

    def device_name(self) -> str:
        return torch.cuda.get_device_name(self.device) if self.device.type == "cuda" else "cpu"

    def fitting(self, bytes_per_clip: float, on_cpu: int) -> int:
        """A batch size: what fits in the GPU's free memory, or `on_cpu`."""
        if self.device.type != "cuda":
            return max(1, on_cpu)
        held_idle = torch.cuda.memory_reserved(self.device) - torch.cuda.memory_allocated(self.device)
        free = torch.cuda.mem_get_info(self.device)[0] + held_idle
        return max(1, min(_MOST_GPU_BATCH, int(free * _SHARE_OF_FREE_MEMORY / bytes_per_clip)))

    def place(self, network: nn.Module, dtype: torch.dtype | None = None) -> None:
        network.eval().requires_grad_(False).to(self.device, dtype or self.dtype)
        if self.device.type == "cpu":
            speed_up_on_cpu(network)


@contextmanager
def _memory_errors() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if isinstance(error, torch.OutOfMemoryError) or "can't allocate memory" in str(error):
            raise MemoryError from None
        raise


def resolve_device(written: str) -> torch.device:
    if written == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(written)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise OutOfReach(
            f"--device {written}: torch sees {torch.cuda.device_count()} GPU(s). Use --device cpu or auto."
        )
    return device


def seed_of(samples: Tensor) -> int:
    """From the clip's hash, so that a result depends neither on the order of rows nor on the file's format."""
    return int(sha256_bytes(samples.numpy().tobytes())[:15], 16)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seeds torch for the block, and leaves a calling program's random numbers as they were."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        try:
            yield
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)
