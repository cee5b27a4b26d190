"""The `metric` decorator, which makes a metric of the user's own function."""

import json
import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import ValidationError

from harness.bundle.provenance import Scale
from harness.bundle.rules.copies import GIVEN_AUDIO
from harness.bundle.rules.tables import why_no_plugin_may_be
from harness.errors import BadInput
from harness.inputs.dataset import UnscoredRow
from harness.inputs.faults import Fault, Unscorable
from harness.metrics.metric import Context, Metric, Need, Score
from harness.metrics.outputs import Output
from harness.records import faults_of

PLUGIN_JOB = "plug-in"

_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_MOST_LABEL_CHARACTERS = 60


@dataclass(frozen=True, eq=False)
class FunctionMetric(Metric):
    """It can still be called as the function that it was made from."""

    name: str
    function: Callable[..., Any]
    scale: Scale
    version: str | None
    depends_on: tuple[str, ...] | None  # None: the user has not said.
    load: Callable[[str], object] | None
    batch_size: int | None

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)

    def needs(self, row: UnscoredRow, context: Context) -> Mapping[str, Need]:
        """The function may read any of the row's audio, so each file that can be read goes with it."""
        texts = {"text": row.spoken_text, "language": row.utterance.language, "source_text": row.utterance.source_text}
        readable = tuple(kind for kind in GIVEN_AUDIO if kind in row.files and not row.files[kind].fault)
        options = (("texts", json.dumps(texts)),)
        return {"scored": Need(PLUGIN_JOB, None, "audio", options, further_kinds=readable)}

    def score(self, row: UnscoredRow, context: Context, outputs: Mapping[str, Output]) -> Score:
        output = outputs["scored"]
        if "error" in output:
            raise Unscorable(Fault.PLUGIN_ERROR, cause=output["error"])
        if not math.isfinite(output["score"]):
            raise Unscorable(Fault.NON_FINITE_SCORE)
        return Score(output["score"])


def metric(
    label: str | None = None,
    *,
    unit: str = "",
    better: Literal["lower", "higher"] | None = None,
    decimals: int = 3,
    name: str | None = None,
    version: str | None = None,
    depends_on: Sequence[str | os.PathLike[str]] | None = None,
    load: Callable[[str], object] | None = None,
    batch_size: int | None = None,
) -> Callable[[Callable[..., Any]], FunctionMetric]:
    """Make a metric of a function that takes a `Sample` and returns a number. Its name is the function's.

    With `batch_size`, the function takes a list of samples and returns a number for each. With `load`, that is called
    once with the device's name, and the function also takes what it returned. Scores are cached only if both `version`
    and `depends_on`, the other files that can change them, are given.
    """
    if label is not None and not isinstance(label, str):
        raise BadInput('Write the decorator with brackets, as @metric(label="Speaking rate").')
    if batch_size is not None and not (isinstance(batch_size, int) and batch_size >= 1):
        raise BadInput(f"@metric: batch_size is {batch_size!r}. Give a whole number from 1 up.")
    if version is not None and not (isinstance(version, str) and 1 <= len(version) <= 80):
        raise BadInput(f'@metric: version is {version!r}. Give a short text, such as "1".')
    if isinstance(depends_on, str | os.PathLike):
        depends_on = [depends_on]

    def decorate(function: Callable[..., Any]) -> FunctionMetric:
        own_name = name or function.__name__
        if not _NAME.fullmatch(own_name):
            raise BadInput(
                f"@metric: {own_name!r} cannot name a metric. Use small letters, digits and _, or give name=."
            )
        scale = _scale(own_name, label or own_name, unit, better, decimals)
        files = None if depends_on is None else tuple(str(path) for path in depends_on)
        return FunctionMetric(own_name, function, scale, version, files, load, batch_size)

    return decorate


def _scale(name: str, label: str, unit: str, better: Literal["lower", "higher"] | None, decimals: int) -> Scale:
    try:
        scale = Scale(label=label, unit=unit, better=better, decimals=decimals)
    except ValidationError as error:
        raise BadInput(f"@metric on {name}: {faults_of(error)[0]}.") from None
    if len(scale.heading) > _MOST_LABEL_CHARACTERS:
        raise BadInput(f"@metric on {name}: its label and unit may have {_MOST_LABEL_CHARACTERS} characters together.")
    if problem := why_no_plugin_may_be(name, scale):
        raise BadInput(f"@metric: {problem}. Give it another.")
    return scale
