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

TOKENS = 20

LARGE = {"d_model": 1280, "num_mel_bins": 128} | {
    f"{half}_{name}": value
    for half in ("encoder", "decoder")
    for name, value in (("layers", 32), ("attention_heads", 20), ("ffn_dim", 5120))
}


def write_full_size(folder: Path, tiny: Path) -> list[str]:
    """Returns the --model options. whisper-tiny gives the tokenizer, which has one token fewer than large-v3's."""
    whisper, speaker = folder / "whisper", folder / "speaker.pth"
    shutil.copytree(tiny, whisper, ignore=shutil.ignore_patterns("*.safetensors"))
    generation = json.loads((whisper / "generation_config.json").read_bytes())
    torch.manual_seed(0)
    config = WhisperConfig.from_pretrained(tiny, **LARGE)
    WhisperForConditionalGeneration(config).half().save_pretrained(whisper)
    never_ends = [*generation["suppress_tokens"], *range(generation["eos_token_id"], config.vocab_size)]
    fixed = generation | {"max_length": PROMPT_TOKENS + TOKENS, "suppress_tokens": never_ends}
    (whisper / "generation_config.json").write_text(json.dumps(fixed))
    features = json.loads((whisper / "preprocessor_config.json").read_bytes()) | {"feature_size": 128}
    features.pop("mel_filters", None)
    (whisper / "preprocessor_config.json").write_text(json.dumps(features))
    subprocess.run([sys.executable, SHIPPED / "tests/known_answers/speaker/seeded_checkpoint.py", speaker], check=True)
    return [f"asr=whisper-tiny@{whisper}", f"speaker=wavlm-large-sv@{speaker}"]
