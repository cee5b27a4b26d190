import random
import re

import numpy as np
import pytest
import soundfile
import torch

from harness import api
from harness.models.networks.ge2e import Ge2e
from tests.support.bundles import assert_same_rows
from tests.support.paths import SAMPLE


def test_arrays_and_lists_give_the_commands_digits_from_models_that_load_once(scored, monkeypatch):
    loads, load = [], Ge2e.load
    monkeypatch.setattr(Ge2e, "load", lambda self, files: loads.append(load(self, files)))
    forms = [
        lambda a: a,
        lambda a: torch.tensor(a)[None].float(),
        lambda a: (a * 32768).astype(np.int16),
        lambda a: np.c_[a, a],
    ]
    samples = []
    for row, form in zip(scored.bundle.rows, forms, strict=False):
        audio, rate = soundfile.read(SAMPLE / row.inputs["audio"].path)
        samples.append(
            api.Sample(
                (form(audio), rate), row.text, "English", prompt=soundfile.read(SAMPLE / row.inputs["prompt"].path)
            )
        )
    before = (torch.get_rng_state().tolist(), random.getstate())
    with api.Evaluator(models="small") as evaluator:
        scores = evaluator.score_arrays(samples)
        bundle = evaluator.score_list(SAMPLE / "meta.lst", SAMPLE / "generated", language="en")
    for found, expected in zip(scores.rows, scored.bundle.rows, strict=False):
        assert (found.transcript, found.scores) == (expected.transcript, pytest.approx(expected.scores, abs=1e-6))
    assert scores.value("wer") == pytest.approx(0.25)
    assert_same_rows([row.model_copy(update={"system": "ours"}) for row in bundle.rows], scored.bundle.rows)
    assert len(loads) == 1
    assert (torch.get_rng_state().tolist(), random.getstate()) == before


def test_a_diverged_model_is_an_excluded_row_and_a_wrong_call_is_an_error(scored):
    with api.Evaluator(models="small", metrics=["wer"]) as evaluator:
        scores = evaluator.score_arrays(
            [api.Sample((audio, 16000), "text", "en") for audio in (np.full(9, np.nan), np.zeros(0))]
        )
        assert [row.excluded["wer"].reason for row in scores.rows] == ["non-finite-audio", "empty-audio"]
        assert scores.value("wer") is None
        for audio in (np.zeros(100), (np.zeros((80, 200)), 16000), (np.zeros(100), 16)):
            with pytest.raises(api.BadInput, match="Sample 0"):
                evaluator.score_arrays([api.Sample(audio, "text", "en")])


def test_a_batch_is_not_averaged_as_channels_and_spare_axes_are_dropped():
    clips = [soundfile.read(SAMPLE / "generated" / f"{name}.wav")[0][:40_000] for name in ("plain", "number") * 2]
    with api.Evaluator(metrics=["dnsmos"]) as evaluator:

        def score(audio):
            return evaluator.score_arrays([api.Sample((audio, 22_050), "text", "en")]).value("dnsmos")

        assert score(torch.tensor(clips[0])[None, None]) == score(clips[0])
        for batch in (np.array(clips), np.array(clips[:2]), np.array(clips)[:, None]):
            with pytest.raises(api.BadInput, match=re.escape(f"the shape {batch.shape} looks like a batch")):
                score(batch)


def test_paths_bundles_and_single_names_are_taken_alike_and_anything_else_is_bad_input(scored):
    assert api.compare(scored.path, scored.bundle).cells[0].difference == 0
    assert api.run(scored.data / "paper.yaml", models="small", metrics="wer").provenance.metrics == ["wer"]
    for call in (lambda: api.compare(scored.path, 3), lambda: api.load(None), lambda: api.export(7, "csv")):
        with pytest.raises(api.BadInput):
            call()
