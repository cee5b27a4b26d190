"""`hf:` models: real ones where they are small, seeded ones otherwise, and a Hub on loopback."""

import json
import re
import shlex
import shutil

import pytest
import safetensors.torch
import soundfile
import torch
import torchaudio
import yaml

from harness import api
from harness.bundle.pins import ModelRecord
from harness.models.store.choices import model_option, recorded_choice
from tests.conftest import STORE, keep_rows, write_manifest
from tests.support import seeded
from tests.support.hub import local_hub
from tests.support.paths import SAMPLE

WAV2VEC2 = "hf:facebook/wav2vec2-base-960h@22aad52d435eb6dbaf354bdad9b0da84ce7d6156"


def clip(name, folder="generated"):
    samples, rate = soundfile.read(SAMPLE / folder / f"{name}.wav", dtype="float32")
    return torchaudio.functional.resample(torch.from_numpy(samples), rate, 16_000)


def transcripts(model, clips, language="en", protocol="seed-tts"):
    with api.Evaluator(protocol, metrics="wer", model=f"asr={model}") as evaluator:
        rows = evaluator.score_arrays([api.Sample((audio, 16_000), "text", language) for audio in clips]).rows
    return [row.transcript for row in rows]


def similarity(model):
    sample = api.Sample((clip("plain"), 16_000), "text", "en", prompt=(clip("lj", "prompts"), 16_000))
    with api.Evaluator(metrics="sim", model=f"speaker={model}") as evaluator:
        return evaluator.score_arrays([sample]).value("sim")


