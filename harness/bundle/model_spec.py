"""How a manifest names the model for a role."""

from typing import Self

from pydantic import model_validator

from harness.records import Record, Sha256, Words


class ModelSpec(Record):
    """Written as a name alone, or with the hash of all the model's files, which `models fetch` shows."""

    name: Words | None = None  # None: the model is not published, and `--model` gives its folder.
    sha256: Sha256 | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, written: object) -> object:
        return {"name": written} if isinstance(written, str) else written

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.name or self.sha256):
            raise ValueError("give a name, a sha256, or both")
        return self
