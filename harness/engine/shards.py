"""Dealing a list out to shards, and gathering it again."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from harness.errors import BadInput

T = TypeVar("T")


class Shard(NamedTuple):
    number: int  # From 1.
    of: int

    @classmethod
    def parse(cls, written: str) -> "Shard":
        match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", written)
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise BadInput(f"--shard {written}: give I/N with I from 1 to N, such as 2/8.")
        return cls(int(match[1]), int(match[2]))

    def share_of(self, whole: Sequence[T]) -> Sequence[T]:
        return whole[self.number - 1 :: self.of]


def interleave(shares: Sequence[Sequence[T]]) -> list[T]:
    """The inverse of `share_of`, given every shard's share in order."""
    return [value for turn in itertools.zip_longest(*shares) for value in turn if value is not None]
