"""`generate` with functions and commands: requests, failures, resuming, and what the record keeps to itself."""

import getpass
import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest
import soundfile

from harness import api
from harness.bundle.generation import SEED_RULES
from harness.files import sha256_file
from harness.inputs.generated import audio_path, read_generation
from harness.privacy import public_command, public_options
from tests.conftest import write_manifest
from tests.support import piper_speech, tones
from tests.support.generating import TONES, TONES_PROGRAM, audio_in, calls_in, outcomes, write_list
from tests.support.paths import SAMPLE
from tests.support.processes import start, wait_until

COMMAND = f"{TONES_PROGRAM} --text {{text}} --seed {{seed}} --out {{out}}"
BATCH = f"{TONES_PROGRAM} --list {{list}} --seed {{seed}} --out {{out}}"


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.setenv("TONES_LOG", str(tmp_path / "log"))
    return tmp_path / "log"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_the_seed_rules_never_change():
    assert SEED_RULES["row/1"](0, 1, "plain") == 1384703238  # printf '0 1 plain' | sha256sum, less the top bit.
    assert [SEED_RULES["take/1"](666, take, "any") for take in (1, 2, 3)] == [666, 667, 668]


def test_a_function_gets_each_row_once_in_each_take(cli, data, out, log):
    sets = {name: {"utterances": "meta.lst", "language": "en"} for name in ("a", "b")}
    manifest = write_manifest(data, utterances=None, language=None, sets=sets)
    options = ["--option", "nfe=32", "--option", "style=calm", "--option", 'name="7"']
    shown = json.loads(cli("generate", manifest, "--python", TONES, *options, "--takes", 2, "--out", out, "--json").out)
    assert (shown["spoken"], shown["effects"]) == (40, {"seed": "effect", "prompt": "effect"})
    calls = calls_in(log)
    assert len(calls) == 40
    assert len({call["pid"] for call in calls}) == 1
    assert len({call["seed"] for call in calls}) == 20
    assert calls[0]["options"] == {"nfe": 32, "style": "calm", "name": "7"}
    assert calls[0]["prompt"] == str(data / "prompts" / "lj.wav")
    assert calls[0]["prompt_text"] == "Copper roofs turn green after many years of rain."
    record = read_generation(out)
    assert [row.seed for row in record.rows] == [call["seed"] for call in calls]
    assert audio_path(out, record.rows[-1]) == out / "b" / "take-2" / "over-30s.wav"
    assert all(sha256_file(audio_path(out, row)) == row.audio.sha256 for row in record.rows)
    assert len((out / "generation.jsonl").read_text().splitlines()) == 42


def test_an_edit_gets_its_source_and_never_the_reference(tmp_path, out, log):
    source = shutil.copy(SAMPLE / "prompts" / "lj.wav", tmp_path)
    listed = write_list(tmp_path, "New words.", source="lj.wav", source_text="Old words.", reference="answer.wav")
    generated = api.generate(listed, out, python=TONES)
    (call,) = calls_in(log)
    assert (call["source"], call["source_text"]) == (source, "Old words.")
    assert "answer" not in str(call)
    assert generated.record.effects == {"seed": "effect", "source": "no-effect"}


def test_a_prompt_inside_a_dataset_reaches_the_system_as_a_file(cli, tmp_path, out, log):
    prompt = (SAMPLE / "prompts" / "lj.wav").read_bytes()
    row = {"name": "u0", "line": "One.", "voice": {"bytes": prompt, "path": "lj.wav"}}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row]), tmp_path / "test.parquet")
    reading = ["--language", "en", "--columns", "id=name,text=line,prompt=voice"]
    cli("generate", tmp_path / "test.parquet", *reading, "--python", TONES, "--out", out)
    assert Path(calls_in(log)[0]["prompt"]).read_bytes() == prompt


def test_shards_and_a_subset_make_the_audio_of_the_whole(data, tmp_path):
    given = {"language": "en", "python": tones.speak, "takes": 2, "seed": 5}
    api.generate(data / "meta.lst", tmp_path / "whole", **given)
    for shard in ("2/3", "1/3", "3/3"):
        assert api.generate(data / "meta.lst", tmp_path / "parts", shard=shard, **given).is_complete
    whole = audio_in(tmp_path / "whole")
    assert len(set(whole.values())) == 20
    assert audio_in(tmp_path / "parts") == whole
    assert api.generate(data / "meta.lst", tmp_path / "parts", **given).made_now == 0
    (data / "few.lst").write_text("".join((data / "meta.lst").read_text().splitlines(keepends=True)[:3:-1]))
    api.generate(data / "few.lst", tmp_path / "few", **given)
    assert audio_in(tmp_path / "few").items() < whole.items()


