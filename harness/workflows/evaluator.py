"""Scoring from a training loop or a notebook, with models that stay loaded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from harness.bundle.totals import Cell, row_cells
from harness.engine.executor import Executor, ExecutorOptions
from harness.engine.plan import choose_models, make_plan
from harness.engine.scoring import score_items
from harness.errors import BadInput
from harness.inputs.audio import RATES, encode
from harness.inputs.dataset import UnscoredRow
from harness.inputs.input_files import InputFile, inspect_file
from harness.inputs.manifest import ExclusionIndex
from harness.inputs.utterances import make_utterance
from harness.models.store.choices import Model, ModelChoice, provide_models
from harness.models.store.model_store import ModelStore
from harness.progress import QUIET, Progress
from harness.protocols import protocol_named
from harness.rows import Row, flag_duplicates
from harness.workflows.bundles import Bundle, save
from harness.workflows.request import PathLike, RunRequest, Selection
from harness.workflows.running import execute_on, source_for

Audio = tuple[ArrayLike, int]
"""Samples and their rate: floats at full scale ±1, or 16- or 32-bit integers; mono, or with up to 8 channels."""

_MOST_CHANNELS = 8


@dataclass(frozen=True)
class Sample:
    audio: Audio
    text: str
    language: str
    prompt: Audio | None = None
    source: Audio | None = None
    source_text: str | None = None
    reference: Audio | None = None


@dataclass(frozen=True)
class Scores:
    rows: list[Row]  # In the order given; a row's ID is its position.
    cells: list[Cell]

    def value(self, metric: str) -> float | None:
        """The total over all languages. None if no row could be scored."""
        if totals := [cell.value for cell in self.cells if cell.metric == metric]:
            return totals[-1]
        raise BadInput(f"{metric} was not scored. Name it in `metrics`, and give the audio that it needs.")


class Evaluator:
    def __init__(
        self,
        protocol: str = "seed-tts",
        *,
        models: str = "official",
        metrics: Sequence[str] | None = None,
        model: Sequence[str] = (),
        device: str = "auto",
        cache: bool = False,
        progress: Progress = QUIET,
    ) -> None:
        self._protocol = protocol_named(protocol)
        self._selection = Selection.parse(models, metrics, model)
        self._executor = Executor(ExecutorOptions.parse(device, "fp32", cache, None), progress, keep_loaded=True)
        self._progress = progress
        self._verified: dict[ModelChoice, Model] = {}

    def score_list(
        self, utterances: PathLike, audio: PathLike, out: PathLike | None = None, *, language: str | None = None
    ) -> Bundle:
        """As `speech-harness score`."""
        source = source_for(utterances, audio, language, self._protocol.name, None, None, self._progress)
        request = RunRequest(source=source, selection=self._selection, executor=self._executor.options)
        bundle = execute_on(self._executor, self._provide, request, self._progress)
        return bundle if out is None else save(bundle, out)

    def score_arrays(self, samples: Sequence[Sample]) -> Scores:
        """The digits that the same samples would get as files."""
        items = [self._item(str(index), sample) for index, sample in enumerate(samples)]
        columns = {kind for item in items for kind in item.files} | {"source_text" for s in samples if s.source_text}
        plan = make_plan(self._protocol, {}, self._selection.metrics, columns)
        roles = plan.roles(item.utterance.language for item in items)
        models = self._provide(choose_models(plan, roles, self._selection.models, self._selection.chosen))
        rows = flag_duplicates(score_items(items, plan, models, ExclusionIndex(()), self._executor).rows)
        return Scores(rows, list(row_cells(rows, plan.metrics, plan.settings)))

    def close(self) -> None:
        """Unload the models."""
        self._executor.close()
        self._verified.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def _provide(self, choices: Mapping[str, ModelChoice]) -> dict[str, Model]:
        new = {role: choice for role, choice in choices.items() if choice not in self._verified}
        self._verified |= {
            model.choice: model for model in provide_models(new, ModelStore(progress=self._progress)).values()
        }
        return {role: self._verified[choice] for role, choice in choices.items()}

    def _item(self, name: str, sample: Sample) -> UnscoredRow:
        given = {"audio": sample.audio, "prompt": sample.prompt, "source": sample.source, "reference": sample.reference}
        fields = {"id": name, "text": sample.text, "language": sample.language, "source_text": sample.source_text or ""}
        compose = self._protocol.official_settings(())["list.accents"] == "composed"
        try:
            utterance = make_utterance(fields, None, self._protocol.languages, compose)
            files = {kind: _in_memory(f"{name}/{kind}", audio) for kind, audio in given.items() if audio is not None}
        except ValueError as cause:
            raise BadInput(f"Sample {name}: {cause}.") from None
        return UnscoredRow("samples", utterance, files)


def _in_memory(name: str, audio: Audio) -> InputFile:
    if not (
        isinstance(audio, tuple) and len(audio) == 2 and isinstance(audio[1], int | np.integer) and audio[1] in RATES
    ):
        raise ValueError("give audio as (samples, rate), with a rate from 4,000 to 384,000")
    given = audio[0]
    if hasattr(given, "detach"):  # A torch tensor, perhaps on a GPU or in a type that NumPy lacks.
        given = given.detach().cpu()
        given = given.double() if given.is_floating_point() else given
    samples = np.asarray(given)
    if samples.dtype in (np.int16, np.int32):
        samples = samples / -float(np.iinfo(samples.dtype).min)
    if (
        samples.dtype.kind != "f"
        or samples.ndim not in (1, 2)
        or (samples.ndim == 2 and min(samples.shape) > _MOST_CHANNELS)
    ):
        raise ValueError(f"samples must be floats, int16 or int32, in up to {_MOST_CHANNELS} channels")
    frames_first = samples.T if samples.ndim == 2 and samples.shape[0] < samples.shape[1] else samples
    return inspect_file(name, encode(frames_first.astype(np.float64), int(audio[1])) if samples.size else b"")
