import io
import json
import os
import shutil
import subprocess
import tarfile

import pytest

from harness import api
from harness.container import launcher
from harness.container.image import engine
from tests.conftest import keep_rows, write_manifest
from tests.support import seeded
from tests.support.bundles import assert_same_rows
from tests.support.installs import installed_wheel, output_of
from tests.support.layouts import LAYOUTS
from tests.support.paths import ROOT, SHARED_DATA, shared

with_engine = pytest.mark.skipif(
    not os.environ.get("SPEECH_HARNESS_TEST_CONTAINER"),
    reason="builds a 7 GB image; set SPEECH_HARNESS_TEST_CONTAINER=1",
)


def run(cli, data, code=0):
    return cli("run", data / "paper.yaml", "--models", "small", "--container", "--out", data.parent / "b", code=code)


def test_no_engine_says_what_to_do(cli, data, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{data}/no.sock")
    assert "Start Docker" in run(cli, data, code=4).err


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return installed_wheel(tmp_path_factory.mktemp("wheel"))


@pytest.fixture(scope="module")
def tag(home, wheel):
    """Built from the installed wheel, and used from the checkout too."""
    options = ["--models", "small", "--metrics", "wer,sim,dnsmos,wdtw"]  # One image then serves most of these tests.
    return output_of(wheel, "image", "librispeech-edit", *options, cwd=home).strip()


@with_engine
def test_no_image_gives_the_command_that_builds_it(cli, data):
    options = ["--model", "asr=whisper-small", "--metrics", "wer,mosnet"]
    error = cli("run", data / "paper.yaml", *options, "--container", "--out", data / "b", code=4).err
    assert f"speech-harness image {data / 'paper.yaml'} --models official {' '.join(options)}" in error


@with_engine
def test_reproduce_lemas_gives_the_rows_of_a_run_outside(tag, lemas_demo, key, tmp_path):
    variables = [f"DATA={shared('lemas-demo')}", "MODELS=small", f"KEY={key}", f"OUT={tmp_path / 'b'}"]
    done = subprocess.run(["make", "reproduce-lemas", *variables], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for expected in ("not comparable", "are a sample", "This bundle / Table 4", "8.06, does not follow"):
        assert expected in done.stdout
    bundle = api.load(tmp_path / "b")
    assert_same_rows(bundle.rows, lemas_demo.bundle.rows)
    assert bundle.provenance.runs[0].container.image_id.startswith("sha256:")
    assert api.verify(tmp_path / "b", [key.with_suffix(".pub")]).passed


@with_engine
def test_linked_data_is_read_and_errors_come_out_with_their_codes(tag, wheel, cli, data, scored, tmp_path):
    keep_rows(data, "plain", "hyphen")
    (data / "prompts").rename(tmp_path / "elsewhere")
    (data / "prompts").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "blobs").mkdir()
    (data / "generated" / "plain.wav").rename(tmp_path / "blobs" / "1")
    (data / "generated" / "plain.wav").symlink_to("../../blobs/1")
    api.pin(data / "paper.yaml")
    output_of(wheel, "run", data / "paper.yaml", "--models", "small", "--container", "--out", "b", cwd=tmp_path)
    assert_same_rows(api.load(tmp_path / "b").rows, scored.bundle.rows[0:3:2])
    shutil.rmtree(tmp_path / "b")
    (data / "generated" / "hyphen.wav").write_bytes(b"changed")
    error = run(cli, data, code=1).err
    assert "No row names" in error
    assert "generated/hyphen.wav: changed" in error


@with_engine
def test_the_container_is_confined_and_runs_as_the_caller(tag, cli, data, fresh_home, monkeypatch):
    from docker.models.containers import ContainerCollection

    probe = f"id -u; cut -s -d: -f1 /proc/net/dev | grep -c -E 'eth|en'; touch /opt/new {data}/new; exit 1"
    create = ContainerCollection.create
    monkeypatch.setattr(
        ContainerCollection,
        "create",
        lambda self, image, command, **options: create(self, image, ["sh", "-c", f"({probe}) >&2"], **options),
    )
    monkeypatch.setattr(os, "getuid", lambda: 4321)
    error = run(cli, data, code=1).err
    assert error.startswith("Error: 4321\n0\n")
    assert error.count("Read-only file system") == 2


@with_engine
def test_triton_can_compile_in_the_confined_container(tag, cli, data, fresh_home, monkeypatch):
    from docker.models.containers import ContainerCollection

    shutil.copy(ROOT / "tests" / "support" / "compile_kernels.py", data)
    probe, create = f"python {data}/compile_kernels.py >&2; exit 1", ContainerCollection.create
    monkeypatch.setattr(
        ContainerCollection,
        "create",
        lambda self, image, command, **options: create(self, image, ["sh", "-c", probe], **options),
    )
    assert run(cli, data, code=1).err.count('"on_tensor_cores": true') == 3


@with_engine
@pytest.mark.parametrize(
    "path",
    ["/opt/harness/harness/metrics/wer.py", "/opt/harness/harness/new.py", "/opt/store/models/ge2e/pretrained.pt"],
)
def test_a_changed_file_in_the_image_stops_the_run(tag, cli, data, monkeypatch, path):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(tarfile.TarInfo(path.lstrip("/")))
    with engine() as client:
        container = client.containers.create(tag)
        container.put_archive("/", buffer.getvalue())
        changed = container.commit()
        container.remove()
        monkeypatch.setattr(launcher, "find_image", lambda client, models: changed.id)
        try:
            assert path.rpartition("/")[2] in run(cli, data, code=1).err
        finally:
            client.images.remove(changed.id, force=True, noprune=True)


@with_engine
@pytest.mark.slow
def test_every_metric_is_scored_in_the_image_and_audited_in_and_outside_it(tag, cli, data, tmp_path):
    metrics = "wer,sim,dnsmos,wdtw,pitch_std,pitch_dtw,energy_mae"
    if (SHARED_DATA / "mosnet").exists():
        api.fetch_models(["mosnet"], SHARED_DATA / "mosnet")
        metrics += ",mosnet"
    text, clip = "Please return the keys before you leave.", "generated/narrowband.wav"
    (data / "list.jsonl").write_text(
        json.dumps({"id": "narrowband", "text": text, "source_text": text, "source": clip, "reference": clip})
    )
    options = [
        write_manifest(data, protocol="librispeech-edit", utterances="list.jsonl"),
        "--models",
        "small",
        "--metrics",
        metrics,
    ]
    cli("image", *options)
    cli("run", *options, "--container", "--out", tmp_path / "b")
    assert set(api.load(tmp_path / "b").rows[0].scores) == set(metrics.split(","))
    inside = json.loads(cli("audit", api.export(tmp_path / "b", "zip"), "--data", data, "--container", "--json").out)
    assert (inside["outcome"], inside["container"]["image_id_source"]) == ("passed", "declared by the launcher")
    cli("audit", tmp_path / "b", "--data", data)


@with_engine
@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.slow
def test_each_further_benchmark_runs_in_the_image(tag, cli, tmp_path, name):
    data = LAYOUTS[name](tmp_path / "data")
    outputs = shutil.move(data.parent / ("results" if name == "cv3" else "outputs"), tmp_path / "elsewhere")
    pattern = {"minimax": "/{set}", "cv3": "/{set}/wavs"}.get(name, "")
    options = [data, "--models", "small", "--metrics", "wer,sim"]
    system = ["--system", f"ours={outputs}{pattern}"]
    if name == "cv3":
        models = {"speaker": "eres2net", "utmos": "utmos"}
        options[-1] += ",utmos"
        system += [f"--model={role}={pin}@{seeded.from_layout(pin, tmp_path / pin)}" for role, pin in models.items()]
    cli("run", *options, *system, "--container", "--out", tmp_path / "b")
    assert api.load(tmp_path / "b").provenance.runs[0].container
    cli("audit", tmp_path / "b", "--data", data.parent, *system, "--sample", 1)
