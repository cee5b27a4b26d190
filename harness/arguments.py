"""The values that callers of the Python API give, in the one form that the code uses."""

import os
from collections.abc import Sequence
from pathlib import Path

from harness.errors import BadInput

PathLike = Path | str


Names = Sequence[str] | str
"""Several values of an option, or one alone."""


def as_path(given: object, what: str) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise BadInput(f"{what} must be a path, not {type(given).__name__}.")
    return Path(given)


def as_list(given: Names | os.PathLike[str] | Sequence[PathLike]) -> list[str]:
    return [str(given)] if isinstance(given, str | os.PathLike) else [str(each) for each in given]


def split_names(given: Names | None) -> list[str] | None:
    """Commas separate names too."""
    return None if given is None else [name.strip() for each in as_list(given) for name in each.split(",")]
