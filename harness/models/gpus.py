"""Which GPUs the machine offers, whether or not torch can use them."""

import os
import shutil
import subprocess

_NVIDIA_SMI_SECONDS = 60


def chosen_gpus() -> list[str] | None:
    """Those that CUDA_VISIBLE_DEVICES names, or None for all. CUDA stops reading it at an entry such as -1."""
    written = os.environ.get("CUDA_VISIBLE_DEVICES")
    if written is None:
        return None
    chosen = []
    for name in (name.strip() for name in written.split(",")):
        if not (name.isdigit() or name.startswith(("GPU-", "MIG-"))):
            break
        chosen.append(name)
    return chosen


def gpu_is_offered() -> bool:
    if chosen_gpus() == [] or not (program := shutil.which("nvidia-smi")):
        return False
    try:
        listed = subprocess.run([program, "-L"], capture_output=True, text=True, timeout=_NVIDIA_SMI_SECONDS).stdout
    except subprocess.TimeoutExpired:
        return True  # There is a driver, and it is stuck.
    return "GPU " in listed or "mismatch" in listed  # The second: the driver was updated, and needs a restart.
