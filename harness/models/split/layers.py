"""Layers that stand in for a network's own, and give the same values from split products."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from harness.models.split.kernels import attend, split_rows

_LEAST_OUTPUTS = 16  # A narrower layer is quicker left alone.


def scale_for(largest: float) -> float:
    """The power of two that brings `largest` to between 2**14 and 2**15."""
    return math.ldexp(1, 15 - math.frexp(largest)[1])


def halves(scaled: Tensor) -> tuple[Tensor, Tensor]:
    """Low, then high."""
    high = scaled.half()
    return (scaled - high).half(), high


def fp32_product(left: Tensor, right: Tensor) -> Tensor:
    """Of two fp16 matrices, or batches of them, summed and returned in fp32."""
    if not left.is_cuda:
        return left.float() @ right.float()
    multiply = torch.mm if left.ndim == 2 else torch.bmm
    return multiply(left, right, out_dtype=torch.float32)


class SplitLinear(nn.Module):
    """Several layers that take the same input can be given, and their outputs then stand side by side."""

    def __init__(self, *layers: nn.Linear) -> None:
        super().__init__()
        weight = torch.cat([layer.weight for layer in layers])
        self._scale = scale_for(weight.abs().max().item())
        low, high = halves(weight * self._scale)
        # Against the input's low, high and high. Whisper's weights are exact in fp16, and have no low half.
        parts = [high, low, high] if low.any() else [high, high]
        self._parts, self._weight = len(parts), torch.cat(parts, dim=1)
        biases: list[Tensor] = []
        for layer in layers:
            biases.append(weight.new_zeros(layer.out_features) if layer.bias is None else layer.bias)
        self._bias = torch.cat(biases)

    def forward(self, values: Tensor) -> Tensor:
        parts, inverses = split_rows(values.flatten(0, -2), self._parts)
        product = fp32_product(parts, self._weight.T)
        torch.addcmul(self._bias, product, inverses, value=1 / self._scale, out=product)
        return product.view(*values.shape[:-1], -1)


def split_linear_layers(network: nn.Module) -> None:
    """A layer at a time, so that a large model is never in memory twice."""
    for name, layer in network.named_children():
        if isinstance(layer, nn.Linear) and layer.out_features >= _LEAST_OUTPUTS:
            setattr(network, name, SplitLinear(layer))
        else:
            split_linear_layers(layer)


class SplitSelfAttention(nn.Module):
    """For an encoder with no mask. Like the layers that it replaces, it returns a pair."""

    def __init__(self, query_key_value: Sequence[nn.Linear], out: nn.Linear, heads: int) -> None:
        super().__init__()
        self._project, self._out, self._heads = SplitLinear(*query_key_value), SplitLinear(out), heads

    def forward(self, hidden_states: Tensor, **unused: object) -> tuple[Tensor, None]:
        projected = self._project(hidden_states).unflatten(-1, (3, self._heads, -1))
        return self._out(attend(projected)), None


class SplitAudio:
    """The decoder's attention to the encoder's output, which is split once and then read at every step."""

    dtype, parts = torch.float16, 2

    def __init__(self, last_norm: nn.LayerNorm) -> None:
        largest = len(last_norm.weight) ** 0.5 * last_norm.weight.abs().max() + last_norm.bias.abs().max()
        self._scale = scale_for(largest.item())  # No output of that norm can be larger.

    def kept(self, audio: Tensor) -> Tensor:
        return torch.cat(halves(audio * self._scale), dim=-1)

    def heard(self, queries: Tensor, audio: Tensor) -> Tensor:
        scores = self._times(torch.cat([queries, queries], dim=-1), audio.mT)
        low, high = self._times(scores.softmax(-1), audio).chunk(2, dim=-1)
        return low + high

    def _times(self, values: Tensor, audio: Tensor) -> Tensor:
        """Each half of `values` is a row of its own, so that the audio is read only once."""
        parts, inverses = split_rows(values)
        clips, heads, width = values.shape
        products = fp32_product(parts.view(clips, 2 * heads, width), audio)
        return products.view(clips, heads, 2, -1).sum(dim=2) * (inverses / self._scale)
