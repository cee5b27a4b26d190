import os
import shutil
import sys
from types import SimpleNamespace

import pytest
import yaml
from hypothesis import HealthCheck, settings

from harness import api
from harness.cli.main import main
from harness.installation import home as real_home
from harness.models.gpus import gpu_is_offered
from tests.support.paths import SAMPLE, shared

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

if not gpu_is_offered():
    os.environ["TRITON_INTERPRET"] = "1"  # Triton reads it as it is imported.

STORE = real_home() / "models"


def make_home(folder):
    """An empty cache beside the user's own store, so that models download once."""
    STORE.mkdir(parents=True, exist_ok=True)
    folder.mkdir(exist_ok=True)
    (folder / "models").symlink_to(STORE)
    return folder


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    os.environ["SPEECH_HARNESS_HOME"] = str(folder := make_home(tmp_path_factory.mktemp("home")))
    os.environ.pop("SPEECH_HARNESS_PASSPHRASE", None)
    return folder


@pytest.fixture
def fresh_home(tmp_path, monkeypatch):
    monkeypatch.setenv("SPEECH_HARNESS_HOME", str(folder := make_home(tmp_path / "home")))
    return folder


@pytest.fixture
def empty_store(tmp_path, monkeypatch):
    monkeypatch.setenv("SPEECH_HARNESS_HOME", str(tmp_path / "empty-home"))
    return tmp_path / "empty-home" / "models"


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs a command in this process and requires its exit code."""

    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["speech-harness", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert stop.value.code == code, out + err
        return SimpleNamespace(out=out, err=err)

    return run


def write_manifest(folder, name="paper.yaml", **fields):
    base = {"format": 1, "name": "paper", "protocol": "seed-tts", "utterances": "meta.lst", "language": "en"}
    document = base | {"systems": {"ours": "generated"}} | fields
    (folder / name).write_text(yaml.safe_dump({k: v for k, v in document.items() if v is not None}, sort_keys=False))
    return folder / name


def keep_rows(folder, *ids):
    lines = (folder / "meta.lst").read_text("utf-8").splitlines(keepends=True)
    (folder / "meta.lst").write_text("".join(line for line in lines if line.partition("|")[0] in ids), "utf-8")


@pytest.fixture
def data(tmp_path):
    """A copy of the sample, with a manifest."""
    folder = shutil.copytree(SAMPLE, tmp_path / "data")
    write_manifest(folder)
    return folder


@pytest.fixture(scope="session")
def scored(tmp_path_factory, home):
    """The sample as the small models score it. Tests must not change it."""
    folder = shutil.copytree(SAMPLE, tmp_path_factory.mktemp("scored") / "data")
    path = folder.with_name("bundle")
    return SimpleNamespace(data=folder, path=path, bundle=api.run(write_manifest(folder), path, models="small"))


@pytest.fixture(scope="session")
def key(tmp_path_factory):
    return api.keygen(tmp_path_factory.mktemp("keys") / "author")[0]


@pytest.fixture
def signed(scored, key, tmp_path):
    path = shutil.copytree(scored.path, tmp_path / "signed")
    api.sign(path, key)
    return path


@pytest.fixture(scope="session")
def lemas_demo(tmp_path_factory, home):
    folder = tmp_path_factory.mktemp("lemas") / "data"
    api.prepare("lemas-demo", folder, folder=shared("lemas-demo"))
    path = folder.with_name("bundle")
    return SimpleNamespace(data=folder, path=path, bundle=api.run("lemas-demo", path, data=folder, models="small"))


@pytest.fixture(scope="session")
def mosnet_weights(home):
    api.fetch_models(["mosnet"], shared("mosnet"))


def program(name):
    """CI installs every program that a test needs, so there a missing one is a failure."""
    if not (path := shutil.which(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name}")
    return path


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=["--disable-background-networking"])
