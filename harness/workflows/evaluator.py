"""Scoring from a training loop or a notebook, with models that stay loaded."""

from collections.abc import Mapping, Sequence
from typing import Self

from numpy.typing import ArrayLike

from harness.arguments import Names, PathLike
from harness.bundle.manifest import ExclusionIndex
from harness.bundle.rules.copies import with_copy_flags
from harness.bundle.rules.intervals import CURRENT_INTERVALS, INTERVALS
from harness.bundle.rules.tables import PROTOCOLS
from harness.bundle.totals import row_cells
from harness.engine.executor import Executor, ExecutorOptions
from harness.engine.plan import choose_models, current_protocol, make_plan, require_languages
from harness.engine.scoring import score_rows
from harness.errors import BadInput
from harness.evaluation.execution import execute_on
from harness.evaluation.preflight import preflight
from harness.evaluation.request import RunRequest, Selection
from harness.evaluation.scores import Scores
from harness.inputs.arrays import Audio, FilesInMemory
from harness.inputs.batches import clips_of, given_clips, one_for_each
from harness.inputs.dataset import UnscoredRow, with_lossy_copies_marked
from harness.inputs.samples import Sample
from harness.inputs.utterances import make_utterance
from harness.installation import require_whole_install
from harness.locating.evaluation import evaluation_of_folder
from harness.metrics.plugin_loading import Plugins
from harness.models.store.choices import Model, ModelChoice, provide_models
from harness.models.store.model_store import ModelStore
from harness.models.threads import minding_callers_threads
from harness.progress import QUIET, Progress
from harness.publishing.bundles import Bundle, save
from harness.workflows.running import DEFAULT_SYSTEM


class Evaluator:
    def __init__(
        self,
        protocol: str = "seed-tts",
        *,
        models: str = "official",
        metrics: Names | None = None,
        model: Names = (),
        plugins: Plugins = (),
        device: str = "auto",
        precision: str = "auto",
        cache: bool = False,
        progress: Progress = QUIET,
    ) -> None:
        require_whole_install()
        self._protocol_name, self._protocol = protocol, PROTOCOLS[current_protocol(protocol)]
        self._selection = Selection.parse(models, metrics, model, plugins)
        self._executor = Executor(ExecutorOptions.parse(device, precision, cache, None), progress, keep_loaded=True)
        self._progress = progress
        self._verified: dict[ModelChoice, Model] = {}

    def score_list(
        self, utterances: PathLike, audio: PathLike, out: PathLike | None = None, *, language: str | None = None
    ) -> Bundle:
        """As `speech-harness score`."""
        evaluation = evaluation_of_folder(utterances, audio, language, self._protocol_name, DEFAULT_SYSTEM, None)
        request = RunRequest(evaluation=evaluation, selection=self._selection, executor=self._executor.options)
        found = preflight(evaluation, self._selection, self._progress)
        with minding_callers_threads():
            bundle = execute_on(self._executor, self._provide, request, found, self._progress)
        return save(bundle, out)

    def score_arrays(self, samples: Sequence[Sample]) -> Scores:
        """The digits that the same samples would get as files."""
        if not isinstance(samples, Sequence) or not all(isinstance(sample, Sample) for sample in samples):
            raise BadInput("score_arrays takes a list of Sample.")
        files = FilesInMemory()
        unscored = [self._row(str(index), sample, files) for index, sample in enumerate(samples)]
        columns = {kind for row in unscored for kind in row.files}
        if any(sample.source_text for sample in samples):
            columns.add("source_text")
        selection = self._selection
        plan = make_plan(self._protocol_name, {}, selection.metrics, {None: columns}, selection.plugins)
        choices = choose_models(plan.protocol, plan.roles(unscored), selection.models, selection.chosen)
        require_languages(plan, choices, unscored)
        models = self._provide(choices)
        with minding_callers_threads():
            scored = score_rows(unscored, plan, models, ExclusionIndex(()), self._executor)
        rows = with_copy_flags(scored.rows)
        cells = row_cells(rows, plan.scales, INTERVALS[CURRENT_INTERVALS])
        return Scores(rows, cells, list(dict.fromkeys(selection.metrics or plan.scales)))

    def score_batch(
        self,
        audio: Audio,
        texts: Sequence[str] | str,
        language: Sequence[str] | str,
        *,
        lengths: ArrayLike,
        prompts: Audio | list[Audio] | None = None,
        prompt_lengths: ArrayLike | None = None,
        sources: Audio | list[Audio] | None = None,
        source_lengths: ArrayLike | None = None,
        source_texts: Sequence[str] | str | None = None,
        references: Audio | list[Audio] | None = None,
        reference_lengths: ArrayLike | None = None,
    ) -> Scores:
        """`audio` is a `(batch, samples)` tensor or array with its rate, and `lengths` counts each row's samples.

        The other audio is such a batch with its own lengths, a list with a clip for each row, or one clip for all.
        """
        try:
            clips = clips_of(audio, lengths)
            columns = (
                clips,
                one_for_each("texts", texts, len(clips)),
                one_for_each("language", language, len(clips)),
                given_clips("prompt", prompts, prompt_lengths, len(clips)),
                given_clips("source", sources, source_lengths, len(clips)),
                one_for_each("source_texts", source_texts, len(clips)),
                given_clips("reference", references, reference_lengths, len(clips)),
            )
        except ValueError as cause:
            raise BadInput(f"score_batch: {cause}.") from None
        return self.score_arrays([Sample(*fields) for fields in zip(*columns, strict=True)])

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
        self._executor.require_devices(new.values())
        self._verified |= {
            model.choice: model for model in provide_models(new, ModelStore(progress=self._progress)).values()
        }
        return {role: self._verified[choice] for role, choice in choices.items()}

    def _row(self, name: str, sample: Sample, in_memory: FilesInMemory) -> UnscoredRow:
        given = {"audio": sample.audio, "prompt": sample.prompt, "source": sample.source, "reference": sample.reference}
        fields = {"id": name, "text": sample.text, "language": sample.language, "source_text": sample.source_text or ""}
        compose = self._protocol.official_setting("list.accents") == "composed"
        try:
            utterance = make_utterance(fields, None, self._protocol.languages, compose)
        except ValueError as cause:
            raise BadInput(f"Sample {name}: {cause}.") from None
        files = {}
        for kind, audio in given.items():
            try:
                if audio is not None:
                    files[kind] = in_memory.add(f"{name}/{kind}", audio)
            except ValueError as cause:
                raise BadInput(f"Sample {name}{'' if kind == 'audio' else f', its {kind}'}: {cause}.") from None
        return with_lossy_copies_marked(UnscoredRow("samples", utterance, files))
