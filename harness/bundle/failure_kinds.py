"""What went wrong in a row, guessed from its transcript, its duration and its flags. These are heuristics.

A row has one kind, the first that fits. No total, standing or verdict depends on it. A report holds the labels, and
`verify` derives them again, so a released rule changes only with a new rule in `page.SUMMARIES`.
"""

from collections import Counter
from collections.abc import Sequence

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from harness.bundle.provenance import Provenance
from harness.bundle.rows import Row
from harness.bundle.rules.spelling import neutral_words
from harness.bundle.rules.tables import WER
from harness.bundle.rules.text import TEXT_RULES, numbered, word_errors, words_of

NO_SPEECH = "no speech"
CUT_SHORT = "cut short"
SKIPPED_WORDS = "skipped words"
REPEATED_WORDS = "repeated words"
RUNAWAY = "runaway"
LEAKED_PROMPT = "leaked prompt"
SPELLING_ONLY = "spelling only"
OTHER = "other"

KINDS = {
    NO_SPEECH: "the file is silence or noise, or the recogniser heard next to nothing",
    CUT_SHORT: "the speech stops before the end of the text",
    SKIPPED_WORDS: "words at the start or in the middle of the text are not spoken",
    REPEATED_WORDS: "some of the text's words are spoken again",
    RUNAWAY: "the speech loops, or goes on long after the text has ended",
    LEAKED_PROMPT: "the file holds the prompt, or starts with words that are not in the text",
    SPELLING_ONLY: "the transcript differs from the text only in how it is written, such as digits against words",
    OTHER: "other errors, most often single words that were mispronounced or misheard",
}

Tokens = Sequence[str]

NO_SPEECH_FLAGS = frozenset({"silent-audio", "no-speech-audio"})
_PROMPT_FLAGS = frozenset({"same-as-prompt", "contains-prompt"})
_PAUSE_FLAGS = frozenset({"padded-audio", "long-pause-audio"})

_LEAST_REPEATED = 0.35  # The share of the extra letters that must be repeats. Recognisers garble where a repeat starts.
_LEAST_EXPLAINED = 0.6  # The share of the extra tokens that an explanation has to account for.
_LEAST_LETTERS = 6  # A recogniser alone often drops or adds a short word.
_LEAST_CHARACTERS = 2  # The same, in a language that is counted by character.

# Ordinary speech takes about this long. A file of three times that, with a margin, has run away.
_SECONDS_A_LETTER = 0.08
_SECONDS_A_CHARACTER = 0.22
_SECONDS_A_DIGIT = 0.4
_RUNAWAY_FACTOR = 3
_MARGIN_SECONDS = 2


def kind_of_failure(row: Row, provenance: Provenance) -> str | None:
    """A key of `KINDS`. None if nothing seems wrong with the row, or if it has no transcript to judge by."""
    rules = provenance.languages[row.language]
    if row.transcript is None or WER not in row.scores or rules.text_rules not in TEXT_RULES:
        return None
    if not NO_SPEECH_FLAGS.isdisjoint(row.flags):
        return NO_SPEECH
    if not _PROMPT_FLAGS.isdisjoint(row.flags):
        return LEAKED_PROMPT
    reference = words_of(row.spoken_text, rules)
    if _lasts_far_too_long(row, reference, rules.unit):
        return RUNAWAY
    if not row.scores[WER]:
        return None

    hypothesis = words_of(row.transcript, rules)
    if _is_next_to_nothing(reference, hypothesis):
        return NO_SPEECH
    if _differs_only_in_writing(reference, hypothesis):
        return SPELLING_ONLY
    if "spelling-counts" in row.flags:
        neutral_reference = neutral_words(row.spoken_text, row.language, rules)
        if _differs_only_in_writing(neutral_reference, neutral_words(row.transcript, row.language, rules)):
            return SPELLING_ONLY
    least = _LEAST_CHARACTERS if rules.unit == "character" else _LEAST_LETTERS
    run = 2 if rules.unit == "character" else 4  # So many letters in a row seldom recur by chance.
    extra_letters = _letters(hypothesis) - _letters(reference)
    if len(hypothesis) > len(reference) and extra_letters >= least:
        return _kind_of_surplus(reference, hypothesis, run, has_prompt="prompt" in row.inputs)
    if len(hypothesis) < len(reference) and -extra_letters >= least:
        return _kind_of_shortfall(reference, hypothesis, run, was_heard_in_part="cut-at-30s" in row.flags)
    return OTHER


def _letters(tokens: Tokens) -> int:
    return sum(map(len, tokens))


def _distance(reference: Tokens, hypothesis: Tokens) -> int:
    return word_errors(reference, hypothesis).errors


