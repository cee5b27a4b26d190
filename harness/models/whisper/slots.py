"""Greedy decoding in a fixed set of slots. A finished transcript frees its slot at once, for the next clip."""

from dataclasses import dataclass, field

import torch
from torch import Tensor

from harness.models.whisper.cuda_graphs import Replayer
from harness.models.whisper.decoder import DecoderLayers, TokenChooser

_ROW_STEP, _LEAST_SPAN = 16, 64


@dataclass(frozen=True)
class Decoder:
    layers: DecoderLayers
    chooser: TokenChooser
    audio_frames: int
    end: int
    most_tokens: int  # The prompt included.


@dataclass
class Decoding:
    prompt: list[int]
    tokens: list[int] = field(default_factory=list)  # Ends in the end token unless the length limit came first.
    runners_up: list[int] = field(default_factory=list)  # These two leave out any tokens that were given at the start.
    gaps: list[float] = field(default_factory=list)
    position: int = 0  # Of the next token that the decoder is to read.
    finished: bool = False

    def next_input(self) -> list[int]:
        past_prompt = self.position - len(self.prompt)
        token = self.prompt[self.position] if past_prompt < 0 else self.tokens[past_prompt]
        return [token, self.position, not self.tokens]


class Slots:
    """No tensor here ever moves or grows, so that a step can be replayed. The busy slots are always the first."""

    def __init__(self, decoder: Decoder, count: int) -> None:
        self._decoder = decoder
        self._cache = decoder.layers.new_cache(count, decoder.most_tokens)
        self._audio = decoder.layers.new_audio(count, decoder.audio_frames)
        self._inputs = self._cache.new_zeros(count, 3, dtype=torch.long)
        self._choices = self._cache.new_zeros(count, 3)
        self._replayer = Replayer(self._cache.device)
        self._busy: list[Decoding] = []

    def add(self, decoding: Decoding, audio: Tensor) -> None:
        if not self._settle(decoding):
            self._audio[len(self._busy)] = self._decoder.layers.audio_attention.kept(audio)
            self._cache[:, :, len(self._busy)].zero_()  # A mask does not hide an earlier clip's overflow.
            self._busy.append(decoding)

    def decode(self, may_remain: int = 0) -> None:
        """Until at most `may_remain` transcripts are unfinished."""
        while len(self._busy) > may_remain:
            self._step()

    def _step(self) -> None:
        inputs = [decoding.next_input() for decoding in self._busy]
        rows, span = self._shape()
        self._inputs[:rows] = torch.tensor(inputs + [[0, 0, 0]] * (rows - len(inputs)))
        self._replayer.run((rows, span), lambda: self._choose(rows, span))
        for decoding, (token, runner_up, gap) in zip(self._busy, self._choices[: len(inputs)].tolist(), strict=True):
            decoding.position += 1
            if decoding.position == len(decoding.prompt) + len(decoding.tokens):
                decoding.tokens.append(int(token))
                decoding.runners_up.append(int(runner_up))
                decoding.gaps.append(gap)
        for slot in reversed(range(len(self._busy))):
            if self._settle(self._busy[slot]):
                self._vacate(slot)

    def _shape(self) -> tuple[int, int]:
        """How many slots and positions to compute. Rounded up where that lets a few graphs serve every step."""
        rows, span = len(self._busy), 1 + max(decoding.position for decoding in self._busy)
        if self._replayer.captures:
            rows = min(_power_of_two(rows), rows + -rows % _ROW_STEP, len(self._audio))
            span = min(max(_power_of_two(span), _LEAST_SPAN), self._decoder.most_tokens)
        return rows, span

    def _choose(self, rows: int, span: int) -> None:
        tokens, positions, is_first = self._inputs[:rows].unbind(1)
        hidden = self._decoder.layers(tokens, positions, self._audio[:rows], self._cache[:, :, :rows, :, :span])
        self._choices[:rows] = self._decoder.chooser(hidden, is_first)

    def _settle(self, decoding: Decoding) -> bool:
        at_limit = len(decoding.prompt) + len(decoding.tokens) >= self._decoder.most_tokens
        decoding.finished = at_limit or decoding.tokens[-1:] == [self._decoder.end]
        return decoding.finished

    def _vacate(self, slot: int) -> None:
        moved, last = self._busy.pop(), len(self._busy)
        if slot < last:
            self._busy[slot] = moved
            self._audio[slot] = self._audio[last]
            self._cache[:, :, slot] = self._cache[:, :, last]


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()
