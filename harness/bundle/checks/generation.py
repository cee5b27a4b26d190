"""Is each generation record that of the bundle's rows, with the seeds that follow from the run's own?"""

from collections.abc import Iterator, Sequence

from harness.bundle.contents import GENERATION, Facts
from harness.bundle.findings import Failure, Finding, FromLaterVersion
from harness.bundle.generation import SEED_RULES, SPOKEN, GeneratedRow, Generation, GenerationSettings, text_digest
from harness.bundle.rows import Row, grouped

_SECONDS_APART = 0.01


def check_generation(facts: Facts) -> Iterator[Finding]:
    unclaimed_rows = grouped(facts.rows, lambda row: (row.system, row.set))
    for each in facts.generations:
        where = f"{GENERATION}: {'/'.join(filter(None, [each.system, each.set]))}"
        rows = unclaimed_rows.pop((each.system, each.set), None)
        if rows is None:
            yield Failure(f"{where}: there is no such system and set, or it has two records")
        elif rows[0].recording or facts.provenance.imported:
            yield Failure(f"{where}: recordings and imported results have no generation record")
        else:
            yield from _one_record(each.generation, rows, where)


def _one_record(generation: Generation, rows: Sequence[Row], where: str) -> Iterator[Finding]:
    settings = generation.settings
    if settings.seed_rule not in SEED_RULES:
        yield FromLaterVersion(f"the seed rule {settings.seed_rule}")
    scored_takes = len({row.take for row in rows})
    if settings.takes != scored_takes:
        yield Failure(f"{where}: {settings.takes} take(s) were generated, and {scored_takes} were scored")
    keys = {generated.key for generated in generation.rows}
    if len(keys) < len(generation.rows):
        yield Failure(f"{where}: it has a row twice")
    if not keys <= {(row.set, row.take, row.id) for row in rows}:
        yield Failure(f"{where}: it has a row that the bundle lacks")
    for row, problem in rows_unlike_the_record(generation, rows):
        yield Failure(f"{GENERATION}: {row.name}: {problem}")


def rows_unlike_the_record(generation: Generation, rows: Sequence[Row]) -> Iterator[tuple[Row, str]]:
    """`run` refuses what this finds, so that it never writes a bundle which `verify` would fail."""
    generated_by_key = {generated.key: generated for generated in generation.rows}
    for row in rows:
        generated = generated_by_key.get((row.set, row.take, row.id))
        problems = list(_audio_problems(row, generated))
        if generated is not None:
            problems += _request_problems(row, generated, generation.settings)
            problems += _attempt_problems(generated)
        for problem in problems:
            yield row, problem


def _audio_problems(row: Row, generated: GeneratedRow | None) -> Iterator[str]:
    scored = row.inputs["audio"]
    if scored.sha256 is None:  # The row is excluded, whatever became of its audio.
        return
    if generated is None or generated.audio is None:
        yield "it has audio, and none was generated"
    elif scored.sha256 != generated.audio.sha256:
        yield "its audio is not the file that was generated"
    elif scored.seconds is not None and abs(scored.seconds - generated.audio.seconds) > _SECONDS_APART:
        yield "its audio has another length than the record gives"


def _request_problems(row: Row, generated: GeneratedRow, settings: GenerationSettings) -> Iterator[str]:
    if settings.seed_rule in SEED_RULES and generated.seed != settings.seed_for(row.take, row.id):
        yield f"its seed {generated.seed} does not follow from the run's seed {settings.seed}"
    if generated.text_sha256 != text_digest(row.text):
        yield "it was generated from another text"
    for kind, given in (("prompt", generated.prompt_sha256), ("source", generated.source_sha256)):
        scored_against = row.sha256_of(kind)
        if generated.audio and given and scored_against and given != scored_against:
            yield f"it was generated from another {kind}"


def _attempt_problems(generated: GeneratedRow) -> Iterator[str]:
    *earlier, last = generated.attempts
    if any(attempt.outcome == SPOKEN for attempt in earlier):
        yield "it was asked for again after it had been spoken"
    if (last.outcome == SPOKEN) != (generated.audio is not None):
        yield f"its last attempt, {last.outcome}, does not fit whether it has audio"
