"""Accuracy and no-edit WER, as the scripts of Ming-Freeform-Audio-Edit compute them.

They look for the edited words at a fixed position in the transcript, with no alignment, and they leave ASCII
punctuation on its word. Both shape the published table, so they stay, and each row that they touch is flagged.
"""

import difflib
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from harness.bundle.rows import RequestedEdit
from harness.bundle.rules.text import WordErrors, word_errors

_SKIPPED = frozenset(" \t\r\n!,?|、。！，；？：「」︰『』《》")
_RUN_OF_ASCII = re.compile(r"[^ \t\r\n\x80-\U0010ffff]*")
_TAG = re.compile(r"<[^>]*>?")
_OPERATIONS = {"del": "delete", "ins": "insert", "sub": "replace"}
_DELETE_WORDS = re.compile(r"delete '(.+?)'")
_DELETE_RANGE = re.compile(r"delete .*?from index (\d{1,9}) to index (\d{1,9})")
_CLOSING_MARKS = ".!?"


class Edit(NamedTuple):
    before: str
    after: str
    requested: RequestedEdit
    by_character: bool


class _Target(NamedTuple):
    """The words or characters that are looked for in the transcript, and where."""

    start: int
    units: list[str]


class Judgement(NamedTuple):
    is_right: bool
    no_edit_errors: WordErrors
    can_be_judged: bool  # Otherwise it is wrong, whatever was said.
    is_a_hit: bool  # The target is at its place in the transcript.


def tokens_of(text: str) -> list[str]:
    """A Chinese character is a token. Any other token runs to the next space or character outside ASCII."""
    tokens = []
    start = 0
    while start < len(text):
        first = text[start]
        category = unicodedata.category(first)
        end = start + 1
        if first in _SKIPPED or category in ("Zs", "Cn"):
            start = end
            continue
        if category != "Lo":
            run = _RUN_OF_ASCII.match(text, end)
            end = run.end() if run else end
            closing = text.find(">", start, end)
            if first == "<" and closing != -1:
                end = closing + 1
        tokens.append(_TAG.sub("", text[start:end].upper()))
        start = end
    return [token for token in tokens if token]


def judge(edit: Edit, transcript: str) -> Judgement:
    if _goes_by_instruction(edit):
        heard = list(transcript.replace(" ", ""))
        target = _target_of_the_instruction(edit)
        as_heard = "".join(heard)
    else:
        heard = [token.lower() for token in tokens_of(transcript)]
        target = _target_of_the_first_change(edit)
        as_heard = " ".join(heard)
    if target is None:
        return Judgement(False, _errors(edit.after, as_heard), can_be_judged=False, is_a_hit=False)

    separator = "" if edit.by_character else " "
    at_its_place = heard[target.start : target.start + len(target.units)]
    is_a_hit = separator.join(at_its_place) == separator.join(target.units)
    without_target = separator.join(_without(heard, target))
    kind = edit.requested.kind
    if kind == "del":
        errors = _errors(edit.after, without_target if is_a_hit else separator.join(heard))
    elif not is_a_hit:
        errors = _errors(edit.after, as_heard)
    elif kind == "ins":
        errors = _errors(edit.before, without_target)
    else:
        errors = _errors(separator.join(_without(_units(edit.after, edit), target)), without_target)
    is_right = not is_a_hit if kind == "del" else is_a_hit
    return Judgement(is_right, errors, can_be_judged=True, is_a_hit=is_a_hit)


def _errors(reference: str, hypothesis: str) -> WordErrors:
    return word_errors(tokens_of(reference), tokens_of(hypothesis))


def _without(units: Sequence[str], target: _Target) -> list[str]:
    return [*units[: target.start], *units[target.start + len(target.units) :]]


def _units(text: str, edit: Edit) -> list[str]:
    return list(text.lower()) if edit.by_character else text.lower().split()


def _changes(edit: Edit) -> list[tuple[str, int, int, int, int]]:
    matcher = difflib.SequenceMatcher(None, _units(edit.before, edit), _units(edit.after, edit), autojunk=False)
    return [change for change in matcher.get_opcodes() if change[0] != "equal"]


def _goes_by_instruction(edit: Edit) -> bool:
    return edit.requested.kind == "del" and edit.requested.instruction is not None and edit.by_character


