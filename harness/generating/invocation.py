"""One invocation, from start to end: find what is left to do, test the system, and generate."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from harness import __version__
from harness.bundle.generation import Effect, GeneratedRow, Generation, GenerationSettings, Invocation, Speed, speed_of
from harness.bundle.provenance import Shard
from harness.errors import OutOfReach, listing
from harness.generating.attempts import Answer
from harness.generating.batch import BatchCommand
from harness.generating.jobs import Job
from harness.generating.output_folder import OutputFolder
from harness.generating.probes import Prober, effects_of_what_is_not_sent, notes_on
from harness.generating.row_by_row import RowByRow, SystemDown
from harness.generating.synthesiser import FINAL_FAILURES, AttemptFailed, Failure, Synthesiser
from harness.generating.systems import System
from harness.inputs.data_folder import absolute
from harness.progress import Progress

_MOST_FAILURES_SHOWN = 10


@dataclass(frozen=True)
class Generated:
    """What a folder holds after `generate`. With `--shard`, the rows and counts are the shard's."""

    folder: Path
    record: Generation
    listed: int  # Rows times takes.
    made_now: int  # Those that this call made audio for.
    stopped: str | None  # Why it stopped early, if the system stopped working.

    @property
    def spoken(self) -> int:
        return sum(row.audio is not None for row in self.record.rows)

    @property
    def failed(self) -> list[GeneratedRow]:
        return [row for row in self.record.rows if row.audio is None]

    @property
    def resumable(self) -> int:
        """The rows that calling again would ask for."""
        failed_for_good = sum(row.attempts[-1].outcome in FINAL_FAILURES for row in self.failed)
        return self.listed - self.spoken - failed_for_good

    @property
    def is_complete(self) -> bool:
        return self.spoken == self.listed

    @property
    def speed(self) -> Speed | None:
        return speed_of(self.record)


def generate_jobs(
    system: System,
    jobs: Sequence[Job],
    settings: GenerationSettings,
    folder: Path,
    progress: Progress,
    *,
    shard: Shard | None = None,
    probe: bool = True,
) -> Generated:
    """Makes the audio that `folder` does not have yet."""
    _require_given_files(jobs, system.speaker.receives, progress)
    if isinstance(system.speaker, BatchCommand):
        system.speaker.require_fitting(jobs)
    output = OutputFolder(absolute(folder), shard, settings, system.private_sha256)
    run = _Run(system, output, shard, progress)
    stopped = None
    try:
        with output.claimed():  # It closes before the system is stopped, so that no row is blamed for being cut off.
            if unfinished := output.unfinished(jobs, progress):
                if len(unfinished) < len(jobs):
                    progress.note(f"Resuming: {len(unfinished)} of {len(jobs)} rows are left.")
                run.generate(unfinished, jobs, probe)
    except SystemDown as cause:
        stopped = str(cause)
    finally:
        system.speaker.stop()
    rows = [output.rows[job.key] for job in jobs if job.key in output.rows]
    record = Generation(settings=settings, invocations=output.invocations, rows=rows)
    return Generated(folder, record, len(jobs), run.made, stopped)


def _require_given_files(jobs: Sequence[Job], receives: Sequence[str], progress: Progress) -> None:
    missing = [getattr(job.request, kind) for job in jobs if (kind := job.missing_file(receives))]
    paths = listing(dict.fromkeys(missing), 10)
    if missing and len(missing) == len(jobs):
        raise OutOfReach(f"The files that the list names are missing. Check --data:{paths}")
    if missing:
        progress.note(f"{len(missing)} row(s) will fail, since these files are missing:{paths}")


class _Run:
    def __init__(self, system: System, output: OutputFolder, shard: Shard | None, progress: Progress) -> None:
        self.made = 0
        self._system = system
        self._output = output
        self._shard = shard
        self._progress = progress
        self._failures = 0

    def generate(self, unfinished: Sequence[Job], every_job: Sequence[Job], probe: bool) -> None:
        speaker = self._system.speaker
        effects = effects_of_what_is_not_sent(every_job, speaker.receives)
        if isinstance(speaker, Synthesiser):
            self._generate_row_by_row(speaker, unfinished, every_job, effects, probe)
            return
        sendable = self._begin(unfinished, effects, warm_up=0)
        with self._progress.stage("Generating", len(sendable)) as advance:
            speaker.run(sendable, self._output, self._report, advance)

    def _generate_row_by_row(
        self,
        speaker: Synthesiser,
        unfinished: Sequence[Job],
        every_job: Sequence[Job],
        effects: dict[str, Effect],
        probe: bool,
    ) -> None:
        prober = Prober(speaker, every_job, self._output.scratch)
        baseline = None
        with self._progress.stage("Loading and testing the system", 1):
            speaker.start()
            if probe:
                baseline = prober.find_baseline()
                if not self._was_probed_before(speaker):
                    effects = effects | prober.effects(baseline)
                while baseline and prober.requests < speaker.warm_up_requests:
                    prober.ask(baseline.request)
        sendable = self._begin(unfinished, effects, prober.requests)
        with self._progress.stage("Generating", len(sendable)) as advance:

            def report(job: Job, answer: Answer) -> None:
                self._report(job, answer)
                advance(1)

            rows = RowByRow(speaker, self._output, prober, report)
            rows.run(sendable, self._system.choice.concurrency, baseline.request if baseline else None, probe)

    def _was_probed_before(self, speaker: Synthesiser) -> bool:
        for invocation in self._output.invocations:
            findings = [effect for name, effect in invocation.effects.items() if name in speaker.receives]
            if findings and "unknown" not in findings:
                return True
        return False

    def _begin(self, jobs: Sequence[Job], effects: dict[str, Effect], warm_up: int) -> list[Job]:
        """Opens the record, enters the rows that lack a file, and returns the others."""
        for note in notes_on(effects):
            self._progress.note(note)
        invocation = Invocation(
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            version=__version__,
            shard=self._shard,
            concurrency=self._system.choice.concurrency,
            warm_up=warm_up,
            time_limit=self._system.choice.timeout,
            effects=effects,
        )
        self._output.begin(invocation)
        sendable = []
        for job in jobs:
            if kind := job.missing_file(self._system.speaker.receives):
                failed = AttemptFailed(Failure(f"missing-{kind}"), f"its {kind} is missing")
                self._output.record(job, Answer.of_failure(failed, None).attempt)
            else:
                sendable.append(job)
        return sendable

    def _report(self, job: Job, answer: Answer) -> None:
        if answer.failed is None:
            self.made += 1
            return
        self._failures += 1
        if self._failures <= _MOST_FAILURES_SHOWN:
            self._progress.note(f"{job.name} failed: {answer.failed.detail}")
        if self._failures == _MOST_FAILURES_SHOWN + 1:
            self._progress.note("Further failures are only counted. The record has each.")
