"""Speaker embeddings from transformers' `WavLMForXVector`."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import layer_norm
from transformers import WavLMConfig, WavLMForXVector

from harness.inputs.audio import decode
from harness.metrics.outputs import Output
from harness.models.adapter import Options
from harness.models.checkpoints import load_wav2vec_family, read_pickled
from harness.models.resampling import sinc_resampled
from harness.models.torch_adapter import TorchAdapter


class WavLMXVector(TorchAdapter[Tensor]):
    """One clip at a time: its first layer normalises over time with no mask."""

    def load(self, files: Mapping[str, Path]) -> None:
        with torch.device("meta"):
            self._network = WavLMForXVector(WavLMConfig.from_json_file(files["config.json"]))
        load_wav2vec_family(self._network, read_pickled(files["pytorch_model.bin"]), files["pytorch_model.bin"])
        self._network.eval().to(self.device, torch.float32)  # Not `place`: these layers read each other's weights.
        self._normalises: bool = json.loads(files["preprocessor_config.json"].read_bytes()).get("do_normalize", True)

    def prepare(self, data: bytes, options: Options) -> Tensor:
        samples = sinc_resampled(decode(data), options["channel"])
        return layer_norm(samples, samples.shape, eps=1e-7) if self._normalises else samples

    def forward(self, batch: Sequence[Tensor]) -> list[Output]:
        return [{"embedding": self._network(clip[None].to(self.device)).embeddings[0].cpu().numpy()} for clip in batch]
