import contextlib
import hashlib
import http.server
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import huggingface_hub.constants
import pytest

from harness import api
from harness.bundle.pins import Pin, all_pins
from harness.models.store.model_store import ModelStore, every_file
from tests.conftest import STORE

CONTENT = bytes(range(256)) * 4096


class Hub(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        server = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) * server.resumes
        if self.path.endswith("w.bin"):
            server.tokens.add(self.headers.get("Authorization"))
        status = server.statuses.pop(0) if server.statuses else server.status or (server.resumed if start else 200)
        self.send_response(status)
        headers = {"Content-Length": len(server.content) - start, "ETag": '"toy"', "X-Repo-Commit": "0" * 40}
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(server.content) - 1}/{len(server.content)}"
        if server.offers_xet:  # As a mirror does that passes on the Hub's headers, and carries no Xet storage.
            headers["X-Xet-Hash"] = "1" * 64
            headers["X-Xet-Refresh-Route"] = f"http://127.0.0.1:{server.server_port}/xet-read-token"
        if status == 429:
            headers["Retry-After"] = 1
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        return start

    def do_GET(self):
        server, start = self.server, self.do_HEAD()
        server.starts.append(start)
        with contextlib.suppress(ConnectionError):
            self.wfile.write(server.content[start:][: server.cuts.pop(0) if server.cuts else None])

    def log_message(self, *details):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """Every pin's files come from here, and other tools' caches are empty."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        vars(server).update(content=CONTENT, starts=[], cuts=[], status=None, statuses=[], tokens=set())
        vars(server).update(resumes=True, resumed=206, offers_xet=False)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("HF_ENDPOINT", address)
        monkeypatch.setitem(PIN.origin, "url", f"{address}/{{file}}")
        for name in ("HF_HUB_CACHE", "MODELSCOPE_CACHE"):
            monkeypatch.setenv(name, str(tmp_path / name))
        yield server
        server.shutdown()


ON_THE_HUB = Pin.model_validate(
    all_pins()["whisper-tiny"].model_dump()
    | {"name": "toy", "files": {"w.bin": {"size": len(CONTENT), "sha256": hashlib.sha256(CONTENT).hexdigest()}}}
)
PIN = ON_THE_HUB.model_copy(update={"origin": {"kind": "url"}})


def fetch(folder, pin=PIN):
    ModelStore(folder).provide(every_file([pin]))
    return (folder / "toy" / "w.bin").read_bytes()


@pytest.mark.parametrize("pin", [PIN, ON_THE_HUB], ids=["url", "hub"])
def test_a_busy_server_is_waited_for_and_only_the_hub_gets_the_token(hub, tmp_path, monkeypatch, pin):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    hub.statuses = [429] * 3
    assert fetch(tmp_path, pin) == CONTENT
    assert hub.tokens == {"Bearer hf_made_up" if pin is ON_THE_HUB else None}


def test_a_mirror_that_offers_xet_and_lacks_it_serves_the_file_and_each_byte_counts_once(hub, tmp_path, monkeypatch):
    class Counting(api.Progress):
        @contextlib.contextmanager
        def stage(self, label, total, unit="items"):
            yield amounts.append

    amounts, hub.offers_xet = [], True
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_XET", False)
    ModelStore(tmp_path, Counting()).provide(every_file([ON_THE_HUB]))
    assert (tmp_path / "toy" / "w.bin").read_bytes() == CONTENT
    assert sum(amounts) == len(CONTENT)
    assert huggingface_hub.constants.HF_HUB_DISABLE_XET is False


@pytest.mark.parametrize("pin", [PIN, ON_THE_HUB], ids=["url", "hub"])
def test_a_failed_download_shows_its_cause(hub, tmp_path, monkeypatch, pin):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    hub.status = 401
    with pytest.raises(api.OutOfReach, match="answered 401"):
        fetch(tmp_path, pin)
    hub.shutdown()
    hub.socket.close()
    with pytest.raises(api.OutOfReach, match="Connection refused"):
        fetch(tmp_path, pin)


@pytest.mark.parametrize("place", ["HF_HUB_CACHE/models--a--b/blobs/123", "MODELSCOPE_CACHE/hub/iic/model/model.pt"])
def test_a_file_in_another_tools_cache_is_not_downloaded_again(hub, tmp_path, place):
    (tmp_path / place).parent.mkdir(parents=True)
    (tmp_path / place).write_bytes(CONTENT)
    (tmp_path / place).with_name("0-damaged").write_bytes(CONTENT[::-1])
    assert (fetch(tmp_path), hub.starts) == (CONTENT, [])


@pytest.mark.parametrize("status", [206, 200])
def test_a_broken_download_resumes_by_its_content_range(hub, tmp_path, status):
    hub.cuts, hub.resumed = [2**18, 2**18], status
    assert fetch(tmp_path) == CONTENT
    assert hub.starts == [0, 2**18, 2**19]


def test_a_server_that_cannot_resume_starts_over(hub, tmp_path):
    hub.cuts, hub.resumes = [2**18], False
    assert fetch(tmp_path) == CONTENT


def test_a_download_that_keeps_failing_leaves_no_file_and_the_next_run_goes_on(hub, tmp_path):
    hub.cuts = [2**18, 0, 0, 0]
    with pytest.raises(api.OutOfReach, match=r"toy/w\.bin"):
        fetch(tmp_path)
    assert not (tmp_path / "toy" / "w.bin").exists()
    assert fetch(tmp_path) == CONTENT
    assert hub.starts[-1] == 2**18


def test_a_damaged_partial_download_is_fetched_again(hub, tmp_path):
    (tmp_path / ".partial").mkdir()
    (tmp_path / ".partial" / PIN.files["w.bin"].sha256).write_bytes(b"junk")
    assert fetch(tmp_path) == CONTENT


def test_an_error_page_never_enters_the_store(hub, tmp_path):
    hub.content = b"<html>Quota exceeded</html>"
    with pytest.raises(api.CheckFailed, match=PIN.files["w.bin"].sha256):
        fetch(tmp_path)
    assert not (tmp_path / "toy").exists()


def test_runs_that_share_a_store_download_once(hub, tmp_path):
    with ThreadPoolExecutor(4) as runs:
        assert list(runs.map(fetch, [tmp_path] * 4)) == [CONTENT] * 4
    assert hub.starts == [0]


def test_official_models_out_of_reach_are_named_with_the_remedy(hub, empty_store, cli, data, tmp_path):
    hub.status = 403
    error = cli("run", data / "paper.yaml", "--out", tmp_path / "b", code=4).err
    for expected in ("whisper-large-v3/model.safetensors", "tokenizer.json", "wavlm_large_finetune.pth", "--from DIR"):
        assert expected in error
    assert "without whisper-large-v3 and wavlm-large-sv, use --models small" in error
    assert not (tmp_path / "b").exists()


@pytest.mark.parametrize(
    "options", [["--models", "small", "--metrics", "utmos"], ["--metrics", "wer", "--model", "asr=whisper-small"]]
)
def test_small_models_are_advised_only_where_they_would_help(hub, empty_store, cli, data, monkeypatch, options):
    hub.status = 403
    monkeypatch.setitem(all_pins()["utmos"].origin, "url", PIN.origin["url"])
    error = cli("run", data / "paper.yaml", *options, "--out", data / "b", code=4).err
    assert "--from DIR" in error
    assert "--models small" not in error


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json"])
def test_one_changed_byte_stops_the_run_and_the_named_command_repairs_it(scored, empty_store, cli, tmp_path, name):
    cli("models", "fetch", "small", "--from", STORE)
    path = empty_store / "whisper-tiny" / name
    with path.open("rb+") as stream:
        stream.seek(5000)
        stream.write(b"\xfe")
    error = cli("run", scored.data / "paper.yaml", "--models", "small", "--out", tmp_path / "b", code=1).err
    assert str(path) in error
    assert "speech-harness models fetch whisper-tiny" in error
    assert str(path) in cli("models", "verify", code=1).err
    cli("models", "fetch", "whisper-tiny", "--from", STORE)
    assert "whisper-tiny" in cli("models", "verify").out
    shutil.rmtree(empty_store)


def test_files_from_a_folder_are_found_by_content_and_checked(scored, empty_store, cli, tmp_path):
    (folder := tmp_path / "downloads").mkdir()
    (folder / "pretrained.pt").write_bytes(b"cut short")
    assert "pretrained.pt is not the" in cli("models", "fetch", "ge2e", "--from", folder, code=1).err
    cli("models", "verify", "ge2e", code=4)
    shutil.copy(STORE / "ge2e" / "pretrained.pt", folder / "pretrained (1).pt")
    cli("models", "fetch", "--from", folder)
    assert [model.name for model in api.list_models() if model.stored == "yes"] == ["ge2e"]
