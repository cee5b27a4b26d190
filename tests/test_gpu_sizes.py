"""The GPU's branches at the official models' sizes, with no GPU. This shows placement and bytes, not values."""

import json

import pytest
import torch

from benchmarks.full_size import LARGE
from harness.models.networks import wavlm_ecapa
from harness.models.store.choices import ModelChoice, provide_models
from harness.models.store.model_store import ModelStore
from harness.models.whisper import greedy as whisper
from harness.models.whisper.slots import Slots
from tests.support.pretend_gpu import pretend_gpu

ROOM = 11e9  # Of 12 GB; CUDA itself takes some.

pytestmark = pytest.mark.skipif(not torch.version.cuda, reason="needs a build of torch with CUDA")


@pytest.mark.parametrize(("half", "weights"), [(False, 6.4e9), (True, 3.35e9)])
def test_large_whisper_fills_a_12_gb_card_without_overfilling_it(monkeypatch, tmp_path, half, weights):
    files = dict(provide_models({"asr": ModelChoice("whisper-tiny")}, ModelStore())["asr"].paths)
    config = json.loads(files["config.json"].read_bytes()) | LARGE
    del config["num_hidden_layers"]  # It would override the encoder's.
    files["config.json"] = tmp_path / "config.json"
    files["config.json"].write_text(json.dumps(config))
    monkeypatch.setattr(whisper, "read_safetensors", lambda path: {})
    monkeypatch.setattr(whisper, "load_strictly", lambda *arguments: None)
    with pretend_gpu(monkeypatch, ROOM) as held:
        adapter = whisper.Whisper(files, "cuda", half)
        assert held.now == pytest.approx(weights, rel=0.02)
        count = adapter.scheduler(1.0).capacity(30)
        with adapter.exact():
            slots = Slots(adapter.decoder, count)
            adapter.begin([whisper.Speech(torch.zeros(16000), "en", False)] * 9, slots)
            slots._choose(count, 448)
    assert count >= 16
    assert 0.7 * ROOM < held.peak < ROOM


def test_large_wavlm_fits_a_12_gb_card_from_the_shortest_clips_to_the_longest(monkeypatch):
    class Embedded(Exception):
        """Ends the call before it asks for values."""

    def stop(head, inputs, embeddings):
        raise Embedded(embeddings.device.type, len(embeddings))

    monkeypatch.setattr(wavlm_ecapa, "read_pickled", lambda *arguments: {})
    monkeypatch.setattr(wavlm_ecapa, "load_wav2vec_family", lambda *arguments: None)
    with pretend_gpu(monkeypatch, ROOM) as held:
        adapter = wavlm_ecapa.WavLMEcapa({"weights": None}, "cuda", half=False)
        adapter.head.register_forward_hook(stop)
        for seconds in (1, 30, 300):
            count = adapter.batch_size(seconds)
            with pytest.raises(Embedded, match=f"'cuda', {count}"):
                adapter.infer([torch.zeros(16000 * seconds)] * count)
    assert 0.3 * ROOM < held.peak < ROOM
