"""Write a checkpoint with the layout of wavlm_large_finetune.pth and seeded values.

Usage: python seeded_checkpoint.py OUT.pth   (1.3 GB; reads the two data files beside this one)
"""

import sys
import zlib
from pathlib import Path

import numpy as np
import torch

HERE = Path(__file__).parent


def seeded_tensor(name: str, shape: tuple[int, ...]) -> torch.Tensor:
    if name.endswith("num_batches_tracked"):
        return torch.tensor(0)
    if name == "linear.bias":  # Centres the embeddings; otherwise every cosine is about 0.997.
        return torch.from_numpy(np.loadtxt(HERE / "linear_bias.txt", dtype=np.float32))
    noise = np.random.RandomState(zlib.crc32(name.encode())).uniform(-1, 1, shape)
    if name.endswith(("feature_weight", "relative_attention_bias.weight")):
        values = 2 * noise
    elif name.endswith(("running_var", "weight_g", "grep_a")) or (name.endswith("weight") and len(shape) == 1):
        values = 1 + noise / 2
    elif len(shape) == 1:
        values = noise / 10
    else:
        values = noise * np.sqrt(3 / np.prod(shape[1:]))
    return torch.from_numpy(values.astype(np.float32))


def seeded_state() -> dict[str, torch.Tensor]:
    rows = (line.split("\t") for line in (HERE / "layout.tsv").read_text().splitlines())
    return {name: seeded_tensor(name, tuple(int(n) for n in shape.split("x") if n)) for name, shape in rows}


if __name__ == "__main__":
    torch.save({"model": seeded_state(), "best_valid_eer": 100.0}, sys.argv[1])
