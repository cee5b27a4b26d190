"""Every transcript that Whisper could give a clip on other hardware."""

from collections.abc import Sequence

import torch

from harness.metrics.metric import Output
from harness.models.whisper import Speech, Whisper

FP32_ROUNDING = 5e-4  # In logits. Two fp32 implementations differ by up to about a fifth of this.
_MOST_PATHS = 32


class WhisperNearTies(Whisper):
    """Follows the second-best token too, wherever it is within fp32 rounding of the best.

    A transcript is among the results only if each of its tokens, the end token included, is that near the best.
    """

    def forward(self, batch: Sequence[Speech]) -> list[Output]:
        return [{"transcripts": self._reachable(speech)} for speech in batch]

    def _reachable(self, speech: Speech) -> list[str]:
        audio, prompt = self.encode([speech]), self.prompt_for(speech.language)
        beginnings: list[list[int]] = [[]]
        transcripts: list[str] = []
        while beginnings and len(transcripts) < _MOST_PATHS:
            tokens = beginnings.pop()
            if self.decoder.end not in tokens:
                forced = torch.tensor([prompt + tokens], device=self.device)
                (rest,) = self.decoder.greedy(audio, forced, mid_text=bool(tokens))
                ties = (step for step, gap in enumerate(rest.gaps) if gap <= FP32_ROUNDING)
                beginnings += [[*tokens, *rest.tokens[:step], rest.runners_up[step]] for step in ties]
                tokens = tokens + rest.tokens
            transcripts.append(self.text_of(tokens, speech.language))
        return transcripts
