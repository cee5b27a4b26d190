"""The Seed-TTS speaker model: WavLM-large under an ECAPA-TDNN head, from `wavlm_large_finetune.pth`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, normalize, scaled_dot_product_attention
from torch.nn.utils.rnn import pad_sequence
from transformers import WavLMConfig, WavLMModel

from harness.inputs.audio import decode
from harness.metrics.outputs import Output
from harness.models.adapter import Options
from harness.models.checkpoints import FAIRSEQ_NAMES, load_wav2vec_family, read_pickled, renamed
from harness.models.networks.ecapa import EcapaHead
from harness.models.resampling import sinc_resampled
from harness.models.split.adapter import SplittableAdapter

_LARGE = {
    "hidden_size": 1024,
    "num_hidden_layers": 24,
    "num_attention_heads": 16,
    "intermediate_size": 4096,
    "feat_extract_norm": "layer",
    "do_stable_layer_norm": True,
}
_UNUSED = "loss_calculator.projection.weight"
_RENAMES = {
    r"^(?!feature_extract\.model\.)": "head.",
    r"^feature_extract\.model\.": "backbone.",
    **FAIRSEQ_NAMES,
    r"grep_linear": "gru_rel_pos_linear",
    r"grep_a": "gru_rel_pos_const",
    r"relative_attention_bias": "rel_attn_embed",
}
_QUERY_BLOCK = 512  # The position bias of a whole long clip would take memory as the square of its length.
_BYTES_PER_SECOND = 30e6  # The first convolution's output and its copies.
_CPU_BATCH_SECONDS = 16


class WavLMEcapa(SplittableAdapter[Tensor]):
    tolerance = 1e-5

    def load(self, files: Mapping[str, Path]) -> None:
        (path,) = files.values()
        config = WavLMConfig(**_LARGE)
        with torch.device("meta"):
            self.backbone = WavLMModel(config)
            self.head = EcapaHead(config.hidden_size, config.num_hidden_layers + 1)
        network = nn.ModuleDict({"backbone": self.backbone, "head": self.head})
        state = read_pickled(path, "model")
        state.pop(_UNUSED, None)
        load_wav2vec_family(network, renamed(state, _RENAMES), path)
        self.place(network)

    def split(self) -> None:
        from harness.models.split.layers import split_linear_layers

        split_linear_layers(self.backbone.encoder)

    def check_values(self, samples: Tensor) -> Tensor:
        """The unit embedding: each of its values is the SIM against one axis."""
        (output,) = self.forward([layer_norm(samples, samples.shape)])
        return normalize(torch.from_numpy(output["embedding"]), dim=0)

    def batch_size(self, seconds: float) -> int:
        seconds = max(seconds, 1.0)
        return self.fitting(seconds * _BYTES_PER_SECOND, int(_CPU_BATCH_SECONDS / seconds))

    def prepare(self, data: bytes, options: Options) -> Tensor:
        samples = sinc_resampled(decode(data), options["channel"])
        return layer_norm(samples, samples.shape)

    def forward(self, batch: Sequence[Tensor]) -> list[Output]:
        features = self.backbone.feature_extractor(pad_sequence(list(batch), batch_first=True).to(self.device)).mT
        frames = self.backbone._get_feat_extract_output_lengths(torch.tensor([len(samples) for samples in batch]))
        valid = (torch.arange(features.shape[1]) < frames[:, None]).to(self.device)
        weights = self.head.feature_weight.softmax(dim=0)
        mixed = sum(weight * state for weight, state in zip(weights, self._states(features, valid), strict=True))
        return [{"embedding": embedding} for embedding in self.head(mixed, valid).cpu().numpy()]

    def _states(self, features: Tensor, valid: Tensor) -> Iterator[Tensor]:
        """Each layer's input, then the last layer's output after the final norm."""
        encoder, frames = self.backbone.encoder, features.shape[1]
        hidden = self.backbone.feature_projection(features)[0] * valid[..., None]
        hidden = hidden + encoder.pos_conv_embed(hidden)
        first = encoder.layers[0].attention
        offsets = torch.arange(1 - frames, frames, device=self.device)
        bias_by_offset = first.rel_attn_embed(first._relative_positions_bucket(offsets)).T.contiguous()
        padding = torch.zeros_like(valid, dtype=hidden.dtype).masked_fill(~valid, -torch.inf)[:, None, None]
        for layer in encoder.layers:
            yield hidden
            hidden = hidden + _attend(layer.attention, layer.layer_norm(hidden), bias_by_offset, padding)
            hidden = hidden + layer.feed_forward(layer.final_layer_norm(hidden))
        yield encoder.layer_norm(hidden)


def _attend(attention: Any, hidden: Tensor, bias_by_offset: Tensor, padding: Tensor) -> Tensor:
    """Attention with WavLM's gated relative position bias, a block of queries at a time."""

    def by_head(values: Tensor) -> Tensor:
        return torch.unflatten(values, -1, (attention.num_heads, -1)).transpose(1, 2)

    frames = hidden.shape[1]
    queries, keys, values = (by_head(part(hidden)) for part in (attention.q_proj, attention.k_proj, attention.v_proj))
    update, reset = attention.gru_rel_pos_linear(by_head(hidden)).unflatten(-1, (2, 4)).sum(-1).sigmoid().chunk(2, -1)
    gates = update * (reset * attention.gru_rel_pos_const - 1.0) + 2.0
    last_query_first = bias_by_offset.unfold(1, frames, 1)
    blocks = []
    for start in range(0, frames, _QUERY_BLOCK):
        end = min(start + _QUERY_BLOCK, frames)
        bias = torch.addcmul(
            padding, gates[:, :, start:end], last_query_first[:, frames - end : frames - start].flip(1)
        )
        blocks.append(scaled_dot_product_attention(queries[:, :, start:end], keys, values, bias.contiguous()))
    attended: Tensor = attention.out_proj(torch.cat(blocks, dim=2).transpose(1, 2).flatten(2))
    return attended
