"""MOSNet's CNN-BLSTM in torch, from its authors' Keras weights."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import h5py
import numpy as np
import torch
from torch import Tensor, nn

from harness.errors import BadInput
from harness.inputs.audio import decode
from harness.metrics.outputs import Output
from harness.models.adapter import MODEL_RATE, Options
from harness.models.checkpoints import State, load_strictly
from harness.models.spectra import magnitudes, soxr_resampled
from harness.models.torch_adapter import TorchAdapter

_FFT_SIZE, _HOP = 512, 256
_CHANNELS = (1, *(width for width in (16, 32, 64, 128) for _ in range(3)))


class _Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.convs = nn.ModuleList(
            nn.Conv2d(_CHANNELS[layer - 1], _CHANNELS[layer], 3, stride=(1, 1 if layer % 3 else 3))
            for layer in range(1, len(_CHANNELS))
        )
        self.lstm = nn.LSTM(512, 128, batch_first=True, bidirectional=True)
        self.hidden, self.score = nn.Linear(256, 128), nn.Linear(128, 1)

    def forward(self, spectra: Tensor) -> Tensor:
        values = spectra[None, None]
        for layer, conv in enumerate(self.convs, 1):
            below = 0 if layer in (3, 6, 9) else 1  # Keras's `same` puts an odd zero at the high end.
            values = conv(nn.functional.pad(values, (below, 1, 1, 1))).relu()
        frames, _ = self.lstm(values.permute(0, 2, 3, 1).flatten(2))
        scores: Tensor = self.score(self.hidden(frames).relu())
        return scores.mean()


def _read_keras(path: Path) -> State:
    with h5py.File(path, "r") as file:

        def read(layer: str, name: str) -> Tensor:
            return torch.from_numpy(file[f"model_weights/{layer.partition('/')[0]}/{layer}/{name}:0"][()])

        state = {}
        for index in range(len(_CHANNELS) - 1):
            state[f"convs.{index}.weight"] = read(f"conv2d_{index + 1}", "kernel").permute(3, 2, 0, 1)
            state[f"convs.{index}.bias"] = read(f"conv2d_{index + 1}", "bias")
        for direction, suffix in (("forward", "l0"), ("backward", "l0_reverse")):
            layer = f"bidirectional_1/{direction}_lstm_1"
            state[f"lstm.weight_ih_{suffix}"] = read(layer, "kernel").T
            state[f"lstm.weight_hh_{suffix}"] = read(layer, "recurrent_kernel").T
            state[f"lstm.bias_ih_{suffix}"] = read(layer, "bias")
            state[f"lstm.bias_hh_{suffix}"] = torch.zeros(512)  # Keras has one bias where torch has two.
        for ours, layer in (("hidden", "time_distributed_2"), ("score", "Frame_score")):
            state[f"{ours}.weight"], state[f"{ours}.bias"] = read(layer, "kernel").T, read(layer, "bias")
    return {name: tensor.contiguous() for name, tensor in state.items()}


class Mosnet(TorchAdapter[Tensor]):
    """One clip at a time, since padding would enter the mean."""

    def load(self, files: Mapping[str, Path]) -> None:
        (path,) = files.values()
        try:
            state = _read_keras(path)
        except (OSError, KeyError):
            raise BadInput(f"{path}: not MOSNet's CNN-BLSTM weights. Check the path given to --model.") from None
        self._network = _Network()
        load_strictly(self._network, state, path)
        self.place(self._network)

    def prepare(self, data: bytes, options: Options) -> Tensor:
        padded = np.pad(soxr_resampled(decode(data), MODEL_RATE), _FFT_SIZE // 2)
        return torch.from_numpy(magnitudes(padded, np.hamming(_FFT_SIZE), _HOP)).float()

    def forward(self, batch: Sequence[Tensor]) -> list[Output]:
        return [{"score": self._network(spectra.to(self.device)).item()} for spectra in batch]