def test_a_function_runs_in_an_environment_that_has_none_of_our_packages(tmp_path, out, log, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    listed = write_list(tmp_path, "One.", "Two.")
    assert api.generate(listed, out, python=TONES, interpreter=tmp_path / "env/bin/python").is_complete
    assert {call["python"] for call in calls_in(log)} == {str(tmp_path / "env")}
    (tmp_path / "model.py").write_text("import numpy\n")
    with pytest.raises(api.BadInput, match="No module named 'numpy'"):
        api.generate(listed, tmp_path / "b", python=f"{tmp_path}/model.py:f", interpreter=tmp_path / "env/bin/python")


RAMP = np.linspace(-1, 1, 800, endpoint=False).round(2).astype("float32")


@pytest.mark.parametrize(
    ("samples", "expected"),
    [
        (RAMP, RAMP),
        (RAMP[None, None], RAMP),
        (RAMP.tolist(), RAMP),
        (np.stack([RAMP, -RAMP]), np.stack([RAMP, -RAMP], axis=1)),
        (np.arange(800, dtype="int16"), np.arange(800) / 2**15),
    ],
)
def test_returned_samples_are_kept_exactly(tmp_path, out, samples, expected):
    api.generate(write_list(tmp_path, "One."), out, python=lambda request: (samples, np.int64(24_000)))
    kept, rate = soundfile.read(out / "take-1" / "u0.wav", dtype="float32")
    assert rate == 24_000
    assert np.array_equal(kept, expected)


@pytest.mark.parametrize(
    ("returned", "outcome"),
    [
        ((24_000, RAMP), "system-error"),
        (None, "system-error"),
        ((RAMP * np.nan, 24_000), "unreadable-audio"),
        ((RAMP[:0], 24_000), "no-audio"),
        ((RAMP * 0, 24_000), "spoken"),
    ],
)
def test_what_is_not_audio_fails_and_silence_does_not(tmp_path, out, returned, outcome):
    api.generate(write_list(tmp_path, "One."), out, python=lambda request: returned)
    assert outcomes(out) == {"u0": [outcome]}


@pytest.mark.parametrize("system", [("--python", TONES), ("--command", COMMAND)])
def test_a_row_that_fails_stays_failed_and_the_rest_go_on(cli, tmp_path, out, log, system):
    listed = write_list(tmp_path, "One.", "Hang.", "Two.", "Crash.", "Three.", "Raise.", "Four.")
    words = ["generate", listed, *system, "--timeout", 1.5, "--no-probe", "--out", out]
    done = cli(*words, code=3)
    assert "4 of 7 rows" in done.out
    assert "cannot say this" in done.err
    failed = {"u1": ["timed-out"], "u3": ["system-error"], "u5": ["system-error"]}
    assert outcomes(out) == {f"u{number}": ["spoken"] for number in range(7)} | failed
    assert "tones.py" not in (out / "generation.jsonl").read_text().partition("\n")[2]
    cli(*words, code=3)
    assert len(calls_in(log)) == 7


def test_a_system_that_dies_costs_no_row(tmp_path, out):
    listed = write_list(tmp_path, *(f"Text {number}." for number in range(30)))
    calls_left = [10]

    def speak(request):
        calls_left[0] -= 1
        if calls_left[0] < 0:
            raise RuntimeError("CUDA error")
        return tones.speak(request)

    first = api.generate(listed, out, python=speak, probe=False)
    assert (first.spoken, first.resumable) == (10, 20)
    assert "CUDA error" in first.stopped
    calls_left[0] = 100
    assert api.generate(listed, out, python=speak, probe=False).made_now == 20
    assert outcomes(out)["u10"] == ["system-down", "spoken"]


def test_a_long_stretch_of_rows_that_a_system_cannot_say_does_not_stop_it(tmp_path, out):
    generated = api.generate(write_list(tmp_path, *["Raise."] * 25, "One."), out, python=tones.speak)
    assert (generated.spoken, len(generated.failed), generated.resumable, generated.stopped) == (1, 25, 0, None)


def test_a_system_that_never_works_stops_early_and_leaves_the_folder_free(tmp_path, out):
    listed = write_list(tmp_path, *["One."] * 100)
    assert len(api.generate(listed, out, python=lambda request: 1 / 0).failed) == 20
    assert api.generate(listed, out, python=tones.speak).is_complete


def test_a_missing_prompt_fails_its_rows_until_it_is_back(cli, data, out):
    words = ["generate", data / "paper.yaml", "--python", TONES, "--out", out]
    (data / "prompts" / "cori.wav").rename(data / "cori.wav")
    assert "cori.wav" in cli(*words, code=3).err
    (data / "cori.wav").rename(data / "prompts" / "cori.wav")
    cli(*words)
    assert outcomes(out)["hyphen"] == ["missing-prompt", "spoken"]
    shutil.copy(data / "prompts" / "lj.wav", data / "prompts" / "cori.wav")
    assert "has changed" in cli(*words, code=2).err


def test_texts_stay_text_in_a_command(tmp_path, out, log):
    texts = [
        f"$(touch {tmp_path}/ran); `id` \"a\" 'b' \\ > c",
        "{out} {seed} {0}",
        "Two\nlines, 两行",
        "--help",
        "- Hi",
    ]
    listed = write_list(tmp_path, *texts)
    assert api.generate(listed, out, command=f"{COMMAND} --steps {{nfe}}", options="nfe=32", probe=False).is_complete
    assert [call["text"] for call in calls_in(log)] == [*texts[:3], " --help", "- Hi"]
    assert {call["steps"] for call in calls_in(log)} == {"32"}
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "exactly one of"),
        (["--python", TONES, "--command", COMMAND], "exactly one of"),
        (["--command", "no-such-program {out}"], "not a program"),
        (["--command", "true {text}"], "needs {out}"),
        (["--command", "true {txt} {out}"], "no placeholder {txt}"),
        (["--command", "true {text} > {out}"], "not run by a shell"),
        (["--command", "sh -c 'say {text} > {out}'"], "would be run"),
        (["--command", COMMAND, "--option", "nfe=32"], "never used"),
        (["--batch-command", "true {out}"], "needs {list}"),
        (["--batch-command", BATCH, "--batch-layout", "zipvoice"], "no prompt"),
        (["--batch-command", BATCH], "cannot carry"),
        (["--python", "missing.py:speak"], "no file"),
        (["--python", f"{tones.__file__}:sing"], "no function sing"),
        (["--python", TONES, "--stream"], "go with --server"),
        (["--python", TONES, "--option", "nfe"], "KEY=VALUE"),
        (["--python", TONES, "--seed", "-1"], "--seed"),
        (["--python", TONES, "--takes", "0"], "--takes"),
        (["--python", TONES, "--timeout", "nan"], "--timeout"),
        (["--server", "127.0.0.1/v1"], "takes an address"),
    ],
)
def test_a_mistake_is_named_before_anything_is_made(cli, tmp_path, out, words, message):
    assert message in cli("generate", write_list(tmp_path, "This | that."), *words, "--out", out, code=2).err
    assert read_generation(out) is None