def _lasts_far_too_long(row: Row, reference: Tokens, unit: str) -> bool:
    """Recognisers often pass over a loop or babble, so the transcript may not show it."""
    seconds = row.inputs["audio"].seconds
    if seconds is None or not _PAUSE_FLAGS.isdisjoint(row.flags):
        return False
    digits = sum(character in "0123456789" for character in row.spoken_text)
    seconds_each = _SECONDS_A_CHARACTER if unit == "character" else _SECONDS_A_LETTER
    expected_seconds = _letters(reference) * seconds_each + digits * _SECONDS_A_DIGIT
    return seconds > _RUNAWAY_FACTOR * expected_seconds + _MARGIN_SECONDS


def _is_next_to_nothing(reference: Tokens, hypothesis: Tokens) -> bool:
    """Whisper writes a word or two, such as "Thank you", for a file with no speech in it."""
    is_a_stray_phrase = len(hypothesis) <= 2 and len(reference) >= 5 and hypothesis[:1] != reference[:1]
    return not hypothesis or (is_a_stray_phrase and set(hypothesis).isdisjoint(reference[:3]))


def _differs_only_in_writing(reference: Tokens, hypothesis: Tokens) -> bool:
    """Each stretch that differs is split or joined otherwise, or has digits on one side and words on the other."""
    stretches: list[tuple[str, str]] = [("", "")]
    for step in Levenshtein.opcodes(*numbered(reference, hypothesis)):
        if step.tag == "equal":
            stretches.append(("", ""))
        else:
            written, heard = stretches.pop()
            written += "".join(reference[step.src_start : step.src_end])
            heard += "".join(hypothesis[step.dest_start : step.dest_end])
            stretches.append((written, heard))
    return all(_is_written_otherwise(written, heard) for written, heard in stretches)


def _is_written_otherwise(written: str, heard: str) -> bool:
    written, heard = written.replace("'", ""), heard.replace("'", "")
    start = Prefix.similarity(written, heard)
    written, heard = written[start:], heard[start:]
    end = Postfix.similarity(written, heard)
    written, heard = written[: len(written) - end], heard[: len(heard) - end]
    if not written and not heard:
        return True
    number, words = (written, heard) if written.isdecimal() else (heard, written)
    has_no_digits = not any(character.isdecimal() for character in words)
    return number.isdecimal() and has_no_digits and 0 < len(words) <= 10 * len(number)


def _kind_of_surplus(reference: Tokens, hypothesis: Tokens, run: int, has_prompt: bool) -> str:
    """The transcript is longer than the text. Where do the extra words lie, and are they the text's own?"""
    surplus = len(hypothesis) - len(reference)
    errors = _distance(reference, hypothesis)
    gained_without_start = errors - _distance(reference, hypothesis[surplus:])
    gained_without_end = errors - _distance(reference, hypothesis[:-surplus])

    extra_letters = _letters(hypothesis) - _letters(reference)
    if _letters_said_again(reference, hypothesis, run) >= _LEAST_REPEATED * extra_letters:
        return RUNAWAY if surplus > len(reference) else REPEATED_WORDS
    if has_prompt and surplus >= 2 and gained_without_start >= _LEAST_EXPLAINED * surplus:
        return LEAKED_PROMPT
    goes_on_after_the_text = surplus >= 3 and gained_without_end >= _LEAST_EXPLAINED * surplus
    return RUNAWAY if goes_on_after_the_text or surplus > len(reference) else OTHER


def _letters_said_again(reference: Tokens, hypothesis: Tokens, run: int) -> int:
    """How many runs of letters the transcript repeats beyond the text. A misheard word can be repeated too."""

    def runs_in(tokens: Tokens) -> Counter[str]:
        letters = "".join(tokens)
        return Counter(letters[start : start + run] for start in range(len(letters) - run + 1))

    written = runs_in(reference)
    return sum(max(count - max(written[letters], 1), 0) for letters, count in runs_in(hypothesis).items())


def _kind_of_shortfall(reference: Tokens, hypothesis: Tokens, run: int, was_heard_in_part: bool) -> str:
    """The transcript is shorter than the text. Does it end as the text ends, or as the text would if cut off there?"""
    written = "".join(reference)
    heard = "".join(hypothesis)
    if 3 * (len(written) - len(heard)) < Levenshtein.distance(written, heard):
        return OTHER  # Most of its errors are not omissions.
    ending = heard[-2 * run :]
    around_the_cut = written[max(len(heard) - 4 * run, 0) : min(len(heard) + run, len(written) - run)]
    if fuzz.ratio(ending, written[-len(ending) :]) > fuzz.partial_ratio(ending, around_the_cut):
        return SKIPPED_WORDS
    return OTHER if was_heard_in_part else CUT_SHORT  # A recogniser that stops at 30 s is no fault of the system.
