"""A system that is a command for a whole list, run once for each set and take."""

import shutil
import subprocess
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from harness.bundle.names import AUDIO_SUFFIXES
from harness.errors import BadInput
from harness.generating.attempts import Answer
from harness.generating.clips import read_written, states_its_length
from harness.generating.jobs import Job
from harness.generating.output_folder import OutputFolder
from harness.generating.processes import STANDARD_ERROR, Program, Programs, how_it_ended
from harness.generating.row_by_row import Report
from harness.generating.synthesiser import AttemptFailed, Failure, Options, Reply, SpeechRequest
from harness.generating.templates import CommandTemplate
from harness.inputs.generated import take_folder
from harness.progress import Advance

PLACEHOLDERS = ("list", "out", "seed")
SEPARATORS = {"seed-tts": "|", "zipvoice": "\t"}

_LIST_NAMES = {"seed-tts": "meta.lst", "zipvoice": "test.tsv"}
_SECONDS_BETWEEN_LOOKS = 1.0


class BatchCommand:
    def __init__(self, written: str, layout: str, options: Options, time_limit: float) -> None:
        if layout not in SEPARATORS:
            raise BadInput(f"--batch-layout {layout}: give {' or '.join(SEPARATORS)}.")
        self.template = CommandTemplate(written, "--batch-command", PLACEHOLDERS, options)
        if "list" not in self.template.placeholders:
            raise BadInput("--batch-command needs {list}, the file that holds the rows to speak.")
        self.receives = ("seed", "prompt") if "seed" in self.template.placeholders else ("prompt",)
        self._layout = layout
        self._time_limit = time_limit
        self._programs = Programs()

    def require_fitting(self, jobs: Sequence[Job]) -> None:
        """Before the first call, which may take hours."""
        for job in jobs:
            self._line(job.request)

    def _line(self, request: SpeechRequest) -> str:
        if request.source:
            raise BadInput(
                f"{request.id} is an edit, and neither batch layout has a source. Use --python or --command."
            )
        if request.prompt:
            cells = [request.id, request.prompt_text or "", request.prompt, request.text]
        elif self._layout == "seed-tts":
            cells = [request.id, request.text]
        else:
            raise BadInput(f"{request.id} has no prompt, which ZipVoice's layout needs. Use --batch-layout seed-tts.")
        separator = SEPARATORS[self._layout]
        for cell in cells:
            if separator in cell or len(cell.splitlines()) > 1:
                raise BadInput(
                    f"{request.id} holds a line break or {separator!r}, which the {self._layout} layout cannot carry. "
                    "Use another --batch-layout, or --python."
                )
        return separator.join(cells) + "\n"

    def run(self, jobs: Sequence[Job], output: OutputFolder, report: Report, advance: Advance) -> None:
        """`advance` follows the files as they appear, and `report` gets each row once its call has ended."""
        batches: dict[tuple[str | None, int], list[Job]] = defaultdict(list)
        for job in jobs:
            batches[job.set, job.take].append(job)
        for (set_name, take), batch in batches.items():
            folder = take_folder(output.batches, set_name, take)
            remaining = _keep_finished(batch, folder, None, output, report)
            advance(len(batch) - len(remaining))
            shutil.rmtree(folder, ignore_errors=True)
            if remaining:
                self._call(remaining, folder, output, report, advance)
                shutil.rmtree(folder, ignore_errors=True)

    def _call(self, jobs: Sequence[Job], folder: Path, output: OutputFolder, report: Report, advance: Advance) -> None:
        for parent in {(folder / job.request.id).parent for job in jobs}:
            parent.mkdir(parents=True, exist_ok=True)
        list_path = output.scratch / _LIST_NAMES[self._layout]
        list_path.write_text("".join(self._line(job.request) for job in jobs), "utf-8")
        arguments = self.template.filled(
            {"list": str(list_path), "out": str(folder), "seed": str(jobs[0].request.seed)}
        )
        started = time.perf_counter()
        program = self._programs.start(arguments, stdin=subprocess.DEVNULL, stdout=STANDARD_ERROR)
        try:
            stopped = self._wait_for(program, folder, len(jobs), advance)
        finally:
            self._programs.end(program)
        seconds = time.perf_counter() - started
        if stopped:
            for job in _keep_finished(jobs, folder, None, output, report):
                _record(job, Answer.of_failure(stopped, None), output, report)
        else:
            for job in _keep_finished(jobs, folder, seconds, output, report):
                _record(job, _answer_in(folder, job), output, report)

    def _wait_for(self, program: Program, folder: Path, rows: int, advance: Advance) -> AttemptFailed | None:
        """The time limit is on the wait for each next file. Returns the failure of a call that did not end well."""
        seen = 0
        last_news = time.monotonic()
        try:
            while not _has_ended(program, min(_SECONDS_BETWEEN_LOOKS, self._time_limit)):
                written = min(rows, sum(path.suffix in AUDIO_SUFFIXES for path in folder.rglob("*")))
                if written > seen:
                    advance(written - seen)
                    seen = written
                    last_news = time.monotonic()
                elif time.monotonic() - last_news >= self._time_limit:
                    detail = f"the command wrote no further audio for {self._time_limit:g} s (--timeout)"
                    return AttemptFailed(Failure.BATCH_STOPPED, detail)
        finally:
            advance(rows - seen)
        if exit_code := program.process.returncode:
            return AttemptFailed(Failure.BATCH_STOPPED, f"the command {how_it_ended(exit_code)}", exit_code)
        return None

    def stop(self) -> None:
        self._programs.stop()


