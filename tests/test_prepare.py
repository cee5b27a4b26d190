import collections
import functools
import http.server
import json
import shlex
import shutil
import subprocess
import threading

import pytest
import soundfile

from harness import api
from harness.bundle.rules.tables import PROTOCOLS
from harness.inputs import lemas_folders
from tests.support import piper_speech
from tests.support.paths import ROOT, SAMPLE, shared
from tests.support.processes import COMMAND

LEMAS = PROTOCOLS["lemas/1"]


@pytest.fixture
def evaluation_set(tmp_path):
    lines = []
    for language in LEMAS.languages:
        (tmp_path / "set" / "eval" / language).mkdir(parents=True)
        for number in range(14):
            (tmp_path / "set" / "eval" / language / f"-{number}.mp3").write_text(f"{language} {number}")
            lines.append(
                {"key": f"{language}_-{number}", "file_name": f"{language}/-{number}.mp3", "txt": f"Text {number}"}
            )
    (tmp_path / "set" / "eval" / "metadata.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return tmp_path / "set"


def test_the_lemas_list_crosses_a_seeded_draw(cli, evaluation_set, tmp_path):
    first, same, other = (
        api.prepare("lemas", tmp_path / name, folder=evaluation_set, seed=seed)
        for name, seed in [("a", 1), ("b", 1), ("c", 2)]
    )
    assert first.read_bytes() == same.read_bytes() != other.read_bytes()
    rows = [json.loads(line) for line in first.read_text().splitlines()]
    assert collections.Counter(row["language"] for row in rows) == dict.fromkeys(LEMAS.languages, 1000)
    assert len({row["id"] for row in rows}) == 10_000
    assert {row["prompt"] for row in rows} == {
        f"prompts/{path.name}" for path in (tmp_path / "a" / "prompts").iterdir()
    }
    assert (
        "exists with other contents"
        in cli("prepare", "lemas", "--from", evaluation_set, "--out", tmp_path / "a", code=2).err
    )
    assert "outputs/lemas-tts" in cli("check", "lemas", "--data", tmp_path / "a", code=4).err


def test_a_part_of_the_lemas_list_is_balanced(cli, evaluation_set, tmp_path):
    def rows_of(count):
        path = api.prepare("lemas", tmp_path / str(count), folder=evaluation_set, rows=count)
        return [json.loads(line)["id"].split("--", 1) for line in path.read_text().splitlines()]

    whole, part, few = rows_of(None), rows_of(300), rows_of(20)
    assert rows_of(10_000) == whole
    assert {*map(tuple, few)} < {*map(tuple, part)} < {*map(tuple, whole)}
    for side in (0, 1):
        assert list(collections.Counter(row[side] for row in part).values()) == [3] * 100
        assert list(collections.Counter(row[side][:2] for row in few).values()) == [2] * 10
    assert list(collections.Counter((prompt[:2], text[:2]) for prompt, text in part).values()) == [3] * 100
    assert sum(prompt == text for prompt, text in part) == 3
    words = ["prepare", "lemas", "--from", evaluation_set, "--out", tmp_path / "refused"]
    assert "multiple of 10" in cli(*words, "--rows", 25, code=2).err
    assert "lemas-tts-prosody" in cli(*words, "--system", "mine", code=2).err
    assert not (tmp_path / "refused").exists()


def make(*variables):
    """With this environment's speech-harness, in place of one that make would install."""
    words = ["make", "-o", ".venv/runtime.installed", "reproduce-lemas", f"HARNESS={shlex.join(COMMAND)}", *variables]
    return subprocess.run(words, cwd=ROOT, capture_output=True, text=True)


def test_make_builds_the_image_before_it_generates_and_scores_in_it():
    steps = make("-n", "GENERATE=--python my_lemas.py:speak", "DATASET=set").stdout
    assert steps.index(" image ") < steps.index("--python my_lemas.py:speak") < steps.index("--container")
    assert " generate " not in make("-n").stdout
    assert "DATASET=" in make("GENERATE=--python my_lemas.py:speak").stderr
    assert "GENERATE=" in make("DATASET=set").stderr


def test_make_goes_from_a_model_to_table_4(evaluation_set, tmp_path):
    for prompt in evaluation_set.glob("eval/*/*.mp3"):
        soundfile.write(prompt, *soundfile.read(SAMPLE / "prompts" / "lj.wav", frames=16_000))
    variables = [f"GENERATE=--python {piper_speech.__file__}:speak", f"DATASET={evaluation_set}", "ROWS=10"]
    variables += ["SYSTEM=lemas-tts-prosody", "MODELS=small", "CONTAINER=no"]
    done = make(*variables, f"WORK={tmp_path / 'work'}", f"OUT={tmp_path / 'bundle'}")
    assert done.returncode == 0, done.stderr
    for expected in ("This bundle / Table 4", "/15.38", "not comparable", "10 rows, not 10,000", "What differs from"):
        assert expected in done.stdout
    assert "22.14" not in done.stdout
    printed = [line for line in done.stdout.splitlines() if not line.startswith("make")]
    assert [line.split()[0] for line in printed[-11:]] == [*LEMAS.languages, "average"]
    rows = api.load(tmp_path / "bundle").rows
    assert [(row.system, row.language) for row in rows if "wer" in row.scores] == [
        ("lemas-tts-prosody", language) for language in LEMAS.languages
    ]


def test_the_demo_clips_are_fetched_and_checked(cli, tmp_path, monkeypatch):
    served = shutil.copytree(shared("lemas-demo") / "tts_examples", tmp_path / "served", copy_function=shutil.copyfile)
    with http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(lemas_folders, "DEMO_ADDRESS", f"http://127.0.0.1:{server.server_port}")
        cli("prepare", "lemas-demo", "--out", tmp_path / "a")
        cli("check", "lemas-demo", "--data", tmp_path / "a")
        changed = next(served.glob("lemas-tts/*.wav"))
        changed.write_bytes(b"changed")
        assert changed.name in cli("prepare", "lemas-demo", "--out", tmp_path / "b", code=1).err
        monkeypatch.setattr(lemas_folders, "DEMO_ADDRESS", f"http://127.0.0.1:{server.server_port}/gone")
        assert "--from" in cli("prepare", "lemas-demo", "--out", tmp_path / "c", code=4).err
        server.shutdown()
