"""What moves a bundle's WER. The official number never changes."""

import math
import re
from collections.abc import Callable, Iterator, Sequence

from harness.analysis.dialects import Dialect, Rescorer, all_dialects
from harness.analysis.edit_quirks import Quirk, edit_quirks
from harness.analysis.metric_names import scale_for
from harness.bundle.contents import Contents
from harness.bundle.page import aligned_spans
from harness.bundle.provenance import Provenance
from harness.bundle.rows import Row, grouped
from harness.bundle.rules.estimate import Estimate
from harness.bundle.rules.spelling import neutral_words
from harness.bundle.rules.tables import PROTOCOLS, WER
from harness.bundle.rules.text import word_errors, words_of
from harness.bundle.rules.transcripts import JOINING_HYPHEN
from harness.bundle.totals import by_language
from harness.errors import BadInput
from harness.records import Record, omitted_if_none

NEAR_SHARE, NEAR_POINTS = 0.05, 0.05  # A dialect is near a claim within 5% of it, or within 0.05 points.
WORST_ROWS = 5

_JAPANESE_NOTE = (
    "Japanese CER counts a word in kana as errors against the same word in kanji, though both sound alike. "
    "No cause above includes those."
)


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
    set: str | None = omitted_if_none()
    language: str
    label: str  # WER, or CER where characters are counted.
    official: float
    scored: int
    excluded: int
    dialects: list[DialectValue]
    causes: list[Cause]
    quirks: list[Quirk]  # Of the editing metrics, where the bundle has them.
    nearest: list[str]  # To the claim, if one was given.
    comes_near: bool | None
    notes: list[str]


def explain_rows(
    contents: Contents, claim: float | None, language: str | None, systems: Sequence[str] = ()
) -> list[SystemExplanation]:
    """`claim` is in percent. With no language, a set of several is explained by their average."""
    provenance, explained = contents.provenance, []
    if WER in provenance.stated_metrics:
        raise BadInput("The bundle's WER is its author's word, with no transcripts to explain it by.")
    for name in systems:
        if name not in contents.manifest.systems:
            raise BadInput(
                f"--system: the bundle has no system {name}. It has: {', '.join(contents.manifest.systems)}."
            )
    wanted = [row for row in contents.rows if not systems or row.system in systems]
    rescorer, dialects, languages = Rescorer(provenance.languages), all_dialects(), set[str]()
    for (set_name, system), own in grouped(wanted, lambda row: (row.set, row.system)).items():
        groups = by_language(own)
        languages |= groups.keys()
        name = language or next(reversed(groups))
        rows = [row for row in groups.get(name, ()) if row.counts_toward(WER)]
        if not rows:
            continue
        values = []
        for dialect in dialects:
            if (value := rescorer.wer(dialect, rows)) is not None or not dialect.protocol:
                because = "; ".join(_why_approximate(dialect, rows, len(groups[name]) - len(rows), provenance))
                values.append(DialectValue(name=dialect.name, value=value, approximate_because=because or None))
        estimate = Estimate.of(rows, WER, provenance.scales[WER])
        nearest, comes_near = ([], None) if claim is None else _nearest(values, claim)
        explained.append(
            SystemExplanation(
                system=system,
                set=set_name,
                language=name,
                label=scale_for(WER, {row.language for row in rows}, provenance).label,
                official=estimate.value,
                scored=len(rows),
                excluded=len(groups[name]) - len(rows),
                dialects=values,
                causes=list(_causes(rows, estimate, provenance)),
                quirks=list(edit_quirks(groups[name], provenance)),
                nearest=nearest,
                comes_near=comes_near,
                notes=[_JAPANESE_NOTE] if any(row.language == "ja" for row in rows) else [],
            )
        )
    if language and language not in languages:
        raise BadInput(f"The bundle has no language {language}. It has: {', '.join(sorted(languages))}.")
    if not explained:
        raise BadInput("The bundle has no WER to explain. Score it with --metrics wer.")
    return explained


