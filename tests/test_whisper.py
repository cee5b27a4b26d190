import numpy as np
import pytest
import scipy.signal
import soundfile
import torch

from harness import api
from harness.inputs.audio import encode
from harness.models.selection import Choice, provide_models
from harness.models.store import Store
from harness.models.whisper import Whisper
from harness.models.whisper_ties import FP32_ROUNDING
from tests.support.paths import SAMPLE, known


def heard(bundle):
    return {row.id: {"transcript": row.transcript, "wer": row.scores["wer"]} for row in bundle.rows}


def test_english_known_answers_with_tiny(scored):
    assert heard(scored.bundle) == known("wer.json")["whisper-tiny"]
    assert scored.bundle.value("wer") == pytest.approx(0.3525)


def test_english_known_answers_with_small():
    bundle = api.score(
        SAMPLE / "meta.lst", SAMPLE / "generated", language="en", metrics=["wer"], model=["asr=whisper-small"]
    )
    assert heard(bundle) == known("wer.json")["whisper-small"]


def assert_lemas_known_answers(bundle, model):
    for system, expected in known("lemas-demo.json")[model].items():
        rows = (row for row in bundle.rows if row.system == system)
        assert {
            r.id: {"language": r.language, "transcript": r.transcript, "wer": r.scores["wer"]} for r in rows
        } == expected


def test_lemas_known_answers_with_tiny(lemas_demo):
    assert_lemas_known_answers(lemas_demo.bundle, "whisper-tiny")


def test_lemas_known_answers_with_small(lemas_demo):
    systems = [f"{name}={name}" for name in known("lemas-demo.json")["whisper-small"]]
    options = {"models": "small", "metrics": ["wer"], "model": ["asr=whisper-small"]}
    assert_lemas_known_answers(api.run("lemas-demo", data=lemas_demo.data, systems=systems, **options), "whisper-small")


@pytest.fixture(scope="module")
def tiny():
    return provide_models({"asr": Choice("whisper-tiny")}, Store())["asr"].paths


@pytest.fixture(scope="module")
def unseen():
    """The sample at other speeds, under noise and in forced languages: clips with no known answer."""
    draws = np.random.default_rng(1)
    languages = {"plain": "en", "number": "de", "quotes": "en", "curly": "fr", "hyphen": "en", "narrowband": "ru"}
    clips = []
    for name, language in languages.items():
        samples, rate = soundfile.read(SAMPLE / "generated" / f"{name}.wav")
        clips.append((samples + draws.normal(0, 0.02, len(samples)), int(rate * draws.uniform(0.9, 1.1)), language))
    return clips


def test_unseen_clips_decode_as_transformers_decodes_them(tiny, unseen):
    from transformers import WhisperForConditionalGeneration, WhisperProcessor

    folder = tiny["config.json"].parent
    processor = WhisperProcessor.from_pretrained(folder)
    reference = WhisperForConditionalGeneration.from_pretrained(folder, dtype=torch.float32)
    ours = Whisper(tiny, "cpu", half=False)
    outputs = ours.infer(
        [ours.prepare(encode(samples, rate), {"language": language}) for samples, rate, language in unseen]
    )
    for output, (samples, rate, language) in zip(outputs, unseen, strict=True):
        resampled = scipy.signal.resample(samples, int(len(samples) * 16000 / rate))
        features = processor(resampled, sampling_rate=16000, return_tensors="pt").input_features
        result = reference.generate(
            features, language=language, task="transcribe", return_dict_in_generate=True, output_scores=True
        )
        assert output["tokens"].tolist() == result.sequences[0, 4:].tolist()
        assert output["transcript"] == processor.decode(
            result.sequences[0], skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        best = torch.cat(result.scores).topk(2).values
        assert np.abs(output["gaps"] - (best[:, 0] - best[:, 1]).numpy()).max() < FP32_ROUNDING


def test_transcripts_depend_on_neither_batch_nor_order_nor_the_callers_precision(tiny, unseen):
    ours = Whisper(tiny, "cpu", half=False)
    batch = [ours.prepare(encode(samples, rate), {"language": language}) for samples, rate, language in unseen]
    alone = [ours.infer([speech])[0] for speech in batch]
    torch.set_float32_matmul_precision("medium")
    try:
        with torch.autocast("cpu"):
            together = ours.infer(batch[::-1])[::-1]
        assert torch.backends.mkldnn.matmul.fp32_precision == "bf16"
    finally:
        torch.set_float32_matmul_precision("highest")
    for one, other in zip(alone, together, strict=True):
        assert one["transcript"] == other["transcript"]
        assert np.abs(one["gaps"] - other["gaps"]).max() < FP32_ROUNDING


def test_a_runaway_stops_at_the_length_limit_and_finished_clips_leave_the_batch(tiny, unseen, monkeypatch):
    ours = Whisper(tiny, "cpu", half=False)
    sizes, project = [], ours.decoder.project.forward

    def last_clip_never_ends(hidden):
        sizes.append(len(hidden))
        logits = project(hidden)
        logits[-1, ours.decoder.end] = -torch.inf
        return logits

    monkeypatch.setattr(ours.decoder.project, "forward", last_clip_never_ends)
    outputs = ours.infer([ours.prepare(encode(*unseen[index][:2]), {"language": "en"}) for index in (0, 2)])
    assert len(outputs[1]["tokens"]) == 448 - 4
    assert sizes.count(2) == len(outputs[0]["tokens"]) < 40
