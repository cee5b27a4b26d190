import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
import soundfile

from harness import api
from tests.conftest import write_manifest
from tests.support.bundles import assert_same_rows
from tests.support.paths import ROOT, SAMPLE
from tests.support.processes import finish, start, wait_until, without_network


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """Enough short clips for several batches, one of them missing and one a copy, and an undisturbed run's rows."""
    data = tmp_path_factory.mktemp("job")
    shutil.copytree(SAMPLE / "prompts", data / "prompts")
    (data / "generated").mkdir()
    samples, rate = soundfile.read(SAMPLE / "generated" / "narrowband.wav")
    for number in range(1, 50):
        soundfile.write(data / "generated" / f"u{number}.wav", samples[20 * max(number, 2) :], rate)
    (data / "meta.lst").write_text(
        "".join(f"u{n}|Please return the keys.|prompts/{('lj', 'john')[n % 2]}.wav\n" for n in range(50))
    )
    manifest = write_manifest(data, exclude=[{"id": "u0", "reason": "Lost"}])
    command = ["run", manifest, "--models", "small"]
    return SimpleNamespace(manifest=manifest, command=command, bundle=api.run(manifest, models="small"))


def cached_lines(home):
    return sum(log.read_bytes().count(b"\n") for log in home.glob("cache/*/*.log"))


def test_three_shards_merge_into_the_rows_of_one_process(cli, job, fresh_home, tmp_path):
    shards = [tmp_path / f"part-{number}" for number in (1, 2, 3)]
    for number, shard in enumerate(shards, 1):
        assert (
            json.loads(cli(*job.command, "--shard", f"{number}/3", "--out", shard, "--json").out)["status"] == "shard"
        )
    out = ["--out", tmp_path / "whole"]
    assert "Shard 2/3 is missing" in cli("merge", shards[0], shards[2], *out, code=2).err
    assert "given twice" in cli("merge", *shards, api.export(shards[0], "zip"), *out, code=2).err
    cli(*job.command, "--shard", "2/3", "--metrics", "sim", "--out", tmp_path / "other")
    assert "different fingerprints" in cli("merge", shards[0], tmp_path / "other", shards[2], *out, code=2).err
    cli("merge", *shards[::-1], *out)
    merged = api.load(tmp_path / "whole")
    assert_same_rows(merged.rows, job.bundle.rows)
    assert (merged.results.status, merged.results.fingerprint) == ("complete", job.bundle.results.fingerprint)
    assert [run.shard for run in merged.provenance.runs] == [(1, 3), (2, 3), (3, 3)]


INTERRUPTED_IN_A_FINALISER = """
import time
from harness.bundle import verification
from harness.cli.main import main

class Unloaded:
    def __del__(self):
        raise KeyboardInterrupt

def long_job(*arguments):
    Unloaded()
    for _ in range(3000):
        time.sleep(0.01)

verification.verify = long_job
main()
"""


def test_an_interrupt_that_lands_in_a_finaliser_still_stops_the_command():
    done = subprocess.run([sys.executable, "-c", INTERRUPTED_IN_A_FINALISER, "verify", "b"], capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (130, False)


@pytest.mark.slow
def test_a_run_killed_five_times_ends_with_the_same_rows(job, fresh_home, tmp_path):
    out, before = tmp_path / "b", 0
    moments = [
        (signal.SIGKILL, lambda: True),
        (signal.SIGINT, lambda: cached_lines(fresh_home) > before),
        (signal.SIGKILL, lambda: cached_lines(fresh_home) > before),
        (signal.SIGTERM, lambda: cached_lines(fresh_home) > before),
        (signal.SIGKILL, lambda: any(tmp_path.glob("._b.*"))),
    ]
    for stop, reached in moments:
        process = start(*job.command, "--out", out)
        while not reached() and process.poll() is None:
            time.sleep(0.0005)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
        assert process.returncode in (130, -stop) or stop == signal.SIGKILL
        assert not out.exists() or api.verify(out).passed
        assert cached_lines(fresh_home) >= before
        before = cached_lines(fresh_home)
    assert finish(*job.command, "--out", out, "--force").returncode == 0
    assert_same_rows(api.load(out).rows, job.bundle.rows)
    assert cached_lines(fresh_home) == 48 + 48 + 2  # Nothing was computed twice.


def test_a_full_disk_leaves_the_old_bundle_whole(job, tmp_path):
    out = tmp_path / "b"
    before = api.run(job.manifest, out, models="small", metrics=["sim"]).id

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    done = finish(*job.command, "--out", out, "--force", preexec_fn=small_disk)
    assert (done.returncode, "no space left" in done.stderr) == (4, True)
    assert api.load(out).id == before
    assert [path.name for path in tmp_path.iterdir()] == ["b"]


def workers_of(process):
    children = " ".join(path.read_text() for path in Path(f"/proc/{process.pid}/task").glob("*/children")).split()
    return [int(pid) for pid in children if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_one_process_for_each_device_and_a_lost_one_is_made_up_for(job, fresh_home, tmp_path):
    process = start(*job.command, "--device", "cpu,cpu", "--out", tmp_path / "b")
    wait_until(lambda: cached_lines(fresh_home), process)
    workers = workers_of(process)
    assert len(workers) == 2
    os.kill(workers[0], signal.SIGKILL)
    assert "A worker was lost" in process.communicate()[1]
    assert_same_rows(api.load(tmp_path / "b").rows, job.bundle.rows)


@pytest.mark.slow
def test_a_two_node_ray_cluster_that_is_busy_and_then_loses_a_worker(job, fresh_home, tmp_path):
    # Ray probes cloud metadata addresses when it starts, so it only ever starts with nothing but loopback.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    local = {"HOME": str(tmp_path), "RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    command = [*without_network(), sys.executable, "-m", "tests.support.ray_cluster", *map(str, job.command)]
    done = subprocess.run(
        [*command, "--out", tmp_path / "b"],
        env=os.environ | local,
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=400,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "runs another version of Ray or Python" in done.stdout
    assert "A worker failed to start: ModuleNotFoundError: No module named rapidfuzz" in done.stdout
    assert "Waiting for the cluster" in done.stdout
    assert "A worker was lost" in done.stdout
    assert_same_rows(api.load(tmp_path / "b").rows, job.bundle.rows)


def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(data):
    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    def error_for(manifest, code=2):
        done = finish("check", manifest, preexec_fn=capped, env={"OPENBLAS_NUM_THREADS": "1"})
        assert done.returncode == code, done.stderr
        return done.stderr + done.stdout

    with soundfile.SoundFile(data / "generated" / "plain.flac", "w", 48_000, 1) as long:
        for _ in range(31):
            long.buffer_write(bytes(2 * 48_000 * 60), "int16")
    (data / "generated" / "plain.wav").unlink()
    os.truncate(data / "generated" / "curly.wav", 2**33)
    assert error_for(data / "paper.yaml", code=3).count("too-long-audio") == 2
    (data / "meta.lst").write_bytes(b"".join(b"%d|a\n" % number for number in range(1_000_001)))
    assert "limit of 1,000,000 rows" in error_for(data / "paper.yaml")
    for name in ("meta.lst", "paper.yaml"):
        os.truncate(data / name, 2**33)
        assert f"{name}: larger than the limit" in error_for(data / "paper.yaml")
