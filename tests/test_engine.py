import shutil
import sys
import threading
from concurrent.futures import Future
from pathlib import Path

import pytest
import soundfile

from harness import api
from harness.engine.pool import Pool, WorkerLost
from harness.engine.tasks import ModelJob, Task
from harness.inputs.input_files import InputFile
from harness.models.networks.ge2e import Ge2e
from tests.conftest import STORE
from tests.support.bundles import assert_same_rows
from tests.support.installs import output_of
from tests.support.paths import SAMPLE
from tests.support.processes import modules_loaded_by


def sim_only(data, **options):
    return api.run(data / "paper.yaml", models="small", metrics=["sim"], **options)


def from_cache(bundle):
    return bundle.provenance.runs[0].rows_from_cache


def test_the_cache_follows_content_and_not_names(data, fresh_home):
    first = sim_only(data)
    assert (from_cache(first), from_cache(sim_only(data)), from_cache(sim_only(data, cache=False))) == (0, 10, 0)
    assert sim_only(data).rows == first.rows
    samples, rate = soundfile.read(data / "generated" / "plain.wav")
    soundfile.write(data / "generated" / "plain.wav", samples[::-1], rate)
    shutil.copy(data / "generated" / "curly.wav", data / "generated" / "number.wav")
    changed = sim_only(data)
    assert from_cache(changed) == 9
    assert_same_rows(changed.rows, sim_only(data, cache=False).rows)


@pytest.mark.parametrize("change", ["code_sha256", "package_versions"])
def test_other_code_or_packages_start_a_new_cache(data, fresh_home, monkeypatch, change):
    sim_only(data)
    monkeypatch.setattr(f"harness.engine.cache.{change}", lambda: "another")
    assert from_cache(sim_only(data)) == 0


def test_a_corrupt_cache_costs_only_time(data, fresh_home):
    first = sim_only(data)
    (log,) = fresh_home.glob("cache/*/*.log")
    lines = log.read_bytes().splitlines(keepends=True)
    lines[3] = lines[3][:300] + lines[3][300:340].swapcase() + lines[3][340:]
    log.write_bytes(b"".join([b"\xff\0junk\n", *lines])[:-200])
    again = sim_only(data)
    assert from_cache(again) < 10
    assert_same_rows(again.rows, first.rows)


def test_an_unchanged_run_imports_no_torch(scored, tmp_path):
    assert "torch" not in modules_loaded_by(
        "run", scored.data / "paper.yaml", "--models", "small", "--out", tmp_path / "b"
    )
    assert api.load(tmp_path / "b").rows == scored.bundle.rows


def test_what_a_program_has_imported_does_not_change_its_environment():
    listed = "from harness.installation import package_versions; print(package_versions())"
    assert output_of(sys.executable, "-c", listed) == output_of(sys.executable, "-c", f"import setuptools; {listed}")


def test_batches_halve_when_memory_runs_out_and_each_prompt_is_embedded_once(data, fresh_home, scored, monkeypatch):
    import torch

    forward, embedded = Ge2e.forward, []

    def with_little_memory(self, batch):
        if sum(map(len, batch)) > 9:
            raise torch.OutOfMemoryError
        embedded.extend(batch)
        return forward(self, batch)

    monkeypatch.setattr(Ge2e, "forward", with_little_memory)
    rows = sim_only(data).rows
    assert [row.scores["sim"] for row in rows[:9]] == pytest.approx(
        [row.scores["sim"] for row in scored.bundle.rows[:9]], abs=1e-6
    )
    assert rows[9].excluded["sim"].reason == "out-of-memory-audio"
    assert len(embedded) == 9 + 3
    monkeypatch.setattr(Ge2e, "forward", forward)
    assert sim_only(data).results.status == "complete"


def test_a_file_that_changes_during_the_run_is_not_scored(data, fresh_home):
    class ChangesAFile(api.Progress):
        def stage(self, label, total, unit="items"):
            if label.startswith("Embed"):
                shutil.copy(data / "generated" / "plain.wav", data / "generated" / "silence.wav")
            return super().stage(label, total, unit)

    with pytest.raises(api.CheckFailed, match=r"silence\.wav changed during the run"):
        sim_only(data, progress=ChangesAFile())


def test_a_gpu_that_is_not_there_is_not_replaced_by_the_cpu(cli, data, tmp_path):
    assert (
        "torch sees"
        in cli(
            "run", data / "paper.yaml", "--models", "small", "--device", "cuda:99", "--out", tmp_path / "b", code=4
        ).err
    )


class Answering:
    """A worker that starts when its future says so."""

    def __init__(self):
        self.started = Future()

    def start(self):
        return self.started

    def run(self, model_job, tasks):
        assert self.started.done()
        answer = Future()
        answer.set_result({task.key: {"device": "cpu", "arithmetic": "fp32", "why_plain": None} for task in tasks})
        return answer


class Notes(api.Progress):
    def __init__(self):
        self.notes = []

    def note(self, message):
        self.notes.append(message)


def test_workers_that_never_start_or_fail_to_hold_up_nothing_and_one_that_starts_late_is_used():
    never, failing, late = Answering(), Answering(), Answering()
    failing.started.set_exception(WorkerLost("no disk"))
    threading.Timer(0.05, late.started.set_result, [None]).start()
    pool = Pool([never, failing, late], progress := Notes())
    tasks = [Task(InputFile("", b"", str(number)), ()) for number in range(20)]
    assert len({key for batch in pool.run(ModelJob.of("pitch", None), tasks) for key in batch}) == 20
    assert "A worker failed to start: no disk" in progress.notes[0]


def test_models_stay_loaded_on_each_of_several_devices(tmp_path):
    api.fetch_models("dnsmos")
    own = shutil.copy(STORE / "dnsmos" / "model_v8.onnx", tmp_path)
    clips = [soundfile.read(path) for path in sorted(SAMPLE.glob("prompts/*.wav"))]
    samples = [api.Sample(clip, "text", "en", reference=clip) for clip in clips]
    with api.Evaluator(metrics="dnsmos,energy_mae", model=f"dnsmos=dnsmos@{own}", device="cpu,cpu") as evaluator:
        first = evaluator.score_arrays(samples)
        Path(own).unlink()
        assert evaluator.score_arrays(samples).cells == first.cells