def _target_of_the_first_change(edit: Edit) -> _Target | None:
    changes = _changes(edit)
    if not changes or changes[0][0] != _OPERATIONS[edit.requested.kind]:
        return None
    operation, start, end_before, _, end_after = changes[0]
    text, end = (edit.before, end_before) if operation == "delete" else (edit.after, end_after)
    units = [unit for unit in _units(text, edit)[start:end] if unit != " "]
    # The scripts find the units again, this time splitting English at every single space.
    split_again = list(text.lower()) if edit.by_character else text.lower().split(" ")
    if not units or split_again[start : start + len(units)] != units:
        return None
    return _Target(start, units)


def _target_of_the_instruction(edit: Edit) -> _Target | None:
    instruction = edit.requested.instruction or ""
    if named := _DELETE_WORDS.search(instruction):
        start = edit.before.find(named[1])
        return None if start == -1 else _Target(start, list(named[1]))
    if ranged := _DELETE_RANGE.search(instruction):
        first = int(ranged[1])
        last = int(ranged[2])
        if 1 <= first <= last <= len(edit.before):
            return _Target(first - 1, list(edit.before[first - 1 : last]))
    return None


def without_final_stop(edit: Edit, transcript: str) -> str:
    """The transcript without a closing mark that the text does not have."""
    if edit.after.rstrip().endswith(tuple(_CLOSING_MARKS)):
        return transcript
    return transcript.rstrip().rstrip(_CLOSING_MARKS)


def accuracy_flags(edit: Edit, transcript: str, was_made: bool) -> tuple[str, ...]:
    """Why the verdict may be untrue. `was_made` is whether the transcript is nearer to the text than to the source."""
    judgement = judge(edit, transcript)
    if not judgement.can_be_judged:
        return ("edit-cannot-be-judged",)
    flags = []
    if judge(edit, without_final_stop(edit, transcript)).is_right != judgement.is_right:
        flags.append("final-stop-decides")
    elif _looks_in_the_wrong_place(edit):
        flags.append("deletion-sought-elsewhere")
    elif edit.requested.kind == "del" and judgement.is_right and not was_made:
        flags.append("deletion-passes-unmade")
    elif edit.requested.kind != "del" and not judgement.is_right and _is_heard_somewhere(edit, transcript) and was_made:
        flags.append("edit-out-of-place")
    if not _goes_by_instruction(edit) and len(_changes(edit)) > 1:
        flags.append("later-changes-unchecked")
    return tuple(flags)


def _looks_in_the_wrong_place(edit: Edit) -> bool:
    target = _target_of_the_instruction(edit) if _goes_by_instruction(edit) else None
    return target is not None and tokens_of("".join(_without(edit.before, target))) != tokens_of(edit.after)


def _is_heard_somewhere(edit: Edit, transcript: str) -> bool:
    target = _target_of_the_first_change(edit)
    wanted = "".join(filter(str.isalnum, "".join(target.units))) if target else ""
    return wanted in "".join(filter(str.isalnum, transcript.lower()))


def no_edit_flags(edit: Edit, transcript: str) -> tuple[str, ...]:
    judgement = judge(edit, transcript)
    flags = []
    if judge(edit, without_final_stop(edit, transcript)).no_edit_errors != judgement.no_edit_errors:
        flags.append("final-stop-counts")
    if edit.requested.kind != "del" and errors_of_the_edit_itself(edit, transcript):
        flags.append("edit-counts-as-unedited")
    return tuple(flags)


def errors_of_the_edit_itself(edit: Edit, transcript: str) -> int:
    """For a missed insertion or substitution: the no-edit errors that go if the edited words may be anything."""
    transcript = without_final_stop(edit, transcript)
    judgement = judge(edit, transcript)
    if judgement.is_a_hit:
        return 0
    before = tokens_of(edit.before)
    after = tokens_of(edit.after)
    size_of_the_edit = word_errors(after, before).errors
    # The transcript's distances from both texts exceed the edit's size by twice its errors outside the edit.
    outside = (judgement.no_edit_errors.errors + _errors(edit.before, transcript).errors - size_of_the_edit) // 2
    return min(max(judgement.no_edit_errors.errors - outside, 0), size_of_the_edit)
