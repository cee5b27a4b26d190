"""The record of how a system's audio was generated, and the rules that give each row its seed.

All of it is the author's word until someone regenerates. Nothing in it is ever run, opened or sent.
"""

import unicodedata
from collections.abc import Callable, Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, JsonValue

from harness.bundle.provenance import Shard
from harness.bundle.rows import Code
from harness.files import sha256_bytes
from harness.records import Record, Sha256, omitted_if_none

GENERATION_FORMAT: Literal[1] = 1
SEED_LIMIT = 2**31  # Every seed is below this, so that it fits the integer type of any synthesiser.
MOST_TAKES = 100

SPOKEN = "spoken"
"""The outcome of an attempt that gave audio. Any other outcome names a failure."""
LOST = "lost"
"""The outcome of an attempt that gave audio which was later missing from the folder."""

Seconds = Annotated[float, Field(ge=0, le=1e9)]
Driver = Literal["server", "command", "batch-command", "python"]
Effect = Literal["effect", "no-effect", "not-repeatable", "unknown"]


def _seed_of_row(run_seed: int, take: int, row_id: str) -> int:
    """The set's name and the row's position are left out, so any part of a list gets the same seeds as the whole."""
    digest = sha256_bytes(f"{run_seed} {take} {row_id}".encode())
    return int(digest[:8], 16) % SEED_LIMIT


def _seed_of_take(run_seed: int, take: int, row_id: str) -> int:
    """A batch command takes one seed for all its rows. The takes count up from the run's seed, as recipes do."""
    return (run_seed + take - 1) % SEED_LIMIT


SEED_RULES: dict[str, Callable[[int, int, str], int]] = {"row/1": _seed_of_row, "take/1": _seed_of_take}


def text_digest(text: str) -> str:
    """Protocols differ in whether they compose accents, which does not make it another text."""
    return sha256_bytes(unicodedata.normalize("NFC", text).encode())


class GeneratedSet(Record):
    name: str | None  # None for a list, or a manifest without `sets`.
    sha256: Sha256  # Of the list's file.
    rows: Annotated[int, Field(gt=0, lt=2**32)]


class GenerationSettings(Record):
    """Everything that decides the requests. It is the same in every shard, and after every resumption."""

    format: Literal[1]
    driver: Driver
    system: str | None  # The command, the function, or the server's model, with private parts hidden.
    code_sha256: Sha256 | None = omitted_if_none()  # Of the file that holds a Python function.
    options: dict[str, JsonValue]
    streamed: bool
    sample_rate: int | None = omitted_if_none()  # Given by the author, for a server that does not tell it.
    seed: Annotated[int, Field(ge=0, lt=SEED_LIMIT)]
    seed_rule: str  # A key of SEED_RULES.
    takes: Annotated[int, Field(ge=1, le=MOST_TAKES)]
    sets: Annotated[list[GeneratedSet], Field(min_length=1)]

    def seed_for(self, take: int, row_id: str) -> int:
        return SEED_RULES[self.seed_rule](self.seed, take, row_id)


class Invocation(Record):
    """One call of `generate`. There is one for each shard, and one more for each resumption."""

    started: str
    version: str
    shard: Shard | None
    concurrency: Annotated[int, Field(ge=1)]
    warm_up: Annotated[int, Field(ge=0)]  # Untimed requests before the first row.
    time_limit: Seconds
    effects: dict[Code, Effect]  # For those of `seed`, `prompt` and `source` that were tested.


class Attempt(Record):
    outcome: Code
    seconds: Seconds | None  # From the request to the end of the reply. A batch's time is shared out by audio length.
    first_audio_seconds: Seconds | None = omitted_if_none()
    status: int | None = omitted_if_none()  # The HTTP status or the exit code of a failure.


class GeneratedAudio(Record):
    suffix: Literal[".wav", ".flac", ".mp3", ".ogg"]
    sha256: Sha256
    seconds: Annotated[float, Field(ge=1e-6, le=1e9)]
    cut_short: Literal[True] | None = omitted_if_none()  # The server stopped at its limit on tokens.


class GeneratedRow(Record):
    set: str | None
    take: Annotated[int, Field(ge=1, le=MOST_TAKES)]
    id: str
    seed: int
    text_sha256: Sha256  # By `text_digest`.
    prompt_sha256: Sha256 | None = omitted_if_none()  # Of the file.
    source_sha256: Sha256 | None = omitted_if_none()
    attempts: Annotated[list[Attempt], Field(min_length=1)]
    audio: GeneratedAudio | None  # None: the row failed, for the reason that its last attempt gives.

    @property
    def key(self) -> tuple[str | None, int, str]:
        return self.set, self.take, self.id


class Generation(Record):
    """One system's record. A row that has not been tried yet is absent."""

    settings: GenerationSettings
    invocations: list[Invocation]
    rows: list[GeneratedRow]

    @property
    def effects(self) -> dict[str, Effect]:
        """Where invocations disagree, a finding that something had no effect is the one to show."""
        found: dict[str, Effect] = {}
        for invocation in self.invocations:
            for name, effect in invocation.effects.items():
                if found.get(name) in (None, "unknown") or effect == "no-effect":
                    found[name] = effect
        return found


class Percentiles(Record):
    """Over the rows that gave audio, interpolated linearly."""

    median: float
    p95: float | None  # None for a batch command, whose rows are not timed one by one.


class Speed(Record):
    """The author's own measurement, with its method."""

    rows: int
    real_time_factor: Percentiles  # The seconds that a request took, over the seconds of audio that it gave.
    first_audio_seconds: Percentiles | None  # For streams only.
    concurrency: list[int]  # More than one value if the invocations differed.
    warm_up: int  # The fewest untimed requests that any invocation began with.
    includes_loading: bool  # A command loads its model within the time that is measured.

    @property
    def method(self) -> str:
        concurrency = " and ".join(map(str, self.concurrency))
        method = f"{self.rows} rows, concurrency {concurrency}, {self.warm_up} warm-up request(s)"
        return f"{method}, loading included" if self.includes_loading else method


def speed_of(generation: Generation, rows: Sequence[GeneratedRow] | None = None) -> Speed | None:
    """Over `rows`, or over all rows. Only the attempt that gave the audio counts. None if no row was timed."""
    factors = []
    first_audio = []
    for row in generation.rows if rows is None else rows:
        attempt = row.attempts[-1]
        if row.audio is None or attempt.seconds is None:
            continue
        factors.append(attempt.seconds / row.audio.seconds)
        if attempt.first_audio_seconds is not None:
            first_audio.append(attempt.first_audio_seconds)
    if not factors or not generation.invocations:
        return None
    driver = generation.settings.driver
    return Speed(
        rows=len(factors),
        real_time_factor=_percentiles(factors, with_p95=driver != "batch-command"),
        first_audio_seconds=_percentiles(first_audio, with_p95=True) if first_audio else None,
        concurrency=sorted({invocation.concurrency for invocation in generation.invocations}),
        warm_up=min(invocation.warm_up for invocation in generation.invocations),
        includes_loading=driver in ("command", "batch-command"),
    )


def _percentiles(values: Sequence[float], with_p95: bool) -> Percentiles:
    median, p95 = np.percentile(values, [50, 95])
    return Percentiles(median=float(median), p95=float(p95) if with_p95 else None)
