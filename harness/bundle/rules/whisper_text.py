"""openai-whisper's own text normalisers, without the rest of that package, which imports torch."""

import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module, machinery, metadata, util


@cache
def whisper_normaliser(name: str) -> Callable[[str], str]:
    # An empty package over the same folder: its subpackage imports, and Whisper's own __init__ never runs.
    alias = machinery.ModuleSpec("_whisper_text", None, is_package=True)
    alias.submodule_search_locations = [str(metadata.distribution("openai-whisper").locate_file("whisper"))]
    sys.modules.setdefault(alias.name, util.module_from_spec(alias))
    normaliser: Callable[[str], str] = getattr(import_module(f"{alias.name}.normalizers"), f"{name}TextNormalizer")()
    return normaliser
