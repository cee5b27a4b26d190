"""One step of Whisper's decoder, for sequences that may each be at a different position."""

from typing import Any, Protocol

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

FP32_ROUNDING = 5e-4  # In logits. Two fp32 implementations differ by up to about a fifth of this.

# Not cuDNN's, which builds a plan for each new shape.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class AudioAttention(Protocol):
    """The form in which the encoder's output is kept, and attention to it."""

    dtype: torch.dtype
    parts: int  # How many numbers stand for each value.

    def kept(self, audio: Tensor) -> Tensor: ...

    def heard(self, queries: Tensor, audio: Tensor) -> Tensor: ...


class PlainAudio:
    dtype, parts = torch.float32, 1

    def kept(self, audio: Tensor) -> Tensor:
        return audio

    def heard(self, queries: Tensor, audio: Tensor) -> Tensor:
        if audio.is_cuda:  # The fused kernels are built for narrow heads.
            return (queries @ audio.mT).softmax(-1) @ audio
        return scaled_dot_product_attention(queries[:, None], audio[:, None], audio[:, None], scale=1.0)[:, 0]


class CrossAttention(nn.Module):
    """Attends to the encoder's output itself, with the key and value projections moved to the query's side.

    q·(Wk x) is (Wkᵀ q)·x, and the weights sum to one, so Wv and its bias can come after the sum. No layer then
    keeps keys or values for the audio: a clip of large-v3 holds 8 MB in place of 490 MB.
    """

    def __init__(self, attention: Any) -> None:
        super().__init__()
        self.q_proj, self.out_proj = attention.q_proj, attention.out_proj
        by_head = (attention.num_heads, attention.head_dim)
        self.key_weight = nn.Parameter(attention.k_proj.weight.unflatten(0, by_head))
        self.value_weight = nn.Parameter(attention.v_proj.weight.unflatten(0, by_head))
        self.value_bias = attention.v_proj.bias

    def forward(self, hidden: Tensor, audio: Tensor, attention: AudioAttention) -> Tensor:
        heads, head_size, _ = self.key_weight.shape
        query = (self.q_proj(hidden) * head_size**-0.5).unflatten(-1, (heads, head_size))
        wide = torch.einsum("bhd,hdm->bhm", query, self.key_weight)
        values = torch.einsum("bhm,hdm->bhd", attention.heard(wide, audio), self.value_weight)
        attended: Tensor = self.out_proj(values.flatten(1) + self.value_bias)
        return attended


class DecoderLayers(nn.Module):
    def __init__(self, decoder: Any) -> None:
        super().__init__()
        self.embed_tokens, self.embed_positions = decoder.embed_tokens, decoder.embed_positions
        self.layers, self.heads = decoder.layers, decoder.heads
        self.audio_attention: AudioAttention = PlainAudio()
        for layer in self.layers:
            layer.encoder_attn = CrossAttention(layer.encoder_attn)

    def new_cache(self, sequences: int, positions: int) -> Tensor:
        """Layers, keys and values, sequences, heads, positions, width."""
        table: Tensor = self.embed_tokens.weight
        return table.new_empty(len(self.layers), 2, sequences, self.heads, positions, table.shape[1] // self.heads)

    def new_audio(self, sequences: int, frames: int) -> Tensor:
        table: Tensor = self.embed_tokens.weight
        width = table.shape[1] * self.audio_attention.parts
        return table.new_empty(sequences, frames, width, dtype=self.audio_attention.dtype)

    @sdpa_kernel(_KERNELS)
    def forward(self, tokens: Tensor, positions: Tensor, audio: Tensor, cache: Tensor) -> Tensor:
        """Writes each sequence's keys and values at its position. What the cache holds beyond it must be finite."""
        hidden: Tensor = self.embed_tokens(tokens) + self.embed_positions.weight.index_select(0, positions)
        here = positions[:, None, None, None]
        ahead = torch.arange(cache.shape[-2], device=cache.device) > here
        mask = torch.zeros_like(ahead, dtype=hidden.dtype).masked_fill_(ahead, -torch.inf)
        for layer, (keys, values) in zip(self.layers, cache, strict=True):
            attention, normed = layer.self_attn, layer.self_attn_layer_norm(hidden)
            query, key, value = (
                projection(normed).unflatten(-1, (self.heads, 1, -1))
                for projection in (attention.q_proj, attention.k_proj, attention.v_proj)
            )
            keys.scatter_(2, here.expand_as(key), key)
            values.scatter_(2, here.expand_as(value), value)
            hidden = hidden + attention.out_proj(scaled_dot_product_attention(query, keys, values, mask).flatten(1))
            hidden = hidden + layer.encoder_attn(layer.encoder_attn_layer_norm(hidden), audio, self.audio_attention)
            hidden = hidden + layer.feed_forward(hidden)
        return hidden


class TokenChooser(nn.Module):
    def __init__(self, network: Any, generation: dict[str, Any]) -> None:
        super().__init__()
        self.layer_norm, self.project = network.model.decoder.layer_norm, network.proj_out
        bans = torch.zeros(2, network.proj_out.out_features)
        bans[:, generation.get("suppress_tokens") or []] = -torch.inf
        bans[1, generation.get("begin_suppress_tokens") or []] = -torch.inf
        self.bans = nn.Buffer(bans)

    def forward(self, hidden: Tensor, is_first: Tensor) -> Tensor:
        """For each sequence: the best token, the second best, and the gap between their logits."""
        logits = self.project(self.layer_norm(hidden)) + self.bans.index_select(0, is_first)
        best, tokens = logits.max(dim=1, keepdim=True)
        second, runners_up = logits.scatter_(1, tokens, -torch.inf).max(dim=1, keepdim=True)
        return torch.cat([tokens.float(), runners_up.float(), (best - second).nan_to_num(0, 0, 0)], dim=1)
