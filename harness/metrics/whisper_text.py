"""openai-whisper's text normalisers, without the rest of that package, which imports torch."""

import importlib
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec

_ALIAS = "_whisper_text"


@cache
def _normaliser(name: str) -> Callable[[str], str]:
    # An empty package over the same folder: its subpackage imports, and Whisper's own __init__ never runs.
    whisper, alias = find_spec("whisper"), ModuleSpec(_ALIAS, None, is_package=True)
    alias.submodule_search_locations = whisper.submodule_search_locations if whisper else []
    sys.modules.setdefault(_ALIAS, module_from_spec(alias))
    normaliser: Callable[[str], str] = getattr(importlib.import_module(f"{_ALIAS}.normalizers"), name)()
    return normaliser


@lru_cache(maxsize=2**15)
def whisper_english(text: str) -> str:
    return _normaliser("EnglishTextNormalizer")(text)


def whisper_basic(text: str) -> str:
    return _normaliser("BasicTextNormalizer")(text)
