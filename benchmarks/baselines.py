"""The two usual ways to score, written plainly on transformers."""

from collections.abc import Sequence
from pathlib import Path

import scipy.signal
import soundfile
import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from benchmarks.clips import Case
from harness.bundle.rules.chinese import simplified
from harness.models.adapter import adapter_class
from harness.models.store.choices import Model

PROMPT_TOKENS = 4  # The reference counts them within the length limit; today's `generate` adds them to it.


class PlainScorer:
    """With fp32 and a batch of 1, the reference's way. With fp16 and a large batch, the best peers' way."""

    def __init__(self, whisper: Path, speaker: Model | None, device: str, dtype: torch.dtype) -> None:
        self._processor = WhisperProcessor.from_pretrained(whisper)
        self._whisper = WhisperForConditionalGeneration.from_pretrained(whisper, dtype=dtype).to(device)
        # Our own speaker network, a clip at a time, is no slower than the originals, so the ratio is not flattered.
        self._speaker = speaker and adapter_class("embed", speaker.choice.pin.architecture)(
            speaker.paths, device, False
        )

    def transcripts(self, cases: Sequence[Case], batch_size: int) -> list[str]:
        texts = []
        for start in range(0, len(cases), batch_size):
            batch = cases[start : start + batch_size]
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
            texts += self._processor.batch_decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        return [simplified(text) if case.language == "zh" else text for text, case in zip(texts, cases, strict=True)]

    def similarities(self, cases: Sequence[Case]) -> list[float]:
        if (speaker := self._speaker) is None:
            return []

        def embed(path: Path) -> torch.Tensor:
            return torch.tensor(
                speaker.infer([speaker.prepare(path.read_bytes(), {"channel": "first"})])[0]["embedding"]
            )

        return [torch.cosine_similarity(embed(case.audio), embed(case.prompt), dim=0).item() for case in cases]
