"""openai-whisper's text normalisers, without the rest of that package, which imports torch."""

import importlib
import re
import sys
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache, partial
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Literal, cast

Change = Callable[[str], str]

_ALIAS = "_whisper_text"
_WORD, _DIGIT = re.compile(r"\w+"), re.compile(r"\d")


@cache
def _normalisers() -> ModuleType:
    # An empty package over the same folder: its subpackage imports, and Whisper's own __init__ never runs.
    whisper, alias = find_spec("whisper"), ModuleSpec(_ALIAS, None, is_package=True)
    alias.submodule_search_locations = whisper.submodule_search_locations if whisper else []
    sys.modules.setdefault(_ALIAS, module_from_spec(alias))
    return importlib.import_module(f"{_ALIAS}.normalizers")


class _ByCharacter(dict[int, str]):
    """A table for `str.translate`, filled in by asking the original about each character once."""

    def __init__(self, change: Change) -> None:
        self._change = change

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, self._change(chr(code)))


def _tabled(change: Callable[..., str], form: Literal["NFKC", "NFKD"]) -> Callable[..., str]:
    """For a `change` that brings a text to this form and then treats each character alone."""
    table = cache(lambda **options: _ByCharacter(partial(change, **options)))
    return lambda text, **options: unicodedata.normalize(form, text).translate(table(**options))


@cache
def _english() -> Change:
    """Whisper's own steps, each run only on a text that it could change, which gives the same text sooner."""
    english = _normalisers().english
    english.remove_symbols_and_diacritics = _tabled(english.remove_symbols_and_diacritics, "NFKD")
    normaliser = english.EnglishTextNormalizer()
    steps = [(re.compile(pattern), replacement) for pattern, replacement in normaliser.replacers.items()]
    whole_words = (pattern.removeprefix(r"\b") for pattern in normaliser.replacers if "'" not in pattern)
    any_step = re.compile(rf"'|\b(?:{'|'.join(whole_words)})")
    spell_numbers = normaliser.standardize_numbers
    number_words = spell_numbers.words - {"and"} | {"half"}

    def replace(whole: re.Match[str]) -> str:
        text = whole[0]
        for pattern, replacement in steps if any_step.search(text) else ():
            text = pattern.sub(replacement, text)
        return text

    def numbers(text: str) -> str:
        return text if number_words.isdisjoint(_WORD.findall(text)) and not _DIGIT.search(text) else spell_numbers(text)

    normaliser.replacers, normaliser.standardize_numbers = {r"(?s).+": replace}, numbers
    return cast(Change, normaliser)


@cache
def _basic() -> Change:
    normaliser = _normalisers().BasicTextNormalizer()
    normaliser.clean = _tabled(normaliser.clean, "NFKC")
    return cast(Change, normaliser)


@lru_cache(maxsize=2**15)
def whisper_english(text: str) -> str:
    return _english()(text)


def whisper_basic(text: str) -> str:
    return _basic()(text)
