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

from harness.files import sha256_bytes
from harness.metrics.outputs import Output
from harness.models.adapter import Adapter, Prepared
from harness.models.cpu_layers import speed_up_on_cpu
from harness.models.devices import free_bytes, is_out_of_memory, resolve_device

_SHARE_OF_FREE_MEMORY = 0.7
_MOST_BATCH_BYTES = 13e9  # With the largest weights, under 24 GB. The rest of a large card is left to others.
_MOST_GPU_BATCH = 256
_BACKENDS: Any = torch.backends
_PRECISION_SWITCHES = (
    *(_BACKENDS.cuda.matmul, _BACKENDS.cudnn.conv, _BACKENDS.cudnn.rnn),
    *(_BACKENDS.mkldnn.matmul, _BACKENDS.mkldnn.conv, _BACKENDS.mkldnn.rnn),
)


class TorchAdapter(Adapter[Prepared]):
    def __init__(self, files: Mapping[str, Path], device: str) -> None:
        self.device = resolve_device(device)
        self.load_from(files)

    def load_from(self, files: Mapping[str, Path]) -> None:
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
        """For this thread's inference, with no autocast either."""
        with self.running(), torch.inference_mode(), torch.autocast(self.device.type, enabled=False), _memory_errors():
            yield

    @contextmanager
    def running(self) -> Iterator[None]:
        """No TF32, bf16 or fp16 sums, whatever the calling program has set; its settings come back afterwards."""
        before = [switch.fp32_precision for switch in _PRECISION_SWITCHES]
        summed_in_fp16 = _BACKENDS.cuda.matmul.allow_fp16_accumulation
        try:
            _BACKENDS.cuda.matmul.allow_fp16_accumulation = False
            for switch in _PRECISION_SWITCHES:
                switch.fp32_precision = "ieee"
            yield
        finally:
            _BACKENDS.cuda.matmul.allow_fp16_accumulation = summed_in_fp16
            for switch, precision in zip(_PRECISION_SWITCHES, before, strict=True):
                switch.fp32_precision = precision

    def device_name(self) -> str:
        return torch.cuda.get_device_name(self.device) if self.device.type == "cuda" else "cpu"

    def fitting(self, bytes_per_clip: float, on_cpu: int) -> int:
        """A batch size: what fits in the GPU's free memory, or `on_cpu`."""
        if self.device.type != "cuda":
            return max(1, on_cpu)
        room = min(free_bytes(self.device) * _SHARE_OF_FREE_MEMORY, _MOST_BATCH_BYTES)
        return max(1, min(_MOST_GPU_BATCH, int(room / bytes_per_clip)))

    def place(self, network: nn.Module) -> None:
        network.eval().requires_grad_(False).to(self.device, torch.float32)
        if self.device.type == "cpu":
            speed_up_on_cpu(network)


@contextmanager
def _memory_errors() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if is_out_of_memory(error):
            raise MemoryError from None
        raise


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