def change_settings(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.fixture
def hub(empty_store, monkeypatch):
    with local_hub(monkeypatch) as server:
        yield server


@pytest.fixture
def speaker(tmp_path):
    seeded.saved_xvector(tmp_path / "speaker")
    return tmp_path / "speaker"


def test_a_ctc_recogniser_from_the_hub_keeps_double_letters_and_is_refused_a_script_that_it_cannot_write():
    heard = transcripts(WAV2VEC2, [clip("hyphen"), clip("narrowband")], protocol="cv3")
    # As transformers' own pipeline hears them.
    assert heard == ["A WELL KNOWN PAINTER ONCE LIVED ABOVE THE BAKERY", "THESE RETURN THE KEYS BEFORE YOU LEAVE"]
    with pytest.raises(api.BadInput, match="does not know Russian"):
        transcripts(WAV2VEC2, [clip("hyphen")], "ru", "cv3")


def test_a_sequence_to_sequence_recogniser_is_greedy_and_hears_each_clip_as_if_alone(scored, tmp_path):
    network, tokenizer = seeded.saved_moonshine(tmp_path, STORE / "whisper-tiny" / "tokenizer.json")
    clips = [clip("plain"), clip("narrowband")[:9000]]
    alone = [network.generate(audio[None], do_sample=False, max_new_tokens=12)[0] for audio in clips]
    expected = [tokenizer.decode(tokens, skip_special_tokens=True) for tokens in alone]
    assert len(set(expected)) == 2
    assert transcripts(f"hf:{tmp_path}", clips) == expected


def test_an_x_vector_model_gives_the_cosine_of_transformers_own_embeddings(tmp_path):
    network = seeded.saved_xvector(tmp_path)
    with torch.no_grad():
        pair = [network(((a - a.mean()) / a.std())[None]).embeddings for a in (clip("plain"), clip("lj", "prompts"))]
    assert similarity(f"hf:{tmp_path}") == pytest.approx(torch.cosine_similarity(*pair).item(), abs=1e-5)


@pytest.mark.parametrize("protocol", ["seed-tts", "cv3"])
def test_a_whisper_fine_tune_in_an_older_form_takes_the_fast_path(scored, tmp_path, monkeypatch, protocol):
    """Pickled shards, no tokenizer.json and no generation settings."""
    for name in ("config.json", "vocab.json", "merges.txt", "added_tokens.json", "tokenizer_config.json"):
        shutil.copy(STORE / "whisper-tiny" / name, tmp_path)
    state = safetensors.torch.load_file(STORE / "whisper-tiny" / "model.safetensors")
    shard_of = {name: "encoder.bin" if ".encoder." in name else "decoder.bin" for name in state}
    for shard in set(shard_of.values()):
        torch.save({name: tensor for name, tensor in state.items() if shard_of[name] == shard}, tmp_path / shard)
    (tmp_path / "pytorch_model.bin.index.json").write_text(json.dumps({"weight_map": shard_of}))
    monkeypatch.setattr("transformers.WhisperForConditionalGeneration.generate", pytest.fail)
    assert transcripts(f"hf:{tmp_path}", [clip("narrowband")], protocol=protocol) == [
        " Please return the keys before you leave."
    ]
    with pytest.raises(api.BadInput, match="does not know Cantonese"):
        transcripts(f"hf:{tmp_path}", [clip("narrowband")], "yue", "minimax")


def test_the_first_use_pins_a_model_until_it_is_fetched_again(hub, speaker, cli, tmp_path):
    (speaker / "modeling.py").write_text("raise SystemExit")
    (speaker / "pytorch_model.bin").write_text("The same weights, in a form that is less safe.")
    first_commit = hub.push("lab/voices", speaker)
    first = similarity("hf:lab/voices")
    assert first == similarity(f"hf:{speaker}")
    assert not [request for request in hub.requests if request.endswith((".py", ".bin"))]

    seeded.saved_xvector(speaker, seed=1)
    second_commit = hub.push("lab/voices", speaker)
    hub.requests.clear()
    assert (similarity("hf:lab/voices"), hub.requests) == (first, [])
    assert second_commit in cli("models", "fetch", "hf:lab/voices").out
    assert similarity("hf:lab/voices") != first
    assert similarity(f"hf:lab/voices@{first_commit}") == first


def test_a_changed_file_stops_the_run_and_the_named_command_repairs_it(hub, speaker, cli, empty_store):
    name = f"hf:lab/voices@{hub.push('lab/voices', speaker)}"
    before = similarity(name)
    change_settings(next(empty_store.rglob("preprocessor_config.json")), do_normalize=False)
    with pytest.raises(api.CheckFailed, match=f"models fetch {name}"):
        similarity(name)
    cli("models", "verify", code=1)
    cli("models", "fetch", name)
    assert similarity(name) == before
    assert name in cli("models", "list").out


def test_an_auditor_is_shown_the_option_and_nothing_is_fetched_until_they_give_it(
    hub, speaker, cli, data, empty_store, tmp_path
):
    commit = hub.push("lab/voices", speaker)
    keep_rows(data, "plain")
    run = ["run", data / "paper.yaml", "--metrics", "sim", "--model"]
    assert f"hf:lab/voices@{commit[:7]}" in cli(*run, "speaker=hf:lab/voices", "--out", tmp_path / "b").out
    cli(*run, f"speaker=hf:{speaker}", "--out", tmp_path / "local")
    from_hub, local = api.load(tmp_path / "b"), api.load(tmp_path / "local")
    assert (from_hub.results.comparable, from_hub.results.fingerprint) == (False, local.results.fingerprint)
    assert not any(str(speaker).encode() in content for content in local.files.values())

    shutil.rmtree(empty_store)
    seeded.saved_xvector(speaker, seed=1)
    hub.push("lab/voices", speaker)
    hub.requests.clear()
    audit = ["audit", tmp_path / "b", "--data", data]
    option = shlex.split(cli(*audit, code=4).err.partition("add ")[2])
    assert (option, hub.requests) == (["--model", f"speaker=hf:lab/voices@{commit}"], [])
    cli(*audit, *option)
    assert "is not the model.safetensors" in cli(*audit, "--model", "speaker=hf:lab/voices", code=1).err


def test_a_manifest_pins_a_model_with_the_entry_that_fetch_shows(hub, speaker, cli, data):
    commit = hub.push("lab/voices", speaker)
    entry = yaml.safe_load(re.search("{.*}", cli("models", "fetch", "hf:lab/voices").err)[0])
    keep_rows(data, "plain")
    manifest = write_manifest(data, models={"speaker": entry})
    record = api.run(manifest, metrics="sim").provenance.models["speaker"]
    assert (record.name, record.revision) == ("hf:lab/voices", commit)
    api.run(manifest, metrics="sim", model=f"speaker=hf:{speaker}")
    change_settings(speaker / "preprocessor_config.json", do_normalize=False)
    with pytest.raises(api.CheckFailed, match="not the model that the manifest pins"):
        api.run(manifest, metrics="sim", model=f"speaker=hf:{speaker}")


class Payload:
    def __init__(self, marker):
        self.marker = marker

    def __reduce__(self):
        return open, (str(self.marker), "w")


def test_neither_a_pickle_nor_a_models_own_code_is_run(hub, speaker, tmp_path):
    marker = tmp_path / "ran"
    (speaker / "own.py").write_text(f"open({str(marker)!r}, 'w')")
    own_code = {"AutoConfig": "own.Config", "AutoModelForAudioXVector": "own.Model"}
    expected = similarity(f"hf:{speaker}")
    change_settings(speaker / "config.json", auto_map=own_code, attn_implementation="lab/kernels")
    assert similarity(f"hf:{speaker}") == expected

    (speaker / "model.safetensors").unlink()
    torch.save({"weight": Payload(marker)}, speaker / "pytorch_model.bin")
    with pytest.raises(api.BadInput, match="its pickle holds more than tensors"):
        similarity(f"hf:{speaker}")

    change_settings(speaker / "config.json", architectures=["OwnForXVector"], model_type="own")
    with pytest.raises(api.BadInput, match="needs code from its own repository"):
        similarity(f"hf:{speaker}")
    assert (marker.exists(), hub.requests) == (False, [])


def drop_a_tensor(folder):
    state = safetensors.torch.load_file(folder / "model.safetensors")
    del state["projector.weight"]
    safetensors.torch.save_file(state, folder / "model.safetensors")


def list_a_shard_outside(folder):
    (folder / "model.safetensors").rename(folder.with_name("outside.safetensors"))
    (folder / "model.safetensors.index.json").write_text('{"weight_map": {"a": "../outside.safetensors"}}')


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (drop_a_tensor, r"projector\.weight: missing"),
        (list_a_shard_outside, "not among the model's"),
        (lambda folder: change_settings(folder / "config.json", xvector_output_dim=8), "of another shape"),
        (lambda folder: change_settings(folder / "config.json", architectures=["BertModel"]), "is a BertModel"),
        (lambda folder: (folder / "model.safetensors").write_text("<html>"), "cannot be loaded"),
        (lambda folder: (folder / "config.json").write_text("[1"), "not a model's JSON settings"),
        (lambda folder: (folder / "preprocessor_config.json").unlink(), "no preprocessor_config"),
        (shutil.rmtree, "give a model's folder"),
    ],
)
def test_a_folder_that_is_not_a_whole_model_is_refused(speaker, spoil, said):
    spoil(speaker)
    with pytest.raises(api.BadInput, match=said):
        similarity(f"hf:{speaker}")


