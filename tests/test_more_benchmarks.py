"""UTMOS, ERes2Net, and the manifests for MiniMax's set, CV3-Eval and LibriSpeech-PC."""

import numpy as np
import pytest
import soundfile

from harness import api
from harness.inputs.manifests import read_manifest
from harness.models.networks.eres2net import Eres2Net
from harness.models.networks.utmos import Utmos
from tests.support import seeded
from tests.support.hub import local_hub
from tests.support.layouts import LAYOUTS, minimax
from tests.support.paths import SAMPLE, known


@pytest.mark.parametrize(
    ("metric", "pin", "role", "adapter", "answers"),
    [
        ("utmos", "utmos", "utmos", Utmos, "utmos/scores.json"),
        ("sim", "eres2net", "speaker", Eres2Net, "eres2net/sim.json"),
    ],
)
def test_known_answers_hold_when_clips_of_many_lengths_come_in_one_batch(
    tmp_path, monkeypatch, metric, pin, role, adapter, answers
):
    monkeypatch.setattr(adapter, "batch_size", lambda self, seconds: 4)
    model = f"{role}={pin}@{seeded.from_layout(pin, tmp_path / 'seeded.pt')}"
    bundle = api.score(
        SAMPLE / "meta.lst", SAMPLE / "generated", language="en", protocol="cv3", metrics=metric, model=model
    )
    (tmp_path / "seeded.pt").unlink()
    assert {row.id: row.scores[metric] for row in bundle.rows} == pytest.approx(known(answers), abs=1e-4)


def test_cv3_takes_the_first_channel_and_excludes_a_clip_too_short_to_pool(tmp_path):
    clip, prompt = (soundfile.read(SAMPLE / name) for name in ("generated/curly.wav", "prompts/lj.wav"))
    audio = np.c_[clip[0], np.roll(clip[0], 40) * 0.9]
    clips = [clip[0], audio, clip[0][9000:10_680], clip[0][9000:10_679]]
    model = f"speaker=eres2net@{seeded.from_layout('eres2net', tmp_path / 'seeded.pt')}"
    with api.Evaluator("cv3", metrics="sim", model=model) as scorer:
        mono, stereo, shortest, short = scorer.score_arrays(
            [api.Sample((samples, 16_000), "text", "ko", prompt=prompt) for samples in clips]
        ).rows
    assert stereo.scores == mono.scores
    assert ("sim" in shortest.scores, short.excluded["sim"].reason) == (True, "too-short-audio")


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_manifest_runs_on_its_real_layout_and_passes_an_audit(cli, tmp_path, name):
    printed = cli(
        "run", LAYOUTS[name](tmp_path / "data"), "--models", "small", "--verbose", "--out", tmp_path / "b"
    ).out
    bundle = api.load(tmp_path / "b")
    assert all(row.scores.keys() >= {"wer", "sim"} and not row.excluded for row in bundle.rows)
    assert any(row.transcript.strip() == "Please return the keys before you leave." for row in bundle.rows)
    expected = {
        "minimax": ["These count characters, not words: ja."],
        "cv3": ["capped at 100%", "DNSMOS P.808"],
        "librispeech-pc": ["Fingerprint: seed-tts/1|"],
    }
    assert [text for text in expected[name] if text not in printed] == []
    assert ("wer.decoding" in bundle.provenance.our_choices) == (name == "cv3")
    cli("verify", tmp_path / "b")
    cli("audit", tmp_path / "b", "--data", tmp_path / "data", "--sample", 2)


def test_the_shipped_manifests_name_every_set():
    sets = {name: read_manifest(name).manifest.sets for name in ("minimax", "cv3")}
    assert (len(sets["minimax"]), len({spec.known_list for spec in sets["minimax"].values()})) == (24, 24)
    assert sorted(spec.rows for spec in sets["cv3"].values()) == [60, 64, *[500] * 9]


def test_a_model_that_lacks_a_language_is_named_before_any_work(cli, tmp_path, empty_store):
    manifest = minimax(tmp_path / "data", [("english", "en"), ("cantonese", "yue")])
    error = cli("run", manifest, "--models", "small", "--out", tmp_path / "b", code=2).err
    assert "whisper-tiny does not know Cantonese (yue)" in error
    assert not empty_store.exists()
    cli("check", manifest, "--models", "small", "--metrics", "sim")


@pytest.mark.parametrize("protocol", ["cv3", "librispeech-edit"])
def test_a_recogniser_that_cannot_decode_as_the_protocol_asks_is_refused_before_any_work(
    cli, data, empty_store, monkeypatch, protocol
):
    words = ["score", data / "meta.lst", data / "generated", "--language", "en", "--protocol", protocol]
    with local_hub(monkeypatch) as hub:
        error = cli(*words, "--metrics", "wer", "--model", "asr=paraformer-zh", "--out", data / "b", code=2).err
    assert "paraformer-zh cannot serve as asr" in error
    assert hub.requests == []


def test_a_language_that_the_protocol_lacks_names_those_that_have_it(cli, data):
    words = ["score", data / "meta.lst", data / "generated", "--language", "Korean", "--out", data / "b"]
    assert "These protocols have ko: minimax, cv3" in cli(*words, code=2).err
