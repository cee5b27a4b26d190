import collections
import functools
import http.server
import json
import shutil
import threading

import pytest

from harness import api
from harness.bundle.rules.tables import PROTOCOLS
from harness.workflows import preparing
from tests.support.paths import shared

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


def test_the_demo_clips_are_fetched_and_checked(cli, tmp_path, monkeypatch):
    served = shutil.copytree(shared("lemas-demo") / "tts_examples", tmp_path / "served", copy_function=shutil.copyfile)
    with http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(preparing, "DEMO_ADDRESS", f"http://127.0.0.1:{server.server_port}")
        cli("prepare", "lemas-demo", "--out", tmp_path / "a")
        cli("check", "lemas-demo", "--data", tmp_path / "a")
        changed = next(served.glob("lemas-tts/*.wav"))
        changed.write_bytes(b"changed")
        assert changed.name in cli("prepare", "lemas-demo", "--out", tmp_path / "b", code=1).err
        monkeypatch.setattr(preparing, "DEMO_ADDRESS", f"http://127.0.0.1:{server.server_port}/gone")
        assert "--from" in cli("prepare", "lemas-demo", "--out", tmp_path / "c", code=4).err
        server.shutdown()
