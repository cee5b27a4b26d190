"""Which files of a transformers model are used, and which adapter runs it."""

import json
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

from harness.errors import BadInput

CONFIG = "config.json"
WHOLE_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
"""Safest first. Each may instead come in shards, which a file of the same name and `INDEX_SUFFIX` lists."""

INDEX_SUFFIX = ".index.json"
PLAIN_FILE_NAME = re.compile(r"\w[\w.-]{0,127}", re.ASCII)

_FEATURE_FILES = ("preprocessor_config.json", "processor_config.json")
_TOKENIZER_FILES = ("tokenizer.json", "vocab.json", "vocab.txt", "tekken.json")
_SENTENCEPIECE_SUFFIX = ".model"
_OTHER_SIDE_FILES = (
    "added_tokens.json",
    "chat_template.jinja",
    "chat_template.json",
    "generation_config.json",
    "merges.txt",
    "normalizer.json",
    "special_tokens_map.json",
    "tokenizer_config.json",
)
_ARCHITECTURES = {
    "WhisperForConditionalGeneration": "whisper",
    "ForCTC": "hf-ctc",
    "ForXVector": "hf-xvector",
    "ForConditionalGeneration": "hf-seq2seq",
    "ForSpeechToText": "hf-seq2seq",
    "SpeechEncoderDecoderModel": "hf-seq2seq",
    "SeamlessM4TModel": "hf-seq2seq",
    "SeamlessM4Tv2Model": "hf-seq2seq",
}
"""By the ending of the model's class. The first that fits counts."""


class Layout(NamedTuple):
    architecture: str
    weights: list[str]
    side_files: list[str]  # Settings and vocabularies. Never code, and nothing that only training reads.


def layout_of(model: str, names: Collection[str], local_copy: Callable[[str], Path]) -> Layout:
    """`names` are the files at the top of the folder or repository. `model` is its name in messages."""
    if CONFIG not in names:
        advice = " It is a PEFT adapter; merge it into its base model first." if "adapter_config.json" in names else ""
        raise BadInput(f"{model} has no {CONFIG}, so it is not a model that transformers can load.{advice}")
    architecture = _architecture(model, read_settings(local_copy(CONFIG)))
    known = (CONFIG, *_FEATURE_FILES, *_TOKENIZER_FILES, *_OTHER_SIDE_FILES)
    side_files = [name for name in names if name in known or _is_sentencepiece(name)]
    if architecture != "whisper" and not any(name in names for name in _FEATURE_FILES):
        raise BadInput(f"{model} has no {_FEATURE_FILES[0]}. Save the model's feature extractor or processor with it.")
    if architecture != "hf-xvector" and not any(name in _TOKENIZER_FILES or _is_sentencepiece(name) for name in names):
        raise BadInput(f"{model} has no tokenizer. Save the model's tokenizer or processor with it.")
    for whole in WHOLE_WEIGHTS:
        if whole in names:
            return Layout(architecture, [whole], sorted(side_files))
        if (index := whole + INDEX_SUFFIX) in names:
            return Layout(architecture, shards_in(local_copy(index), names), sorted([*side_files, index]))
    raise BadInput(f"{model} has no weights in {' or '.join(WHOLE_WEIGHTS)}, whole or in shards.")


def shards_in(index: Path, names: Collection[str]) -> list[str]:
    weight_map = read_settings(index).get("weight_map")
    if not isinstance(weight_map, dict) or not weight_map:
        raise BadInput(f"{index}: it lists no shards.")
    shards = sorted({str(name) for name in weight_map.values()})
    suffix = Path(index.name.removesuffix(INDEX_SUFFIX)).suffix
    for name in shards:
        if name not in names or not PLAIN_FILE_NAME.fullmatch(name) or not name.endswith(suffix):
            raise BadInput(f"{index}: it lists {name}, which is not among the model's {suffix} files.")
    return shards


def read_settings(path: Path) -> dict[str, Any]:
    try:
        settings = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        settings = None
    if not isinstance(settings, dict):
        raise BadInput(f"{path}: not a model's JSON settings. Check what was given to --model.")
    return settings


def _is_sentencepiece(name: str) -> bool:
    return name.endswith(_SENTENCEPIECE_SUFFIX) and PLAIN_FILE_NAME.fullmatch(name) is not None


def _architecture(model: str, config: dict[str, Any]) -> str:
    classes = config.get("architectures")
    model_class = str(classes[0]) if isinstance(classes, list) and classes else "model of no stated class"
    if "auto_map" in config and not _is_in_transformers(model_class):
        raise BadInput(f"{model} needs code from its own repository, which is never run. Use it through a --plugin.")
    if config.get("quantization_config"):
        raise BadInput(f"{model} is quantised, and scoring is in fp32. Give the model that it was made from.")
    for ending, architecture in _ARCHITECTURES.items():
        if model_class.endswith(ending):
            return architecture
    raise BadInput(
        f"{model} is a {model_class}. hf: takes a CTC or sequence-to-sequence recogniser, or an x-vector speaker model."
    )


def _is_in_transformers(model_class: str) -> bool:
    import transformers

    return model_class in dir(transformers)
