"""What a reviewer has to install."""

import shutil
import subprocess
import sys

import pytest

from tests.support.bundles import made_up, row
from tests.support.format_1 import FIXTURES
from tests.support.installs import output_of
from tests.support.paths import ROOT, SAMPLE


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    unwanted = shutil.ignore_patterns(".*", "build", "tests", "__pycache__")
    return shutil.copytree(ROOT, tmp_path_factory.mktemp("reviewer") / "clone", ignore=unwanted)


def test_make_verify_installs_little_and_every_reading_command_works_there(clone, tmp_path):
    rows = [row(n, "Mr. Smith owns forty", "mister smith owns 40", system) for system in "ab" for n in range(12)]
    claims = [{"system": "a", "metric": "wer", "value": "0.0"}]
    bundle = tmp_path / "it's a bundle"
    made_up(rows, bundle, settings={"wer.text_rules": "whisper-english"}, claims=claims)
    made_up([row(0, "今天", "今天", language="zh")], tmp_path / "chinese")
    make = ["make", "verify", f"PYTHON={sys.executable}"]
    assert "Passed" in output_of(*make, f"BUNDLE={bundle}", cwd=clone)
    assert "no valid signature" in output_of(
        *make, f"BUNDLE={bundle}", f"KEY={FIXTURES}/fixture.pub", cwd=clone, code=2
    )

    light = clone / ".venv-verify"
    harness = light / "bin" / "speech-harness"
    (clone / "old.zip").write_bytes((FIXTURES / "seed-tts.zip").read_bytes())
    advice = output_of("env", "PATH=/usr/bin:/bin", harness, "verify", "old.zip", cwd=clone)
    advice = advice.partition("run:\n")[2].splitlines()[0]
    assert "old.html" in output_of("env", "PATH=/usr/bin:/bin", "sh", "-c", advice, cwd=clone)
    assert "matches the bundle" in output_of(harness, "claims", bundle)
    assert "no difference shown" in output_of(harness, "compare", f"{bundle}:a", f"{bundle}:b")
    assert "OmniVoice" in output_of(harness, "explain", tmp_path / "chinese")
    for form in ("latex", "zip", "html", "seed-tts"):
        output_of(harness, "export", tmp_path / "chinese", "--format", form)
    exported = next(tmp_path.glob("chinese-seed-tts/*/*/wer/*.wer"))
    assert "equal" in output_of(harness, "import", exported, "--language", "zh", "--out", tmp_path / "imported")
    assert sum(path.lstat().st_size for path in light.rglob("*")) < 200e6
    assert not [name for name in ("torch", "transformers", "scipy") if any(light.glob(f"lib/*/*/{name}"))]

    for words in (
        ["score", "meta.lst", "generated", "--out", tmp_path / "b"],
        ["audit", bundle],
        ["models", "fetch"],
        ["generate", "meta.lst", "--command", "true", "--out", tmp_path / "g"],
    ):
        done = subprocess.run([harness, *words], cwd=SAMPLE, capture_output=True, text=True)
        assert (done.returncode, "pip install ." in done.stderr) == (4, True), done.stderr
