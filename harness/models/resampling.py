"""torchaudio's default resampler, which the reference uses for SIM and Chinese. Another one moves SIM by 0.04."""

import math
from functools import lru_cache

import torch
import torchaudio
from torch import Tensor, nn

from harness.inputs.audio import Clip
from harness.models.adapter import MODEL_RATE

_MOST_TABLE_VALUES = 2**23
_ZERO_CROSSINGS, _ROLLOFF = 6, 0.99
_OUTPUTS_AT_ONCE = 2**14


def sinc_resampled(clip: Clip, channel: str = "mean") -> Tensor:
    samples = torch.from_numpy(clip.mono(channel)).float()
    if clip.rate * MODEL_RATE // math.gcd(clip.rate, MODEL_RATE) ** 2 > _MOST_TABLE_VALUES:
        return resampled_without_table(samples, clip.rate)
    resampled: Tensor = _resampler(clip.rate)(samples)
    return resampled


@lru_cache(maxsize=8)
def _resampler(rate: int) -> nn.Module:
    resampler: nn.Module = torchaudio.transforms.Resample(rate, MODEL_RATE)
    return resampler


def resampled_without_table(samples: Tensor, rate: int) -> Tensor:
    """The same filter, for a rate such as 44,101 Hz, at which torchaudio's table of phases takes gigabytes."""
    cutoff = min(rate, MODEL_RATE) * _ROLLOFF
    reach = math.ceil(_ZERO_CROSSINGS * rate / cutoff)
    padded, parts = nn.functional.pad(samples, (reach, reach + 1)), []
    for outputs in torch.split(torch.arange(-(-len(samples) * MODEL_RATE // rate)), _OUTPUTS_AT_ONCE):
        taps = (outputs * rate // MODEL_RATE)[:, None] + torch.arange(-reach, reach + 2)
        apart = (taps * MODEL_RATE - outputs[:, None] * rate) * (cutoff / rate / MODEL_RATE)
        apart = apart.clamp(-_ZERO_CROSSINGS, _ZERO_CROSSINGS)
        weights = apart.sinc() * (apart * math.pi / 2 / _ZERO_CROSSINGS).cos() ** 2 * (cutoff / rate)
        parts.append((padded[taps + reach] * weights).sum(dim=1))
    return torch.cat(parts)
