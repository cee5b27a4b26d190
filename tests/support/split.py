"""Split products where there is no card that they pay on: on a CPU, the kernels run in Triton's interpreter."""

from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


@contextmanager
def split_products_anywhere():
    changes = {"split.adapter.split_products_pay": lambda device: True, "cpu_layers.HAS_ONEDNN": False}
    if DEVICE == "cpu":  # The interpreter takes as long for a small tile as for a large one.
        tiles = {"VALUES_AT_ONCE": 2**16, "QUERIES_AT_ONCE": 2048, "KEYS_AT_ONCE": 512}
        changes |= {f"split.kernels.{name}": size for name, size in tiles.items()}
    with ExitStack() as stack:
        for name, value in changes.items():
            stack.enter_context(patch(f"harness.models.{name}", value))
        yield
