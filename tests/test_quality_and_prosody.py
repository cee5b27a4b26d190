import json
import tracemalloc

import numpy as np
import pytest
import scipy.stats
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from harness import api
from harness.bundle.rules.details import pooled_shape
from harness.metrics.dtw import symmetric_distance
from harness.metrics.pitch import moments
from tests.conftest import write_manifest
from tests.support.paths import SAMPLE, known
from tests.support.textgrids import textgrid

RATE = 22_050
PITCH = ["pitch_std", "pitch_skew", "pitch_kurtosis", "pitch_dtw"]


@pytest.mark.parametrize(("metric", "field"), [("dnsmos", "p808"), ("mosnet", "score")])
def test_predicted_mos_known_answers_under_any_protocol(request, metric, field):
    if metric == "mosnet":
        request.getfixturevalue("mosnet_weights")
    bundle = api.score(SAMPLE / "meta.lst", SAMPLE / "generated", language="en", metrics=[metric])
    expected = {name[:-4]: clip[metric][field] for name, clip in known("quality.json")["clips"].items()}
    assert {row.id: row.scores[metric] for row in bundle.rows} == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("case", known("dtw.json")["cases"], ids=lambda case: case["name"])
def test_dtw_known_answers(case):
    assert symmetric_distance(np.array(case["x"], float), np.array(case["y"], float)) == pytest.approx(
        case["distance"], abs=1e-9
    )


@given(*[st.lists(st.floats(70, 800), min_size=1, max_size=12)] * 2)
def test_dtw_is_the_plain_recurrence(x, y):
    table = np.full((len(x) + 1, len(y) + 1), np.inf)
    for i, j in np.ndindex(len(x), len(y)):
        cost = abs(x[i] - y[j])
        table[i + 1, j + 1] = (
            min(table[i, j] + 2 * cost, table[i, j + 1] + cost, table[i + 1, j] + cost) if i or j else cost
        )
    assert symmetric_distance(np.array(x), np.array(y)) == pytest.approx(table[-1, -1], abs=1e-9)


def test_dtw_memory_grows_only_with_the_length():
    x = np.random.default_rng(0).random(3000)
    tracemalloc.start()
    symmetric_distance(x, x[::-1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * x.nbytes


def voice(hertz):
    phase = 2 * np.pi * np.cumsum(hertz) / RATE
    return sum(0.2 / harmonic * np.sin(harmonic * phase) for harmonic in range(1, 6)), RATE


def scores(metrics, *pairs):
    with api.Evaluator("libris2s", metrics=metrics) as scorer:
        return scorer.score_arrays([api.Sample(audio, "text", "de", reference=reference) for audio, reference in pairs])


def test_pitch_of_tones_and_glides():
    time = np.linspace(0, 1, 6 * RATE)
    steady, octave = voice(np.full(RATE, 200.0)), voice(np.full(RATE, 400.0))
    straight, curved = voice(120 + 120 * time), voice(120 + 120 * time**2)
    result = scores(PITCH, (straight, straight), (curved, straight), (steady, octave))
    uniform, squared, tone = (row.scores for row in result.rows)
    assert [uniform[name] for name in PITCH] == pytest.approx([120 / 12**0.5, 0, -1.2, 0], rel=0.01, abs=0.02)
    # The square of a uniform variable has variance 4/45, skew 2√5/7 and excess kurtosis -6/7.
    assert [squared[name] for name in PITCH[:3]] == pytest.approx(
        [120 * (4 / 45) ** 0.5, 2 * 5**0.5 / 7, -6 / 7], rel=0.03
    )
    assert tone["pitch_dtw"] == pytest.approx(200, rel=0.02)
    assert tone["pitch_std"] < 3
    assert result.cells[0].details["ground_truth"] == pytest.approx(2 * uniform["pitch_std"] / 3, abs=1.5)


def test_pitch_of_speech_and_of_silence():
    speech = soundfile.read(SAMPLE / "generated" / "hyphen.wav")
    result = scores(PITCH, (speech, speech), ((np.zeros(RATE), RATE), speech))
    assert [result.value(name) for name in PITCH] == pytest.approx([27.6474, 0.31844, -0.80813, 0], abs=1e-4)
    assert {why.reason for why in result.rows[1].excluded.values()} == {"unvoiced-audio"}


def test_pooled_moments_are_those_of_all_frames():
    clips = [np.random.default_rng(n).gamma(2, 10 * n, 50 * n) + 100 for n in (1, 2, 3)] + [np.full(9, 150.0)]
    frames = np.concatenate(clips)
    expected = {"std": frames.std(), "skew": scipy.stats.skew(frames), "kurtosis": scipy.stats.kurtosis(frames)}
    assert pooled_shape([moments(clip) for clip in clips]) == pytest.approx(expected)


def test_energy_against_silence_is_the_mean_energy():
    samples, _ = soundfile.read(SAMPLE / "generated" / "hyphen.wav")
    assert scores(["energy_mae"], ((0 * samples, RATE), (samples, RATE))).value("energy_mae") == pytest.approx(
        54.6054, abs=1e-4
    )


@pytest.fixture
def libris2s(tmp_path):
    samples, _ = soundfile.read(SAMPLE / "generated" / "hyphen.wav")
    outside = np.r_[np.full(RATE // 2, 0.5), samples[RATE // 2 : 2 * RATE], np.full(len(samples) - 2 * RATE, 0.5)]
    outputs = {
        "same-span": outside,
        "trimmed": samples[RATE // 2 : 2 * RATE],
        "halved": samples / 2,
        "slow": np.repeat(samples, 2),
    }
    (tmp_path / "generated").mkdir()
    for name, audio in {**{f"generated/{name}": audio for name, audio in outputs.items()}, "recorded": samples}.items():
        soundfile.write(tmp_path / f"{name}.wav", audio, RATE, "FLOAT")
    (tmp_path / "recorded.TextGrid").write_text(
        textgrid(phones=[(0, 0.5, "sil"), (0.5, 1, "a"), (1, 1.2, "sp"), (1.2, 2, "b"), (2, 2.5, "")])
    )
    rows = (
        {"id": name, "text": "text", "reference": "recorded.wav", "alignment": "recorded.TextGrid"} for name in outputs
    )
    (tmp_path / "list.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return write_manifest(tmp_path, protocol="libris2s", utterances="list.jsonl")


def test_energy_covers_the_phones_and_nothing_is_stretched_to_fit(libris2s):
    same, trimmed, halved, slow = api.run(libris2s, metrics=["energy_mae"]).rows
    assert same.scores == trimmed.scores == {"energy_mae": 0}
    assert halved.scores["energy_mae"] > 20
    assert halved.counts["energy_mae"] == {"frames": round(2 * RATE / 256) - round(0.5 * RATE / 256)}
    assert slow.excluded["energy_mae"].reason == "other-duration-audio"


def test_a_libris2s_bundle_passes_verify_and_audit(cli, libris2s, mosnet_weights, tmp_path):
    assert "ground truth" in cli("run", libris2s, "--out", tmp_path / "b", code=3).out
    assert len(api.load(tmp_path / "b").results.cells) == 6
    cli("audit", tmp_path / "b", "--data", tmp_path, "--all")
