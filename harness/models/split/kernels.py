"""The two Triton kernels. With TRITON_INTERPRET=1 they run on a CPU, for tests."""

from collections.abc import Callable
from typing import TypeVar, cast

import torch
import triton
import triton.language as tl
from torch import Tensor

VALUES_AT_ONCE = 4096
QUERIES_AT_ONCE, KEYS_AT_ONCE = 128, 64
ATTENTION_LAUNCH = {"num_warps": 4, "num_stages": 2}

_Function = TypeVar("_Function")
_device_function = cast(Callable[[_Function], _Function], triton.jit)
_kernel = cast(Callable[[object], triton.JITFunction], triton.jit)


@_device_function
def _scale_for(largest: tl.tensor) -> tuple[tl.tensor, tl.tensor]:
    """The power of two that brings `largest` to between 2**14 and 2**15, and its inverse, built as fp32's bits."""
    exponent = tl.maximum((largest.to(tl.int32, bitcast=True) >> 23) & 0xFF, 15) - 127
    scale = (127 + 14 - exponent) << 23
    inverse = (127 - 14 + exponent) << 23
    return scale.to(tl.float32, bitcast=True), inverse.to(tl.float32, bitcast=True)


@_device_function
def _halves(values: tl.tensor) -> tuple[tl.tensor, tl.tensor]:
    high = values.to(tl.float16)
    return (values - high.to(tl.float32)).to(tl.float16), high


@_device_function
def _product(left: tl.tensor, right: tl.tensor) -> tl.tensor:
    """Small terms first. Low times low is below fp32's rounding."""
    left_low, left_high = _halves(left)
    right_low, right_high = _halves(right)
    total = tl.dot(left_low, right_high)
    total = tl.dot(left_high, right_low, total)
    return tl.dot(left_high, right_high, total)


@_kernel
def split_rows_kernel(
    values: tl.tensor,
    parts: tl.tensor,
    inverses: tl.tensor,
    count: int,
    width: int,
    PARTS: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    rows = tl.program_id(0).to(tl.int64) * ROWS + tl.arange(0, ROWS)
    columns = tl.arange(0, COLUMNS)[None, :]
    inside = (rows[:, None] < count) & (columns < width)
    block = tl.load(values + rows[:, None] * width + columns, inside, 0.0)
    scale, inverse = _scale_for(tl.max(tl.abs(block), 1))
    low, high = _halves(block * scale[:, None])
    first_part = parts + rows[:, None] * (PARTS * width) + columns
    tl.store(first_part, low, inside)
    for part in tl.static_range(1, PARTS):
        tl.store(first_part + part * width, high, inside)
    tl.store(inverses + rows, inverse, rows < count)


@_kernel
def attention_kernel(
    projected: tl.tensor,
    largest: tl.tensor,
    attended: tl.tensor,
    FRAMES: tl.constexpr,
    HEADS: tl.constexpr,
    SIZE: tl.constexpr,
    QUERIES: tl.constexpr,
    KEYS: tl.constexpr,
) -> None:
    """One block of one head's queries against all its keys, with a running softmax."""
    head, clip = tl.program_id(1), tl.program_id(2).to(tl.int64)
    width: tl.constexpr = HEADS * SIZE
    columns = head * SIZE + tl.arange(0, SIZE)[None, :]
    first_frame = projected + clip * FRAMES * 3 * width + columns
    own_largest = largest + clip * 3 * HEADS + head
    query_scale, query_inverse = _scale_for(tl.load(own_largest))
    key_scale, key_inverse = _scale_for(tl.load(own_largest + HEADS))
    value_scale, value_inverse = _scale_for(tl.load(own_largest + 2 * HEADS))
    weight_scale: tl.constexpr = 2.0**14

    rows = (tl.program_id(0) * QUERIES + tl.arange(0, QUERIES))[:, None]
    queries = tl.load(first_frame + rows * 3 * width, rows < FRAMES, 0.0) * query_scale
    peak = tl.full([QUERIES], float("-inf"), tl.float32)
    weight_sum = tl.zeros([QUERIES], tl.float32)
    total = tl.zeros([QUERIES, SIZE], tl.float32)
    for start in range(0, FRAMES, KEYS):
        frames = start + tl.arange(0, KEYS)
        block, inside = first_frame + frames[:, None] * 3 * width, frames[:, None] < FRAMES
        keys = tl.load(block + width, inside, 0.0) * key_scale
        values = tl.load(block + 2 * width, inside, 0.0) * value_scale
        scores = _product(queries, tl.trans(keys))
        scores = tl.where(frames[None, :] < FRAMES, scores * (query_inverse * key_inverse * SIZE**-0.5), float("-inf"))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        fading = tl.exp(peak - new_peak)
        weights = tl.exp(scores - new_peak[:, None]) * weight_scale
        weight_sum = weight_sum * fading + tl.sum(weights, 1)
        # Tensor cores truncate as they sum, so the blocks are added outside them. The compiler would fold a plain
        # addition back into the product; it leaves a fused multiply-add alone.
        total = tl.fma(total, fading[:, None], _product(weights, values))
        peak = new_peak
    result = total / weight_sum[:, None] * value_inverse
    tl.store(attended + (clip * FRAMES + rows) * width + columns, result, rows < FRAMES)


def split_rows(values: Tensor, parts: int = 2) -> tuple[Tensor, Tensor]:
    """Each row as its low half and then its high half, repeated to fill `parts`; and what undoes its scaling."""
    values, width = values.contiguous(), values.shape[-1]
    count, columns = values.numel() // width, triton.next_power_of_2(width)
    split = values.new_empty(*values.shape[:-1], parts * width, dtype=torch.float16)
    inverses = values.new_empty(*values.shape[:-1], 1)
    rows = max(1, VALUES_AT_ONCE // columns)
    with torch.cuda.device(values.get_device()):  # Triton launches on the current device.
        split_rows_kernel[triton.cdiv(count, rows),](values, split, inverses, count, width, parts, rows, columns)
    return split, inverses


def attend(projected: Tensor) -> Tensor:
    """Unmasked self-attention. `projected` is clips, frames, 3 (query, key and value), heads, and a head's size."""
    projected = projected.contiguous()
    clips, frames, _, heads, size = projected.shape
    largest = torch.linalg.vector_norm(projected, torch.inf, dim=(1, 4)).contiguous()
    attended = projected.new_empty(clips, frames, heads * size)
    with torch.cuda.device(projected.get_device()):
        attention_kernel[triton.cdiv(frames, QUERIES_AT_ONCE), heads, clips](
            projected, largest, attended, frames, heads, size, QUERIES_AT_ONCE, KEYS_AT_ONCE, **ATTENTION_LAUNCH
        )
    return attended
