"""Word durations by forced alignment with a CTC recogniser."""

import itertools
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import layer_norm
from torchaudio.functional import forced_align, merge_tokens
from transformers import Wav2Vec2Config, Wav2Vec2ForCTC

from harness.inputs.audio import decode
from harness.inputs.faults import Fault
from harness.metrics.outputs import Output
from harness.models.adapter import Options
from harness.models.checkpoints import load_wav2vec_family, read_safetensors
from harness.models.resampling import sinc_resampled
from harness.models.torch_adapter import TorchAdapter

_FRAME_SECONDS = 0.02
_SEPARATOR = "|"


class CtcAligner(TorchAdapter[tuple[Tensor, list[str]]]):
    """One clip at a time: this model was trained without a mask, and padding changes its output."""

    def load(self, files: Mapping[str, Path]) -> None:
        config = Wav2Vec2Config.from_json_file(files["config.json"])
        config._attn_implementation = "sdpa"
        with torch.device("meta"):
            self._network = Wav2Vec2ForCTC(config)
        load_wav2vec_family(self._network, read_safetensors(files["model.safetensors"]), files["model.safetensors"])
        self.place(self._network)
        self._tokens: dict[str, int] = json.loads(files["vocab.json"].read_bytes())
        self._blank: int = config.pad_token_id

    def prepare(self, data: bytes, options: Options) -> tuple[Tensor, list[str]]:
        samples = sinc_resampled(decode(data))
        return layer_norm(samples, samples.shape, eps=1e-7), options["words"].split(_SEPARATOR)

    def forward(self, batch: Sequence[tuple[Tensor, list[str]]]) -> list[Output]:
        ((samples, words),) = batch
        letters = _SEPARATOR.join(words).replace(" ", _SEPARATOR)
        emissions = self._network(samples[None].to(self.device)).logits.log_softmax(-1).cpu()
        if emissions.shape[1] < len(letters) + sum(a == b for a, b in itertools.pairwise(letters)):
            return [{"fault": Fault.TOO_SHORT}]
        targets = torch.tensor([[self._tokens[letter] for letter in letters]], dtype=torch.int32)
        path, scores = forced_align(emissions, targets, blank=self._blank)
        spans = merge_tokens(path[0], scores[0], blank=self._blank)
        starts = itertools.accumulate((len(word) + 1 for word in words), initial=0)
        frames = (spans[at + len(word) - 1].end - spans[at].start for word, at in zip(words, starts, strict=False))
        return [{"durations": [round(count * _FRAME_SECONDS, 2) for count in frames]}]
