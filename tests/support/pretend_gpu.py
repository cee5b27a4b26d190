"""A GPU whose tensors have shapes and devices but no values. Mixing devices fails, and the bytes held are counted."""

import weakref
from contextlib import contextmanager, nullcontext

import torch
from torch import nn
from torch._subclasses import FakeTensorMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves


class HeldBytes(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.sizes, self.peak = {}, 0

    @property
    def now(self):
        return sum(self.sizes.values())

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **kwargs or {})
        for tensor in tree_leaves(result):
            if getattr(tensor, "is_cuda", False) and id(storage := tensor.untyped_storage()) not in self.sizes:
                self.sizes[id(storage)] = storage.nbytes()
                weakref.finalize(storage, self.sizes.pop, id(storage))
                self.peak = max(self.peak, self.now)
        return result


def moved_without_values(network, device, dtype):
    for module in network.modules():
        for tensors in (module._parameters, module._buffers):
            for name, old in tensors.items():
                if old is not None:
                    kind = dtype if old.is_floating_point() else old.dtype
                    tensors[name] = torch.empty(old.shape, device=device, dtype=kind)


@contextmanager
def pretend_gpu(monkeypatch, room):
    held = HeldBytes()
    monkeypatch.setattr(nn.Module, "to", moved_without_values)
    monkeypatch.setattr("harness.models.torch_adapter.seeded", lambda seed, device: nullcontext())
    monkeypatch.setattr("harness.models.torch_adapter.resolve_device", torch.device)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (room - held.now, room))
    for name in ("memory_reserved", "memory_allocated"):
        monkeypatch.setattr(torch.cuda, name, lambda device: held.now)
    with FakeTensorMode(allow_non_fake_inputs=True), held:
        yield held
