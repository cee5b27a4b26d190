"""Writes the audio and its record so that a kill at any moment loses nothing that was made."""

import os
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from harness.bundle.generation import LOST, SPOKEN, Attempt, GeneratedRow, Generation, GenerationSettings, Invocation
from harness.bundle.names import AUDIO_SUFFIXES
from harness.bundle.provenance import Shard
from harness.errors import BadInput, CheckFailed, listing
from harness.files import sha256_file, sha256_json
from harness.generating.clips import Speech
from harness.generating.jobs import Job
from harness.generating.synthesiser import FINAL_FAILURES, Failure
from harness.inputs.data_folder import names_in
from harness.inputs.generated import (
    Line,
    RowKey,
    audio_path,
    journal_line,
    journal_path,
    journals_in,
    read_generation,
    read_journal,
)
from harness.progress import Progress
from harness.writing import write_atomically

WORK_FOLDER = ".work"

_OPTION_NAMES = {
    "driver": "the kind of system",
    "system": "the system",
    "code_sha256": "the function's file",
    "options": "--option",
    "streamed": "--stream",
    "sample_rate": "--sample-rate",
    "seed": "--seed",
    "takes": "--takes",
    "sets": "the sets or their lists",
}


class OutputFolder:
    """One shard's part of a folder. Any thread may record an attempt."""

    def __init__(self, folder: Path, shard: Shard | None, settings: GenerationSettings, private_sha256: str) -> None:
        """`private_sha256` covers what the record hides, such as a checkpoint's folder. It stays out of the record."""
        self.folder = folder
        self.settings = settings
        self._shard = shard
        self._journal = journal_path(folder, shard)
        self._work = folder / WORK_FOLDER / self._journal.stem
        self._private_sha256 = private_sha256
        self._lock = threading.Lock()
        self._descriptor: int | None = None
        self._in_flight: dict[RowKey, Job] = {}
        self.rows: dict[RowKey, GeneratedRow] = {}  # Of every shard.
        self.invocations: list[Invocation] = []

    @property
    def scratch(self) -> Path:
        """For files that no later invocation needs."""
        return self._work / "scratch"

    @property
    def batches(self) -> Path:
        """Where a batch command writes. What a kill leaves there is taken up by the next invocation."""
        return self._work / "batches"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Reads what is there, and refuses to go on with a run that was made in another way."""
        self._refuse_a_foreign_folder()
        self._work.mkdir(parents=True, exist_ok=True)
        with _held(self._work / "lock", self.folder):
            self._refuse_overlapping_shards()
            self._read_earlier_work()
            shutil.rmtree(self.scratch, ignore_errors=True)
            self.scratch.mkdir(exist_ok=True)
            try:
                yield
            finally:
                self._close()
                shutil.rmtree(self.scratch, ignore_errors=True)

    def _refuse_a_foreign_folder(self) -> None:
        if (self.folder / WORK_FOLDER).is_dir() or journals_in(self.folder):
            return
        for name in names_in(self.folder):
            may_hold_audio = name.lower().endswith(AUDIO_SUFFIXES) or (self.folder / name).is_dir()
            if may_hold_audio and not name.startswith("."):
                raise BadInput(f"{self.folder} holds {name}, which `generate` did not write. Choose another --out.")

    def _refuse_overlapping_shards(self) -> None:
        for lock in (self.folder / WORK_FOLDER).glob("*/lock"):
            is_of_this_split = self._shard is not None and lock.parent.name.endswith(f"-of-{self._shard.of}")
            if lock.parent != self._work and not is_of_this_split:
                with _held(lock, self.folder):
                    pass

    def _read_earlier_work(self) -> None:
        earlier = read_generation(self.folder)
        if earlier is None:
            return
        differences = self._differences_from(earlier.settings)
        is_only_ours = journals_in(self.folder) == [self._journal]
        has_batch_audio = any(path.suffix in AUDIO_SUFFIXES for path in self.batches.rglob("*"))
        if differences and is_only_ours and not has_batch_audio and not _has_ever_spoken(earlier.rows):
            self._journal.unlink()  # Nothing was made, so there is nothing that the new settings would mix with.
            return
        if differences:
            raise BadInput(
                f"{self.folder} was generated with other settings, and cannot be resumed with these:"
                f"{listing(differences)}\nGive the same ones, or choose another --out."
            )
        self.rows = {row.key: row for row in earlier.rows}
        self.invocations = earlier.invocations

    def _differences_from(self, earlier: GenerationSettings) -> list[str]:
        then = earlier.model_dump(mode="json")
        now = self.settings.model_dump(mode="json")
        differences = []
        for field, name in _OPTION_NAMES.items():
            if sha256_json(then.get(field)) == sha256_json(now.get(field)):
                continue
            is_readable = field not in ("sets", "code_sha256")
            differences.append(f"{name}: {then.get(field)} then, {now.get(field)} now" if is_readable else name)
        private = self.folder / WORK_FOLDER / "settings.sha256"
        if not differences and private.is_file() and private.read_text() != self._private_sha256:
            differences.append("the interpreter, or a path, address or key in the command or the options")
        return differences

    def unfinished(self, jobs: Sequence[Job], progress: Progress) -> list[Job]:
        """Those never tried, those whose failure was not the system's answer, and those whose audio has gone."""
        nothing_worked = not _has_ever_spoken(list(self.rows.values()))
        unfinished = []
        changed = []
        lost = 0
        for job in jobs:
            row = self.rows.get(job.key)
            if row is None:
                unfinished.append(job)
            elif row.audio is None:
                if nothing_worked or row.attempts[-1].outcome not in FINAL_FAILURES:
                    unfinished.append(job)
            elif not self._has_audio(row):
                self.rows[job.key] = _ending_in(row, LOST)
                unfinished.append(job)
                lost += 1
            elif sha256_file(audio_path(self.folder, row)) != row.audio.sha256:
                changed.append(str(audio_path(self.folder, row)))
            elif _inputs_changed(row, job):
                raise BadInput(
                    f"The prompt or source of {job.name} has changed since its audio was made. "
                    "Restore the file, or choose another --out."
                )
        if changed:
            raise CheckFailed(f"These files are not those that were generated. Restore them:{listing(changed, 10)}")
        if lost:
            progress.note(f"The audio of {lost} row(s) is missing. It is made again, and the record says so.")
        return unfinished

    def _has_audio(self, row: GeneratedRow) -> bool:
        """A kill just after a row was recorded leaves its audio staged, and a power cut may leave it empty."""
        path = audio_path(self.folder, row)
        if not path.exists():
            for staged in (self.folder / WORK_FOLDER).glob(f"*/{_staged_name(row)}"):
                _move(staged, path)
        return path.exists() and path.stat().st_size > 0

    def begin(self, invocation: Invocation) -> None:
        write_atomically(self.folder / WORK_FOLDER / "settings.sha256", self._private_sha256.encode())
        self._rewrite_journal()
        self._descriptor = os.open(self._journal, os.O_WRONLY | os.O_APPEND)
        self._append(invocation)
        self.invocations.append(invocation)

    def start_attempt(self, job: Job) -> bool:
        """False once the folder is closed."""
        with self._lock:
            if self._descriptor is not None:
                self._in_flight[job.key] = job
            return self._descriptor is not None

    def record(self, job: Job, attempt: Attempt, speech: Speech | None = None) -> None:
        """The audio gets its name only after its row is in the journal, so no clip is ever there without its record."""
        row = self._with_attempt(job, attempt, speech)
        if speech:
            staged = self._work / _staged_name(row)
            staged.write_bytes(speech.data)
        with self._lock:
            if self._descriptor is None:
                return
            self._append(row)
            self.rows[job.key] = row
            self._in_flight.pop(job.key, None)
            if speech:
                _move(staged, audio_path(self.folder, row))

    def blame_the_system(self, jobs: Sequence[Job]) -> None:
        """These rows failed because the system had stopped working, so a later invocation asks for them again."""
        with self._lock:
            for job in jobs:
                row = self.rows[job.key]
                if self._descriptor is not None and row.attempts[-1].outcome in FINAL_FAILURES:
                    self.rows[job.key] = _ending_in(row, Failure.SYSTEM_DOWN)
                    self._append(self.rows[job.key])

    def _with_attempt(self, job: Job, attempt: Attempt, speech: Speech | None) -> GeneratedRow:
        earlier = self.rows[job.key].attempts if job.key in self.rows else []
        return job.row([*earlier, attempt], speech.record if speech else None)

    def _append(self, line: Line) -> None:
        assert self._descriptor is not None
        unwritten = journal_line(line)
        while unwritten:
            unwritten = unwritten[os.write(self._descriptor, unwritten) :]

    def _close(self) -> None:
        with self._lock:
            if self._descriptor is None:
                return
            os.close(self._descriptor)
            self._descriptor = None
        self._rewrite_journal(interrupted=list(self._in_flight.values()))

    def _rewrite_journal(self, interrupted: Sequence[Job] = ()) -> None:
        """With one line for each row, and without a line that a kill cut off."""
        own = read_journal(self._journal) if self._journal.exists() else None
        own = own or Generation(settings=self.settings, invocations=[], rows=[])
        rows = {row.key: row for row in own.rows}
        for job in interrupted:
            is_made = job.key in rows and rows[job.key].audio and audio_path(self.folder, rows[job.key]).exists()
            if not is_made:
                row = self._with_attempt(job, Attempt(outcome=Failure.INTERRUPTED, seconds=None), None)
                rows[job.key] = self.rows[job.key] = row
        lines: list[Line] = [own.settings, *own.invocations, *rows.values()]
        write_atomically(self._journal, b"".join(map(journal_line, lines)))


@contextmanager
def _held(path: Path, folder: Path) -> Iterator[None]:
    try:
        lock = FileLock(path).acquire(blocking=False)
    except Timeout:
        raise BadInput(f"Another `generate` is making these rows in {folder}. Wait for it, or stop it.") from None
    with lock:
        yield


def _staged_name(row: GeneratedRow) -> str:
    return f"{sha256_json([row.key, row.audio.sha256 if row.audio else None])}.staged"


def _move(staged: Path, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    staged.replace(path)


def _has_ever_spoken(rows: Sequence[GeneratedRow]) -> bool:
    return any(attempt.outcome in (SPOKEN, LOST) for row in rows for attempt in row.attempts)


def _inputs_changed(row: GeneratedRow, job: Job) -> bool:
    prompt_changed = row.prompt_sha256 not in (None, job.prompt_sha256)
    source_changed = row.source_sha256 not in (None, job.source_sha256)
    return prompt_changed or source_changed


def _ending_in(row: GeneratedRow, outcome: str) -> GeneratedRow:
    last = row.attempts[-1].model_copy(update={"outcome": str(outcome)})
    return row.model_copy(update={"attempts": [*row.attempts[:-1], last], "audio": None})
