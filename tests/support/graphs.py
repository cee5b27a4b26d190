"""CUDA graphs' rules on a CPU: a capture changes nothing, and a replay repeats its operations on the same memory."""

from contextlib import nullcontext
from unittest.mock import create_autospec

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from harness.models.whisper import cuda_graphs

NEED_THE_HOST = {"aten::item", "aten::_local_scalar_dense", "aten::is_nonzero", "aten::nonzero", "aten::lift_fresh"}


class RecordedGraph(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.operations, self.replays = [], 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        assert operation._schema.name not in NEED_THE_HOST, f"{operation} cannot be captured"
        result = args[0] if operation._schema.is_mutable else operation(*args, **kwargs or {})
        self.operations.append((operation, args, kwargs or {}, result))
        return result

    def replay(self):
        self.replays += 1
        for operation, args, kwargs, recorded in self.operations:
            for old, new in zip(tree_leaves(recorded), tree_leaves(operation(*args, **kwargs)), strict=True):
                if old.data_ptr() != new.data_ptr():
                    old.copy_(new)

    def pool(self):
        return 0, 1


def record_graphs_on_cpu(monkeypatch):
    """Returns the list that the graphs go into. The stand-ins keep torch's signatures."""
    graphs = []

    def stand_in(name, behaviour):
        monkeypatch.setattr(torch.cuda, name, create_autospec(getattr(torch.cuda, name), side_effect=behaviour))

    monkeypatch.setattr(cuda_graphs, "has_graphs", lambda device: True)
    monkeypatch.setattr(cuda_graphs, "_capture_stream", lambda index: torch.cpu.Stream())
    monkeypatch.setattr(torch.cuda, "CUDAGraph", RecordedGraph)
    stand_in("graph", lambda graph, *args, **kwargs: graphs.append(graph) or graph)
    stand_in("current_device", lambda: 0)
    stand_in("current_stream", torch.cpu.current_stream)
    stand_in("device", nullcontext)
    stand_in("stream", nullcontext)
    return graphs
