"""Replays a recurring step as one CUDA graph, where launching its many small kernels costs more than running them."""

from collections import Counter
from collections.abc import Callable, Hashable
from functools import cache

import torch

from harness.models.threads import BESIDE_CALLERS_THREADS

_USES_BEFORE_CAPTURE = 4  # A guess, not measured: a rare shape would not repay its capture.


class Replayer:
    """A step must be repeatable, never wait for the device, and leave its results in tensors that outlive it.

    The graphs can then share their scratch memory and run in any order.
    """

    def __init__(self, device: torch.device) -> None:
        self.captures = device.type == "cuda" and not BESIDE_CALLERS_THREADS.get()
        self._device = device
        self._uses: Counter[Hashable] = Counter()
        self._graphs: dict[Hashable, torch.cuda.CUDAGraph] = {}

    def run(self, shape: Hashable, step: Callable[[], None]) -> None:
        """Steps of one `shape` must do the same work on the same tensors."""
        self._uses[shape] += 1
        if not self.captures or self._uses[shape] <= _USES_BEFORE_CAPTURE:
            step()
            return
        with torch.cuda.device(self._device):
            if shape not in self._graphs:
                self._graphs[shape] = self._captured(step)
            self._graphs[shape].replay()

    def _captured(self, step: Callable[[], None]) -> torch.cuda.CUDAGraph:
        stream = _capture_stream(torch.cuda.current_device())
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            step()  # cuBLAS sets up a workspace for each stream, which must not happen inside a capture.
        graph = torch.cuda.CUDAGraph()
        pool = next((earlier.pool() for earlier in self._graphs.values()), None)
        with torch.cuda.graph(graph, pool, stream, capture_error_mode="thread_local"):
            step()
        return graph


@cache
def _capture_stream(device_index: int) -> torch.cuda.Stream:
    return torch.cuda.Stream(device_index)  # type: ignore[no-untyped-call]
