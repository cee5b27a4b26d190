import json
import random
import re
import threading
import time

import numpy as np
import pytest
import soundfile
import torch

from harness import api
from harness.models.networks.ge2e import Ge2e
from harness.models.whisper.cuda_graphs import Replayer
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


def padded(clips, filling):
    batch = torch.full((len(clips), max(map(len, clips)) + 5000), filling, dtype=torch.float64)
    for row, clip in zip(batch, clips, strict=True):
        row[: len(clip)] = torch.tensor(clip)
    return batch, torch.tensor([len(clip) for clip in clips])


def test_a_padded_batch_gives_the_files_scores_as_arrays_and_embeds_a_prompt_once(scored, monkeypatch):
    rows = [row for row in scored.bundle.rows if row.id in ("number", "other-voice")]
    clips = [soundfile.read(SAMPLE / row.inputs["audio"].path)[0] for row in rows]
    prompt, rate = soundfile.read(SAMPLE / "prompts" / "john.wav")
    embedded, forward = [], Ge2e.forward
    monkeypatch.setattr(Ge2e, "forward", lambda self, batch: embedded.extend(batch) or forward(self, batch))
    audio, lengths = padded([*clips, np.zeros(0)], np.nan)
    voices, voice_lengths = padded([prompt] * 3, 0.5)
    texts = [*(row.text for row in rows), "Nothing came out."]
    with api.Evaluator(models="small", metrics="sim,wer") as evaluator:
        scores = evaluator.score_batch(
            (audio, rate), texts, "en", lengths=lengths, prompts=(voices, rate), prompt_lengths=voice_lengths
        )
        assert len(embedded) == 2 + 1
        time.sleep(1)  # A file that held the time of its writing would now have another hash.
        again = evaluator.score_batch(
            (audio[:1, None], rate), texts[0], "en", lengths=lengths[:1] - 1, prompts=(prompt, rate)
        )
    assert len(embedded) == 2 + 1 + 1
    assert again.value("sim") == pytest.approx(rows[0].scores["sim"], abs=1e-3)
    assert list(scores.arrays) == ["sim", "wer"]
    totals = {}
    for metric, array in scores.arrays.items():
        expected = [row.scores[metric] for row in rows]
        assert array == pytest.approx([*expected, np.nan], abs=1e-6, nan_ok=True)
        totals |= {metric: np.mean(expected), f"{metric}_scored": 2, f"{metric}_excluded": 1}
    assert json.loads(json.dumps(scores.totals)) == pytest.approx(totals, abs=1e-6)


def test_no_cuda_graph_is_captured_while_another_thread_could_draw_random_numbers(scored, monkeypatch):
    would_capture, start = [], Replayer.__init__

    def as_on_a_gpu(self, device):
        start(self, torch.device("cuda"))
        would_capture.append(self.captures)
        start(self, device)

    monkeypatch.setattr(Replayer, "__init__", as_on_a_gpu)
    sample = api.Sample(soundfile.read(SAMPLE / "generated" / "narrowband.wav"), "text", "en")
    training = threading.Thread(name="training")
    with api.Evaluator(models="small", metrics="wer") as evaluator:
        for threads in ([], [training]):  # The test runner has threads of its own.
            monkeypatch.setattr(threading, "enumerate", [threading.current_thread(), *threads].copy)
            evaluator.score_arrays([sample])
    assert (would_capture[0], would_capture[-1]) == (True, False)


def test_totals_name_each_of_several_languages():
    clip, rate = soundfile.read(SAMPLE / "generated" / "plain.wav")
    with api.Evaluator(metrics="dnsmos") as evaluator:
        totals = evaluator.score_batch((np.array([clip, clip]), rate), "text", ["en", "zh"], lengths=[rate, 0]).totals
    assert list(totals) == ["dnsmos", "dnsmos_scored", "dnsmos_excluded", "dnsmos_en", "dnsmos_zh"]
    assert (totals["dnsmos_en"] > 1, np.isnan(totals["dnsmos_zh"])) == (True, True)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"lengths": [1.0, 0.5]}, "whole numbers"),
        ({"lengths": [900, 1001]}, "between 0 and the batch's 1000"),
        ({"lengths": [900, -1]}, "between 0"),
        ({"lengths": torch.ones(2, 1000, dtype=torch.long)}, "a number for each of 2 clips"),
        ({"texts": ["one"]}, "texts has 1 values for 2 clips"),
        ({"texts": ["one", None]}, "Sample 1: text must be plain text"),
        ({"audio": torch.zeros(2, 1000)}, r"as \(samples, rate\)"),
        ({"audio": (torch.zeros(2, 2, 1000), 16_000)}, "a batch has the shape"),
        ({"prompts": (torch.zeros(2, 1000), 16_000)}, "needs prompt_lengths"),
        ({"prompts": [(torch.zeros(1000), 16_000)]}, "1 prompts for 2 clips"),
        ({"prompt_lengths": [5, 5]}, "prompts is not"),
    ],
)
def test_a_batch_whose_parts_do_not_fit_is_refused(change, said):
    batch = {"audio": (torch.zeros(2, 1000), 16_000), "texts": "text", "language": "en", "lengths": [900, 1000]}
    with pytest.raises(api.BadInput, match=said):
        api.Evaluator(metrics="dnsmos").score_batch(**(batch | change))


def test_paths_bundles_and_single_names_are_taken_alike_and_anything_else_is_bad_input(scored):
    assert api.compare(scored.path, scored.bundle).cells[0].difference == 0
    assert api.run(scored.data / "paper.yaml", models="small", metrics="wer").provenance.metrics == ["wer"]
    for call in (lambda: api.compare(scored.path, 3), lambda: api.load(None), lambda: api.export(7, "csv")):
        with pytest.raises(api.BadInput):
            call()
