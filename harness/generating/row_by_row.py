"""Keeps a number of requests in flight until every row has its answer, or the system stops working."""

import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from harness.generating.attempts import Answer, ask_once, ask_until_answered
from harness.generating.jobs import Job
from harness.generating.output_folder import OutputFolder
from harness.generating.probes import Prober, not_admitted
from harness.generating.synthesiser import AttemptFailed, Failure, SpeechRequest, Synthesiser

FAILURES_BEFORE_A_CHECK = 3
FAILURES_BEFORE_GIVING_UP = 20

Report = Callable[[Job, Answer], None]


class SystemDown(Exception):
    """The rest of the rows would fail through no fault of their own. They are left for a later invocation."""


class RowByRow:
    def __init__(self, system: Synthesiser, output: OutputFolder, prober: Prober, report: Report) -> None:
        self._system = system
        self._output = output
        self._prober = prober
        self._report = report
        self._lock = threading.Lock()
        self._is_stopping = False
        self._is_down = False
        self._failures_in_a_row: list[Job] = []
        self._next_check = FAILURES_BEFORE_A_CHECK
        self._known_to_work: SpeechRequest | None = None
        self._failed_its_probes = False

    def run(self, jobs: Sequence[Job], concurrency: int, known_to_work: SpeechRequest | None, was_probed: bool) -> None:
        """Raises `SystemDown`. The threads are daemons, so that Ctrl-C does not wait for a slow reply."""
        self._known_to_work = known_to_work
        self._failed_its_probes = was_probed and known_to_work is None
        waiting = iter(jobs)
        endings: queue.SimpleQueue[BaseException | None] = queue.SimpleQueue()

        def work() -> None:
            try:
                while job := self._next(waiting):
                    self._finish(job, ask_until_answered(partial(self._attempt, job)))
            except BaseException as error:
                self._is_stopping = True
                endings.put(error)
            else:
                endings.put(None)

        threads = min(concurrency, len(jobs))
        try:
            for _ in range(threads):
                threading.Thread(target=work, daemon=True).start()
            errors = [endings.get() for _ in range(threads)]  # After an error, the requests in flight still end.
        finally:
            self._is_stopping = True
        for error in errors:
            if error:
                raise error

    def _next(self, waiting: Iterator[Job]) -> Job | None:
        with self._lock:
            return None if self._is_stopping else next(waiting, None)

    def _attempt(self, job: Job) -> Answer:
        if self._is_stopping or not self._output.start_attempt(job):
            return Answer.of_failure(AttemptFailed(Failure.INTERRUPTED, "the run was stopped"), None)
        answer = ask_once(self._system, job.request, self._output.scratch)
        self._output.record(job, answer.attempt, answer.speech)
        return answer

    def _finish(self, job: Job, answer: Answer) -> None:
        """While the system is being checked, the lock keeps further rows from starting."""
        with self._lock:
            if answer.failed and self._is_stopping:
                if self._is_down and job.key in self._output.rows:
                    self._output.blame_the_system([job])
                return
            self._report(job, answer)
            if answer.failed is None:
                self._known_to_work = job.request
                self._failures_in_a_row = []
                self._next_check = FAILURES_BEFORE_A_CHECK
                return
            if answer.failed.failure is Failure.NOT_ADMITTED:
                self._is_stopping = True
                raise not_admitted(answer.failed)
            self._failures_in_a_row.append(job)
            if self._has_stopped_working():
                self._is_stopping = self._is_down = True
                self._output.blame_the_system(self._failures_in_a_row)
                raise SystemDown(answer.failed.detail)

    def _has_stopped_working(self) -> bool:
        """A stretch of rows may all be beyond a system. It is down only if it also fails what it has spoken before."""
        failures = len(self._failures_in_a_row)
        if self._known_to_work is None:
            return self._failed_its_probes and failures >= FAILURES_BEFORE_GIVING_UP
        if failures < self._next_check:
            return False
        self._next_check = 2 * failures
        return self._prober.ask(self._known_to_work).speech is None
