"""The steps of `audit --regenerate`: draw rows, have the auditor's system speak them, score them, and test the gap."""

import random
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from harness.audit import records
from harness.audit.fresh_audio import FreshAudio, generate_again
from harness.audit.fresh_inputs import find_fresh_inputs
from harness.audit.fresh_sample import draw_rows, paired_totals
from harness.audit.fresh_settings import described, setting_differences
from harness.audit.models import audit_plan, why_unchecked
from harness.audit.paired_test import judge_totals
from harness.audit.request import AuditRequest
from harness.audit.rescoring import Rescorer, recorded_rescorer
from harness.bundle.audit_record import AuditRecord, RowFinding
from harness.bundle.generation import SEED_LIMIT
from harness.bundle.regeneration_record import RegeneratedSet, Regeneration
from harness.bundle.rows import Row, RowKey, grouped
from harness.engine.executor import Executor, ExecutorOptions
from harness.errors import BadInput
from harness.generating.systems import System
from harness.inputs.input_files import inspect_file
from harness.progress import Progress
from harness.publishing.bundles import Bundle

REPLAYED_ROWS = 10
"""In each set."""


def execute_regeneration(
    bundle: Bundle, request: AuditRequest, system: System, margins: Mapping[str, float], progress: Progress
) -> AuditRecord:
    """`request.systems` names the bundle's system that `system` is said to be. `margins` are in table units."""
    audit = _Regeneration(bundle, request, system, margins, progress)
    if not audit.input_faults:
        options = ExecutorOptions.parse(request.device, "fp32", cache=False, ray=None)
        with (
            Executor(options, progress) as executor,
            tempfile.TemporaryDirectory(prefix="speech-harness-") as folder,
        ):
            audit.regenerate(executor, Path(folder))
    return audit.record()


