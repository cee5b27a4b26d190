"""The languages that a Whisper model has a token for. This module imports no torch."""

from collections.abc import Mapping
from typing import Any

from harness.bundle.names import language_code

ENGLISH_ONLY_VOCABULARY, FIRST_VOCABULARY, VOCABULARY_WITH_CANTONESE = 51_864, 51_865, 51_866

_FIRST_LANGUAGES = """
    af am ar as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa fi fo fr gl gu ha haw he hi hr ht hu hy id is
    it ja jw ka kk km kn ko la lb ln lo lt lv mg mi mk ml mn mr ms mt my ne nl nn no oc pa pl ps pt ro ru sa sd si sk
    sl sn so sq sr su sv sw ta te tg th tk tl tr tt uk ur uz vi yi yo zh
"""
_WHISPERS_CODES = {"jv": "jw"}


def is_english_only(config: Mapping[str, Any], generation: Mapping[str, Any]) -> bool:
    return generation.get("is_multilingual") is False or config.get("vocab_size") == ENGLISH_ONLY_VOCABULARY


def whisper_language(config: Mapping[str, Any], generation: Mapping[str, Any], language: str) -> str | None:
    """Whisper's code for the token to force, or None if the model does not know the language.

    A fine-tune for a language that has no token is trained under another's, which its settings name.
    """
    if is_english_only(config, generation):
        return language if language == "en" else None
    if generation.get("lang_to_id"):
        known = [token.strip("<|>") for token in generation["lang_to_id"]]
    elif config.get("vocab_size") == FIRST_VOCABULARY:
        known = _FIRST_LANGUAGES.split()
    else:
        known = [*_FIRST_LANGUAGES.split(), "yue"]
    trained_under = language_code(str(generation.get("language") or "").strip("<|>"))
    codes = (_WHISPERS_CODES.get(code, code) for code in (language, trained_under))
    return next((code for code in codes if code in known), None)
