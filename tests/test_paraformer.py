import json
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
from harness.models.torch_adapter import seed_of
from tests.support import seeded
from tests.support.paths import SAMPLE, shared
from tests.support.processes import finish, without_network

PINS = {"Paraformer": "paraformer-zh", "SeacoParaformer": "seaco-paraformer-zh"}


@pytest.fixture(scope="module", params=PINS)
def model(request, tmp_path_factory):
    folder = seeded.paraformer(tmp_path_factory.mktemp("paraformer") / "model", request.param)
    return folder, f"asr-zh={PINS[request.param]}@{folder}"


def transcripts(model, clips):
    with api.Evaluator(metrics=["wer"], model=[model]) as scorer:
        rows = scorer.score_arrays([api.Sample((clip, 16000), "今天早上", "zh") for clip in clips]).rows
    return [row.transcript for row in rows]


def test_it_hears_what_funasr_hears_when_it_loads_the_folder_itself(model):
    from funasr import AutoModel

    clip = soundfile.read(SAMPLE / "generated" / "curly.wav", dtype="float32")[0]
    theirs = AutoModel(model=str(model[0]), disable_update=True, device="cpu", ncpu=torch.get_num_threads())
    torch.manual_seed(seed_of(torch.from_numpy(clip)))
    expected = theirs.generate(input=clip, batch_size_s=300)[0]["text"]
    assert simplified(expected) != expected
    assert transcripts(model[1], [clip]) == [simplified(expected)]


def test_dither_is_seeded_by_the_clip_not_by_the_order(model):
    quiet = [np.random.default_rng(seed).normal(0, 1e-7, 48_000) for seed in range(3)]  # The dither drowns these.
    forward = transcripts(model[1], quiet)
    assert len(set(forward)) == 3
    assert transcripts(model[1], quiet[::-1]) == forward[::-1]


def test_a_missing_tensor_is_refused(model, tmp_path):
    folder = shutil.copytree(model[0], tmp_path / "model")
    state = torch.load(folder / "model.pt")
    del state["decoder.output_layer.weight"]
    torch.save(state, folder / "model.pt")
    with pytest.raises(api.BadInput, match=r"decoder\.output_layer\.weight: missing"):
        transcripts(f"{model[1].partition('@')[0]}@{folder}", [np.ones(16000)])


def test_a_run_in_both_languages_needs_no_network(scored, data, tmp_path):
    folder = seeded.paraformer(tmp_path / "model", "SeacoParaformer")
    (data / "list.csv").write_text(
        "id,text,language,prompt\nplain,今天,zh,prompts/lj.wav\ncurly,Salt,en,prompts/lj.wav\n", "utf-8"
    )
    options = ["--models", "small", "--model", f"asr-zh=seaco-paraformer-zh@{folder}", "--no-cache", "--json"]
    done = finish(
        "score", data / "list.csv", data / "generated", *options, "--out", tmp_path / "b", prefix=without_network()
    )
    assert done.returncode == 0, done.stderr
    assert [cell["scored"] for cell in json.loads(done.stdout)["cells"]] == [1, 1, 1, 1, 2, 2]


def test_both_real_seaco_configs_are_the_pins_and_build_a_model_with_no_dither(tmp_path):
    from funasr import AutoModel

    configs = [shared("model-configs") / f"seaco-{name}.yaml" for name in ("master", "v2.0.9")]
    assert {sha256_file(path) for path in configs} == all_pins()["seaco-paraformer-zh"].files[
        "config.yaml"
    ].accepted.keys()
    folder = seeded.paraformer(tmp_path / "model", "SeacoParaformer")
    shutil.copy(configs[0], folder / "config.yaml")
    (folder / "tokens.json").write_text(
        json.dumps(["<blank>", "<s>", "</s>", *map(chr, range(0x4E00, 0x6ED0)), "<unk>"])
    )
    config = yaml.safe_load(configs[0].read_bytes())
    config["tokenizer_conf"]["token_list"] = str(folder / "tokens.json")
    built = AutoModel(**config, device="cpu", disable_update=True, seed=7, ncpu=torch.get_num_threads())
    torch.save(built.model.state_dict(), folder / "model.pt")
    clip = soundfile.read(SAMPLE / "generated" / "curly.wav", dtype="float32")[0]
    theirs = AutoModel(model=str(folder), disable_update=True, device="cpu", ncpu=torch.get_num_threads())
    expected = theirs.generate(input=clip, batch_size_s=300)[0]["text"]  # With no seed.
    assert (config["frontend_conf"]["dither"], bool(expected)) == (0, True)
    assert transcripts(f"asr-zh=seaco-paraformer-zh@{folder}", [clip]) == [simplified(expected)]
    (folder / "model.pt").unlink()