def test_a_wrong_name_or_role_is_refused_before_any_weights_are_fetched(hub, speaker):
    hub.push("lab/voices", speaker)
    with pytest.raises(api.OutOfReach, match="answered 404"):
        similarity("hf:lab/voices@v2")
    with pytest.raises(api.BadInput, match="as hf:OWNER/NAME"):
        similarity("lab/voices")
    with pytest.raises(api.BadInput, match="It can serve as speaker"):
        transcripts("hf:lab/voices", [clip("plain")])
    assert not [request for request in hub.requests if request.endswith(".safetensors")]


@pytest.mark.parametrize(
    ("name", "revision", "shown"),
    [
        ("hf:lab/voices", "a" * 40, f"speaker=hf:lab/voices@{'a' * 40}"),
        ("hf:local", None, "speaker=hf:FOLDER"),
        ("hf:lab/voices; rm -r ~", "a" * 40, "speaker=hf:FOLDER"),
        ("hf:../voices", "a" * 40, "speaker=hf:FOLDER"),
        ("hf:lab/voices", "main --plugin x.py", "speaker=hf:FOLDER"),
        ("ge2e", None, "speaker=ge2e@PATH"),
    ],
)
def test_only_a_well_formed_name_gets_from_a_bundle_into_an_option(hub, name, revision, shown):
    record = ModelRecord(name=name, revision=revision, files={})
    assert shlex.split(model_option("speaker", record)) == ["--model", shown]
    with pytest.raises(api.OutOfReach, match=f"add --model {shown}$"):
        recorded_choice("speaker", record)
    assert hub.requests == []
