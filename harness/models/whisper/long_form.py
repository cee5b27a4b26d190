"""openai-whisper's own `transcribe`, on the same pinned weights as the transformers path."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import torch
import whisper
from torch import Tensor

from harness.errors import BadInput
from harness.inputs.audio import decode
from harness.metrics.outputs import Output
from harness.models.adapter import MODEL_RATE, Options
from harness.models.checkpoints import load_strictly, renamed
from harness.models.spectra import soxr_resampled
from harness.models.split.adapter import SplittableAdapter
from harness.models.torch_adapter import seed_of, seeded
from harness.models.whisper.decoder import FP32_ROUNDING
from harness.models.whisper.files import WhisperSettings, read_weights
from harness.models.whisper.languages import ENGLISH_ONLY_VOCABULARY, VOCABULARY_WITH_CANTONESE

_MOST_CPU_BATCH, _CPU_BATCH_BYTES = 8, 2**30
_DIMENSIONS = {
    "n_mels": "num_mel_bins",
    "n_vocab": "vocab_size",
    "n_audio_ctx": "max_source_positions",
    "n_audio_state": "d_model",
    "n_audio_head": "encoder_attention_heads",
    "n_audio_layer": "encoder_layers",
    "n_text_ctx": "max_target_positions",
    "n_text_state": "d_model",
    "n_text_head": "decoder_attention_heads",
    "n_text_layer": "decoder_layers",
}
_RENAMES = {
    r"^model\.": "",
    r"^encoder\.layer_norm": "encoder.ln_post",
    r"^decoder\.layer_norm": "decoder.ln",
    r"embed_positions\.weight": "positional_embedding",
    r"embed_tokens": "token_embedding",
    r"\.layers\.": ".blocks.",
    r"final_layer_norm": "mlp_ln",
    r"_layer_norm": "_ln",
    r"self_attn": "attn",
    r"encoder_attn": "cross_attn",
    r"q_proj": "query",
    r"k_proj": "key",
    r"v_proj": "value",
    r"out_proj": "out",
    r"fc1": "mlp.0",
    r"fc2": "mlp.2",
}


class _SampledOnCpu:
    """A GPU draws other numbers from the same seed, and an auditor's laptop could not repeat them."""

    def __init__(self, logits: Tensor) -> None:
        self._logits = logits

    def sample(self) -> Tensor:
        return torch.multinomial(self._logits.cpu().softmax(-1), 1)[:, 0].to(self._logits.device)


class Speech(NamedTuple):
    samples: Tensor
    language: str


class _FirstWindow(Exception):
    """Stops `transcribe` where it first asks the model to decode, with what it asked."""

    def __init__(self, mel: Tensor, options: Any) -> None:
        self.mel, self.options = mel, options


def _stop_at_first_window(mel: Tensor, options: Any) -> None:
    raise _FirstWindow(mel, options)


class WhisperLong(SplittableAdapter[Speech]):
    """Most clips need only a greedy pass over one window, so that is batched. `transcribe` then goes on from it."""

    tolerance = FP32_ROUNDING

    def load(self, files: Mapping[str, Path]) -> None:
        self._settings = WhisperSettings.read(files)
        config = self._settings.config
        self._network = whisper.Whisper(whisper.ModelDimensions(**{k: config[v] for k, v in _DIMENSIONS.items()}))
        state, weights_file = read_weights(files)
        projection = state.pop("proj_out.weight", None)  # The token embedding serves as it.
        load_strictly(self._network, renamed(state, _RENAMES), weights_file)
        is_tied = projection is None or projection.equal(self._network.decoder.token_embedding.weight)
        if not (is_tied and ENGLISH_ONLY_VOCABULARY <= config["vocab_size"] <= VOCABULARY_WITH_CANTONESE):
            raise BadInput(
                f"{weights_file}: openai-whisper cannot decode a model with a vocabulary or an output layer of its "
                "own. Set wer.decoding to greedy-30s in the manifest."
            )
        self.place(self._network)

    def split(self) -> None:
        from harness.models.split.layers import SplitSelfAttention, split_linear_layers

        for block in self._network.encoder.blocks:
            plain = block.attn
            block.attn = SplitSelfAttention((plain.query, plain.key, plain.value), plain.out, plain.n_head)
        split_linear_layers(self._network)

    def check_values(self, samples: Tensor) -> Tensor:
        """The best token's lead after each token of a given text."""
        tokenizer = whisper.tokenizer.get_tokenizer(
            self._network.is_multilingual, num_languages=self._network.num_languages, language="en"
        )
        tokens = [*tokenizer.sot_sequence_including_notimestamps, *tokenizer.encode(" The tide came in before noon.")]
        mel = whisper.log_mel_spectrogram(whisper.pad_or_trim(samples), self._network.dims.n_mels, device=self.device)
        logits: Tensor = self._network(mel[None], torch.tensor([tokens], device=self.device))
        return logits.topk(2).values.diff()

    def batch_size(self, seconds: float) -> int:
        size = self._network.dims
        # The decoder's keys and values, for the audio and for the text; or else the encoder's activations.
        kept = 2 * size.n_text_layer * (size.n_audio_ctx + size.n_text_ctx)
        per_clip = max(kept, 16 * size.n_audio_ctx) * size.n_text_state * torch.float32.itemsize
        return self.fitting(per_clip, min(_MOST_CPU_BATCH, _CPU_BATCH_BYTES // per_clip))

    def prepare(self, data: bytes, options: Options) -> Speech:
        samples = torch.from_numpy(soxr_resampled(decode(data), MODEL_RATE)).float()
        return Speech(samples, self._settings.code_of(options["language"]))

    def forward(self, batch: Sequence[Speech]) -> list[Output]:
        first_results = self._first_results(batch)
        return [self._go_on(speech, first_results.get(index)) for index, speech in enumerate(batch)]

    def _first_results(self, batch: Sequence[Speech]) -> dict[int, Any]:
        """By place in the batch. The library decodes one language at a time."""
        by_language: dict[str, dict[int, tuple[Tensor, Any]]] = defaultdict(dict)
        for index, speech in enumerate(batch):
            try:
                self._transcribe(speech, _stop_at_first_window)
            except _FirstWindow as window:
                by_language[speech.language][index] = window.mel, window.options
        results: dict[int, Any] = {}
        for windows in by_language.values():
            mels, options = zip(*windows.values(), strict=True)
            results.update(zip(windows, whisper.decode(self._network, torch.stack(mels), options[0]), strict=True))
        return results

    def _go_on(self, speech: Speech, first_result: Any) -> Output:
        ready = [first_result]

        def decode_window(mel: Tensor, options: Any) -> Any:
            return ready.pop() if ready else whisper.decode(self._network, mel, options)

        with seeded(seed_of(speech.samples), self.device), patch.object(whisper.decoding, "Categorical", _SampledOnCpu):
            result = self._transcribe(speech, decode_window)
        sampled = any(segment["temperature"] > 0 for segment in result["segments"])
        return {"transcript": result["text"], "flags": ["sampled-fallback"] if sampled else []}

    def _transcribe(self, speech: Speech, decode_window: Callable[[Tensor, Any], Any]) -> Any:
        with patch.object(self._network, "decode", decode_window):
            return whisper.transcribe(
                self._network, speech.samples.to(self.device), language=speech.language, fp16=False
            )