def _has_ended(program: Program, seconds: float) -> bool:
    try:
        program.process.wait(seconds)
    except subprocess.TimeoutExpired:
        return False
    return True


def _file_of(folder: Path, job: Job) -> Path:
    paths = [folder / f"{job.request.id}{suffix}" for suffix in AUDIO_SUFFIXES]
    return next((path for path in paths if path.is_file()), paths[0])


def _answer_in(folder: Path, job: Job) -> Answer:
    try:
        return Answer.of_reply(Reply(read_written(_file_of(folder, job)), None))
    except AttemptFailed as failed:
        return Answer.of_failure(failed, None)


def _record(job: Job, answer: Answer, output: OutputFolder, report: Report) -> None:
    output.record(job, answer.attempt, answer.speech)
    report(job, answer)


def _keep_finished(
    jobs: Sequence[Job], folder: Path, seconds: float | None, output: OutputFolder, report: Report
) -> list[Job]:
    """Records the rows whose audio is whole, and returns the others. `seconds` is None for a call that was cut off."""
    if not folder.is_dir():
        return list(jobs)
    lengths = {}
    for job in jobs:
        if speech := _answer_in(folder, job).speech:
            lengths[job.key] = speech.record.seconds
    if seconds is None:
        for job in _perhaps_half_written([job for job in jobs if job.key in lengths], folder):
            del lengths[job.key]
    audio_seconds = sum(lengths.values())
    for job in jobs:
        if job.key in lengths:
            answer = _answer_in(folder, job)  # Read again, since a list's audio may not fit in memory.
            share = None if seconds is None else round(seconds * lengths[job.key] / audio_seconds, 6)
            _record(job, replace(answer, attempt=answer.attempt.model_copy(update={"seconds": share})), output, report)
            _file_of(folder, job).unlink()
    return [job for job in jobs if job.key not in lengths]


def _perhaps_half_written(jobs: Sequence[Job], folder: Path) -> list[Job]:
    """A finished WAV states its length. In the other formats, only the newest file is in doubt."""
    in_doubt = []
    other_formats = []
    for job in jobs:
        data = _file_of(folder, job).read_bytes()
        if not data.startswith(b"RIFF"):
            other_formats.append(job)
        elif not states_its_length(data):
            in_doubt.append(job)
    if other_formats:
        in_doubt.append(max(other_formats, key=lambda job: _file_of(folder, job).stat().st_mtime_ns))
    return in_doubt
