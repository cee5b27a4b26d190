"""Whether a recogniser knows a language, as far as its small files tell."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from harness.bundle.rules.tables import ALL_SCRIPTS, LANGUAGES
from harness.models.store.transformers_layout import read_settings
from harness.models.whisper.languages import whisper_language

_PARAFORMER_LANGUAGES = ("zh", "en")


def knows_language(architecture: str, files: Mapping[str, Path], language: str) -> bool:
    """True where the files do not tell."""

    def settings(name: str) -> dict[str, Any]:
        return read_settings(files[name]) if name in files else {}

    if architecture == "whisper":
        return whisper_language(settings("config.json"), settings("generation_config.json"), language) is not None
    if architecture == "paraformer":
        return language in _PARAFORMER_LANGUAGES
    if architecture == "hf-ctc":
        return _can_spell(settings("vocab.json"), settings("tokenizer_config.json"), language)
    if targets := settings("generation_config.json").get("text_decoder_lang_to_code_id"):
        return models_name_for(language, targets) is not None
    return True


def models_name_for(language: str, names: Mapping[str, object]) -> str | None:
    """Among names that a model gives its languages, such as `nep` or `npi` for `ne`."""
    return next((name for name in (language, *LANGUAGES[language].names) if name in names), None)


def _can_spell(vocabulary: Mapping[str, Any], tokenizer: Mapping[str, Any], language: str) -> bool:
    has_one_for_each_language = any(isinstance(entry, dict) for entry in vocabulary.values())
    if has_one_for_each_language:  # As in MMS. The main weights are those of one language.
        return models_name_for(language, {str(tokenizer.get("target_lang")): True}) is not None
    letters = " ".join(token for token in vocabulary if not token.startswith(("<", "[")))
    scripts = LANGUAGES[language].scripts
    return not (letters and scripts) or any(re.search(ALL_SCRIPTS[script], letters) for script in scripts)
