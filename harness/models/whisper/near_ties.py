"""Every transcript that Whisper could give a clip on other hardware."""

from collections.abc import Sequence

from harness.metrics.outputs import Output
from harness.models.adapter import BatchScheduler
from harness.models.whisper.greedy import Speech, Whisper
from harness.models.whisper.slots import Decoding, Slots

NEAR_TIE = 0.002
"""In logits. Plain fp32 differs between machines by 1e-4, and split products on real speech by up to 8e-4.

It is the same for every bundle, since which arithmetic was used is only the author's word.
"""

_MOST_PATHS = 32


class WhisperNearTies(Whisper):
    """Follows the second-best token too, wherever it is within `NEAR_TIE` of the best.

    A transcript is among the results only if each of its tokens, the end token included, is that near the best.
    """

    def scheduler(self, share: float) -> BatchScheduler[Speech]:
        return BatchScheduler(self, share)

    def forward(self, batch: Sequence[Speech]) -> list[Output]:
        return [{"transcripts": self._reachable(speech)} for speech in batch]

    def _reachable(self, speech: Speech) -> list[str]:
        (audio,), prompt, slots = self.encode([speech]), self.prompt_for(speech.language), Slots(self.decoder, 1)
        beginnings: list[list[int]] = [[]]
        transcripts: list[str] = []
        while beginnings and len(transcripts) < _MOST_PATHS:
            path = Decoding(prompt, beginnings.pop())
            given = len(path.tokens)
            slots.add(path, audio)
            slots.decode()
            ties = (step for step, gap in enumerate(path.gaps) if gap <= NEAR_TIE)
            beginnings += [[*path.tokens[: given + step], path.runners_up[step]] for step in ties]
            transcripts.append(self.text_of(path.tokens))
        return transcripts
