"""Sums as NVIDIA's tensor cores make them, for Triton's interpreter, which would round to nearest.

A block of exact products and the running total are aligned to the largest of them, cut toward zero, added, and cut
again to fp32. The blocks' sizes and the extra bits are second-hand, and have not been checked against a card.
"""

from unittest.mock import patch

import numpy as np

CARDS = {"A100": (8, 1), "H100": (16, 2)}
"""The products in a block, and the bits that are kept beyond fp32's 24."""


def _cut(values, largest, bits):
    step = np.ldexp(1.0, np.frexp(largest)[1] - bits)
    return np.trunc(values / step) * step


def truncated_product(left, right, total, card):
    block, extra_bits = CARDS[card]
    left, right, total = (matrix.astype(np.float64) for matrix in (left, right, total))
    for start in range(0, len(right), block):
        products = left.T[start : start + block, :, None] * right[start : start + block, None, :]
        terms = np.concatenate([products, total[None]])
        total = _cut(terms, np.abs(terms).max(axis=0), 24 + extra_bits).sum(axis=0)
        total = _cut(total, total, 24)
    return total.astype(np.float32)


def truncating_as(card):
    from triton.runtime.interpreter import InterpreterBuilder, TensorHandle

    def create_dot(self, left, right, total, *options):
        return TensorHandle(truncated_product(left.data, right.data, total.data, card), total.dtype.scalar)

    return patch.object(InterpreterBuilder, "create_dot", create_dot)
