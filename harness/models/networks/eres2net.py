"""Speaker embeddings from ERes2Net, as CV3-Eval takes them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import soxr
import torch
from torch import Tensor
from torchaudio.compliance import kaldi

from harness.inputs.audio import decode
from harness.inputs.faults import Fault, Unscorable
from harness.metrics.outputs import Output
from harness.models.adapter import MODEL_RATE, Options
from harness.models.checkpoints import load_strictly, read_pickled
from harness.models.networks.funasr_output import contained
from harness.models.torch_adapter import TorchAdapter

_MEL_BINS = 80
_LEAST_FRAMES = 9  # With fewer, its pooling has one step and no variance.


class Eres2Net(TorchAdapter[Tensor]):
    """One clip at a time: it pools over time with no mask."""

    def load(self, files: Mapping[str, Path]) -> None:
        (path,) = files.values()
        with contained():
            from funasr.models.eres2net.eres2net import ERes2Net

        self._network = ERes2Net()
        load_strictly(self._network, read_pickled(path), path)
        self.place(self._network)

    def prepare(self, data: bytes, options: Options) -> Tensor:
        clip = decode(data)
        samples = np.ascontiguousarray(clip.mono(options["channel"]), np.float32)
        if clip.rate != MODEL_RATE:  # As sox's `rate`, which clips.
            samples = soxr.resample(samples, clip.rate, MODEL_RATE, "HQ").clip(-1, 1)
        features: Tensor = kaldi.fbank(torch.from_numpy(samples)[None], num_mel_bins=_MEL_BINS)
        if len(features) < _LEAST_FRAMES:
            raise Unscorable(Fault.TOO_SHORT)
        return features - features.mean(dim=0)

    def forward(self, batch: Sequence[Tensor]) -> list[Output]:
        return [{"embedding": self._network(features[None].to(self.device))[0].cpu().numpy()} for features in batch]
