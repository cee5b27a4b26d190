import os
import weakref

import numpy as np
import pytest
import scipy.signal
import soundfile
import torch

from harness import api
from harness.engine.tasks import ModelJob, Placement, Task
from harness.engine.worker import Worker
from harness.inputs.input_files import inspect_file
from harness.models.spectra import fourier_resampled
from harness.models.store.choices import ModelChoice, provide_models
from harness.models.store.model_store import ModelStore
from harness.models.torch_adapter import seed_of, seeded
from harness.models.whisper.decoder import FP32_ROUNDING, TokenChooser
from harness.models.whisper.greedy import Whisper
from harness.models.whisper.slots import Slots
from tests.support.paths import SAMPLE, known
from tests.support.wav import encode


def heard(bundle):
    return {row.id: {"transcript": row.transcript, "wer": row.scores["wer"]} for row in bundle.rows}


def test_english_known_answers_with_tiny(scored):
    assert heard(scored.bundle) == known("wer.json")["whisper-tiny"]
    assert scored.bundle.value("wer") == pytest.approx(0.3525)


@pytest.mark.slow
def test_english_known_answers_with_small():
    bundle = api.score(
        SAMPLE / "meta.lst", SAMPLE / "generated", language="en", metrics=["wer"], model=["asr=whisper-small"]
    )
    assert heard(bundle) == known("wer.json")["whisper-small"]


@pytest.mark.skipif(not os.environ.get("SPEECH_HARNESS_TEST_SLOW"), reason="1.6 GB; set SPEECH_HARNESS_TEST_SLOW=1")
def test_english_known_answers_with_large_v3_turbo():
    model = ["asr=whisper-large-v3-turbo"]
    bundle = api.score(SAMPLE / "meta.lst", SAMPLE / "generated", language="en", metrics=["wer"], model=model)
    assert heard(bundle) == known("wer-large-v3-turbo.json")


def assert_lemas_known_answers(bundle, model):
    for system, expected in known("lemas-demo.json")[model].items():
        rows = (row for row in bundle.rows if row.system == system)
        assert {
            r.id: {"language": r.language, "transcript": r.transcript, "wer": r.scores["wer"]} for r in rows
        } == expected


def test_lemas_known_answers_with_tiny(lemas_demo):
    assert_lemas_known_answers(lemas_demo.bundle, "whisper-tiny")


@pytest.mark.slow
def test_lemas_known_answers_with_small(lemas_demo):
    systems = [f"{name}={name}" for name in known("lemas-demo.json")["whisper-small"]]
    options = {"models": "small", "metrics": ["wer"], "model": ["asr=whisper-small"]}
    assert_lemas_known_answers(api.run("lemas-demo", data=lemas_demo.data, systems=systems, **options), "whisper-small")


@pytest.fixture(scope="module")
def tiny():
    return provide_models({"asr": ModelChoice("whisper-tiny")}, ModelStore())["asr"].paths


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
    ours = Whisper(tiny, "cpu")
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
    ours = Whisper(tiny, "cpu")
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


def test_a_batch_of_long_form_clips_gives_what_the_library_gives_each_alone(tiny, unseen):
    import whisper

    from harness.models.whisper.long_form import WhisperLong

    ours = WhisperLong(tiny, "cpu")
    clips = [(samples, rate, "de" if language == "de" else "en") for samples, rate, language in unseen[:5]]
    clips.append((*soundfile.read(SAMPLE / "generated" / "over-30s.wav"), "en"))
    batch = [ours.prepare(encode(samples, rate), {"language": language}) for samples, rate, language in clips]
    for speech, output in zip(batch, ours.infer(batch), strict=True):
        with seeded(seed_of(speech.samples), ours.device):
            alone = whisper.transcribe(ours._network, speech.samples, language=speech.language, fp16=False)
        assert output["transcript"] == alone["text"]


@pytest.fixture
def four_slots(monkeypatch):
    monkeypatch.setattr(Whisper, "batch_size", lambda self, seconds: 4)


def transcribe_in_a_worker(worker):
    """Yields the sample's transcripts by ID, a batch at a time."""
    files = [inspect_file(path.stem, path.read_bytes()) for path in sorted((SAMPLE / "generated").glob("*.wav"))]
    tasks = {task.key: task for task in (Task(file, (("language", "en"),)) for file in files)}
    model_job = ModelJob.of("transcribe", provide_models({"asr": ModelChoice("whisper-tiny")}, ModelStore())["asr"])
    for batch in worker.run(model_job, list(tasks.values())):
        yield {tasks[key].file.path: output for key, output in batch.items()}


def assert_known_transcripts(batches, but=()):
    heard = [(name, output["transcript"]) for batch in batches for name, output in batch.items() if name not in but]
    expected = known("wer.json")["whisper-tiny"]
    assert sorted(heard) == sorted((name, row["transcript"]) for name, row in expected.items() if name not in but)


def test_a_runaway_stops_at_the_length_limit_and_every_other_clip_passes_it(four_slots, monkeypatch):
    choose, steps = TokenChooser.forward, []

    def first_slot_never_ends(self, hidden, is_first):
        steps.append(len(hidden))
        choices = choose(self, hidden, is_first)
        choices[0, 0] = 13
        return choices

    monkeypatch.setattr(TokenChooser, "forward", first_slot_never_ends)
    batches = list(transcribe_in_a_worker(Worker(Placement("cpu"))))
    assert len(batches[-1]["over-30s"]["tokens"]) == 448 - 4
    assert len(steps) == 447 and max(steps) == 4 and steps[-300:] == [1] * 300
    assert_known_transcripts(batches, but=["over-30s"])


def test_clips_under_way_when_memory_runs_out_start_again_in_fewer_slots(four_slots, monkeypatch):
    add, earlier = Slots.add, []

    def with_room_for_five_clips_in_four_slots(self, decoding, audio):
        if len(self._audio) == 4:
            earlier.append(weakref.ref(self))
            if len(earlier) > 5:
                raise torch.OutOfMemoryError
        else:
            assert (len(self._audio), earlier[0]()) == (2, None)
        add(self, decoding, audio)

    monkeypatch.setattr(Slots, "add", with_room_for_five_clips_in_four_slots)
    assert_known_transcripts(transcribe_in_a_worker(Worker(Placement("cpu"))))
    assert len(earlier) == 6


def test_a_run_that_is_abandoned_leaves_no_clip_in_a_loaded_model(four_slots):
    worker = Worker(Placement("cpu"), keep_loaded=True)
    assert len(next(transcribe_in_a_worker(worker))) < 4
    assert_known_transcripts(transcribe_in_a_worker(worker))


@pytest.mark.parametrize(("given", "wanted"), [(441, 160), (440, 161), (80, 160), (81, 162), (24_000, 16_000)])
def test_the_resampler_gives_scipys_values_to_the_bit(given, wanted):
    samples = np.random.default_rng(0).normal(size=given)
    assert np.array_equal(fourier_resampled(samples, wanted), scipy.signal.resample(samples, wanted))
