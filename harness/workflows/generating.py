"""`generate`: make a system's audio for a test set, and record how it was made."""

from collections.abc import Mapping

from harness.arguments import Names, PathLike, as_path
from harness.engine.shards import parse_shard
from harness.errors import BadInput
from harness.generating.function import Speak
from harness.generating.invocation import Generated, generate_jobs
from harness.generating.jobs import jobs_of_run
from harness.generating.lists import ListReading, read_sets
from harness.generating.systems import DEFAULT_TIME_LIMIT, SystemChoice, open_system
from harness.progress import QUIET, Progress


def generate(
    manifest_or_list: PathLike,
    out: PathLike,
    *,
    data: PathLike | None = None,
    sets: Names | None = None,
    language: str | None = None,
    columns: str | Mapping[str, str] | None = None,
    list_format: str | None = None,
    server: str | None = None,
    command: str | None = None,
    batch_command: str | None = None,
    python: str | Speak | None = None,
    options: Names | Mapping[str, object] = (),
    interpreter: PathLike | None = None,
    batch_layout: str | None = None,
    stream: bool = False,
    sample_rate: int | None = None,
    concurrency: int = 1,
    timeout: float = DEFAULT_TIME_LIMIT,
    takes: int = 1,
    seed: int = 0,
    shard: str | None = None,
    probe: bool = True,
    progress: Progress = QUIET,
) -> Generated:
    """Speak every row with a server, a command or a function. Calling it again on the same `out` resumes."""
    folder = as_path(out, "--out")
    part = parse_shard(shard) if shard else None
    listed = read_sets(manifest_or_list, data, sets, ListReading(language, columns, list_format))
    if part and any(part.of > len(each.rows) for each in listed):
        raise BadInput("--shard needs at least as many rows in each set as there are shards.")
    choice = SystemChoice(
        server=server,
        command=command,
        batch_command=batch_command,
        python=python,
        options=options,
        interpreter=interpreter,
        batch_layout=batch_layout,
        stream=stream,
        sample_rate=sample_rate,
        concurrency=concurrency,
        timeout=timeout,
    )
    system = open_system(choice)
    settings = system.settings([each.record for each in listed], seed, takes)
    jobs = jobs_of_run(listed, settings, system.options, part)
    return generate_jobs(system, jobs, settings, folder, progress, shard=part, probe=probe)
