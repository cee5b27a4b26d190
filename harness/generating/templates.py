"""A command with placeholders. It is split into arguments before they are filled in, and no shell sees it."""

import re
import shlex
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

from harness.errors import BadInput
from harness.generating.options import option_text
from harness.generating.synthesiser import Options

_PLACEHOLDER = re.compile(r"(?<!\$)\{([A-Za-z_][\w.-]*)\}")
_FROM_THE_LIST = ("text", "prompt_text", "source_text", "id", "language", "prompt", "source")
_SHELL_OPERATORS = ("|", "||", "&&", ";", ">", ">>", "<", "2>", "2>&1")
_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\.""")
_INTERPRETER = re.compile(r"(ba|da|z|k|c|tc|fi)?sh|python[\d.]*|perl|ruby|node")
_CODE_FLAG = re.compile(r"-[a-z]{0,3}c|-e")
_LOOKS_LIKE_A_FLAG = re.compile(r"-\S|-$|@")  # Many programs read further arguments from @FILE.


class CommandTemplate:
    def __init__(self, written: str, flag: str, known: Collection[str], options: Options) -> None:
        """`flag` names the command in messages. Each option is a placeholder too."""
        try:
            self.arguments = shlex.split(written)
        except ValueError as error:
            raise BadInput(f"{flag}: {error}. Check its quotation marks.") from None
        self._options = {key: option_text(value) for key, value in options.items()}
        self.placeholders = {name for argument in self.arguments for name in _PLACEHOLDER.findall(argument)}
        self._require_known_placeholders(flag, known)
        self._require_a_program(flag, written)
        self._refuse_texts_in_code(flag)

    def filled(self, values: Mapping[str, str]) -> list[str]:
        """In one pass, so that a text which holds `{out}` stays as it is."""
        values = {**self._options, **values}
        arguments: list[str] = []
        for template in self.arguments:
            argument = _PLACEHOLDER.sub(lambda match: values[match[1]], template)
            first = _PLACEHOLDER.match(template)
            begins_with_text = first is not None and first[1] in _FROM_THE_LIST
            if begins_with_text and _LOOKS_LIKE_A_FLAG.match(argument) and "--" not in self.arguments[: len(arguments)]:
                argument = f" {argument}"  # The program would take the text for one of its own options.
            arguments.append(argument)
        return arguments

    def _require_known_placeholders(self, flag: str, known: Collection[str]) -> None:
        if unknown := sorted(self.placeholders - {*known, *self._options}):
            every = ", ".join(f"{{{name}}}" for name in known)
            raise BadInput(f"{flag} has no placeholder {{{unknown[0]}}}. It has {every}, and one for each --option.")
        for key in self._options:
            if key in known:
                raise BadInput(f"--option {key}: {{{key}}} is filled in for each call. Give the option another name.")
            if key not in self.placeholders:
                raise BadInput(f"--option {key} would be recorded and never used. Put {{{key}}} in {flag}.")
        if "out" not in self.placeholders:
            raise BadInput(f"{flag} needs {{out}}, which says where to write the audio.")

    def _require_a_program(self, flag: str, written: str) -> None:
        if shutil.which(self.arguments[0]) is None:
            raise BadInput(f"{flag}: {self.arguments[0]} is not a program that can be run. Check its path.")
        for argument in _QUOTED.sub("quoted", written).split():
            if argument in _SHELL_OPERATORS:
                raise BadInput(f"{flag} is not run by a shell, so {argument} would do nothing. Put it in a script.")

    def _refuse_texts_in_code(self, flag: str) -> None:
        """After `sh -c` or `python -c`, a text would be run."""
        follows_interpreter = False
        previous = ""
        for argument in self.arguments:
            is_code = follows_interpreter and _CODE_FLAG.fullmatch(previous)
            if is_code and set(_PLACEHOLDER.findall(argument)) & set(_FROM_THE_LIST):
                raise BadInput(
                    f"{flag} puts a placeholder inside the code after {previous}, where the list's text would be run. "
                    'Pass it as a further argument: sh -c \'my-tts "$1" > "$2"\' sh {text} {out}'
                )
            if _INTERPRETER.fullmatch(Path(argument).name):
                follows_interpreter = True
            elif is_code or argument.endswith((".py", ".sh", ".pl", ".rb", ".js")) or previous == "-m":
                follows_interpreter = False
            previous = argument
