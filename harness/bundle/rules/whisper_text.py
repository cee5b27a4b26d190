"""openai-whisper's own text normalisers, without the rest of that package, which imports torch."""

import re
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module, machinery, metadata, util

from harness.errors import BadInput

_OVERLONG_NUMBER = re.compile(r"(?<!\d)\d{4001}")  # Python refuses to convert one of over 4,300 digits.


@cache
def _normaliser(name: str) -> Callable[[str], str]:
    # An empty package over the same folder: its subpackage imports, and Whisper's own __init__ never runs.
    alias = machinery.ModuleSpec("_whisper_text", None, is_package=True)
    alias.submodule_search_locations = [str(metadata.distribution("openai-whisper").locate_file("whisper"))]
    sys.modules.setdefault(alias.name, util.module_from_spec(alias))
    normaliser: Callable[[str], str] = getattr(import_module(f"{alias.name}.normalizers"), f"{name}TextNormalizer")()
    return normaliser


def whisper_normalised(name: str, text: str) -> str:
    """`name` is English or Basic."""
    if name == "English" and _OVERLONG_NUMBER.search(text.replace(",", "")):
        raise BadInput("Whisper's English text rules cannot read a number of over 4,000 digits. Shorten that text.")
    return _normaliser(name)(text)
