"""Full-size models with seeded weights and a fixed token count, for a GPU that has no real weights at hand."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import torch
from transformers import WhisperConfig, WhisperForConditionalGeneration

from benchmarks.baselines import PROMPT_TOKENS
from harness.files import SHIPPED
from tests.support import seeded

TOKENS = 20

_LARGE = {"d_model": 1280, "num_mel_bins": 128} | {
    f"{half}_{name}": value
    for half in ("encoder", "decoder")
    for name, value in (("layers", 32), ("attention_heads", 20), ("ffn_dim", 5120))
}
_GAINS = {
    "conv": 3,
    "decoder.embed_positions": 100,
    "encoder_attn.q_proj": 3,
    "encoder_attn.out_proj": 1,
    "out_proj": 0.2,
    "fc2": 0.2,
}
"""The first that is in a weight's name. With these, each position has other likely tokens, and the audio picks one."""


def write_whisper(folder: Path, tiny: Path, device: str) -> str:
    """Returns the --model option. whisper-tiny gives the tokenizer, which has one token fewer than large-v3's."""
    shutil.copytree(tiny, folder, ignore=shutil.ignore_patterns("*.safetensors"))
    generation = json.loads((folder / "generation_config.json").read_bytes())
    config, end = WhisperConfig.from_pretrained(tiny, **_LARGE), generation["eos_token_id"]
    _seeded_whisper(config, end, device).save_pretrained(folder)
    generation["suppress_tokens"] += range(end + 1, config.vocab_size)
    (folder / "generation_config.json").write_text(json.dumps(generation))
    features = json.loads((folder / "preprocessor_config.json").read_bytes()) | {"feature_size": 128}
    features.pop("mel_filters", None)
    (folder / "preprocessor_config.json").write_text(json.dumps(features))
    return f"asr=whisper-tiny@{folder}"


@torch.no_grad()
def _seeded_whisper(config: WhisperConfig, end: int, device: str) -> WhisperForConditionalGeneration:
    with torch.device("meta"):
        network = WhisperForConditionalGeneration(config).half()
    network.to_empty(device=device).tie_weights()
    draws = torch.Generator(device).manual_seed(0)
    for name, weight in network.named_parameters():
        if weight.ndim == 1:
            weight.fill_("layer_norm.weight" in name)
        else:
            gain = next((gain for part, gain in _GAINS.items() if part in name), 1)
            weight.copy_(torch.randn(weight.shape, generator=draws, device=device) * gain / weight[0].numel() ** 0.5)
    # One position's embedding ends every transcript, so the length limit, and with it the cache, stay the real ones.
    decoder = network.model.decoder
    decoder.embed_positions.weight[PROMPT_TOKENS + TOKENS - 2] = 10_000 * decoder.embed_tokens.weight[end]
    return network


def write_speaker(path: Path) -> str:
    subprocess.run([sys.executable, SHIPPED / "tests/known_answers/speaker/seeded_checkpoint.py", path], check=True)
    return f"speaker=wavlm-large-sv@{path}"


def write_paraformer(folder: Path) -> str:
    return f"asr-zh=seaco-paraformer-zh@{seeded.paraformer(folder, 'SeacoParaformer', full_size=True)}"
