"""What moves a bundle's WER. The official number never changes."""

import re
from collections.abc import Callable, Iterator, Sequence

from harness.analysis.dialects import Rescorer, all_dialects
from harness.bundle.contents import Contents
from harness.bundle.estimate import Estimate
from harness.bundle.totals import by_language, by_system
from harness.errors import BadInput
from harness.metrics import METRICS
from harness.metrics.metric import Settings
from harness.metrics.text import aligned_spans, word_errors
from harness.metrics.wer import JOINING_HYPHEN, words_of
from harness.records import Record
from harness.rows import Row

WORST_ROWS = 5


class DialectValue(Record):
    name: str
    value: float | None
    approximate_because: str | None


class Cause(Record):
    name: str
    rows: int
    points: float  # As a fraction, like WER. Causes can overlap.


class SystemExplanation(Record):
    system: str
    language: str
    official: float
    scored: int
    excluded: int
    dialects: list[DialectValue]
    causes: list[Cause]
    nearest: list[str]  # To the claim, if one was given.


class Explanation(Record):
    standing: str
    claim: float | None
    systems: list[SystemExplanation]


def explain_contents(contents: Contents, claim: float | None, language: str | None) -> Explanation:
    """`claim` is in percent. With no language, a bundle of several is explained by their average."""
    rescorer, settings, systems = Rescorer(), contents.provenance.settings, []
    for system, own in by_system(contents.rows).items():
        groups = by_language(own)
        name = language or next(reversed(groups))
        if name not in groups:
            raise BadInput(f"The bundle has no language {name}. It has: {', '.join(groups)}.")
        if not (rows := [row for row in groups[name] if row.counts_toward("wer")]):
            continue
        has_chinese = any(row.language == "zh" for row in rows)
        dialects = [
            DialectValue(
                name=dialect.name,
                value=rescorer.wer(dialect, rows),
                approximate_because=dialect.differs_in
                or (dialect.zh_differs_in if has_chinese else None)
                or (None if settings["wer.decoding"] == "greedy-30s" else "decoding (greedy, first 30 s)"),
            )
            for dialect in all_dialects()
        ]
        estimate = Estimate.of(rows, METRICS["wer"], settings)
        systems.append(
            SystemExplanation(
                system=system,
                language=name,
                official=estimate.value,
                scored=len(rows),
                excluded=len(groups[name]) - len(rows),
                dialects=dialects,
                causes=list(_causes(rows, estimate, settings)),
                nearest=[] if claim is None else _nearest(dialects, claim / 100),
            )
        )
    if not systems:
        raise BadInput("The bundle has no WER to explain. Score it with --metrics wer.")
    return Explanation(standing=contents.results.standing, claim=claim, systems=systems)


def _nearest(dialects: Sequence[DialectValue], claim: float) -> list[str]:
    gaps = {dialect.name: abs(dialect.value - claim) for dialect in dialects if dialect.value is not None}
    return [name for name, gap in gaps.items() if gap <= min(gaps.values()) + 1e-12]


def _causes(rows: Sequence[Row], estimate: Estimate, settings: Settings) -> Iterator[Cause]:
    def words(row: Row, change: Callable[[str], str] = str) -> list[list[str]]:
        return [words_of(change(text), row.language, settings) for text in (row.text, row.transcript or "")]

    def respelled(change: Callable[[str], str]) -> Callable[[Row], float]:
        def rate(row: Row) -> float:
            errors = word_errors(*words(row, change))
            return errors.rate if errors.words else row.scores["wer"]

        return rate

    def forgiving(count: Callable[[list[str], list[str]], int]) -> Callable[[Row], float]:
        return lambda row: row.scores["wer"] - count(*words(row)) / row.counts["wer"]["words"]

    remedies = {
        "digits against words (at most)": ("digits", forgiving(_errors_from_digits)),
        "hyphens": ("hyphen-joins-words", respelled(lambda text: JOINING_HYPHEN.sub(" ", text))),
        "curly apostrophes": ("curly-apostrophe", respelled(lambda text: text.replace("’", "'"))),
        "the 30 s cut": ("cut-at-30s", forgiving(_words_after_the_end)),
    }
    for name, (flag, rate_without) in remedies.items():
        drops = [
            (row.scores["wer"] - rate_without(row)) * weight
            for row, weight in zip(rows, estimate.weights.tolist(), strict=True)
            if flag in row.flags
        ]
        yield Cause(name=name, rows=sum(drop != 0 for drop in drops), points=sum(drops))
    worst = [share for share in sorted(estimate.shares.tolist(), reverse=True)[:WORST_ROWS] if share > 0]
    yield Cause(name="the worst rows", rows=len(worst), points=sum(worst))


def _errors_from_digits(reference: list[str], hypothesis: list[str]) -> int:
    """Where digits stand against words. An upper bound, since the words may name another number."""
    total = 0
    for span in aligned_spans(reference, hypothesis):
        plain = [sum(not re.search(r"\d", word) for word in side) for side in span]
        for numeric, spelled in ((0, 1), (1, 0)):
            if plain[numeric] < len(span[numeric]) and plain[numeric] < plain[spelled] == len(span[spelled]):
                total += max(map(len, span)) - plain[numeric]
    return total


def _words_after_the_end(reference: list[str], hypothesis: list[str]) -> int:
    """The errors that go if the text stops at the best place."""
    whole = word_errors(reference, hypothesis).errors
    ends = range(max(0, len(hypothesis) - whole), min(len(reference), len(hypothesis) + whole) + 1)
    nearby = sorted(ends, key=lambda end: abs(end - len(hypothesis)))[:100]
    return whole - min((word_errors(reference[:end], hypothesis).errors for end in nearby), default=whole)
