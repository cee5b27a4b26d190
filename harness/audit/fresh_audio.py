"""Has the auditor's system speak the drawn rows with fresh seeds, and a few of them with their recorded seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.bundle.generation import GeneratedRow, GeneratedSet, Generation
from harness.bundle.rows import Row, RowKey
from harness.errors import OutOfReach
from harness.files import sha256_json
from harness.generating.invocation import generate_jobs
from harness.generating.jobs import Job, hash_given_files, job_for
from harness.generating.lists import ListedRow
from harness.generating.systems import System
from harness.inputs.generated import audio_path
from harness.progress import Progress


@dataclass(frozen=True)
class FreshAudio:
    record: Generation
    folder: Path
    fresh: dict[RowKey, GeneratedRow]  # By the key of the bundle's row, like the next.
    replayed: dict[RowKey, GeneratedRow]

    def path_of(self, row: GeneratedRow) -> Path:
        return audio_path(self.folder, row)


def generate_again(
    system: System,
    listed: Mapping[tuple[str | None, str], ListedRow],
    drawn: Sequence[Row],
    fresh_seed: int,
    recorded_seeds: Mapping[RowKey, int],
    folder: Path,
    progress: Progress,
) -> FreshAudio:
    """In one run, so that the model loads once. Its sets get names of our own, since they become folders."""
    numbers = {name: number for number, name in enumerate(dict.fromkeys(row.set for row in drawn), 1)}
    identity = sha256_json([row.key for row in drawn])
    names = [f"{kind}-{number}" for number in numbers.values() for kind in ("fresh", "replayed")]
    sets = [GeneratedSet(name=name, sha256=identity, rows=len(drawn)) for name in names]
    settings = system.settings(sets, fresh_seed, max(row.take for row in drawn))
    hashes = hash_given_files(listed[row.set, row.id] for row in drawn)

    def job(row: Row, kind: str, seed: int) -> Job:
        own = replace(listed[row.set, row.id], set=f"{kind}-{numbers[row.set]}")
        return job_for(own, row.take, seed, system.options, hashes)

    fresh = {row.key: job(row, "fresh", settings.seed_for(row.take, row.id)) for row in drawn}
    replayed = {row.key: job(row, "replayed", recorded_seeds[row.key]) for row in drawn if row.key in recorded_seeds}
    generated = generate_jobs(system, [*fresh.values(), *replayed.values()], settings, folder, progress)
    if generated.stopped:
        raise OutOfReach(f"Your system is not working, so the audit has no verdict: {generated.stopped}")
    made = {row.key: row for row in generated.record.rows}
    return FreshAudio(
        record=generated.record,
        folder=folder,
        fresh={key: made[job.key] for key, job in fresh.items()},
        replayed={key: made[job.key] for key, job in replayed.items()},
    )
