"""Runs the small models over the rows that the random sample left."""

from collections.abc import Mapping, Sequence

from harness.audit.judge import Pair
from harness.audit.models import plan_for, screen_choices, screen_plan
from harness.audit.rescoring import Rescorer, in_steps
from harness.audit.screen import MOST_SUSPECTS, Screened, suspects, weak_languages
from harness.bundle.audit_record import ScreenRecord
from harness.bundle.provenance import Provenance
from harness.bundle.rows import RowKey
from harness.bundle.rules.tables import WER
from harness.bundle.standing import model_label
from harness.engine.executor import Executor
from harness.errors import OutOfReach
from harness.inputs.dataset import UnscoredRow
from harness.models.store.choices import provide_models
from harness.models.store.model_store import ModelStore
from harness.progress import Progress

_LARGEST_STEP = 512


class Screening:
    def __init__(
        self, rows: Sequence[UnscoredRow], provenance: Provenance, executor: Executor, progress: Progress
    ) -> None:
        choices = screen_choices(provenance, [(row.set, row.utterance.language) for row in rows])
        try:
            self._models = provide_models(choices, ModelStore(progress=progress))
        except OutOfReach as error:
            raise OutOfReach(
                f"{error}\nThe screen needs the small models. To audit without it, add --no-screen."
            ) from None
        plan = screen_plan(provenance)
        self._rows = rows
        self._provenance = provenance
        self._progress = progress
        self._with_every_metric = Rescorer(plan, self._models, executor)
        self._without_wer = Rescorer(plan_for(provenance, set(plan.scales) - {WER}), self._models, executor)
        self._unknown_languages = set()
        for language in {row.utterance.language for row in rows}:
            recogniser = choices.get(plan.languages[language].recogniser)
            if recogniser is not None and recogniser.lacks(language):
                self._unknown_languages.add(language)
        self._screened: list[Screened] = []
        self._suspicious = 0
        self.rescored = 0  # Of the suspects, by the recorded models.

    def seconds(self) -> float:
        """An estimate for all its rows."""
        heard = [row for row in self._rows if row.utterance.language not in self._unknown_languages]
        rescorer = self._with_every_metric if heard else self._without_wer
        return rescorer.seconds_a_row(heard or self._rows) * len(self._rows)

    def find_suspects(self, pairs: Mapping[RowKey, Pair]) -> list[UnscoredRow]:
        with self._progress.stage("Screening", len(self._rows)) as advance:
            for step in in_steps(self._rows, _LARGEST_STEP):
                heard = [row for row in step if row.utterance.language not in self._unknown_languages]
                unheard = [row for row in step if row.utterance.language in self._unknown_languages]
                for row in [*self._with_every_metric.score(heard), *self._without_wer.score(unheard)]:
                    self._screened.append(Screened(pairs[row.key].claimed, row))
                advance(len(step))
        suspicious = suspects(self._screened, self._metrics_with_the_recorded_model())
        self._suspicious = len(suspicious)
        by_key = {row.key: row for row in self._rows}
        return [by_key[row.key] for row in suspicious[:MOST_SUSPECTS]]

    def _metrics_with_the_recorded_model(self) -> set[str]:
        recorded = {role: model_label(model) for role, model in self._provenance.models.items()}
        plan = self._with_every_metric.plan
        languages = {row.utterance.language for row in self._rows}
        metrics = set()
        for metric in plan.scales:
            roles = {plan.context(metric, language).role or "" for language in languages} & self._models.keys()
            if all(recorded.get(role) == model_label(self._models[role].record) for role in roles):
                metrics.add(metric)
        return metrics

    def record(self) -> ScreenRecord:
        return ScreenRecord(
            models={role: model_label(model.record) for role, model in self._models.items()},
            metrics=list(self._with_every_metric.plan.scales),
            screened=len(self._screened),
            suspicious=self._suspicious,
            rescored=self.rescored,
            weak_languages=sorted({*weak_languages(self._screened), *self._unknown_languages}),
        )
