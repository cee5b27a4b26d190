"""Checks a result file against itself and against its list."""

import statistics
from typing import Literal

from harness.bundle.provenance import LanguageRules
from harness.bundle.rules.text import WordErrors, word_errors, words_of
from harness.engine.plan import Plan
from harness.importing.figures import Recount, TotalCheck, check_figure
from harness.importing.matching import Matching
from harness.importing.result_file import ResultFile, ResultRow, tokens_of
from harness.records import Record

_MOST_EMPTY_PIECES = 0.02  # As a share of the words. Real texts leave a few, where a mark stood between spaces.

Outcome = Literal["passed", "failed", "inconclusive"]


class ImportFindings(Record):
    """Rows go by ID, with their system, set and take if the file has several."""

    tool: str
    outcome: Outcome
    rows_in_file: int
    rows_checked: int  # Those whose printed WER was worked out again.
    totals: list[TotalCheck]
    other_wer: list[str]
    unconfirmed_wer: list[str]  # They print another WER, which text rules that we do not know might explain.
    missing: list[str]
    left_out: dict[str, str]  # By the tool itself, with its reason.
    repeated: list[str]
    other_text: list[str]
    not_in_list: list[str]
    unchecked: list[str]
    notes: list[str]

    @property
    def has_mismatch(self) -> bool:
        return self.outcome == "failed"


def check_result_file(results: ResultFile, matching: Matching, plan: Plan, is_complete: bool) -> ImportFindings:
    places = matching.places()
    first_language = next(iter(places.values())).utterance.language
    scored: list[WordErrors] = []
    other_wer: list[str] = []
    unconfirmed_wer: list[str] = []
    other_text = []
    for place, rows in matching.given.items():
        listed = places[place].utterance if place in places else None
        rules = plan.languages[listed.language if listed else first_language]
        name = matching.name_of(place)
        for row in rows:
            if listed and _has_other_text(row, listed.text, rules):
                other_text.append(name)
            if row.transcript is None:
                continue
            errors = _errors(row, listed.text if listed else "", rules, results.rules_are_known)
            if errors.words:
                scored.append(errors)
            if row.wer is not None and not _is_its_wer(row.wer, errors, results.row_decimals):
                is_certain = results.rules_are_known or row.normalised is not None
                (other_wer if is_certain else unconfirmed_wer).append(name)

    left_out = {
        matching.name_of(place): row.failure for place, rows in matching.given.items() for row in rows if row.failure
    }
    recount = Recount(
        scored,
        rows=len(results.rows),
        failed_rows=sum(row.failure is not None for row in results.rows),
        pieces=sum(len(row.normalised[0].split(" ")) for row in results.rows if row.normalised),
    )
    totals = [check_figure(figure, recount) for figure in results.figures]
    repeated = [matching.name_of(place) for place, rows in matching.given.items() if len(rows) > 1]
    not_in_list = [matching.name_of(place) for place in matching.given if place not in places]
    unchecked = results.unchecked + _doubts_about_pieces(results, recount)

    outcome: Outcome = "passed"
    if other_wer or other_text or repeated or not_in_list or not all(total.is_equal for total in totals):
        outcome = "failed"
    elif unchecked or unconfirmed_wer or not is_complete:
        outcome = "inconclusive"
    return ImportFindings(
        tool=results.tool,
        outcome=outcome,
        rows_in_file=len(results.rows),
        rows_checked=sum(row.wer is not None and row.transcript is not None for row in results.rows),
        totals=totals,
        other_wer=list(dict.fromkeys(other_wer)),
        unconfirmed_wer=list(dict.fromkeys(unconfirmed_wer)),
        missing=[matching.name_of(place) for place in places if place not in matching.given],
        left_out=left_out,
        repeated=repeated,
        other_text=list(dict.fromkeys(other_text)),
        not_in_list=not_in_list,
        unchecked=unchecked,
        notes=results.notes + _cost_of_failed_rows(recount),
    )


def _has_other_text(row: ResultRow, listed_text: str, rules: LanguageRules) -> bool:
    if row.text is None or row.text == listed_text:
        return False
    return words_of(row.text, rules) != words_of(listed_text, rules)


def _errors(row: ResultRow, listed_text: str, rules: LanguageRules, rules_are_known: bool) -> WordErrors:
    """Against the file's own text, since that is what its figures claim to follow from."""
    if row.normalised and not rules_are_known:
        return word_errors(tokens_of(row.normalised[0], rules.unit), tokens_of(row.normalised[1], rules.unit))
    text = listed_text if row.text is None else row.text
    return word_errors(words_of(text, rules), words_of(row.transcript or "", rules))


def _is_its_wer(printed: float, errors: WordErrors, decimals: int) -> bool:
    return errors.words > 0 and abs(errors.rate - printed) <= 0.51 * 10.0**-decimals


def _doubts_about_pieces(results: ResultFile, recount: Recount) -> list[str]:
    """Spaces that are added to a text would lower ZipVoice's pooled WER, and every figure would still be equal."""
    divides_by_pieces = any(figure.statistic == "pooled-over-pieces" for figure in results.figures)
    empty_pieces = recount.pieces - recount.words
    if not divides_by_pieces or not recount.words or empty_pieces <= _MOST_EMPTY_PIECES * recount.words:
        return []
    return [
        f"Its pooled WER counts {empty_pieces:,} extra spaces as words. "
        f"Over its {recount.words:,} words alone, it is {100 * recount.errors / recount.words:.2f}%."
    ]


def _cost_of_failed_rows(recount: Recount) -> list[str]:
    if not recount.failed_rows:
        return []
    mean = statistics.fmean([row.rate for row in recount.scored] + [1.0] * recount.failed_rows)
    return [
        f"If the {recount.failed_rows:,} row(s) that it leaves out counted as all wrong, the mean would be {mean:.3%}."
    ]
