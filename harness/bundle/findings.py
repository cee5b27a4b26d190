"""What a check can find."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Failure:
    """The bundle is not what it says that it is."""

    message: str


@dataclass(frozen=True)
class FromLaterVersion:
    """Something that only a later version of the tool knows. It is neither a pass nor a forgery."""

    message: str


Finding = Failure | FromLaterVersion
