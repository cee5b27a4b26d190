"""A GPU is used, or the run stops. A script stands in for NVIDIA's tool, and a small server for a container engine."""

import http.server
import io
import json
import os
import tarfile
import threading

import pytest
import torch

from harness import api
from harness.container.gpu_requests import device_inside, gpu_requests
from harness.container.image import engine
from harness.models import devices
from tests.conftest import keep_rows, write_manifest
from tests.support import seeded
from tests.support.hub import local_hub


@pytest.fixture
def gpu_present(tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: NVIDIA A100 (UUID: GPU-0)'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a torch that cannot use a GPU")
def test_a_gpu_that_torch_cannot_use_stops_the_run_with_the_fix(cli, gpu_present, data, tmp_path, monkeypatch):
    keep_rows(data, "plain")
    run = ["run", data / "paper.yaml", "--models", "small", "--metrics", "sim", "--no-cache", "--force"]
    for device in ("auto", "cuda"):
        error = cli(*run, "--device", device, "--out", tmp_path / "b", code=4).err
        assert ("cu126" in error, "--device cpu" in error) == (True, True)
    assert "Running embed (ge2e) on cpu." in cli(*run, "--device", "cpu", "--out", tmp_path / "b").err
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "Running embed (ge2e) on cpu." in cli(*run, "--out", tmp_path / "b").err


@pytest.fixture
def hub(empty_store, monkeypatch):
    with local_hub(monkeypatch) as server:
        yield server


@pytest.mark.parametrize("device", ["cuda:99", "cpu,cuda:99"])
def test_a_gpu_that_cannot_be_used_is_reported_before_any_download(hub, device):
    sample = api.Sample((torch.ones(16_000), 16_000), "text", "en")
    with api.Evaluator(metrics="wer", device=device) as evaluator, pytest.raises(api.OutOfReach, match="GPU"):
        evaluator.score_arrays([sample])
    assert hub.requests == []


@pytest.mark.parametrize(
    ("cuda_says", "we_say"),
    [
        ("CUDA error: out of memory", "The GPU is full"),
        ("CUDA error: CUDA-capable device(s) is/are busy or unavailable", "The GPU is busy"),
        ("CUDA error: no kernel image is available for execution on the device", "no code for this card"),
        ("CUDA error: uncorrectable ECC error encountered", "Check the card"),
    ],
)
def test_a_card_that_is_full_busy_old_or_broken_is_not_blamed_on_the_driver(monkeypatch, cuda_says, we_say):
    def first_use(*shape, device):
        raise torch.AcceleratorError(f"{cuda_says}\nSearch for it in the driver's manual.")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", first_use)
    with pytest.raises(api.OutOfReach, match=we_say) as raised:
        devices.resolve_device("auto")
    assert "driver" not in str(raised.value)


def test_a_card_with_no_room_for_the_weights_is_reported_before_any_download(hub, monkeypatch):
    monkeypatch.setattr(devices, "resolve_device", torch.device)
    monkeypatch.setattr(devices, "free_bytes", lambda device: 10**9)
    sample = api.Sample((torch.ones(16_000), 16_000), "text", "en")
    with pytest.raises(api.OutOfReach, match=r"1\.0 GB are free, and the weights alone take 3\.1 GB"):
        api.Evaluator(metrics="wer", device="cuda").score_arrays([sample])
    assert hub.requests == []


class Engine(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer({"ApiVersion": "1.41", "Components": [self.server.component]} if "version" in self.path else [])

    def do_POST(self):
        self.server.builds.append(self.path)
        self.server.context = self.rfile.read(int(self.headers["Content-Length"]))
        self.answer({"stream": "built"})

    def answer(self, value):
        self.send_response(200)
        self.send_header("Content-Length", str(len(body := json.dumps(value).encode())))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *details):
        pass


@pytest.fixture
def stand_in(monkeypatch, tmp_path):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Engine) as server:
        vars(server).update(component={"Name": "Engine", "Version": "27.0"}, builds=[])
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
        (tmp_path / "config.json").write_text("{}")
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("name", "visible", "expected"),
    [
        ("Engine", None, [("", -1, [])]),
        ("Engine", "2,3", [("", 0, ["2", "3"])]),
        ("Engine", "", []),
        ("Podman Engine", None, [("cdi", 0, ["nvidia.com/gpu=all"])]),
        ("Podman Engine", "2", [("cdi", 0, ["nvidia.com/gpu=2"])]),
    ],
)
def test_the_container_asks_for_the_gpus_that_are_visible(stand_in, gpu_present, monkeypatch, name, visible, expected):
    stand_in.component = {"Name": name, "Version": "5.4.0"}
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    with engine() as client:
        requests = gpu_requests(client, device_inside("auto"))
    assert [(request.driver, request.count, request.device_ids) for request in requests] == expected
    assert device_inside("auto") == ("cuda" if expected else "auto")


def test_a_podman_that_would_drop_the_request_is_refused(stand_in, gpu_present):
    stand_in.component = {"Name": "Podman Engine", "Version": "4.3.1"}
    with engine() as client:
        assert gpu_requests(client, device_inside("cpu")) == []
        with pytest.raises(api.OutOfReach, match="drops a request for a GPU"):
            gpu_requests(client, device_inside("auto"))


def test_a_build_gets_the_proxy_and_a_missing_credential_helper_is_named(cli, stand_in, tmp_path, monkeypatch):
    build = ["image", "seed-tts-en", "--metrics", "pitch_std"]
    monkeypatch.setenv("HTTPS_PROXY", "http://proxy.invalid:3128")
    cli(*build)
    assert "proxy.invalid" in stand_in.builds[0]
    (tmp_path / "config.json").write_text('{"credsStore": "not-installed"}')
    assert "docker-credential-not-installed" in cli(*build, code=4).err


def test_an_image_holds_all_that_a_manifests_hugging_face_model_needs(cli, stand_in, hub, data, tmp_path, monkeypatch):
    seeded.saved_xvector(tmp_path / "speaker")
    name = f"hf:lab/voices@{hub.push('lab/voices', tmp_path / 'speaker')}"
    keep_rows(data, "plain")
    manifest = write_manifest(data, models={"speaker": name})
    cli("image", manifest, "--metrics", "sim")
    with tarfile.open(fileobj=io.BytesIO(stand_in.context)) as context:
        context.extractall(tmp_path / "image", filter="data")
    monkeypatch.setenv("SPEECH_HARNESS_HOME", str(tmp_path / "image" / "store"))
    hub.requests.clear()
    assert (api.run(manifest, metrics="sim").results.status, hub.requests) == ("complete", [])
