"""openai-whisper's text normalisers, without the rest of that package, which imports torch."""

import importlib
import re
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import cast

_ALIAS = "_whisper_text"


@cache
def _normalisers() -> ModuleType:
    # An empty package over the same folder: its subpackage imports, and Whisper's own __init__ never runs.
    whisper, alias = find_spec("whisper"), ModuleSpec(_ALIAS, None, is_package=True)
    alias.submodule_search_locations = whisper.submodule_search_locations if whisper else []
    sys.modules.setdefault(_ALIAS, module_from_spec(alias))
    return importlib.import_module(f"{_ALIAS}.normalizers")


@cache
def _english() -> Callable[[str], str]:
    """Its fifty replacements run only on a text that one of them matches, which gives the same text sooner."""
    normaliser = _normalisers().EnglishTextNormalizer()
    steps = [(re.compile(pattern), replacement) for pattern, replacement in normaliser.replacers.items()]
    any_step = re.compile("|".join(normaliser.replacers))

    def replace(whole: re.Match[str]) -> str:
        text = whole[0]
        for pattern, replacement in steps if any_step.search(text) else ():
            text = pattern.sub(replacement, text)
        return text

    normaliser.replacers = {r"(?s).+": replace}
    return cast(Callable[[str], str], normaliser)


@lru_cache(maxsize=2**15)
def whisper_english(text: str) -> str:
    return _english()(text)


def whisper_basic(text: str) -> str:
    return str(_normalisers().BasicTextNormalizer()(text))
