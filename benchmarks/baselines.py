"""The usual ways to score, written plainly on transformers and FunASR."""

from collections.abc import Sequence
from pathlib import Path

import scipy.signal
import soundfile
import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from benchmarks.clips import Case
from harness.bundle.rules.chinese import simplified
from harness.models.adapter import adapter_class
from harness.models.networks.funasr_output import contained
from harness.models.store.choices import Model

PROMPT_TOKENS = 4  # The reference counts them within the length limit; today's `generate` adds them to it.


class PlainWhisper:
    """With fp32 and a batch of 1, the reference's way. With fp16 and a large batch, the best peers' way."""

    def __init__(self, model: Model, device: str, dtype: torch.dtype) -> None:
        folder = model.paths["model.safetensors"].parent
        self._processor = WhisperProcessor.from_pretrained(folder)
        self._whisper = WhisperForConditionalGeneration.from_pretrained(folder, dtype=dtype).to(device)

    def transcripts(self, batch: Sequence[Case]) -> list[str]:
        waves = [soundfile.read(case.audio) for case in batch]
        resampled = [w if rate == 16000 else scipy.signal.resample(w, len(w) * 16000 // rate) for w, rate in waves]
        features = self._processor(resampled, sampling_rate=16000, return_tensors="pt").input_features
        tokens = self._whisper.generate(
            features.to(self._whisper.device, self._whisper.dtype),
            language=[case.language for case in batch],
            task="transcribe",
            force_unique_generate_call=True,
            max_new_tokens=self._whisper.generation_config.max_length - PROMPT_TOKENS,
        )
        texts = self._processor.batch_decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        return [simplified(text) if case.language == "zh" else text for text, case in zip(texts, batch, strict=True)]


class PlainParaformer:
    """A clip at a time, as the reference."""

    def __init__(self, model: Model, device: str) -> None:
        from funasr import AutoModel

        folder, quiet = (
            model.paths["model.pt"].parent,
            {"disable_update": True, "disable_pbar": True, "log_level": "ERROR"},
        )
        with contained():
            self._funasr = AutoModel(model=str(folder), device=device, ncpu=torch.get_num_threads(), **quiet)

    def transcripts(self, batch: Sequence[Case]) -> list[str]:
        heard = []
        for case in batch:
            samples, rate = soundfile.read(case.audio, dtype="float32")
            heard.append(simplified(self._funasr.generate(input=samples, fs=rate)[0]["text"]))
        return heard


class PlainSpeaker:
    """Our own network, a clip at a time, is no slower than the originals, so the ratio is not flattered."""

    def __init__(self, model: Model, device: str) -> None:
        self._adapter = adapter_class("embed", model.choice.pin.architecture)(model.paths, device)

    def similarity(self, case: Case) -> float:
        return torch.cosine_similarity(self._embedding(case.audio), self._embedding(case.prompt), dim=0).item()

    def _embedding(self, path: Path) -> torch.Tensor:
        (output,) = self._adapter.infer([self._adapter.prepare(path.read_bytes(), {"channel": "first"})])
        return torch.tensor(output["embedding"])
