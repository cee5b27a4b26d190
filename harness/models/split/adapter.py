"""Decides, as a model loads, whether it runs on split products."""

import subprocess
import sysconfig
from abc import abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

import torch
from torch import Tensor

from harness.models.adapter import MODEL_RATE, PLAIN, SPLIT, Prepared
from harness.models.causes import first_line
from harness.models.torch_adapter import TorchAdapter


class SplittableAdapter(TorchAdapter[Prepared]):
    tolerance: ClassVar[float]  # For each of `check_values`.

    @abstractmethod
    def split(self) -> None:
        """Puts split layers in place of the loaded ones. Imports them only now, since Triton may be lacking."""

    @abstractmethod
    def check_values(self, samples: Tensor) -> Tensor:
        """What the model makes of these samples, by every path that `split` changes."""

    def use_split_products(self, files: Mapping[str, Path]) -> str | None:
        if not split_products_pay(self.device):
            return "split products do not pay on this card" if self.device.type == "cuda" else None
        if why_not := self._split_and_check():
            self.load_from(files)
        self.arithmetic = PLAIN if why_not else SPLIT
        return why_not

    def _split_and_check(self) -> str | None:
        with self.exact():
            expected = self.check_values(fixed_input())
        try:
            with self.exact():
                self.split()
                drift = (self.check_values(fixed_input()) - expected).abs().max().item()
        except Exception as error:  # Triton, its compilers and the driver each raise their own kinds.
            return f"split products cannot run here ({_why_triton_failed(error)})"
        if drift <= self.tolerance:
            return None
        return f"split products differ from it by {drift:.1e} on a fixed input, past the limit of {self.tolerance:g}"


def _why_triton_failed(error: Exception) -> str:
    """Triton compiles a module for Python as it starts, and its error holds only the compiler's command line."""
    if not isinstance(error, subprocess.CalledProcessError):
        return first_line(error)
    if not Path(sysconfig.get_path("include"), "Python.h").is_file():
        return "Triton needs Python.h; install python3-dev, or python3-devel on Red Hat systems"
    return f"{Path(error.cmd[0]).name} failed to compile Triton's code"


def split_products_pay(device: torch.device) -> bool:
    """On an A100, H100 or B200, fp16 is over ten times as fast as fp32; on other cards, as little as twice."""
    if device.type != "cuda" or torch.version.hip:
        return False
    major, minor = torch.cuda.get_device_capability(device)
    return (major, minor) == (8, 0) or major in (9, 10)


def fixed_input() -> Tensor:
    """Three seconds like a voice: the harmonics of a gliding pitch, in syllables, over faint noise."""
    seconds = torch.arange(3 * MODEL_RATE) / MODEL_RATE
    phase = 2 * torch.pi * (110 * seconds + 15 * seconds**2)
    harmonics = torch.arange(1, 20)[:, None]
    voice = ((harmonics * phase).sin() / harmonics).sum(dim=0) * (4 * torch.pi * seconds).sin().abs()
    return 0.2 * voice + 0.005 * torch.randn(len(seconds), generator=torch.Generator().manual_seed(0))
