"""UTMOS's strong learner: wav2vec 2.0 under a bidirectional LSTM."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import Wav2Vec2Config, Wav2Vec2Model

from harness.inputs.audio import decode
from harness.metrics.outputs import Output
from harness.models.adapter import Options
from harness.models.checkpoints import FAIRSEQ_NAMES, load_wav2vec_family, read_pickled, renamed
from harness.models.resampling import sinc_resampled
from harness.models.torch_adapter import TorchAdapter

_EMBEDDING, _LSTM_STATE, _PROJECTED = 128, 512, 2048


class _Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        config = Wav2Vec2Config()
        config._attn_implementation = "sdpa"
        self.backbone = Wav2Vec2Model(config)
        self.domain_emb = nn.Parameter(torch.empty(1, _EMBEDDING))
        self.judge_emb = nn.Parameter(torch.empty(1, _EMBEDDING))
        self.blstm = nn.LSTM(config.hidden_size + 2 * _EMBEDDING, _LSTM_STATE, batch_first=True, bidirectional=True)
        self.projection = nn.Sequential(nn.Linear(2 * _LSTM_STATE, _PROJECTED), nn.ReLU(), nn.Linear(_PROJECTED, 1))

    def forward(self, samples: Tensor) -> float:
        frames = self.backbone(samples[None]).last_hidden_state
        listener = torch.cat([self.domain_emb, self.judge_emb], dim=1).expand(1, frames.shape[1], -1)
        states, _ = self.blstm(torch.cat([frames, listener], dim=2))
        return float(self.projection(states).mean() * 2 + 3)


class Utmos(TorchAdapter[Tensor]):
    """One clip at a time: its first layer normalises over time, and a second of padding moves a score by 0.3."""

    def load(self, files: Mapping[str, Path]) -> None:
        (path,) = files.values()
        with torch.device("meta"):
            self._network = _Network()
        state = renamed(read_pickled(path), {r"^wav2vec2\.": "backbone.", **FAIRSEQ_NAMES})
        load_wav2vec_family(self._network, state, path)
        self.place(self._network)

    def prepare(self, data: bytes, options: Options) -> Tensor:
        return sinc_resampled(decode(data))

    def forward(self, batch: Sequence[Tensor]) -> list[Output]:
        return [{"score": self._network(samples.to(self.device))} for samples in batch]
