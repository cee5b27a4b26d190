"""Loading weights without running code from them, and without leaving any layer at its random values."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn

from harness.errors import BadInput, listing

State = dict[str, Tensor]

MASK_VECTOR = "masked_spec_embed"
FAIRSEQ_NAMES = {
    r"mask_emb": "masked_spec_embed",
    r"(conv_layers\.\d+)\.0\.": r"\1.conv.",
    r"(conv_layers\.\d+)\.2\.(1\.)?": r"\1.layer_norm.",
    r"^backbone\.layer_norm\.": "backbone.feature_projection.layer_norm.",
    r"post_extract_proj\.": "feature_projection.projection.",
    r"pos_conv\.0\.": "pos_conv_embed.conv.",
    r"self_attn_layer_norm": "layer_norm",
    r"self_attn\.": "attention.",
    r"\.fc1\.": ".feed_forward.intermediate_dense.",
    r"\.fc2\.": ".feed_forward.output_dense.",
}
"""From fairseq's names for a wav2vec 2.0 or WavLM under `backbone.` to those of transformers."""
_WEIGHT_NORM = {r"weight_g$": "parametrizations.weight.original0", r"weight_v$": "parametrizations.weight.original1"}


def read_safetensors(path: Path) -> State:
    try:
        return safetensors.torch.load_file(path)
    except safetensors.SafetensorError as error:
        raise BadInput(f"{path}: not a safetensors file ({error}). Check the path given to --model.") from None


def read_pickled(path: Path, *wrappers: str) -> State:
    """The tensors of a torch checkpoint, from under whichever of these keys it has."""
    try:
        state: Any = torch.load(path, map_location="cpu", weights_only=True)
    except MemoryError:
        raise
    except Exception:  # A damaged pickle raises almost any type.
        raise BadInput(f"{path}: not a torch checkpoint of plain tensors. Check the path given to --model.") from None
    for wrapper in wrappers:
        state = state.get(wrapper, state) if isinstance(state, dict) else state
    if not isinstance(state, dict):
        raise BadInput(f"{path}: holds no named tensors. Check the path given to --model.")
    return {name: tensor for name, tensor in state.items() if isinstance(tensor, Tensor)}


def load_strictly(network: nn.Module, state: Mapping[str, Tensor], path: Path) -> None:
    shapes = {name: tuple(tensor.shape) for name, tensor in network.state_dict().items()}
    faults = [f"{name}: missing" for name in shapes if name not in state]
    for name, tensor in state.items():
        if name not in shapes:
            faults.append(f"{name}: not part of this architecture")
        elif tuple(tensor.shape) != shapes[name]:
            faults.append(f"{name}: shape {tuple(tensor.shape)}, expected {shapes[name]}")
    if faults:
        raise BadInput(f"{path} does not fit the model that it was given for:{listing(faults, 10)}")
    network.load_state_dict(state, assign=True)


def renamed(state: State, renames: Mapping[str, str]) -> State:
    """Each pattern is applied to each name, in order."""
    for pattern, replacement in renames.items():
        state = {re.sub(pattern, replacement, name): tensor for name, tensor in state.items()}
    return state


def load_wav2vec_family(network: nn.Module, state: State, path: Path) -> None:
    """Some of these checkpoints lack the vector that masks frames in training, which inference never reads."""
    unread = {name: torch.zeros(tensor.shape) for name, tensor in network.state_dict().items() if MASK_VECTOR in name}
    used = {name: tensor for name, tensor in state.items() if MASK_VECTOR not in name}
    load_strictly(network, renamed(used, _WEIGHT_NORM) | unread, path)
    for module in list(network.modules()):
        if nn.utils.parametrize.is_parametrized(module, "weight"):  # Computed once, not for every clip.
            nn.utils.parametrize.remove_parametrizations(module, "weight")
