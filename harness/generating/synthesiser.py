"""What is asked of a synthesiser, what it gives back, and how it can fail."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from pydantic import JsonValue

Options = Mapping[str, JsonValue]

INPUTS = ("seed", "prompt", "source")
"""The parts of a request that a system may ignore without saying so."""


@dataclass(frozen=True)
class SpeechRequest:
    """One row in one take. Paths are absolute, and what the list does not give is None."""

    id: str
    text: str
    language: str
    prompt: str | None
    prompt_text: str | None
    source: str | None
    source_text: str | None
    seed: int
    options: Options
    out: str = ""  # An unused path for a WAV file. A command writes its audio there, and a function may use it.


@dataclass(frozen=True)
class Reply:
    data: bytes  # An audio file, which has not been decoded yet.
    seconds: float | None
    first_audio_seconds: float | None = None
    cut_short: bool = False


class Failure(StrEnum):
    CONNECTION_FAILED = "connection-failed"
    RATE_LIMITED = "rate-limited"
    NOT_ADMITTED = "not-admitted"
    INTERRUPTED = "interrupted"
    SYSTEM_DOWN = "system-down"
    BATCH_STOPPED = "batch-stopped"
    MISSING_PROMPT = "missing-prompt"
    MISSING_SOURCE = "missing-source"
    REFUSED = "refused"
    SYSTEM_ERROR = "system-error"
    TIMED_OUT = "timed-out"
    NO_AUDIO = "no-audio"
    UNREADABLE_AUDIO = "unreadable-audio"


FINAL_FAILURES = (
    Failure.REFUSED,
    Failure.SYSTEM_ERROR,
    Failure.TIMED_OUT,
    Failure.NO_AUDIO,
    Failure.UNREADABLE_AUDIO,
)
"""These are the system's answer to a row. Asking again would pick the better of several tries, so nothing does."""


class AttemptFailed(Exception):
    """`detail` may quote the system, and so name a path or a host. It is shown, and never recorded."""

    def __init__(self, failure: Failure, detail: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(detail)
        self.failure = failure
        self.detail = detail
        self.status = status
        self.wait = wait  # The seconds that a server asked for before the next attempt.


class Synthesiser(ABC):
    """Speaks one request at a time in each thread that calls it."""

    receives: tuple[str, ...] = INPUTS
    warm_up_requests = 1

    def start(self) -> None:  # noqa: B027
        """Load whatever takes long."""

    @abstractmethod
    def speak(self, request: SpeechRequest) -> Reply:
        """Raises `AttemptFailed`."""

    def stop(self) -> None:  # noqa: B027
        """End whatever is still running. Other threads may be inside `speak`."""


def timed_out(time_limit: float) -> AttemptFailed:
    return AttemptFailed(Failure.TIMED_OUT, f"no audio within the time limit of {time_limit:g} s (--timeout)")
