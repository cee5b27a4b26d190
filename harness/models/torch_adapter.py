"""What the adapters that run on torch share: devices, strict fp32 and batch sizes."""

import random
import warnings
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
from harness.metrics.outputs import Output
from harness.models.adapter import Adapter, Prepared
from harness.models.cpu_layers import speed_up_on_cpu
from harness.models.gpus import gpu_is_offered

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
        held_idle = torch.cuda.memory_reserved(self.device) - torch.cuda.memory_allocated(self.device)
        free = torch.cuda.mem_get_info(self.device)[0] + held_idle
        room = min(free * _SHARE_OF_FREE_MEMORY, _MOST_BATCH_BYTES)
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
        if isinstance(error, torch.OutOfMemoryError) or "can't allocate memory" in str(error):
            raise MemoryError from None
        raise


def resolve_device(written: str) -> torch.device:
    """A GPU that is there and cannot be used stops the run; the CPU would take hours, in silence."""
    if written == "cpu":
        return torch.device("cpu")
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        is_usable = torch.cuda.is_available()
    if not is_usable and gpu_is_offered():
        raise _unusable(str(warned[0].message) if warned else f"torch {torch.__version__} finds none")
    if written == "auto" and not is_usable:
        return torch.device("cpu")
    device, count = torch.device("cuda" if written == "auto" else written), torch.cuda.device_count()
    if not is_usable or (device.index or 0) >= count:
        raise OutOfReach(
            f"--device {written}: torch sees {count if is_usable else 0} GPU(s). Use --device cpu or auto."
        )
    try:
        torch.ones(1, device=device).add_(1).item()  # A card that this build has no kernels for fails only here.
    except RuntimeError as error:
        raise _unusable(str(error)) from None
    return device


def _unusable(cause: str) -> OutOfReach:
    return OutOfReach(
        f"This machine has a GPU, and torch cannot use it: {cause.strip().splitlines()[0]}\n"
        "The locked torch needs NVIDIA driver 580 or later. Update the driver; or, outside the container, install "
        "PyTorch's cu126 wheels of torch 2.11.0 and torchaudio 2.11.0; or use --device cpu."
    )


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
