"""Whisper's decoder, run a token at a time over a batch that shrinks as sequences end."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

_FIRST_CAPACITY = 32
# Not cuDNN's, which builds a plan for each new shape; here every step has one.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class CrossAttention(nn.Module):
    """Attends to the encoder's output itself, with the key and value projections moved to the query's side.

    q·(Wk x) is (Wkᵀ q)·x, and the weights sum to one, so Wv and its bias can come after the sum. No layer then
    keeps keys or values of its own: a clip of large-v3 holds 8 MB in place of 490 MB.
    """

    def __init__(self, attention: Any) -> None:
        super().__init__()
        self.q_proj, self.out_proj = attention.q_proj, attention.out_proj
        by_head = (attention.num_heads, attention.head_dim)
        self.key_weight = nn.Parameter(attention.k_proj.weight.unflatten(0, by_head))
        self.value_weight = nn.Parameter(attention.v_proj.weight.unflatten(0, by_head))
        self.value_bias = attention.v_proj.bias

    def forward(self, hidden: Tensor, audio: Tensor) -> Tensor:
        heads, head_size, _ = self.key_weight.shape
        query = (self.q_proj(hidden) * head_size**-0.5).unflatten(-1, (heads, head_size))
        wide = torch.einsum("bthd,hdm->bthm", query, self.key_weight).flatten(1, 2)
        if audio.is_cuda:  # The fused kernels are built for narrow heads.
            heard = (wide @ audio.mT).softmax(-1) @ audio
        else:
            heard = scaled_dot_product_attention(wide[:, None], audio[:, None], audio[:, None], scale=1.0)[:, 0]
        values = torch.einsum(
            "bthm,hdm->bthd", heard.reshape(len(heard), -1, heads, heard.shape[-1]), self.value_weight
        )
        attended: Tensor = self.out_proj(values.flatten(2) + self.value_bias)
        return attended


@dataclass
class Decoded:
    tokens: list[int]  # Without the prompt; ends in the end token unless the length limit came first.
    runners_up: list[int]
    gaps: list[float]  # At each step, the best logit minus the second best.


class Decoder(nn.Module):
    def __init__(self, network: Any, generation: dict[str, Any]) -> None:
        super().__init__()
        self.parts, self.project = network.model.decoder, network.proj_out
        for layer in self.parts.layers:
            layer.encoder_attn = CrossAttention(layer.encoder_attn)
        self.end: int = generation["eos_token_id"]
        self.most_tokens: int = min(generation["max_length"], network.config.max_target_positions)
        self._heads: int = network.config.decoder_attention_heads
        self._never: list[int] = generation["suppress_tokens"]
        self._not_first: list[int] = generation["begin_suppress_tokens"]

    @sdpa_kernel(_KERNELS)
    def greedy(self, audio: Tensor, prompts: Tensor, mid_text: bool = False) -> list[Decoded]:
        """`mid_text` says that the prompts already end in the first tokens of a transcript."""
        decoded = [Decoded([], [], []) for _ in prompts]
        active = list(decoded)
        never = torch.tensor(self._never, device=audio.device, dtype=torch.long)
        cache = self._new_cache(audio, prompts.shape[1] + _FIRST_CAPACITY)
        tokens, position = prompts, 0
        while active and position + tokens.shape[1] < self.most_tokens:
            if position == cache.shape[-2]:
                cache = torch.cat([cache, torch.empty_like(cache)], dim=-2)
            logits = self.project(self._hidden(tokens, position, audio, cache)[:, -1]).float()
            logits.index_fill_(1, never, -torch.inf)
            if position == 0 and not mid_text:
                logits[:, self._not_first] = -torch.inf
            position += tokens.shape[1]
            best, tokens = logits.max(dim=1, keepdim=True)
            second, runners_up = logits.scatter_(1, tokens, -torch.inf).max(dim=1, keepdim=True)
            steps = torch.cat([tokens, runners_up, (best - second).nan_to_num(0, 0, 0)], dim=1).tolist()
            for sequence, (token, runner_up, gap) in zip(active, steps, strict=True):
                sequence.tokens.append(int(token))
                sequence.runners_up.append(int(runner_up))
                sequence.gaps.append(gap)
            going = [index for index, sequence in enumerate(active) if sequence.tokens[-1] != self.end]
            if len(going) < len(active):
                active = [active[index] for index in going]
                tokens, audio, cache = tokens[going], audio[going], cache[:, :, going]
        return decoded

    def _new_cache(self, audio: Tensor, capacity: int) -> Tensor:
        clips, _, width = audio.shape
        return audio.new_empty(len(self.parts.layers), 2, clips, self._heads, capacity, width // self._heads)

    def _hidden(self, tokens: Tensor, start: int, audio: Tensor, cache: Tensor) -> Tensor:
        """Takes a whole prefix at position 0, or one token later on."""
        end = start + tokens.shape[1]
        hidden = self.parts.embed_tokens(tokens) + self.parts.embed_positions.weight[start:end]
        for layer, (keys, values) in zip(self.parts.layers, cache, strict=True):
            attention, normed = layer.self_attn, layer.self_attn_layer_norm(hidden)
            query, keys[:, :, start:end], values[:, :, start:end] = (
                projection(normed).unflatten(-1, (self._heads, -1)).transpose(1, 2)
                for projection in (attention.q_proj, attention.k_proj, attention.v_proj)
            )
            mixed = scaled_dot_product_attention(query, keys[:, :, :end], values[:, :, :end], is_causal=start == 0)
            hidden = hidden + attention.out_proj(mixed.transpose(1, 2).flatten(2))
            hidden = hidden + layer.encoder_attn(layer.encoder_attn_layer_norm(hidden), audio)
            hidden = hidden + layer.fc2(layer.activation_fn(layer.fc1(layer.final_layer_norm(hidden))))
        final: Tensor = self.parts.layer_norm(hidden)
        return final
