"""Whisper as seed-tts-eval runs it: the first 30 s, a forced language, greedy decoding."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from harness.errors import BadInput
from harness.inputs.audio import decode
from harness.metrics.outputs import Output
from harness.models.adapter import MODEL_RATE, BatchScheduler, Options
from harness.models.checkpoints import load_strictly
from harness.models.spectra import fourier_resampled, slaney_filters
from harness.models.split.adapter import SplittableAdapter
from harness.models.whisper.decoder import FP32_ROUNDING, DecoderLayers, TokenChooser
from harness.models.whisper.files import WhisperSettings, read_tokenizer, read_weights
from harness.models.whisper.languages import is_english_only
from harness.models.whisper.network import Network, Sizes
from harness.models.whisper.slots import Decoder, Decoding, Slots

WINDOW_SAMPLES = 30 * MODEL_RATE
_FFT_SIZE, _HOP = 400, 160
_MOST_CPU_SLOTS, _CPU_SLOT_BYTES = 16, 2**30
_ENCODED_AT_ONCE = {"cpu": 1, "cuda": 8}  # One clip's activations stay in a processor's cache.


@dataclass(frozen=True)
class Speech:
    samples: Tensor
    language: str
    was_cut: bool


class Whisper(SplittableAdapter[Speech]):
    tolerance = FP32_ROUNDING

    def load(self, files: Mapping[str, Path]) -> None:
        self._settings = WhisperSettings.read(files)
        generation = self._settings.generation
        self._config = Sizes.read(files["config.json"])
        self._tokenizer = read_tokenizer(files)
        with torch.device("meta"):
            network = Network(self._config)
        state, weights_file = read_weights(files)
        if "model.decoder.embed_tokens.weight" in state:
            state.setdefault("proj_out.weight", state["model.decoder.embed_tokens.weight"])
        load_strictly(network, state, weights_file)
        self.encoder = network.model.encoder
        positions = self._config.max_target_positions
        self.decoder = Decoder(
            DecoderLayers(network.model.decoder),
            TokenChooser(network, generation),
            audio_frames=self._config.max_source_positions,
            end=self._token("endoftext"),
            most_tokens=min(generation.get("max_length") or positions, positions),
        )
        for part in (self.encoder, self.decoder.layers, self.decoder.chooser):
            self.place(part)
        filters = slaney_filters(self._config.num_mel_bins, _FFT_SIZE, MODEL_RATE)
        self._mel_filters = torch.from_numpy(filters).to(self.device, torch.float32)

    def split(self) -> None:
        from harness.models.split.layers import SplitAudio, SplitSelfAttention, split_linear_layers

        for layer in self.encoder.layers:
            plain = layer.self_attn
            projections = (plain.q_proj, plain.k_proj, plain.v_proj)
            layer.self_attn = SplitSelfAttention(projections, plain.out_proj, plain.num_heads)
        split_linear_layers(self.encoder)
        split_linear_layers(self.decoder.layers)
        self.decoder.layers.audio_attention = SplitAudio(self.encoder.layer_norm)

    def check_values(self, samples: Tensor) -> Tensor:
        """The best token's lead after each of several given beginnings, in steps enough to be replayed as a graph."""
        (audio,), prompt = self.encode([Speech(samples, "en", False)]), self.prompt_for("en")
        given = self._tokenizer.encode(" The tide came in before noon.", add_special_tokens=False).ids
        decodings = [Decoding(prompt, given[:length]) for length in range(len(given))]
        slots = Slots(replace(self.decoder, most_tokens=len(prompt + given)), len(decodings))
        for decoding in decodings:
            slots.add(decoding, audio)
        slots.decode()
        return torch.tensor([decoding.gaps[0] for decoding in decodings])

    def batch_size(self, seconds: float) -> int:
        config = self._config
        # The encoder's output, a share of its activations, and the keys and values of the longest transcript.
        values = 4 * config.max_source_positions + 2 * config.decoder_layers * self.decoder.most_tokens
        per_clip = values * config.d_model * torch.float32.itemsize
        return self.fitting(per_clip, min(_MOST_CPU_SLOTS, _CPU_SLOT_BYTES // per_clip))

    def scheduler(self, share: float) -> BatchScheduler[Speech]:
        return _Refilling(self, share)

    def prepare(self, data: bytes, options: Options) -> Speech:
        clip = decode(data)
        samples, length = clip.mono(), len(clip.samples) * MODEL_RATE // clip.rate
        if clip.rate != MODEL_RATE:
            samples = fourier_resampled(samples, length)
        return Speech(torch.from_numpy(samples[:WINDOW_SAMPLES]).float(), options["language"], length > WINDOW_SAMPLES)

    def forward(self, batch: Sequence[Speech]) -> list[Output]:
        slots = Slots(self.decoder, len(batch))
        decodings = self.begin(batch, slots)
        slots.decode()
        return list(map(self.output_of, batch, decodings))

    def begin(self, batch: Sequence[Speech], slots: Slots) -> list[Decoding]:
        decodings = [Decoding(self.prompt_for(speech.language)) for speech in batch]
        for decoding, audio in zip(decodings, self.encode(batch), strict=True):
            slots.add(decoding, audio)
        return decodings

    def output_of(self, speech: Speech, decoding: Decoding) -> Output:
        return {
            "transcript": self.text_of(decoding.tokens),
            "tokens": np.array(decoding.tokens, np.float32),
            "gaps": np.array(decoding.gaps, np.float32),
            "flags": ["cut-at-30s"] if speech.was_cut else [],
        }

    def encode(self, batch: Sequence[Speech]) -> Iterator[Tensor]:
        step = _ENCODED_AT_ONCE[self.device.type]
        for start in range(0, len(batch), step):
            yield from self.encoder(self._log_mel(batch[start : start + step]))

    def prompt_for(self, language: str) -> list[int]:
        names = ["startoftranscript", self._settings.code_of(language), "transcribe", "notimestamps"]
        if is_english_only(self._settings.config, self._settings.generation):
            names = ["startoftranscript", "notimestamps"]
        return [self._token(name) for name in names]

    def _token(self, name: str) -> int:
        token: int | None = self._tokenizer.token_to_id(f"<|{name}|>")
        if token is None:
            raise BadInput(f"The Whisper model's tokenizer lacks <|{name}|>. Check what was given to --model.")
        return token

    def text_of(self, tokens: Sequence[int]) -> str:
        """Whisper's special tokens and times follow the end token. Words that a fine-tune adds come after those."""
        spoken = [token for token in tokens if token < self.decoder.end or self._is_added_word(token)]
        text: str = self._tokenizer.decode(spoken)
        return text

    def _is_added_word(self, token: int) -> bool:
        return not (self._tokenizer.id_to_token(token) or "<|").startswith("<|")

    def _log_mel(self, batch: Sequence[Speech]) -> Tensor:
        padded = torch.zeros(len(batch), WINDOW_SAMPLES, device=self.device)
        for row, speech in zip(padded, batch, strict=True):
            row[: len(speech.samples)] = speech.samples
        window = torch.hann_window(_FFT_SIZE, device=self.device)
        power = torch.stft(padded, _FFT_SIZE, _HOP, window=window, return_complex=True)[..., :-1].abs() ** 2
        logs = (self._mel_filters @ power).clamp(min=1e-10).log10()
        return (torch.maximum(logs, logs.amax(dim=(1, 2), keepdim=True) - 8.0) + 4.0) / 4.0


class _Refilling(BatchScheduler[Speech]):
    """Asks for more clips once a quarter of the slots are free, so that a runaway transcript holds up no other."""

    def __init__(self, whisper: Whisper, share: float) -> None:
        super().__init__(whisper, share)
        self._whisper = whisper
        self._slots: Slots | None = None
        self._unfinished: dict[str, tuple[Speech, Decoding]] = {}

    @cached_property
    def _slot_count(self) -> int:
        return super().capacity(WINDOW_SAMPLES / MODEL_RATE)

    def capacity(self, seconds: float) -> int:
        return self._slot_count

    def advance(self, arrivals: Mapping[str, Speech], more: bool) -> dict[str, Output]:
        with self._whisper.exact():
            self._slots = self._slots or Slots(self._whisper.decoder, self._slot_count if more else len(arrivals))
            decodings = self._whisper.begin(list(arrivals.values()), self._slots)
            self._unfinished |= zip(arrivals, zip(arrivals.values(), decodings, strict=True), strict=True)
            self._slots.decode(may_remain=self._slot_count * 3 // 4 if more else 0)
        finished = [key for key, (_, decoding) in self._unfinished.items() if decoding.finished]
        return {key: self._whisper.output_of(*self._unfinished.pop(key)) for key in finished}
