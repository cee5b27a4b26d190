import shutil

import numpy as np
import pytest
import soundfile
import torch
import yaml

from harness import api
from harness.bundle.pins import all_pins
from harness.bundle.rules.chinese import simplified
from harness.files import sha256_file
from harness.models.networks.paraformer import Paraformer
from harness.models.torch_adapter import seed_of
from tests.support import seeded
from tests.support.paths import SAMPLE, shared
from tests.support.traces import traces_of

PINS = {"Paraformer": "paraformer-zh", "SeacoParaformer": "seaco-paraformer-zh"}


@pytest.fixture(scope="module", params=PINS)
def model(request, tmp_path_factory):
    folder = seeded.paraformer(tmp_path_factory.mktemp("paraformer") / "model", request.param)
    return folder, f"asr-zh={PINS[request.param]}@{folder}"


def transcripts(model, clips):
    with api.Evaluator(metrics=["wer"], model=[model]) as scorer:
        rows = scorer.score_arrays([api.Sample((clip, 16000), "今天早上", "zh") for clip in clips]).rows
    return [row.transcript for row in rows]


def varied_clips(count):
    """Of many lengths, down to one frame, so that a batch is mostly padding for some."""
    paths = [path for path in sorted((SAMPLE / "generated").glob("*.wav")) if soundfile.info(path).duration < 9]
    lengths = [400, 1500, *np.random.default_rng(0).integers(4000, 60_000, count - 2)]
    return [soundfile.read(paths[at % len(paths)], dtype="float32")[0][-length:] for at, length in enumerate(lengths)]


def heard_by_funasr(folder, clips, seed_of=seed_of):
    """A clip at a time, from a folder that it loads itself."""
    from funasr import AutoModel

    theirs, heard = AutoModel(model=str(folder), disable_update=True, device="cpu", ncpu=torch.get_num_threads()), []
    for clip in clips:
        torch.manual_seed(seed_of(torch.from_numpy(clip)))
        results = theirs.generate(input=clip, batch_size_s=300)
        heard.append(results[0]["text"] if results else "")
    return heard


def test_a_batch_hears_what_funasr_hears_in_each_clip_alone(model):
    expected = heard_by_funasr(model[0], clips := varied_clips(30))
    assert len(set(expected)) > 20
    assert list(map(simplified, expected)) != expected
    assert transcripts(model[1], clips) == list(map(simplified, expected))


def test_clips_with_no_token_have_empty_transcripts_alone_and_among_others(model, tmp_path):
    folder = shutil.copytree(model[0], tmp_path / "model")
    state = torch.load(folder / "model.pt")
    state["predictor.cif_output.bias"] -= 2.5
    torch.save(state, folder / "model.pt")
    expected, option = heard_by_funasr(folder, clips := varied_clips(6)), f"{model[1].partition('@')[0]}@{folder}"
    assert expected[:2] == ["", ""] and all(expected[2:4])
    assert transcripts(option, clips) == list(map(simplified, expected))
    assert transcripts(option, clips[:2]) == ["", ""]


def test_dither_is_seeded_by_the_clip_not_by_the_order(model):
    quiet = [np.random.default_rng(seed).normal(0, 1e-7, 48_000) for seed in range(3)]  # The dither drowns these.
    forward = transcripts(model[1], quiet)
    assert len(set(forward)) == 3
    assert transcripts(model[1], quiet[::-1]) == forward[::-1]


def test_the_callers_precision_does_not_reach_the_features_in_the_reading_threads(model, monkeypatch):
    features, seen = Paraformer._features, set()

    def watched(self, samples):
        seen.add(torch.backends.mkldnn.matmul.fp32_precision)
        return features(self, samples)

    monkeypatch.setattr(Paraformer, "_features", watched)
    torch.set_float32_matmul_precision("medium")
    try:
        transcripts(model[1], varied_clips(4))
        assert (seen, torch.backends.mkldnn.matmul.fp32_precision) == ({"ieee"}, "bf16")
    finally:
        torch.set_float32_matmul_precision("highest")


def test_a_missing_tensor_is_refused(model, tmp_path):
    folder = shutil.copytree(model[0], tmp_path / "model")
    state = torch.load(folder / "model.pt")
    del state["decoder.output_layer.weight"]
    torch.save(state, folder / "model.pt")
    with pytest.raises(api.BadInput, match=r"decoder\.output_layer\.weight: missing"):
        transcripts(f"{model[1].partition('@')[0]}@{folder}", [np.ones(16000)])


def test_a_run_in_both_languages_needs_no_network_and_leaves_no_trace(scored, data, tmp_path):
    folder = seeded.paraformer(tmp_path / "model", "SeacoParaformer")
    (data / "list.csv").write_text(
        "id,text,language,prompt\nplain,今天,zh,prompts/lj.wav\ncurly,Salt,en,prompts/lj.wav\n", "utf-8"
    )
    options = ["--models", "small", "--model", f"asr-zh=seaco-paraformer-zh@{folder}", "--no-cache"]
    command = ["score", data / "list.csv", data / "generated", *options, "--out", tmp_path / "b"]
    traces = traces_of("from harness.cli.main import main; main()", *command, folder=tmp_path)
    assert (traces.files, traces.packets) == ([], 0)
    assert [cell.scored for cell in api.load(tmp_path / "b").results.cells] == [1, 1, 1, 1, 2, 2]


def test_both_real_seaco_configs_are_the_pins_and_batch_at_full_size_with_no_dither(tmp_path):
    configs = [shared("model-configs") / f"seaco-{name}.yaml" for name in ("master", "v2.0.9")]
    accepted = all_pins()["seaco-paraformer-zh"].files["config.yaml"].accepted
    assert {sha256_file(path) for path in configs} == accepted.keys()
    folder = seeded.paraformer(tmp_path / "model", "SeacoParaformer", True, yaml.safe_load(configs[0].read_bytes()))
    shutil.copy(configs[0], folder / "config.yaml")
    expected = heard_by_funasr(folder, clips := varied_clips(8), seed_of=lambda clip: 0)
    assert len(set(expected)) == 8
    assert transcripts(f"asr-zh=seaco-paraformer-zh@{folder}", clips) == list(map(simplified, expected))
    (folder / "model.pt").unlink()