class _Regeneration:
    def __init__(
        self, bundle: Bundle, request: AuditRequest, system: System, margins: Mapping[str, float], progress: Progress
    ) -> None:
        (self._name,) = request.systems
        self._bundle = bundle
        self._request = request
        self._system = system
        self._progress = progress
        self._claimed = [row for row in bundle.rows if row.system == self._name]
        provenance = bundle.provenance
        if provenance.imported:
            raise BadInput("An imported bundle names no scoring models, so fresh audio cannot be scored as its was.")
        if self._claimed[0].recording:
            raise BadInput(f"{self._name} is the list's own recordings, which no system generated.")

        # A bundle can be better than its system only in a metric that has a better direction.
        directed = [metric for metric in provenance.metrics if provenance.scales[metric].better]
        self._plan = audit_plan(provenance, request.plugins)
        checkable = self._plan.scales
        self._scales = {metric: provenance.scales[metric] for metric in directed if metric in checkable}
        self._margins = self._in_file_units(margins)
        self._testable = [row for row in self._claimed if any(map(row.counts_toward, self._scales))]
        if not self._testable:
            raise BadInput(f"{self._name} has no score that can be tested, in a metric with a better direction.")

        self._inputs = find_fresh_inputs(bundle, self._name, request, progress)
        self.input_faults = self._inputs.faults
        self._unchecked = list(dict.fromkeys(self._inputs.unchecked))
        for metric in directed:
            if metric not in checkable:
                self._unchecked.append(why_unchecked(metric, provenance, request.plugins))
        self._rescorer: Rescorer | None = None
        self._fresh_rows: dict[RowKey, Row] = {}
        self._unscored: list[RowFinding] = []
        self._regeneration: Regeneration | None = None

    def _in_file_units(self, margins: Mapping[str, float]) -> dict[str, float]:
        for metric in margins:
            if metric not in self._scales:
                raise BadInput(f"--margin: {metric!r} must be one of these: {', '.join(self._scales)}.")
        return {metric: margin / self._scales[metric].scaled(1) for metric, margin in margins.items()}

    def regenerate(self, executor: Executor, folder: Path) -> None:
        """The scoring models are fetched and checked first, so that a missing one does not waste the generating."""
        rows = list(self._inputs.rows.values())
        self._rescorer, faults = recorded_rescorer(
            self._bundle, self._plan, self._request.chosen, rows, self._inputs.lists, executor, self._progress
        )
        self.input_faults += faults
        if faults:
            return
        draws = random.Random(self._request.seed)
        drawn = draw_rows(self._testable, self._request.sample, draws)
        fresh_seed = self._fresh_seed(draws)
        self._progress.note(f"Seed {self._request.seed}: generating {len(drawn):,} of {len(self._claimed):,} rows.")
        audio = generate_again(
            self._system, self._inputs.listed, drawn, fresh_seed, self._seeds_to_replay(drawn), folder, self._progress
        )
        self._score(self._rescorer, drawn, audio)
        totals = paired_totals(drawn, self._fresh_rows, self._scales, self._margins)
        self._regeneration = Regeneration(
            system=self._name,
            supplied=described(audio.record.settings),
            effects=audio.record.effects,
            fresh_seed=fresh_seed,
            sets=[self._set_record(name, own, audio) for name, own in grouped(drawn, lambda row: row.set).items()],
            tests=judge_totals(totals, draws.getrandbits(48)),
        )

    def _fresh_seed(self, draws: random.Random) -> int:
        """Never the author's, which would only repeat whatever the author picked."""
        recorded = {each.generation.settings.seed for each in self._bundle.generations}
        while (seed := draws.randrange(SEED_LIMIT)) in recorded:
            pass
        return seed

    def _seeds_to_replay(self, drawn: Sequence[Row]) -> dict[RowKey, int]:
        """A batch command has one seed for a whole list, so neither side can repeat a single row's request."""
        seeds = {}
        for set_name, rows in grouped(drawn, lambda row: row.set).items():
            generation = self._bundle.generation_of(self._name, set_name)
            if generation is None or "batch-command" in (generation.settings.driver, self._system.driver):
                continue
            for row in rows[:REPLAYED_ROWS]:
                seeds[row.key] = generation.settings.seed_for(row.take, row.id)
        return seeds

    def _score(self, rescorer: Rescorer, drawn: Sequence[Row], audio: FreshAudio) -> None:
        """A row that the bundle scores and the auditor cannot is no pass: the author may have tried until it worked."""
        spoken = []
        for row in drawn:
            generated = audio.fresh[row.key]
            if generated.audio is None:
                self._unscored.append(_finding(row, [f"your system gave no audio ({generated.attempts[-1].outcome})"]))
                continue
            listed = self._inputs.rows[row.key]
            fresh_file = inspect_file(row.name, audio.path_of(generated))
            spoken.append(replace(listed, files={**listed.files, "audio": fresh_file}))
        self._fresh_rows = {row.key: row for row in rescorer.score(spoken)}
        for row in drawn:
            excluded = self._fresh_rows[row.key].excluded if row.key in self._fresh_rows else {}
            lacking = [metric for metric in excluded if metric in self._scales and row.counts_toward(metric)]
            if lacking:
                reasons = [f"the fresh audio has no {metric} score ({excluded[metric].reason})" for metric in lacking]
                self._unscored.append(_finding(row, reasons))

    def _set_record(self, set_name: str | None, drawn: Sequence[Row], audio: FreshAudio) -> RegeneratedSet:
        generation = self._bundle.generation_of(self._name, set_name)
        replayed = [row for row in drawn if row.key in audio.replayed]
        claimed = [row for row in self._claimed if row.set == set_name]
        return RegeneratedSet(
            set=set_name,
            recorded=described(generation.settings) if generation else None,
            unlike_the_record=self._unlike_the_record(set_name, drawn, audio),
            left_out=sum(not row.excluded.keys().isdisjoint(self._scales) for row in claimed),
            replayed=len(replayed),
            identical=sum(_is_identical(row, audio) for row in replayed),
        )

    def _unlike_the_record(self, set_name: str | None, drawn: Sequence[Row], audio: FreshAudio) -> list[str]:
        generation = self._bundle.generation_of(self._name, set_name)
        if generation is None:
            return ["the bundle has no generation record, so its author may have used other settings"]
        lines = setting_differences(described(generation.settings), described(audio.record.settings))
        recorded = {row.key: row for row in generation.rows}
        pairs = [(recorded[row.set, row.take, row.id], audio.fresh[row.key]) for row in drawn]
        if any(theirs.prompt_sha256 not in (None, ours.prompt_sha256) for theirs, ours in pairs):
            lines.append("your prompts are not the files that the author's system was given")
        if any(theirs.source_sha256 not in (None, ours.source_sha256) for theirs, ours in pairs):
            lines.append("your source audio is not what the author's system was given")
        for kind in ("prompt", "source"):
            if audio.record.effects.get(kind) == "no-effect" and generation.effects.get(kind) == "effect":
                lines.append(f"the {kind} had an effect on the author's system, and has none on yours")
        if any(row.sha256_of("audio_alignment") for row in drawn):
            lines.append("the author's audio was scored with TextGrids of its own, which fresh audio does not have")
        return lines

    def record(self) -> AuditRecord:
        record = AuditRecord(
            **records.identity_of_an_audit(self._bundle, self._request),
            outcome="passed",
            devices=sorted(self._rescorer.devices) if self._rescorer else [],
            models=self._rescorer.labels if self._rescorer else {},
            lists=self._inputs.lists,
            rows=len(self._claimed),
            rescored=len(self._fresh_rows),
            chance_to_find_one_percent=0,  # No single row can be found false without the author's audio.
            scales=self._scales,
            tolerances={},
            input_faults=list(dict.fromkeys(self.input_faults)),
            unchecked=self._unchecked,
            differing=[],
            inconclusive=self._unscored,
            near_ties=[],
            totals=[],
            regeneration=self._regeneration,
        )
        return record.model_copy(update={"outcome": record.due_outcome})


def _finding(row: Row, reasons: list[str]) -> RowFinding:
    return RowFinding(
        system=row.system,
        set=row.set,
        take=row.take,
        id=row.id,
        differences=reasons,
        claimed_transcript=None,
        found_transcript=None,
    )


def _is_identical(row: Row, audio: FreshAudio) -> bool:
    replayed = audio.replayed[row.key]
    if replayed.audio is None:
        return False
    return inspect_file(row.name, audio.path_of(replayed)).is_recorded_as(row.inputs["audio"])
