"""Compares how the auditor ran the system with how the bundle says that its author did. This module is pure.

What the bundle records is only compared and shown. None of it is ever run or sent.
"""

import posixpath
import shlex

from harness.bundle.generation import GenerationSettings
from harness.bundle.regeneration_record import DescribedSystem
from harness.generating.options import option_text
from harness.privacy import HIDDEN, HIDDEN_FOLDER


def described(settings: GenerationSettings) -> DescribedSystem:
    return DescribedSystem(
        driver=settings.driver, system=settings.system, options=settings.options, streamed=settings.streamed
    )


def setting_differences(recorded: DescribedSystem, supplied: DescribedSystem) -> list[str]:
    """The system itself is the auditor's choice, so its name, its paths and the way of calling it may differ."""
    lines = []
    for key in sorted(recorded.options.keys() | supplied.options.keys()):
        is_on_both_sides = key in recorded.options and key in supplied.options
        if is_on_both_sides and recorded.options[key] == supplied.options[key]:
            continue
        lines.append(f"the bundle records {_option(recorded, key)}, and you gave {_option(supplied, key)}")
    if recorded.streamed != supplied.streamed:
        lines.append("only one side asked for a stream")
    their_flags = _settings_in_command(recorded)
    our_flags = _settings_in_command(supplied)
    if their_flags != our_flags:
        lines.append(f"the recorded command sets {_listed(their_flags)}, and yours sets {_listed(our_flags)}")
    if recorded.driver == supplied.driver == "command" and _inputs_of(recorded) != _inputs_of(supplied):
        lines.append(
            f"the recorded command gets {_listed(_inputs_of(recorded))}, and yours {_listed(_inputs_of(supplied))}"
        )
    return lines


def _inputs_of(system: DescribedSystem) -> set[str]:
    """The text is left out, since a command without it gets it on standard input."""
    inputs = ("{language}", "{prompt}", "{prompt_text}", "{source}", "{source_text}")
    return {placeholder for placeholder in inputs if placeholder in (system.system or "")}


def _option(system: DescribedSystem, key: str) -> str:
    return f"{key}={option_text(system.options[key])}" if key in system.options else f"no {key}"


def _listed(flags: set[str]) -> str:
    return ", ".join(sorted(flags)) or "nothing"


def _settings_in_command(system: DescribedSystem) -> set[str]:
    """Each flag with its value, and each other word, apart from the program, the placeholders and the paths."""
    if system.driver not in ("command", "batch-command"):
        return set()
    try:
        words = shlex.split(system.system or "")
    except ValueError:
        return {system.system or ""}
    settings: list[list[str]] = []
    for word in _without_the_program(words):
        follows_a_bare_flag = bool(settings) and len(settings[-1]) == 1 and _is_a_flag(settings[-1][0])
        if _is_a_flag(word):
            settings.append(word.split("=", 1))
        elif follows_a_bare_flag:
            settings[-1].append(word)
        else:
            settings.append([word])
    return {" ".join(setting) for setting in settings if not any(map(_is_a_place, setting))}


def _without_the_program(words: list[str]) -> list[str]:
    """After `python` come its own flags, and then the script or the module."""
    rest = words[1:]
    if words and posixpath.basename(words[0]).startswith("python"):
        while rest and rest[0].startswith("-"):
            rest = rest[1:]
        rest = rest[1:]
    return rest


def _is_a_flag(word: str) -> bool:
    return word.startswith("-") and not word[1:2].isdigit()


def _is_a_place(word: str) -> bool:
    is_a_placeholder = word.startswith("{") and word[1:2].isalpha()
    return is_a_placeholder or word == HIDDEN or HIDDEN_FOLDER in word or "/" in word
