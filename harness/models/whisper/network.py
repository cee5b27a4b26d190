"""Whisper's layers, under the names of transformers' checkpoints. That library takes two seconds to import."""

from pathlib import Path
from typing import Any, Literal

import torch
from pydantic import BaseModel, PositiveInt, ValidationError
from torch import Tensor, nn
from torch.nn.functional import gelu, scaled_dot_product_attention

from harness.errors import BadInput, listing
from harness.records import faults_of


class Sizes(BaseModel):
    """From config.json, with transformers' defaults."""

    vocab_size: PositiveInt = 51_865
    num_mel_bins: PositiveInt = 80
    d_model: PositiveInt = 384
    encoder_layers: PositiveInt = 4
    encoder_attention_heads: PositiveInt = 6
    encoder_ffn_dim: PositiveInt = 1536
    decoder_layers: PositiveInt = 4
    decoder_attention_heads: PositiveInt = 6
    decoder_ffn_dim: PositiveInt = 1536
    max_source_positions: PositiveInt = 1500
    max_target_positions: PositiveInt = 448
    activation_function: Literal["gelu"] = "gelu"

    @classmethod
    def read(cls, path: Path) -> "Sizes":
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise BadInput(f"{path}: not the settings of a Whisper model:{listing(faults_of(error))}") from None


def _embedding(rows: int, width: int) -> nn.Embedding:
    """With no random start, which on the meta device would import torch's compiler."""
    return nn.Embedding(rows, width, _weight=torch.empty(rows, width))


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.num_heads = heads
        self.head_dim = width // heads
        self.q_proj = nn.Linear(width, width)
        self.k_proj = nn.Linear(width, width, bias=False)
        self.v_proj = nn.Linear(width, width)
        self.out_proj = nn.Linear(width, width)

    def forward(self, hidden: Tensor) -> tuple[Tensor, None]:
        """The encoder's attention to itself. It returns a pair, as the split layer that may replace it does."""
        projected = (self.q_proj(hidden) * self.head_dim**-0.5, self.k_proj(hidden), self.v_proj(hidden))
        by_head = (self.num_heads, self.head_dim)
        query, key, value = (part.unflatten(-1, by_head).transpose(1, 2).contiguous() for part in projected)
        attended = scaled_dot_product_attention(query, key, value, scale=1.0)
        return self.out_proj(attended.transpose(1, 2).flatten(2)), None


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, inner_width: int) -> None:
        super().__init__()
        self.self_attn_layer_norm = nn.LayerNorm(width)
        self.self_attn: Any = Attention(width, heads)
        self.final_layer_norm = nn.LayerNorm(width)
        self.fc1 = nn.Linear(width, inner_width)
        self.fc2 = nn.Linear(inner_width, width)

    def feed_forward(self, hidden: Tensor) -> Tensor:
        fed: Tensor = self.fc2(gelu(self.fc1(self.final_layer_norm(hidden))))
        return fed


class Encoder(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        width = sizes.d_model
        self.conv1 = nn.Conv1d(sizes.num_mel_bins, width, kernel_size=3, padding=1)
        self.conv2 = nn.Conv1d(width, width, kernel_size=3, stride=2, padding=1)
        self.embed_positions = _embedding(sizes.max_source_positions, width)
        self.layers: Any = nn.ModuleList(
            Layer(width, sizes.encoder_attention_heads, sizes.encoder_ffn_dim) for _ in range(sizes.encoder_layers)
        )
        self.layer_norm = nn.LayerNorm(width)

    def forward(self, log_mel: Tensor) -> Tensor:
        hidden = gelu(self.conv2(gelu(self.conv1(log_mel)))).permute(0, 2, 1) + self.embed_positions.weight
        for layer in self.layers:
            hidden = hidden + layer.self_attn(layer.self_attn_layer_norm(hidden))[0]
            hidden = hidden + layer.feed_forward(hidden)
        encoded: Tensor = self.layer_norm(hidden)
        return encoded


class DecoderWeights(nn.Module):
    """Only holds the decoder's layers while they load. `DecoderLayers` and `TokenChooser` run them."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        width = sizes.d_model
        self.heads = sizes.decoder_attention_heads
        self.embed_tokens = _embedding(sizes.vocab_size, width)
        self.embed_positions = _embedding(sizes.max_target_positions, width)
        self.layers = nn.ModuleList()
        for _ in range(sizes.decoder_layers):
            layer = Layer(width, self.heads, sizes.decoder_ffn_dim)
            layer.encoder_attn_layer_norm = nn.LayerNorm(width)
            layer.encoder_attn = Attention(width, self.heads)
            self.layers.append(layer)
        self.layer_norm = nn.LayerNorm(width)


class Network(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.model: Any = nn.ModuleDict({"encoder": Encoder(sizes), "decoder": DecoderWeights(sizes)})
        self.proj_out = nn.Linear(sizes.d_model, sizes.vocab_size, bias=False)