def _why_approximate(dialect: Dialect, rows: Sequence[Row], left_out: int, provenance: Provenance) -> Iterator[str]:
    if left_out:
        yield f"{left_out} row(s) left out"
    once = list({row.language: row for row in rows}.values())
    if provenance.imported:
        if not dialect.name.startswith(provenance.imported.tool):
            yield f"the transcripts are from {provenance.imported.tool}"
    elif dialect.differs_in:
        yield f"differs in {dialect.differs_in}"
    elif not all(_is_official(provenance.languages[row.language].recogniser, provenance) for row in once):
        yield "differs in recogniser"
    elif dialect.differs_by_character_in and any(provenance.languages[row.language].simplified for row in once):
        yield f"differs in {dialect.differs_by_character_in}"
    elif provenance.settings["wer.decoding"] != "greedy-30s":
        yield "differs in decoding (greedy, first 30 s)"


def _is_official(role: str, provenance: Provenance) -> bool:
    return PROTOCOLS[provenance.protocol].is_official(role, provenance.models[role])


def _nearest(dialects: Sequence[DialectValue], claim: float) -> tuple[list[str], bool]:
    gaps = {dialect.name: abs(100 * dialect.value - claim) for dialect in dialects if dialect.value is not None}
    least = min(gaps.values(), default=math.inf)
    return [name for name, gap in gaps.items() if gap <= least + 1e-10], least <= max(NEAR_SHARE * claim, NEAR_POINTS)


def _causes(rows: Sequence[Row], estimate: Estimate, provenance: Provenance) -> Iterator[Cause]:
    def words(row: Row, change: Callable[[str], str] = str) -> list[Sequence[str]]:
        rules = provenance.languages[row.language]
        return [words_of(change(text), rules) for text in (row.spoken_text, row.transcript or "")]

    def respelled(change: Callable[[str], str]) -> Callable[[Row], float]:
        def rate(row: Row) -> float:
            errors = word_errors(*words(row, change))
            return errors.rate if errors.words else row.scores[WER]

        return rate

    def forgiving(count: Callable[[Sequence[str], Sequence[str]], int]) -> Callable[[Row], float]:
        return lambda row: row.scores[WER] - count(*words(row)) / row.counts[WER]["words"]

    def written_neutrally(row: Row) -> float:
        rules = provenance.languages[row.language]
        reference = neutral_words(row.spoken_text, row.language, rules)
        errors = word_errors(reference, neutral_words(row.transcript or "", row.language, rules))
        return errors.rate if errors.words else row.scores[WER]

    remedies = {
        "digits against words (at most)": ("digits", forgiving(_errors_from_digits)),
        "hyphens": ("hyphen-joins-words", respelled(lambda text: JOINING_HYPHEN.sub(" ", text))),
        "curly apostrophes": ("curly-apostrophe", respelled(lambda text: text.replace("’", "'"))),
        "letter case, width, script or vowel marks": ("spelling-counts", written_neutrally),
        "the 30 s cut": ("cut-at-30s", forgiving(_words_after_the_end)),
    }
    for name, (flag, rate_without) in remedies.items():
        drops = [
            (row.scores[WER] - rate_without(row)) * weight
            for row, weight in zip(rows, estimate.weights.tolist(), strict=True)
            if flag in row.flags
        ]
        yield Cause(name=name, rows=sum(drop != 0 for drop in drops), points=sum(drops))
    worst = [share for share in sorted(estimate.shares.tolist(), reverse=True)[:WORST_ROWS] if share > 0]
    yield Cause(name="the worst rows", rows=len(worst), points=sum(worst))


def _errors_from_digits(reference: Sequence[str], hypothesis: Sequence[str]) -> int:
    """Where digits stand against words. An upper bound, since the words may name another number."""
    total = 0
    for span in aligned_spans(reference, hypothesis):
        plain = [sum(not re.search(r"\d", word) for word in side) for side in span]
        for numeric, spelled in ((0, 1), (1, 0)):
            if plain[numeric] < len(span[numeric]) and plain[numeric] < plain[spelled] == len(span[spelled]):
                total += max(map(len, span)) - plain[numeric]
    return total


def _words_after_the_end(reference: Sequence[str], hypothesis: Sequence[str]) -> int:
    """The errors that go if the text stops at the best place."""
    whole = word_errors(reference, hypothesis).errors
    ends = range(max(0, len(hypothesis) - whole), min(len(reference), len(hypothesis) + whole) + 1)
    nearby = sorted(ends, key=lambda end: abs(end - len(hypothesis)))[:100]
    return whole - min((word_errors(reference[:end], hypothesis).errors for end in nearby), default=whole)
