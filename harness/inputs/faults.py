"""Why one row cannot get one score."""

from enum import StrEnum

from harness.bundle.rows import Exclusion


class Fault(StrEnum):
    MISSING = "missing"
    EMPTY = "empty"
    UNREADABLE = "unreadable"
    UNSUPPORTED_FORMAT = "unsupported-format"
    UNSUPPORTED_RATE = "unsupported-rate"
    TRUNCATED = "truncated"
    UNREAD_TAIL = "unread-tail"
    NON_FINITE = "non-finite"
    BINARY = "binary"
    TOO_SHORT = "too-short"
    TOO_LONG = "too-long"
    OUT_OF_MEMORY = "out-of-memory"
    NO_WORDS_IN_TEXT = "no-words-in-text"
    NO_WORDS_KEPT = "no-words-kept"
    UNVOICED = "unvoiced"
    STEADY = "steady"
    OTHER_DURATION = "other-duration"
    MISMATCHED = "mismatched"
    NEEDS_TEXTGRIDS = "needs-textgrids"
    NO_SPEAKER_EMBEDDING = "no-speaker-embedding"
    NON_FINITE_SCORE = "non-finite-score"
    PLUGIN_ERROR = "plugin-error"
    NOT_IN_FILE = "not-in-file"
    FAILED_IN_FILE = "failed-in-file"
    REPEATED_IN_FILE = "repeated-in-file"


class Unscorable(Exception):
    """The row is excluded for this fault, and the run goes on. `kind` is that of the file at fault, if one is."""

    def __init__(self, fault: Fault, kind: str | None = None, cause: str | None = None) -> None:
        self.fault, self.kind = fault, kind
        self.reason = f"{fault}-{kind}" if kind else str(fault)
        if cause:
            self.reason += f": {cause}"
        super().__init__(self.reason)

    @property
    def exclusion(self) -> Exclusion:
        return Exclusion(reason=self.reason, declared=False, file=self.kind)
