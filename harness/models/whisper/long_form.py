"""openai-whisper's own `transcribe`, on the same pinned weights as the transformers path."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from unittest.mock import patch

import torch
import whisper
from torch import Tensor

from harness.inputs.audio import decode
from harness.metrics.outputs import Output
from harness.models.adapter import MODEL_RATE, Options
from harness.models.checkpoints import load_strictly, read_safetensors, renamed
from harness.models.spectra import soxr_resampled
from harness.models.torch_adapter import TorchAdapter, seed_of, seeded

_DIMENSIONS = {
    "n_mels": "num_mel_bins",
    "n_vocab": "vocab_size",
    "n_audio_ctx": "max_source_positions",
    "n_audio_state": "d_model",
    "n_audio_head": "encoder_attention_heads",
    "n_audio_layer": "encoder_layers",
    "n_text_ctx": "max_target_positions",
    "n_text_state": "d_model",
    "n_text_head": "decoder_attention_heads",
    "n_text_layer": "decoder_layers",
}
_RENAMES = {
    r"^model\.": "",
    r"^encoder\.layer_norm": "encoder.ln_post",
    r"^decoder\.layer_norm": "decoder.ln",
    r"embed_positions\.weight": "positional_embedding",
    r"embed_tokens": "token_embedding",
    r"\.layers\.": ".blocks.",
    r"final_layer_norm": "mlp_ln",
    r"_layer_norm": "_ln",
    r"self_attn": "attn",
    r"encoder_attn": "cross_attn",
    r"q_proj": "query",
    r"k_proj": "key",
    r"v_proj": "value",
    r"out_proj": "out",
    r"fc1": "mlp.0",
    r"fc2": "mlp.2",
}


class _SampledOnCpu:
    """A GPU draws other numbers from the same seed, and an auditor's laptop could not repeat them."""

    def __init__(self, logits: Tensor) -> None:
        self._logits = logits

    def sample(self) -> Tensor:
        return torch.multinomial(self._logits.cpu().softmax(-1), 1)[:, 0].to(self._logits.device)


class WhisperLong(TorchAdapter[tuple[Tensor, str]]):
    def load(self, files: Mapping[str, Path]) -> None:
        config = json.loads(files["config.json"].read_bytes())
        self._network = whisper.Whisper(whisper.ModelDimensions(**{k: config[v] for k, v in _DIMENSIONS.items()}))
        state = read_safetensors(files["model.safetensors"])
        state.pop("proj_out.weight", None)  # The token embedding serves as it.
        load_strictly(self._network, renamed(state, _RENAMES), files["model.safetensors"])
        self.place(self._network)

    def prepare(self, data: bytes, options: Options) -> tuple[Tensor, str]:
        return torch.from_numpy(soxr_resampled(decode(data), MODEL_RATE)).float(), options["language"]

    def forward(self, batch: Sequence[tuple[Tensor, str]]) -> list[Output]:
        ((samples, language),) = batch
        with seeded(seed_of(samples), self.device), patch.object(whisper.decoding, "Categorical", _SampledOnCpu):
            result = whisper.transcribe(self._network, samples, language=language, fp16=False)
        sampled = any(segment["temperature"] > 0 for segment in result["segments"])
        return [{"transcript": result["text"], "flags": ["sampled-fallback"] if sampled else []}]
