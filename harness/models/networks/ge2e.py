"""The small speaker model: Resemblyzer's GE2E encoder, without its silence trimming."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
import torchaudio
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

from harness.inputs.audio import decode
from harness.metrics.outputs import Output
from harness.models.adapter import MODEL_RATE, Options
from harness.models.checkpoints import load_strictly, read_pickled
from harness.models.resampling import sinc_resampled
from harness.models.torch_adapter import TorchAdapter

_FFT_SIZE, _HOP, _MELS, _WIDTH = 400, 160, 40, 256
_WINDOW_FRAMES, _STEP_FRAMES = 160, 77  # 1.6 s windows, 1.3 of them a second.
_LEAST_COVERAGE = 0.75
_BYTES_PER_SECOND = 4e6
_CPU_BATCH_SECONDS = 100


class Ge2e(TorchAdapter[Tensor]):
    def load(self, files: Mapping[str, Path]) -> None:
        (path,) = files.values()
        lstm, linear = nn.LSTM(_MELS, _WIDTH, 3, batch_first=True), nn.Linear(_WIDTH, _WIDTH)
        self._network = nn.ModuleDict({"lstm": lstm, "linear": linear})
        state = read_pickled(path, "model_state")
        load_strictly(self._network, {k: v for k, v in state.items() if not k.startswith("similarity_")}, path)
        self.place(self._network)
        self._mel = torchaudio.transforms.MelSpectrogram(
            MODEL_RATE, _FFT_SIZE, hop_length=_HOP, n_mels=_MELS, pad_mode="constant", norm="slaney", mel_scale="slaney"
        )

    def batch_size(self, seconds: float) -> int:
        seconds = max(seconds, 2.0)
        return self.fitting(seconds * _BYTES_PER_SECOND, int(_CPU_BATCH_SECONDS / seconds))

    def prepare(self, data: bytes, options: Options) -> Tensor:
        """The clip's windows of mel frames. A last window that the clip fills too little of is dropped."""
        samples = sinc_resampled(decode(data), options["channel"])
        window, step = _WINDOW_FRAMES * _HOP, _STEP_FRAMES * _HOP
        count = 1 + max(0, (len(samples) // _HOP + 1 - _WINDOW_FRAMES + _STEP_FRAMES) // _STEP_FRAMES)
        if count > 1 and len(samples) - (count - 1) * step < _LEAST_COVERAGE * window:
            count -= 1
        frames: Tensor = self._mel(pad(samples, (0, max(0, (count - 1) * step + window - len(samples)))))
        return frames.T.unfold(0, _WINDOW_FRAMES, _STEP_FRAMES)[:count].mT

    def forward(self, batch: Sequence[Tensor]) -> list[Output]:
        _, (states, _) = self._network["lstm"](torch.cat(list(batch)).to(self.device))
        by_window = normalize(self._network["linear"](states[-1]).relu()).cpu()
        by_clip = torch.split(by_window, [len(windows) for windows in batch])
        return [{"embedding": normalize(windows.mean(dim=0), dim=0).numpy()} for windows in by_clip]
