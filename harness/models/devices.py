"""Finds the torch device that the user asked for, or says why it cannot be used."""

import warnings

import torch

from harness.errors import OutOfReach
from harness.models.causes import first_line
from harness.models.gpus import gpu_is_offered

_TAKE_ANOTHER = "See what holds it with nvidia-smi, take another with --device cuda:N, or use --device cpu."
_CU126_WHEELS = "outside the container, install PyTorch's cu126 wheels of torch 2.11.0 and torchaudio 2.11.0"


def resolve_device(written: str) -> torch.device:
    """A GPU that is there and cannot be used stops the run; the CPU would take hours, in silence."""
    if written == "cpu":
        return torch.device("cpu")
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        is_usable = torch.cuda.is_available()
    if not is_usable and gpu_is_offered():
        raise _unusable(first_line(warned[0].message) if warned else f"torch {torch.__version__} finds none")
    if written == "auto" and not is_usable:
        return torch.device("cpu")
    device = torch.device("cuda" if written == "auto" else written)
    count = torch.cuda.device_count() if is_usable else 0
    if (device.index or 0) >= count:
        raise OutOfReach(f"--device {written}: torch sees {count} GPU(s). Use --device cpu or auto.")
    try:
        torch.ones(1, device=device).add_(1).item()  # A full or busy card, or one with no kernels, fails only here.
    except RuntimeError as error:
        raise _unusable(first_line(error)) from None
    return device


def require_room(written: str, weights_bytes: int) -> None:
    """The device must be usable, and a GPU must have room at least for weights of this size."""
    device = resolve_device(written)
    if device.type == "cuda" and (free := free_bytes(device)) < weights_bytes:
        raise OutOfReach(
            f"The GPU is too full: {free / 1e9:.1f} GB are free, and the weights alone take "
            f"{weights_bytes / 1e9:.1f} GB. {_TAKE_ANOTHER}"
        )


def free_bytes(device: torch.device) -> int:
    """What the GPU has free, with what torch holds there and does not use."""
    held_idle = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return torch.cuda.mem_get_info(device)[0] + held_idle


def is_out_of_memory(error: RuntimeError) -> bool:
    """Only torch's own GPU allocator has a type for it. CUDA, its libraries and the CPU's allocator have words."""
    signs = ("out of memory", "_ALLOC_FAILED", "can't allocate memory")
    return isinstance(error, torch.OutOfMemoryError) or any(sign in str(error) for sign in signs)


def _unusable(cause: str) -> OutOfReach:
    if "out of memory" in cause:
        return OutOfReach(f"The GPU is full ({cause}). {_TAKE_ANOTHER}")
    if "busy or unavailable" in cause:
        return OutOfReach(
            f"The GPU is busy, as when another program has it in exclusive mode ({cause}). {_TAKE_ANOTHER}"
        )
    if "no kernel image" in cause:
        advice = f"The locked torch has no code for this card. For an older card, {_CU126_WHEELS}"
    elif "driver" in cause.lower() or "finds none" in cause:
        advice = f"The locked torch needs NVIDIA driver 580 or later. Update the driver; or, {_CU126_WHEELS}"
    else:
        advice = "Check the card with nvidia-smi"
    return OutOfReach(f"This machine has a GPU, and torch cannot use it: {cause}\n{advice}; or use --device cpu.")
