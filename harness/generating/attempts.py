"""Asking a system for one clip, and asking again only where the request never got a proper answer."""

import random
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from harness.bundle.generation import SPOKEN, Attempt
from harness.generating.clips import Speech, decoded
from harness.generating.synthesiser import AttemptFailed, Failure, Reply, SpeechRequest, Synthesiser

MOST_ATTEMPTS = {Failure.CONNECTION_FAILED: 4, Failure.RATE_LIMITED: 10}
"""In one invocation. Any other failure ends the row at once."""

FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 8.0
LONGEST_ASKED_WAIT_SECONDS = 120.0


@dataclass(frozen=True)
class Answer:
    """How one attempt ended."""

    attempt: Attempt
    speech: Speech | None = None
    failed: AttemptFailed | None = None

    @classmethod
    def of_reply(cls, reply: Reply) -> "Answer":
        try:
            speech = decoded(reply)
        except AttemptFailed as failed:
            return cls.of_failure(failed, reply.seconds)
        first_audio_seconds = _rounded(reply.first_audio_seconds)
        return cls(
            Attempt(outcome=SPOKEN, seconds=_rounded(reply.seconds), first_audio_seconds=first_audio_seconds), speech
        )

    @classmethod
    def of_failure(cls, failed: AttemptFailed, seconds: float | None) -> "Answer":
        return cls(Attempt(outcome=failed.failure, seconds=_rounded(seconds), status=failed.status), None, failed)


def _rounded(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds, 6)


def ask_once(system: Synthesiser, request: SpeechRequest, scratch: Path) -> Answer:
    out = scratch / f"{secrets.token_hex(8)}.wav"
    started = time.perf_counter()
    try:
        return Answer.of_reply(system.speak(replace(request, out=str(out))))
    except AttemptFailed as failed:
        return Answer.of_failure(failed, time.perf_counter() - started)
    finally:
        out.unlink(missing_ok=True)


def ask_until_answered(attempt: Callable[[], Answer]) -> Answer:
    """Every attempt sends the same request, with the same seed."""
    made = 0
    while True:
        answer = attempt()
        made += 1
        if answer.failed is None or made >= MOST_ATTEMPTS.get(answer.failed.failure, 1):
            return answer
        asked_wait = answer.failed.wait
        if asked_wait is None:
            # The jitter keeps requests that were turned away together from coming back together.
            time.sleep(min(FIRST_WAIT_SECONDS * 2 ** (made - 1), LONGEST_WAIT_SECONDS) * random.uniform(0.75, 1))
        elif asked_wait <= LONGEST_ASKED_WAIT_SECONDS:
            time.sleep(max(0, asked_wait))
        else:
            return answer
