"""A job is one row in one take: the request to send, and what the record says about it."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.bundle.generation import Attempt, GeneratedAudio, GeneratedRow, GenerationSettings, text_digest
from harness.bundle.provenance import Shard
from harness.bundle.rows import row_name
from harness.files import sha256_file
from harness.generating.lists import ListedRow, ListedSet
from harness.generating.synthesiser import Options, SpeechRequest
from harness.inputs.generated import RowKey

FileHashes = dict[Path, str | None]


@dataclass(frozen=True, slots=True)
class Job:
    set: str | None
    take: int
    request: SpeechRequest
    prompt_sha256: str | None  # None also for a file that is missing.
    source_sha256: str | None

    @property
    def key(self) -> RowKey:
        return self.set, self.take, self.request.id

    @property
    def name(self) -> str:
        return row_name("", *self.key)

    def missing_file(self, receives: Sequence[str]) -> str | None:
        """The kind of file that the system would be given, and that is not there."""
        if "prompt" in receives and self.request.prompt and self.prompt_sha256 is None:
            return "prompt"
        if "source" in receives and self.request.source and self.source_sha256 is None:
            return "source"
        return None

    def row(self, attempts: list[Attempt], audio: GeneratedAudio | None) -> GeneratedRow:
        return GeneratedRow(
            set=self.set,
            take=self.take,
            id=self.request.id,
            seed=self.request.seed,
            text_sha256=text_digest(self.request.text),
            prompt_sha256=self.prompt_sha256,
            source_sha256=self.source_sha256,
            attempts=attempts,
            audio=audio,
        )


def hash_given_files(rows: Iterable[ListedRow]) -> FileHashes:
    paths = {path for row in rows for path in row.files.values()}
    return {path: sha256_file(path) if os.path.isfile(path) else None for path in paths}  # noqa: PTH113


def job_for(row: ListedRow, take: int, seed: int, options: Options, hashes: FileHashes) -> Job:
    prompt = row.files.get("prompt")
    source = row.files.get("source")
    request = SpeechRequest(
        id=row.utterance.id,
        text=row.utterance.text,
        language=row.utterance.language,
        prompt=str(prompt) if prompt else None,
        prompt_text=row.prompt_text,
        source=str(source) if source else None,
        source_text=row.utterance.source_text,
        seed=seed,
        options=options,
    )
    return Job(row.set, take, request, hashes[prompt] if prompt else None, hashes[source] if source else None)


def jobs_of_run(
    sets: Sequence[ListedSet], settings: GenerationSettings, options: Options, shard: Shard | None
) -> list[Job]:
    """By set, then by take, then in the list's order. A shard has the rows that `run --shard` gives it."""
    jobs = []
    for listed in sets:
        rows = shard.share_of(listed.rows) if shard else listed.rows
        hashes = hash_given_files(rows)
        for take in range(1, settings.takes + 1):
            for row in rows:
                jobs.append(job_for(row, take, settings.seed_for(take, row.utterance.id), options, hashes))
    return jobs
