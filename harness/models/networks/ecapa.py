"""The ECAPA-TDNN speaker head. Attribute names are the checkpoint's. Padding never reaches a valid frame."""

import torch
from torch import Tensor, nn

_CHANNELS, _GROUPS, _BOTTLENECK, _EMBEDDING = 512, 8, 128, 256


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum(dim=2, keepdim=True) / mask.sum(dim=2, keepdim=True)


def _unit(conv: nn.Module, norm: nn.Module, values: Tensor, mask: Tensor) -> Tensor:
    """Zeroing the padding gives the convolution the edge that a clip alone would have."""
    normed: Tensor = norm(conv(values * mask).relu())
    return normed


class _Unit(nn.Module):
    def __init__(self, inputs: int, kernel: int) -> None:
        super().__init__()
        self.conv = nn.Conv1d(inputs, _CHANNELS, kernel, padding=kernel // 2)
        self.bn = nn.BatchNorm1d(_CHANNELS)

    def forward(self, values: Tensor, mask: Tensor) -> Tensor:
        return _unit(self.conv, self.bn, values, mask)


class _Res2(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        width, chained = _CHANNELS // _GROUPS, range(_GROUPS - 1)
        self.convs = nn.ModuleList(nn.Conv1d(width, width, 3, padding=dilation, dilation=dilation) for _ in chained)
        self.bns = nn.ModuleList(nn.BatchNorm1d(width) for _ in chained)

    def forward(self, values: Tensor, mask: Tensor) -> Tensor:
        *groups, untouched = values.chunk(_GROUPS, dim=1)
        results: list[Tensor] = []
        for conv, norm, group in zip(self.convs, self.bns, groups, strict=True):
            results.append(_unit(conv, norm, results[-1] + group if results else group, mask))
        return torch.cat([*results, untouched], dim=1)


class _SqueezeExcite(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.linear1, self.linear2 = nn.Linear(_CHANNELS, _BOTTLENECK), nn.Linear(_BOTTLENECK, _CHANNELS)

    def forward(self, values: Tensor, mask: Tensor) -> Tensor:
        gates: Tensor = self.linear2(self.linear1(masked_mean(values, mask)[..., 0]).relu()).sigmoid()
        return values * gates[..., None]


class _Block(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.Conv1dReluBn1 = _Unit(_CHANNELS, 1)
        self.Res2Conv1dReluBn = _Res2(dilation)
        self.Conv1dReluBn2 = _Unit(_CHANNELS, 1)
        self.SE_Connect = _SqueezeExcite()

    def forward(self, values: Tensor, mask: Tensor) -> Tensor:
        changed = values
        for step in self.children():
            changed = step(changed, mask)
        return values + changed


class _AttentivePooling(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.linear1, self.linear2 = nn.Conv1d(channels, _BOTTLENECK, 1), nn.Conv1d(_BOTTLENECK, channels, 1)

    def forward(self, values: Tensor, mask: Tensor) -> Tensor:
        weights = self.linear2(self.linear1(values).tanh()).masked_fill(~mask, -torch.inf).softmax(dim=2)
        mean = (weights * values).sum(dim=2)
        variance = (weights * values**2).sum(dim=2) - mean**2
        return torch.cat([mean, variance.clamp(min=1e-9).sqrt()], dim=1)


class EcapaHead(nn.Module):
    def __init__(self, features: int, states: int) -> None:
        super().__init__()
        merged = 3 * _CHANNELS
        self.feature_weight = nn.Parameter(torch.empty(states))
        self.layer1 = _Unit(features, 5)
        self.layer2, self.layer3, self.layer4 = _Block(2), _Block(3), _Block(4)
        self.conv = nn.Conv1d(merged, merged, 1)
        self.pooling = _AttentivePooling(merged)
        self.bn = nn.BatchNorm1d(2 * merged)
        self.linear = nn.Linear(2 * merged, _EMBEDDING)

    def forward(self, mixed: Tensor, valid: Tensor) -> Tensor:
        """`mixed` is the weighted sum of the backbone's states (clips, frames, features); `valid` marks its frames."""
        mask, values = valid[:, None], mixed.mT + 1e-6
        centred = values - masked_mean(values, mask)
        stages = [self.layer1(centred / (masked_mean(centred**2, mask) + 1e-5).sqrt(), mask)]
        for block in (self.layer2, self.layer3, self.layer4):
            stages.append(block(stages[-1], mask))
        merged = self.conv(torch.cat(stages[1:], dim=1)).relu()
        embeddings: Tensor = self.linear(self.bn(self.pooling(merged, mask)))
        return embeddings
