"""Paraformer and SeACo-Paraformer, from FunASR's parts. In FunASR's own batches, padding reaches the transcript."""

import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
import yaml
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from harness.errors import BadInput
from harness.inputs.audio import decode
from harness.metrics.outputs import Output
from harness.models.adapter import Options
from harness.models.checkpoints import load_strictly, read_pickled
from harness.models.networks.funasr_output import contained
from harness.models.resampling import sinc_resampled
from harness.models.torch_adapter import TorchAdapter, seed_of, seeded

_MODELS = ("Paraformer", "BiCifParaformer", "SeacoParaformer")
_BYTES_PER_SECOND, _BYTES_PER_SQUARED_SECOND = 2e6, 2e4  # The second is attention's.
_CPU_BATCH_SECONDS = 60
_DITHERING = threading.Lock()  # The noise comes from torch's one generator.


class Paraformer(TorchAdapter[Tensor]):
    def load(self, files: Mapping[str, Path]) -> None:
        config = yaml.safe_load(files["config.yaml"].read_bytes())
        if config.get("model") not in _MODELS:
            raise BadInput(f"{files['config.yaml']}: its model must be one of {', '.join(_MODELS)}.")
        # Given `model_conf`, FunASR asks no hub; without `init_param`, it skips its own loader, which is not strict.
        config.pop("init_param", None)
        config.setdefault("model_conf", {})
        config["tokenizer_conf"] |= {"token_list": str(files["tokens.json"]), "seg_dict": str(files["seg_dict"])}
        config["frontend_conf"] |= {"cmvn_file": str(files["am.mvn"])}
        config |= {"device": "cpu", "ncpu": torch.get_num_threads()}
        with contained():
            from funasr import AutoModel

            built = AutoModel(**config, disable_update=True, disable_pbar=True, log_level="ERROR")
        self._network, self._frontend, self._tokenizer = (
            built.model,
            built.kwargs["frontend"],
            built.kwargs["tokenizer"],
        )
        self._gives_times = config["predictor"] == "CifPredictorV3"
        state = read_pickled(files["model.pt"], "state_dict", "model_state_dict", "model")
        state = {name.removeprefix("module."): tensor for name, tensor in state.items()}
        used = self._network.state_dict().keys()  # Like FunASR, pass over tensors that served only in training.
        load_strictly(
            self._network, {name: tensor for name, tensor in state.items() if name in used}, files["model.pt"]
        )
        self.place(self._network)

    def batch_size(self, seconds: float) -> int:
        seconds = max(seconds, 1.0)
        per_clip = seconds * _BYTES_PER_SECOND + seconds**2 * _BYTES_PER_SQUARED_SECOND
        return self.fitting(per_clip, int(_CPU_BATCH_SECONDS / seconds))

    def prepare(self, data: bytes, options: Options) -> Tensor:
        samples = sinc_resampled(decode(data))
        if not self._frontend.dither:
            return self._features(samples)
        with _DITHERING, seeded(seed_of(samples), torch.device("cpu")):
            return self._features(samples)

    def _features(self, samples: Tensor) -> Tensor:
        features: Tensor = self._frontend(samples[None], [len(samples)])[0][0]
        return features

    def forward(self, batch: Sequence[Tensor]) -> list[Output]:
        padded = pad_sequence(list(batch), batch_first=True).to(self.device)
        encoded, frames = self._network.encode(padded, self._lengths(batch))
        is_padding = torch.arange(encoded.shape[1], device=self.device) >= frames[:, None]
        encoded = encoded.masked_fill(is_padding[..., None], 0)  # The predictor reads one frame past a clip's end.
        sounds = self._sounds(encoded, frames)
        counts = self._lengths(sounds)
        if not counts.any():
            return [{"transcript": ""} for _ in batch]
        scores, _ = self._network.cal_decoder_with_predictor(encoded, frames, pad_sequence(sounds, True), counts)
        best = scores.argmax(dim=-1).tolist()
        return [{"transcript": self._text_of(tokens[: len(own)])} for tokens, own in zip(best, sounds, strict=True)]

    def _lengths(self, sequences: Sequence[Tensor]) -> Tensor:
        return torch.tensor([len(sequence) for sequence in sequences], device=self.device)

    def _sounds(self, encoded: Tensor, frames: Tensor) -> list[Tensor]:
        """For each clip, a vector for each token that it holds."""
        # The later predictor steps through the frames, so it needs the batch. The earlier fails on one with no token.
        at_once = len(encoded) if self._gives_times else 1
        sounds = []
        for some, lengths in zip(torch.split(encoded, at_once), torch.split(frames, at_once), strict=True):
            vectors, counts, *_ = self._network.calc_predictor(some[:, : lengths.max()], lengths)
            sounds += [own[: round(count)] for own, count in zip(vectors, counts.tolist(), strict=True)]
        return sounds

    def _text_of(self, tokens: Sequence[int]) -> str:
        from funasr.utils.postprocess_utils import sentence_postprocess

        marks = (self._network.blank_id, self._network.sos, self._network.eos)
        sentence, words = sentence_postprocess(self._tokenizer.ids2tokens([t for t in tokens if t not in marks]))
        return " ".join(words).strip() if self._gives_times else str(sentence)  # As FunASR, beside word times.
