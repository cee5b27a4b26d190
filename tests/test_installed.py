"""The built wheel, and a git URL, in a new environment and an empty folder."""

import shutil
from pathlib import Path

import pytest

from harness import api
from harness.installation import code_sha256
from tests.conftest import keep_rows
from tests.support.bundles import assert_same_rows
from tests.support.installs import installed, installed_wheel, output_of
from tests.support.paths import ROOT


@pytest.fixture(scope="module", params=["wheel", "git"])
def command(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    if request.param == "wheel":
        return installed_wheel(folder)
    source = shutil.copytree(
        ROOT, folder / "source", ignore=shutil.ignore_patterns(".*", "build", "tests", "__pycache__")
    )
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], ["commit", "-m", "test"]):
        output_of(*git, *words, cwd=source)
    return installed(folder / "venv", f"git+{source.as_uri()}")


def test_it_scores_verifies_and_checks_claims_beside_a_file_named_select_py(command, data, scored, tmp_path):
    keep_rows(data, "plain")
    (tmp_path / "select.py").write_text("raise SystemExit('imported from the working folder')")
    output_of(
        command,
        "score",
        data / "meta.lst",
        data / "generated",
        "--language",
        "en",
        "--name",
        "ours",
        "--models",
        "small",
        "--out",
        "b",
        cwd=tmp_path,
    )
    assert "Passed" in output_of(command, "verify", "b", cwd=tmp_path)
    assert "does not follow" in output_of(command, "claims", "lemas", cwd=tmp_path, code=1)
    bundle = api.load(tmp_path / "b")
    assert_same_rows(bundle.rows, scored.bundle.rows[:1])
    harness = bundle.provenance.runs[0].harness
    assert harness.code_sha256 == code_sha256()
    assert (harness.commit is not None) == (Path(command).parents[2] / "source").exists()
