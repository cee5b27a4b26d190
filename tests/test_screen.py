"""The small models choose rows for the recorded ones to score."""

import json
from contextlib import contextmanager

import numpy as np
import pytest
import soundfile

from benchmarks.screen import simulate
from harness import api
from harness.audit.in_container import models_for_image
from harness.audit.screen import MOST_SUSPECTS, Screened, suspects, weak_languages
from tests.conftest import keep_rows
from tests.support.bundles import made_up, row, with_transcript
from tests.support.forging import forged, with_score
from tests.support.paths import ROOT

KEPT = ("plain", "number", "narrowband", "quotes")


@pytest.mark.slow
def test_a_hidden_failure_outside_the_sample_is_found_by_the_recorded_model(cli, data, tmp_path):
    keep_rows(data, "narrowband", "number")
    samples, rate = soundfile.read(data / "generated" / "number.wav")
    soundfile.write(data / "generated" / "number.wav", samples[: len(samples) // 3], rate)
    honest = api.run(data / "paper.yaml", metrics="wer", model=["asr=whisper-small"])
    cut, whole = honest.rows
    path = forged(honest, tmp_path / "b", [with_transcript(cut, cut.text), whole])
    options = ["--data", data, "--sample", 1, "--seed", 0, "--json"]
    record = json.loads(cli("audit", path, *options, code=1).out)
    assert [finding["id"] for finding in record["differing"]] == ["number"]
    assert record["differing"][0]["found_transcript"] == cut.transcript
    assert (record["rescored"], record["screen"]["screened"], record["screen"]["rescored"]) == (1, 1, 1)
    assert json.loads(cli("audit", path, *options, "--no-screen").out)["screen"] is None


def test_a_false_sim_is_screened_and_an_honest_bundle_passes(cli, data, tmp_path):
    keep_rows(data, *KEPT, "other-voice")
    honest = api.run(data / "paper.yaml", tmp_path / "honest", models="small", metrics="sim")
    rows = [with_score(each, "sim", 0.85) if each.id == "other-voice" else each for each in honest.rows]
    options = ["--data", data, "--sample", 1, "--seed", 1]
    printed = cli("audit", forged(honest, tmp_path / "b", rows), *options, code=1)
    assert "ours/other-voice: SIM: claimed 0.85" in printed.out
    assert "and 1 of those were re-scored" in printed.out
    assert "the screen about" in printed.err
    assert "official speaker model is unmeasured" in cli("audit", tmp_path / "honest", *options).out
    assert api.audit(tmp_path / "honest", data, sample=None).screen is None


def test_ctrl_c_during_the_screen_reports_on_what_was_done(data, tmp_path):
    class StopsTheScreen(api.Progress):
        @contextmanager
        def stage(self, label, total, unit="items"):
            def advance(amount):
                if label == "Screening":
                    raise KeyboardInterrupt

            yield advance

    api.run(data / "paper.yaml", tmp_path / "b", models="small", metrics="sim")
    record = api.audit(tmp_path / "b", data, sample=2, progress=StopsTheScreen())
    assert (record.outcome, record.rescored, record.screen.screened) == ("stopped early", 2, 4)


def test_an_audits_image_holds_the_small_models():
    names = {choice.name for choice in models_for_image(made_up([row(0)]), {})}
    assert names == {"whisper-large-v3", "wavlm-large-sv", "whisper-tiny", "ge2e"}


def screened(number, claimed, small, language="en"):
    base = row(number, language=language)
    return Screened(with_score(base, "wer", claimed), with_score(base, "wer", small))


def test_a_language_that_the_small_model_hears_badly_is_named_and_does_not_crowd_out_the_others():
    draws = np.random.default_rng(0)
    weak = [screened(f"vi{n}", 0.05, float(draws.uniform(0.4, 1)), "vi") for n in range(2000)]
    rows = [*weak, *(screened(n, 0.0, 0.5 if n == 7 else 0.0) for n in range(100))]
    assert [each.id for each in suspects(rows)] == ["u7"]
    assert weak_languages(rows) == ["vi"]


@pytest.mark.parametrize(("rows", "trials"), [(1088, 200), (21_048, 10)])
def test_five_hidden_failures_are_found_among_real_scores(rows, trials):
    """`python -m benchmarks.screen measure` made these scores."""
    caught, _, picked = simulate(json.loads((ROOT / "tests" / "screen_scores.json").read_bytes()), rows, trials)
    assert caught >= 0.99
    assert picked <= min(MOST_SUSPECTS, rows / 5)
