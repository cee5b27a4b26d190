"""Recognisers and speaker models that the user brings, as transformers runs them.

Each takes one clip at a time, since padding changes the output of many such models even behind a mask.
"""

import inspect
import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from transformers import (
    AutoFeatureExtractor,
    AutoModelForAudioXVector,
    AutoModelForCTC,
    AutoModelForSpeechSeq2Seq,
    AutoProcessor,
    AutoTokenizer,
)

from harness.inputs.audio import decode
from harness.metrics.outputs import Output
from harness.models.adapter import MODEL_RATE, Options
from harness.models.languages import models_name_for
from harness.models.resampling import sinc_resampled
from harness.models.spectra import soxr_resampled
from harness.models.torch_adapter import TorchAdapter, seed_of, seeded
from harness.models.transformers_loading import LOCAL_AND_NO_CODE, as_bad_input, load_network, only_these_files

_LEAST_NEW_TOKENS, _MOST_TOKENS_A_SECOND = 20, 50  # Enough for a script that takes several tokens a letter.
_POSITION_LIMITS = ("max_target_positions", "max_text_positions", "max_position_embeddings")


class Speech(NamedTuple):
    samples: Tensor
    language: str


class _TransformersAdapter(TorchAdapter[Speech]):
    auto_class: Any

    def load(self, files: Mapping[str, Path]) -> None:
        self._files = files
        with only_these_files(files) as folder:
            self._extractor = AutoFeatureExtractor.from_pretrained(folder, **LOCAL_AND_NO_CODE)
            self.load_vocabulary(folder)
            self._network = load_network(self.auto_class, folder, files)
        self._network.to(self.device)
        self._rate: int = self._extractor.sampling_rate

    def load_vocabulary(self, folder: Path) -> None:
        """For a model that writes text."""

    @abstractmethod
    def output_for(self, speech: Speech) -> Output: ...

    def prepare(self, data: bytes, options: Options) -> Speech:
        clip = decode(data)
        if self._rate == MODEL_RATE:
            samples = sinc_resampled(clip, options.get("channel", "mean"))
        else:
            samples = torch.from_numpy(soxr_resampled(clip, self._rate)).float()
        return Speech(samples, options.get("language", ""))

    def forward(self, batch: Sequence[Speech]) -> list[Output]:
        (speech,) = batch
        seed = seed_of(speech.samples)
        seconds = len(speech.samples) / self._rate
        with seeded(seed, self.device), as_bad_input(self._files, f"failed on a clip of {seconds:.1f} s"):
            np.random.seed(seed % 2**32)  # Some feature extractors add noise.
            return [self.output_for(speech)]

    def features_of(self, speech: Speech) -> Any:
        return self._extractor(speech.samples.numpy(), sampling_rate=self._rate, return_tensors="pt").to(self.device)


class XVector(_TransformersAdapter):
    auto_class = AutoModelForAudioXVector

    def output_for(self, speech: Speech) -> Output:
        return {"embedding": self._network(**self.features_of(speech)).embeddings[0].cpu().numpy()}


class CtcRecogniser(_TransformersAdapter):
    """The best token of each frame, with no language model."""

    auto_class = AutoModelForCTC

    def load_vocabulary(self, folder: Path) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(folder, **LOCAL_AND_NO_CODE)

    def output_for(self, speech: Speech) -> Output:
        tokens = self._network(**self.features_of(speech)).logits[0].argmax(dim=-1).tolist()
        # Skipping special tokens here would drop the blanks first, and so join the two l's of "hello".
        transcript: str = self._tokenizer.decode(tokens, skip_special_tokens=False)
        for mark in filter(None, (self._tokenizer.bos_token, self._tokenizer.eos_token)):
            transcript = transcript.replace(mark, "")
        return {"transcript": transcript}


class Seq2SeqRecogniser(_TransformersAdapter):
    """Greedy decoding, in the text's language where the model can be told one."""

    auto_class = AutoModelForSpeechSeq2Seq

    def load_vocabulary(self, folder: Path) -> None:
        self._processor = AutoProcessor.from_pretrained(folder, **LOCAL_AND_NO_CODE)
        if not hasattr(self._processor, "tokenizer"):  # An encoder and a decoder of two families have no processor.
            self._processor = AutoTokenizer.from_pretrained(folder, **LOCAL_AND_NO_CODE)

    def output_for(self, speech: Speech) -> Output:
        inputs = dict(self._inputs_for(speech).to(self.device))
        inputs.pop("audio_chunk_index", None)  # A processor may cut a long clip into parts, which stay in order.
        if targets := getattr(self._network.generation_config, "text_decoder_lang_to_code_id", None):
            inputs["tgt_lang"] = models_name_for(speech.language, targets)
        prompt = inputs.get("input_ids", inputs.get("decoder_input_ids"))
        prompt_length = 0 if prompt is None else prompt.shape[-1]
        sequences = self._network.generate(
            **inputs,
            do_sample=False,
            num_beams=1,
            max_length=None,
            max_new_tokens=self._most_new_tokens(speech, prompt_length),
            return_dict_in_generate=False,
        )
        return {"transcript": " ".join(self._text_of(tokens[prompt_length:].tolist()) for tokens in sequences)}

    def _inputs_for(self, speech: Speech) -> Any:
        """Models that follow a prompt have their processor write it."""
        samples = speech.samples.numpy()
        if request := getattr(self._processor, "apply_transcription_request", None):
            languages = {name: speech.language for name in ("language", "source_language") if _takes(request, name)}
            return request(audio=samples, **languages)
        if _takes(self._processor, "language"):
            return self._processor(samples, language=speech.language, sampling_rate=self._rate, return_tensors="pt")
        return self.features_of(speech)

    def _most_new_tokens(self, speech: Speech, prompt_length: int) -> int:
        most = _LEAST_NEW_TOKENS + math.ceil(_MOST_TOKENS_A_SECOND * len(speech.samples) / self._rate)
        decoder = self._network.config.get_text_config(decoder=True)
        limits = [getattr(decoder, name) for name in _POSITION_LIMITS if getattr(decoder, name, None)]
        return min([most, *(limit - prompt_length - 2 for limit in limits[:1])])  # Two tokens may start a sequence.

    def _text_of(self, tokens: list[int]) -> str:
        options = {"return_format": "transcription_only"} if _takes(self._processor.decode, "return_format") else {}
        text: str = self._processor.decode(tokens, skip_special_tokens=True, **options)
        return text


def _takes(function: Any, parameter: str) -> bool:
    return parameter in inspect.signature(function).parameters
