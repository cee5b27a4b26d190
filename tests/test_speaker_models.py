import subprocess
import sys

import numpy as np
import pytest
import soundfile
import torch
import torchaudio

from harness import api
from harness.models.resampling import resampled_without_table
from harness.models.store.choices import ModelChoice, provide_models
from harness.models.store.model_store import ModelStore
from tests.support import seeded
from tests.support.paths import KNOWN, SAMPLE, known
from tests.support.split import DEVICE, split_products_anywhere


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    path = tmp_path_factory.mktemp("speaker") / "seeded.pth"
    subprocess.run([sys.executable, KNOWN / "speaker" / "seeded_checkpoint.py", path], check=True)
    yield path
    path.unlink()


def test_sim_known_answers(checkpoint):
    model = [f"speaker=wavlm-large-sv@{checkpoint}"]
    bundle = api.score(SAMPLE / "meta.lst", SAMPLE / "generated", language="en", metrics=["sim"], model=model)
    assert {row.id: row.scores["sim"] for row in bundle.rows} == pytest.approx(known("speaker/sim.json"), abs=1e-4)
    assert not bundle.results.comparable
    assert "speaker:wavlm-large-sv@own-" in bundle.results.fingerprint
    assert str(checkpoint.parent).encode() not in b"".join(bundle.files.values())


@pytest.mark.slow
def test_embeddings_match_known_answers_in_padded_batches(checkpoint):
    from harness.models.networks.wavlm_ecapa import WavLMEcapa

    adapter, expected = WavLMEcapa({"weights": checkpoint}, "cpu"), known("speaker/embeddings.json")
    short = [name for name in expected if "over-30s" not in name]
    for names in (short[:6], short[6:], ["generated/over-30s.wav"]):
        batch = [adapter.prepare((SAMPLE / name).read_bytes(), {"channel": "mean"}) for name in names]
        for name, output in zip(names, adapter.infer(batch), strict=True):
            assert np.linalg.norm(output["embedding"] - expected[name]) < 1e-3 * np.linalg.norm(expected[name]), name


@pytest.mark.slow
def test_split_products_move_no_sim_by_a_hundred_thousandth(checkpoint):
    from harness.models.networks.wavlm_ecapa import WavLMEcapa

    pytest.importorskip("triton")
    with split_products_anywhere():
        adapter = WavLMEcapa(files := {"weights": checkpoint}, DEVICE)
        paths = [SAMPLE / name for name in ("generated/plain.wav", "generated/narrowband.wav", "prompts/john.wav")]
        batch = [
            adapter.prepare(path.read_bytes(), {"channel": "mean"})[: 24_000 + 999 * at]
            for at, path in enumerate(paths)
        ]

        def similarities():
            embeddings = np.stack([output["embedding"] for output in adapter.infer(batch)])
            embeddings /= np.linalg.norm(embeddings, axis=1, keepdims=True)
            return embeddings @ embeddings.T

        plain = similarities()
        assert (adapter.use_split_products(files), adapter.arithmetic) == (None, "split-fp16")
        assert 0 < np.abs(similarities() - plain).max() < 1e-5


def test_a_checkpoint_that_lacks_a_tensor_or_holds_code_is_refused(cli, data, tmp_path):
    marker = tmp_path / "ran"

    class Code:
        def __reduce__(self):
            return marker.touch, ()

    def attempt(content):
        torch.save(content, tmp_path / "wrong.pth")
        model = f"speaker=wavlm-large-sv@{tmp_path / 'wrong.pth'}"
        return cli(
            "run", data / "paper.yaml", "--metrics", "sim", "--model", model, "--out", tmp_path / "b", code=2
        ).err

    assert "missing" in attempt({"model": {"feature_weight": torch.zeros(25)}})
    assert "wrong.pth: not a torch checkpoint of plain tensors" in attempt({"model": Code()})
    assert not marker.exists()
    assert not (tmp_path / "b").exists()


@pytest.mark.parametrize("length", [9_000, 25_600, 31_500, 31_520, 37_920, 46_254])
def test_ge2e_follows_its_definition_with_librosas_mel(length):
    import librosa

    from harness.models.networks.ge2e import Ge2e
    from tests.support.wav import encode

    paths = provide_models({"speaker": ModelChoice("ge2e")}, ModelStore())["speaker"].paths
    samples = soundfile.read(SAMPLE / "generated" / "curly.wav", dtype="float32")[0][:length]
    starts = [start for start in range(0, length // 160, 77) if start == 0 or length - start * 160 >= 0.75 * 25_600]
    mel = librosa.feature.melspectrogram(
        y=np.pad(samples, (0, 25_600)), sr=16000, n_fft=400, hop_length=160, n_mels=40
    ).T
    state = torch.load(paths["pretrained.pt"], map_location="cpu")["model_state"]
    lstm = torch.nn.LSTM(40, 256, 3, batch_first=True)
    lstm.load_state_dict({name[5:]: tensor for name, tensor in state.items() if name.startswith("lstm.")})
    last = lstm(torch.tensor(np.array([mel[start : start + 160] for start in starts])))[1][0][-1]
    parts = (last @ state["linear.weight"].T + state["linear.bias"]).relu().detach().numpy()
    expected = (parts / np.linalg.norm(parts, axis=1, keepdims=True)).mean(axis=0)
    adapter = Ge2e(paths, "cpu")
    (output,) = adapter.infer([adapter.prepare(encode(samples, 16000), {"channel": "mean"})])
    assert output["embedding"] == pytest.approx(expected / np.linalg.norm(expected), abs=1e-4)


def test_ge2e_tells_voices_apart(scored):
    sims = {row.id: row.scores["sim"] for row in scored.bundle.rows}
    assert sims["other-voice"] + 0.1 < min(sims["plain"], sims["number"], sims["hyphen"])


def test_xvector_gives_transformers_cosine(tmp_path):
    network = seeded.wavlm_xvector(tmp_path / "model")
    clip = soundfile.read(SAMPLE / "generated" / "curly.wav", dtype="float32")[0]
    pair = (clip, clip[::-1][:20_000].copy())
    with torch.no_grad():
        expected = torch.cosine_similarity(*(network(torch.tensor(each)[None]).embeddings for each in pair)).item()
    with api.Evaluator(
        "librispeech-edit", metrics=["sim"], model=[f"speaker=wavlm-base-plus-sv@{tmp_path / 'model'}"]
    ) as scorer:
        samples = [
            api.Sample((audio, 16000), "text", "en", source=(pair[1], 16000))
            for audio in (clip, clip[:5200], clip[:5199])
        ]
        rows = scorer.score_arrays(samples).rows
    assert abs(expected) < 0.999
    assert rows[0].scores["sim"] == pytest.approx(expected, abs=1e-5)
    assert "sim" in rows[1].scores
    assert rows[2].excluded["sim"].reason == "too-short-audio"


@pytest.mark.parametrize("rate", [8000, 11_025, 44_100, 96_000])
def test_the_resampler_for_awkward_rates_is_torchaudios_filter(rate):
    samples = torch.tensor(soundfile.read(SAMPLE / "generated" / "plain.wav", dtype="float32")[0][:50_001])
    expected = torchaudio.transforms.Resample(rate, 16_000)(samples)
    assert resampled_without_table(samples, rate).numpy() == pytest.approx(expected.numpy(), abs=1e-5)
