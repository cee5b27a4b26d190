"""Lets transformers load a model from the hashed files alone, with no code and no connection."""

import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from huggingface_hub import constants
from transformers.utils import logging

from harness.errors import BadInput, HarnessError, listing
from harness.models.causes import first_line
from harness.models.checkpoints import MASK_VECTOR
from harness.models.devices import is_out_of_memory
from harness.models.store.transformers_layout import CONFIG, read_settings

LOCAL_AND_NO_CODE = {"local_files_only": True, "trust_remote_code": False}

_REWRITTEN = (CONFIG, "generation_config.json")


@contextmanager
def only_these_files(files: Mapping[str, Path]) -> Iterator[Path]:
    """A folder for `from_pretrained`, which would otherwise also read whatever else lies beside them."""
    verbosity, showed_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        with tempfile.TemporaryDirectory() as folder, patch.object(constants, "HF_HUB_OFFLINE", True):
            for name, path in files.items():
                if name in _REWRITTEN:
                    Path(folder, name).write_text(json.dumps(_without_redirections(read_settings(path))))
                else:
                    Path(folder, name).symlink_to(path)
            with as_bad_input(files, "cannot be loaded"):
                yield Path(folder)
    finally:
        logging.set_verbosity(verbosity)
        if showed_bars:
            logging.enable_progress_bar()


def _without_redirections(settings: Any) -> Any:
    """A setting such as `attn_implementation` can name a repository of kernels, which transformers would run."""
    if not isinstance(settings, dict):
        return settings
    return {
        key: _without_redirections(value)
        for key, value in settings.items()
        if "_implementation" not in key and key not in ("auto_map", "transformers_weights", "quantization_config")
    }


@contextmanager
def as_bad_input(files: Mapping[str, Path], what_went_wrong: str) -> Iterator[None]:
    """For transformers' work on a model that the user chose, which can fail with an error of any type."""
    try:
        yield
    except (HarnessError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, RuntimeError) and is_out_of_memory(error):
            raise
        cause = "its pickle holds more than tensors" if "Weights only load" in str(error) else first_line(error)
        raise BadInput(f"The model in {files[CONFIG].parent} {what_went_wrong}: {cause}") from None


def load_network(auto_class: Any, folder: Path, files: Mapping[str, Path]) -> Any:
    """In fp32, with no layer left at its random values."""
    network, report = auto_class.from_pretrained(
        folder,
        dtype=torch.float32,
        weights_only=True,
        ignore_mismatched_sizes=True,  # So that they are reported below.
        output_loading_info=True,
        **LOCAL_AND_NO_CODE,
    )
    faults = [f"{name}: missing" for name in sorted(report["missing_keys"]) if MASK_VECTOR not in name]
    faults += [f"{name}: of another shape" for name, *_ in sorted(report["mismatched_keys"])]
    if faults:
        raise BadInput(f"The weights in {files[CONFIG].parent} do not fit its {CONFIG}:{listing(faults, 10)}")
    return network.eval().requires_grad_(False)
