"""Dealing a list out to shards, and gathering it again."""

import itertools
import re
from collections.abc import Sequence
from typing import TypeVar

from harness.bundle.provenance import Shard
from harness.errors import BadInput

T = TypeVar("T")


def parse_shard(written: str) -> Shard:
    match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", written)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise BadInput(f"--shard {written}: give I/N with I from 1 to N, such as 2/8.")
    return Shard(int(match[1]), int(match[2]))


def interleave(shares: Sequence[Sequence[T]]) -> list[T]:
    """The inverse of `Shard.share_of`, given every shard's share in order."""
    return [value for turn in itertools.zip_longest(*shares) for value in turn if value is not None]
