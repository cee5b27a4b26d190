"""Paraformer and SeACo-Paraformer, through FunASR."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
import yaml
from torch import Tensor

from harness.inputs.audio import decode
from harness.metrics.outputs import Output
from harness.models.adapter import Options
from harness.models.checkpoints import load_strictly, read_pickled
from harness.models.networks.funasr_output import contained
from harness.models.resampling import sinc_resampled
from harness.models.torch_adapter import TorchAdapter, seed_of, seeded


class Paraformer(TorchAdapter[Tensor]):
    """One clip at a time, as the reference: FunASR's batches pad, and share one stream of dither."""

    def load(self, files: Mapping[str, Path]) -> None:
        # Given `model_conf`, FunASR asks no hub; without `init_param`, it skips its own loader, which is not strict.
        config = yaml.safe_load(files["config.yaml"].read_bytes())
        config.pop("init_param", None)
        config.setdefault("model_conf", {})
        config["tokenizer_conf"] |= {"token_list": str(files["tokens.json"]), "seg_dict": str(files["seg_dict"])}
        config["frontend_conf"] |= {"cmvn_file": str(files["am.mvn"])}
        config |= {"device": str(self.device), "ncpu": torch.get_num_threads()}
        with contained():
            from funasr import AutoModel

            self._funasr = AutoModel(**config, disable_update=True, disable_pbar=True, log_level="ERROR")
        network = self._funasr.model
        state = read_pickled(files["model.pt"], "state_dict", "model_state_dict", "model")
        state = {name.removeprefix("module."): tensor for name, tensor in state.items()}
        used = network.state_dict().keys()  # Like FunASR, pass over tensors that served only in training.
        load_strictly(network, {name: tensor for name, tensor in state.items() if name in used}, files["model.pt"])
        network.to(self.device, self.dtype)

    def prepare(self, data: bytes, options: Options) -> Tensor:
        return sinc_resampled(decode(data))

    def forward(self, batch: Sequence[Tensor]) -> list[Output]:
        (samples,) = batch
        with contained(), seeded(seed_of(samples), self.device):
            results = self._funasr.generate(input=samples, key="clip")
        return [{"transcript": results[0]["text"] if results else ""}]
