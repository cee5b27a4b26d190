"""Reads a Whisper model's files, in each of the forms in which fine-tunes are published."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from harness.errors import BadInput
from harness.models.checkpoints import State, read_pickled, read_safetensors
from harness.models.store.transformers_layout import CONFIG, INDEX_SUFFIX, WHOLE_WEIGHTS, read_settings, shards_in
from harness.models.whisper.languages import whisper_language

_FRAMES_IN_30_SECONDS = 1500


@dataclass(frozen=True)
class WhisperSettings:
    config: dict[str, Any]
    generation: dict[str, Any]  # Older models keep these settings in the config.

    @classmethod
    def read(cls, files: Mapping[str, Path]) -> "WhisperSettings":
        config = read_settings(files[CONFIG])
        if config.get("max_source_positions", _FRAMES_IN_30_SECONDS) != _FRAMES_IN_30_SECONDS:
            raise BadInput(f"{files[CONFIG]}: only a Whisper model with the usual window of 30 s can be used.")
        has_own_file = "generation_config.json" in files
        return cls(config, read_settings(files["generation_config.json"]) if has_own_file else config)

    def code_of(self, language: str) -> str:
        return whisper_language(self.config, self.generation, language) or language


def read_weights(files: Mapping[str, Path]) -> tuple[State, Path]:
    """With the file to name in an error."""
    name = next(name for whole in WHOLE_WEIGHTS for name in (whole, whole + INDEX_SUFFIX) if name in files)
    state: State = {}
    for part in shards_in(files[name], files) if name.endswith(INDEX_SUFFIX) else [name]:
        state |= read_safetensors(files[part]) if part.endswith(".safetensors") else read_pickled(files[part])
    return state, files[name]


def read_tokenizer(files: Mapping[str, Path]) -> Tokenizer:
    if path := files.get("tokenizer.json"):
        try:
            return Tokenizer.from_file(str(path))
        except Exception as error:  # The library raises nothing narrower.
            raise BadInput(f"{path}: not a tokenizer ({error}). Check what was given to --model.") from None
    from transformers import WhisperTokenizer

    from harness.models.transformers_loading import LOCAL_AND_NO_CODE, only_these_files

    with only_these_files(files) as folder:
        tokenizer: Tokenizer = WhisperTokenizer.from_pretrained(folder, **LOCAL_AND_NO_CODE).backend_tokenizer
    return tokenizer
