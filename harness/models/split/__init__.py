"""Split products: fp32's accuracy on a GPU's fp16 tensor cores.

To 22 bits, an fp32 value is `high + low`, where `high` is its fp16 value and `low` is that of the remainder. Products
of these halves are exact, and are summed in fp32. Whatever is split is first scaled by a power of two, so that its
largest value lies just under fp16's limit. Nothing can then overflow, and small values keep their bits.
"""
