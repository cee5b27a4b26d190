"""Whisper as seed-tts-eval runs it: the first 30 s, a forced language, greedy decoding."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy.signal
import torch
from tokenizers import Tokenizer
from torch import Tensor
from transformers import WhisperConfig, WhisperForConditionalGeneration

from harness.errors import BadInput
from harness.inputs.audio import decode
from harness.metrics.metric import Output
from harness.metrics.text import simplified
from harness.models.adapter import MODEL_RATE, Options
from harness.models.checkpoints import load_strictly, read_safetensors
from harness.models.spectra import slaney_filters
from harness.models.torch_adapter import TorchAdapter
from harness.models.whisper_decoder import Decoder

WINDOW_SAMPLES = 30 * MODEL_RATE
_FFT_SIZE, _HOP = 400, 160
_CPU_BATCH = 16
_ENCODED_AT_ONCE = {"cpu": 1, "cuda": 16}  # One clip's activations stay in a processor's cache.


@dataclass(frozen=True)
class Speech:
    samples: Tensor
    language: str
    was_cut: bool


class Whisper(TorchAdapter[Speech]):
    def load(self, files: Mapping[str, Path]) -> None:
        self._config = WhisperConfig.from_json_file(files["config.json"])
        self._config._attn_implementation = "sdpa"
        self._generation = json.loads(files["generation_config.json"].read_bytes())
        self._tokenizer = Tokenizer.from_file(str(files["tokenizer.json"]))
        with torch.device("meta"):
            network = WhisperForConditionalGeneration(self._config)
        state = read_safetensors(files["model.safetensors"])
        if "model.decoder.embed_tokens.weight" in state:
            state.setdefault("proj_out.weight", state["model.decoder.embed_tokens.weight"])
        load_strictly(network, state, files["model.safetensors"])
        self.encoder, self.decoder = network.model.encoder, Decoder(network, self._generation)
        self.place(self.encoder)
        self.place(self.decoder)
        filters = slaney_filters(self._config.num_mel_bins, _FFT_SIZE, MODEL_RATE)
        self._mel_filters = torch.from_numpy(filters).to(self.device, torch.float32)

    def batch_size(self, seconds: float) -> int:
        config = self._config
        # The encoder's output twice, 128 tokens of keys and values, and a share of the encoder's activations.
        values = config.d_model * (8 * config.max_source_positions + 128 * 2 * config.decoder_layers)
        return self.fitting(values * self.dtype.itemsize, _CPU_BATCH)

    def prepare(self, data: bytes, options: Options) -> Speech:
        clip = decode(data)
        samples, length = clip.mono(), len(clip.samples) * MODEL_RATE // clip.rate
        if clip.rate != MODEL_RATE:
            samples = scipy.signal.resample(samples, length)
        return Speech(torch.from_numpy(samples[:WINDOW_SAMPLES]).float(), options["language"], length > WINDOW_SAMPLES)

    def forward(self, batch: Sequence[Speech]) -> list[Output]:
        prompts = torch.tensor([self.prompt_for(speech.language) for speech in batch], device=self.device)
        return [
            {
                "transcript": self.text_of(decoded.tokens, speech.language),
                "tokens": np.array(decoded.tokens, np.float32),
                "gaps": np.array(decoded.gaps, np.float32),
                "flags": ["cut-at-30s"] * speech.was_cut,
            }
            for speech, decoded in zip(batch, self.decoder.greedy(self.encode(batch), prompts), strict=True)
        ]

    def encode(self, batch: Sequence[Speech]) -> Tensor:
        step = _ENCODED_AT_ONCE[self.device.type]
        parts = (self._log_mel(batch[start : start + step]) for start in range(0, len(batch), step))
        return torch.cat([self.encoder(features).last_hidden_state for features in parts])

    def prompt_for(self, language: str) -> list[int]:
        tokens = self._generation
        if f"<|{language}|>" not in tokens.get("lang_to_id", {}):
            raise BadInput(f"This Whisper's generation_config.json has no language {language}. Use a multilingual one.")
        start, task = tokens["decoder_start_token_id"], tokens["task_to_id"]["transcribe"]
        return [start, tokens["lang_to_id"][f"<|{language}|>"], task, tokens["no_timestamps_token_id"]]

    def text_of(self, tokens: Sequence[int], language: str) -> str:
        text: str = self._tokenizer.decode([token for token in tokens if token < self.decoder.end])
        return simplified(text) if language == "zh" else text

    def _log_mel(self, batch: Sequence[Speech]) -> Tensor:
        padded = torch.zeros(len(batch), WINDOW_SAMPLES, device=self.device)
        for row, speech in zip(padded, batch, strict=True):
            row[: len(speech.samples)] = speech.samples
        window = torch.hann_window(_FFT_SIZE, device=self.device)
        power = torch.stft(padded, _FFT_SIZE, _HOP, window=window, return_complex=True)[..., :-1].abs() ** 2
        logs = (self._mel_filters @ power).clamp(min=1e-10).log10()
        return ((torch.maximum(logs, logs.amax(dim=(1, 2), keepdim=True) - 8.0) + 4.0) / 4.0).to(self.dtype)
