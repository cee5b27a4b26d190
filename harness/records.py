"""The base of everything that is stored as JSON or YAML."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

Sha256 = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Record(BaseModel):
    """Immutable, with no unknown keys and no NaN."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def omitted_if_none() -> Any:
    """A field that most records leave empty, and that is then not written."""
    return Field(default=None, exclude_if=lambda value: value is None)


def faults_of(error: ValidationError) -> list[str]:
    """One plain line for each field that is wrong."""
    plain = {"extra_forbidden": "unknown key", "missing": "required, but missing"}
    lines = []
    for fault in error.errors():
        where = ".".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
        what = plain.get(fault["type"], fault["msg"].removeprefix("Value error, "))
        lines.append(f"{where}: {what}" if where else what)
    return lines
