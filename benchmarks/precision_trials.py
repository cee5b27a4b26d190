"""Two shortcuts that the product does not take, beside fp32: how long each takes and how far it moves the result."""

import argparse
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from benchmarks.clips import Case, make_cases
from harness.cli.table import Table
from harness.cli.terminal import say_tables
from harness.engine.guard import drift_between
from harness.metrics.outputs import Output
from harness.models.adapter import Adapter
from harness.models.networks.wavlm_ecapa import WavLMEcapa
from harness.models.store.choices import Model, parse_choices, provide_models
from harness.models.store.model_store import ModelStore
from harness.models.whisper.greedy import Whisper

Prepared = TypeVar("Prepared")

_BATCH = 16
_REMAINDER_SCALE = 2.0**11  # Keeps the remainder clear of fp16's smallest numbers.


class _SplitLinear(nn.Module):
    """Whisper's weights are exact in fp16, so only the input is split: into its fp16 value and the remainder."""

    def __init__(self, linear: nn.Linear, device: torch.device) -> None:
        super().__init__()
        if not torch.equal(linear.weight.half().float(), linear.weight.float()):
            raise SystemExit("These weights are not exact in fp16, and would need a third product.")
        self._weight, self.bias = linear.weight.detach().to(device, torch.float16).T, linear.bias

    def forward(self, values: Tensor) -> Tensor:
        flat = values.flatten(0, -2)
        high = flat.half()
        low = ((flat - high) * _REMAINDER_SCALE).half()
        product = self._product(high).add_(self._product(low), alpha=1 / _REMAINDER_SCALE)
        return (product if self.bias is None else product.add_(self.bias)).view(*values.shape[:-1], -1)

    def _product(self, part: Tensor) -> Tensor:
        if part.is_cuda:
            return torch.mm(part, self._weight, out_dtype=torch.float32)
        return part.float() @ self._weight.float()


class _SplitWhisper(Whisper):
    def place(self, network: nn.Module, dtype: torch.dtype | None = None) -> None:
        for parent in list(network.modules()) if network is self.encoder else ():
            for name, layer in parent.named_children():
                if isinstance(layer, nn.Linear):
                    setattr(parent, name, _SplitLinear(layer, self.device))
        super().place(network, dtype)


class _HalfBackbone(WavLMEcapa):
    def place(self, network: nn.Module, dtype: torch.dtype | None = None) -> None:
        super().place(self.backbone, torch.float16)
        super().place(self.head)
        self.backbone.feature_extractor.register_forward_pre_hook(lambda _, inputs: inputs[0].half())
        self.head.register_forward_pre_hook(lambda _, inputs: (inputs[0].float(), inputs[1]))


def _timed(adapter: Adapter[Prepared], cases: Sequence[Case]) -> tuple[str, list[Output]]:
    clips = [adapter.prepare(c.audio.read_bytes(), {"language": c.language, "channel": "mean"}) for c in cases]
    adapter.infer(clips[:1])
    started = time.perf_counter()
    outputs = [output for at in range(0, len(clips), _BATCH) for output in adapter.infer(clips[at : at + _BATCH])]
    return f"{1000 * (time.perf_counter() - started) / len(clips):.1f}", outputs


def split_products(model: Model, cases: Sequence[Case]) -> list[str]:
    (plain_ms, plain), (ms, split) = (
        _timed(kind(model.paths, "auto", False), cases) for kind in (Whisper, _SplitWhisper)
    )
    differing = sum(a["transcript"] != b["transcript"] for a, b in zip(plain, split, strict=True))
    moved = f"a logit gap by {max(map(drift_between, split, plain)):.0e}; {differing} transcript(s)"
    return ["Whisper's encoder from two fp16 products", plain_ms, ms, moved]


def half_backbone(model: Model, cases: Sequence[Case]) -> list[str]:
    def similarities(outputs: Sequence[Output]) -> Tensor:
        embeddings = nn.functional.normalize(torch.from_numpy(np.stack([output["embedding"] for output in outputs])))
        return embeddings @ embeddings.T

    (plain_ms, plain), (ms, half) = (
        _timed(kind(model.paths, "auto", False), cases) for kind in (WavLMEcapa, _HalfBackbone)
    )
    moved = (similarities(plain) - similarities(half)).abs().max()
    return ["WavLM in fp16 under an fp32 head", plain_ms, ms, f"the SIM of some pair by {moved:.0e}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", help="asr=PIN or speaker=wavlm-large-sv, each as --model takes it")
    parser.add_argument("--clips", type=int, default=32)
    parser.add_argument("--source", type=Path, help="a folder of WAV files to vary; default: the sample")
    arguments = parser.parse_args()
    models = provide_models(parse_choices(arguments.models), ModelStore())
    trials = {"asr": split_products, "speaker": half_backbone}
    with tempfile.TemporaryDirectory() as scratch:
        cases = make_cases(Path(scratch), arguments.clips, arguments.source, seed=0)
        lines = [trials[role](model, cases) for role, model in models.items()]
    say_tables([Table(f"{len(cases)} clips", ["Shortcut", "fp32, ms a clip", "With it", "It moves"], lines)])


if __name__ == "__main__":
    main()
