"""Does each row's WER, and any other score of its transcript, follow from its text and transcript?"""

from collections.abc import Iterator

from harness.bundle.checks.ranges import follows_from_counts
from harness.bundle.contents import ROWS, Facts
from harness.bundle.findings import Failure
from harness.bundle.provenance import Provenance
from harness.bundle.rows import Row
from harness.bundle.rules import tables
from harness.bundle.rules.text import TEXT_RULES
from harness.bundle.rules.transcripts import TRANSCRIPT_RULES, Transcribed


def check_transcripts(facts: Facts) -> Iterator[Failure]:
    for metric, scale in facts.provenance.scales.items():
        if scale.from_transcript is None:
            continue
        for row in facts.rows:
            if metric in row.scores and (problem := _problem(row, metric, facts.provenance)):
                yield Failure(f"{ROWS}: {row.name}: {problem}")


def _problem(row: Row, metric: str, provenance: Provenance) -> str | None:
    scale = provenance.scales[metric]
    language = provenance.languages[row.language]
    score = row.scores[metric]
    counts = row.counts.get(metric, {})
    if row.transcript is None:
        return f"it has a {scale.label}, and no transcript"

    rule = TRANSCRIPT_RULES.get(scale.from_transcript or "")
    if rule is not None and language.text_rules in TEXT_RULES:  # Under a later rule, only the counts can be checked.
        errors, flags = rule(Transcribed.of(row, row.transcript, language))
        due_flags = {flag for flag in flags if tables.FLAGS[flag].since <= provenance.scoring_revision}
        if not errors.words:
            return f"it has a {scale.label}, and its text has no words"
        if errors.rate != score:
            return f"its {scale.label} is {score}, and its transcript gives {errors.rate}"
        if errors._asdict() != counts or not due_flags.issubset(row.flags):
            return "its word counts or flags do not follow from its text and transcript"

    if not follows_from_counts(score, counts, scale):
        return f"its {scale.label} does not follow from its counts"
    return None