def test_a_manifest_cannot_send_a_file_from_outside_its_data(cli, data, out):
    shutil.copy(data / "prompts" / "lj.wav", data.parent / "private.wav")
    (data / "meta.lst").write_text("u1|Words.|../private.wav|Text.\n")
    assert "outside" in cli("generate", data / "paper.yaml", "--python", TONES, "--out", out, code=2).err


def is_running(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


@pytest.mark.parametrize(
    ("system", "stop"),
    [
        (("--python", TONES), signal.SIGINT),
        (("--command", COMMAND), signal.SIGKILL),
        (("--batch-command", BATCH), signal.SIGKILL),
    ],
)
def test_it_resumes_with_nothing_lost_or_made_twice(cli, tmp_path, out, log, system, stop):
    listed = write_list(tmp_path, "One.", "Two.", "Wait.", "Four.")
    words = ["generate", listed, *system, "--no-probe", "--out", out]
    process = start(*words)
    if system[0] == "--batch-command":
        wait_until(lambda: any(path.stat().st_size > 3200 for path in out.rglob("u1.wav")), process)
    else:
        wait_until(lambda: len(calls_in(log)) == 3, process)
    assert "Another `generate`" in cli(*words, code=2).err
    assert "Another `generate`" in cli(*words, "--shard", "1/2", code=2).err
    process.send_signal(stop)
    process.communicate()
    assert process.returncode == (130 if stop == signal.SIGINT else -stop)
    deadline = time.monotonic() + 10
    while is_running(calls_in(log)[-1]["pid"]):
        assert time.monotonic() < deadline, "the system outlived generate"
    with (out / "generation.jsonl").open("a") as journal:
        journal.write('{"kind": "row", "set": nu')
    log.unlink()
    log.with_name("go").touch()
    cli(*words)
    asked_again = [row[-1] for call in calls_in(log) for row in call.get("rows", [[call.get("text")]])]
    assert asked_again == ["Wait.", "Four."]
    assert outcomes(out)["u2"] == (["interrupted", "spoken"] if stop == signal.SIGINT else ["spoken"])
    cli(*words[:-1], tmp_path / "in-one-go")
    assert audio_in(out) == audio_in(tmp_path / "in-one-go")


def test_audio_that_was_recorded_and_not_yet_moved_is_kept(tmp_path, out, log, monkeypatch):
    listed = write_list(tmp_path, "One.", "Two.")
    with monkeypatch.context() as failing, pytest.raises(OSError, match="gone"):
        failing.setattr("harness.generating.output_folder._move", lambda *_: exec("raise OSError('gone')"))
        api.generate(listed, out, python=tones.speak)
    assert api.generate(listed, out, python=tones.speak).is_complete
    assert [call["id"] for call in calls_in(log)] == ["u0", "u1"]


def test_it_refuses_to_resume_under_other_settings(cli, tmp_path, out):
    listed = write_list(tmp_path, "One.", "Two.")
    model = Path(shutil.copy(tones.__file__, tmp_path / "model.py"))
    words = ["generate", listed, "--python", f"{model}:speak", "--out", out]
    same = ["--option", "checkpoint=/models/a/last.pt"]
    cli(*words, *same)
    before = audio_in(out), (out / "generation.jsonl").read_bytes()
    assert "--seed: 0 then, 1 now" in cli(*words, *same, "--seed", 1, code=2).err
    assert "--takes" in cli(*words, *same, "--takes", 2, code=2).err
    assert "--option" in cli(*words, code=2).err
    assert "a path" in cli(*words, "--option", "checkpoint=/models/b/last.pt", code=2).err
    cli(*words, *same, "--concurrency", 2, "--timeout", 5)
    write_list(tmp_path, "One.", "Three.")
    model.write_text(model.read_text() + "STEPS = 64\n")
    refusal = cli(*words, *same, code=2).err
    assert "their lists" in refusal
    assert "the function's file" in refusal
    assert (audio_in(out), (out / "generation.jsonl").read_bytes()) == before


def test_deleting_or_replacing_a_clip_is_no_silent_second_try(tmp_path, out):
    listed = write_list(tmp_path, "One.", "Two.")
    api.generate(listed, out, python=tones.speak)
    (out / "take-1" / "u0.wav").unlink()
    api.generate(listed, out, python=tones.speak)
    assert outcomes(out) == {"u0": ["lost", "spoken"], "u1": ["spoken"]}
    shutil.copy(out / "take-1" / "u1.wav", out / "take-1" / "u0.wav")
    with pytest.raises(api.CheckFailed, match=r"u0\.wav"):
        api.generate(listed, out, python=tones.speak)


def test_a_folder_of_other_audio_is_left_alone(data):
    with pytest.raises(api.BadInput, match="did not write"):
        api.generate(data / "paper.yaml", data / "generated", python=tones.speak)
    assert sorted(os.listdir(data / "generated")) == sorted(os.listdir(SAMPLE / "generated"))  # noqa: PTH208


@pytest.mark.parametrize(("layout", "separator"), [("seed-tts", "|"), ("zipvoice", "\t")])
def test_a_batch_command_is_called_once_for_each_take(data, out, log, layout, separator):
    (data / "meta.lst").write_text("a|Said.|prompts/lj.wav|One.\nb|Said.|prompts/lj.wav|Skip.\n")
    given = {"batch_command": f"{BATCH} --separator {shlex.quote(separator)}", "batch_layout": layout}
    generated = api.generate(data / "paper.yaml", out, takes=2, seed=666, **given)
    assert [call["seed"] for call in calls_in(log)] == ["666", "667"]
    assert calls_in(log)[0]["rows"][0] == ["a", "Said.", str(data / "prompts" / "lj.wav"), "One."]
    assert outcomes(out) == {"a": ["spoken"], "b": ["no-audio"]}
    assert generated.speed.includes_loading
    assert generated.speed.real_time_factor.p95 is None
    api.generate(data / "paper.yaml", out, takes=2, seed=666, **given)
    assert len(calls_in(log)) == 2


@pytest.mark.parametrize("fault", ["Crash.", "Hang."])
def test_a_batch_that_stops_keeps_what_it_made(tmp_path, out, fault):
    generated = api.generate(write_list(tmp_path, "One.", fault, "Three."), out, batch_command=BATCH, timeout=1)
    assert outcomes(out) == {"u0": ["spoken"], "u1": ["batch-stopped"], "u2": ["batch-stopped"]}
    assert generated.resumable == 2


def test_the_record_keeps_the_settings_and_nothing_private(tmp_path, out, log):
    command = f"{COMMAND} --steps 32 --api-key hunter2 --checkpoint {{weights}}"
    api.generate(write_list(tmp_path, "One."), out, command=command, options=f"weights={tmp_path}/last.pt", probe=False)
    assert (calls_in(log)[0]["api_key"], calls_in(log)[0]["checkpoint"]) == ("hunter2", f"{tmp_path}/last.pt")
    written = (out / "generation.jsonl").read_text()
    assert "--steps 32" in written
    assert "<folder>/last.pt" in written
    for private in ("hunter2", str(tmp_path), str(Path(sys.executable).parent), str(Path(tones.__file__).parent)):
        assert private not in written


@pytest.mark.parametrize(
    ("written", "private"),
    [
        ("tts '--model=/home/ada/my models/a.pt'", "ada"),
        ("tts --cache /home/ada", "ada"),
        ("tts -m/srv/ada/a.pt", "srv"),
        ("tts --config a=1,b=/srv/ada/b.yaml", "srv"),
        ("tts --voices ~ada/voices", "ada"),
        (r"tts 'C:\Users\ada\a.pt'", "ada"),
        ("tts --remote https://ada:pw@gpu7.lab.example/v1?k=1", "gpu7"),
        ("ssh ada@gpu7 tts", "gpu7"),
        ("tts --to gpu7:8000", "gpu7"),
        ("tts --to 192.0.2.7", "192"),
        ("tts --host gpu7", "gpu7"),
        ("env HF_TOKEN=hunter2 tts", "hunter2"),
        ("curl -H 'Authorization: Bearer hunter2hunter2'", "hunter2"),
        ('tts --extra \'{"apiKey": "hunter2"}\'', "hunter2"),
        ("tts -k in-the-environment", "in-the-environment"),
        (f"tts --name run-of-{getpass.getuser()}", getpass.getuser()),
        (f"tts --on {socket.gethostname()}", socket.gethostname()),
    ],
)
def test_private_parts_are_hidden(written, private, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "in-the-environment")
    assert private not in public_command(shlex.split(written))


def test_private_options_are_hidden_at_any_depth():
    options = {"extra": {"api_key": "hunter2", "voices": ["/srv/ada/a.wav"]}}
    assert public_options(options) == {"extra": {"api_key": "<hidden>", "voices": ["<folder>/a.wav"]}}


def test_ordinary_settings_are_not_hidden():
    options = {"max_new_tokens": 2048, "model": "Qwen/Qwen3-TTS", "device": "cuda:0", "style": "calm and/or slow"}
    assert public_options(options) == options
    command = "python -m zipvoice.bin.infer_zipvoice --num-step 16 --ckpt exp/a.pt --max-token 9 --res-dir {out}"
    assert public_command(command.split()) == command


def test_piper_as_a_command_and_as_a_function(cli, tmp_path):
    listed = write_list(tmp_path, "Return the keys.")
    program = shlex.join([sys.executable, "-m", "piper", "-m", piper_speech.voice_path()])
    command = f"{program} --noise-scale 0 --noise-w-scale 0 -f {{out}}"
    done = cli("generate", listed, "--command", command, "--no-probe", "--out", tmp_path / "a")
    assert "The seed has no effect" in done.err
    assert "loading included" in done.out
    no_noise = {"noise_scale": 0, "noise_w_scale": 0}
    generated = api.generate(listed, tmp_path / "b", python=f"{piper_speech.__file__}:speak", options=no_noise)
    assert generated.record.effects == {"seed": "no-effect"}
    by_command, by_function = (soundfile.read(tmp_path / name / "take-1" / "u0.wav")[0] for name in "ab")
    assert len(by_command) > 10_000
    assert by_command == pytest.approx(by_function, abs=1e-3)
