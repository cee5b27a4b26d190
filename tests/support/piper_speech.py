"""Piper, a real synthesiser, as a function for `generate`. It is under the GPL, so only tests and benchmarks use it."""

import os
from functools import cache

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


@cache
def voice_path():
    from huggingface_hub import hf_hub_download

    hf_hub_download("rhasspy/piper-voices", f"{VOICE}.json")
    return hf_hub_download("rhasspy/piper-voices", VOICE)


def _load():
    import json

    import onnxruntime
    from piper import PiperConfig, PiperVoice

    one_thread = onnxruntime.SessionOptions()
    one_thread.intra_op_num_threads = 1
    model = onnxruntime.InferenceSession(voice_path(), one_thread, providers=["CPUExecutionProvider"])
    with open(f"{voice_path()}.json", encoding="utf-8") as config:  # noqa: PTH123
        return PiperVoice(model, PiperConfig.from_dict(json.load(config)))


_loaded_once = cache(_load)


def _spoken(voice, request):
    import numpy as np
    from piper import SynthesisConfig

    chunks = list(voice.synthesize(request.text, SynthesisConfig(**request.options)))
    return np.concatenate([chunk.audio_int16_array for chunk in chunks]), chunks[0].sample_rate


def speak(request):
    """Quick, and deaf to the seed."""
    return _spoken(_loaded_once(), request)


def speak_seeded(request):
    """The seed counts only if it is set before the voice loads."""
    import onnxruntime

    onnxruntime.set_seed(request.seed)
    return _spoken(_load(), request)
