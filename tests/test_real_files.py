"""Files and folders as people really have them."""

import json
import os
import shutil
import unicodedata
import zipfile

import numpy as np
import pytest
import scipy.signal
import soundfile

from harness import api
from harness.engine.cache import Cache
from harness.inputs.audio import decode
from harness.inputs.signals import signal_flags
from tests.conftest import keep_rows, write_manifest
from tests.support.paths import ROOT, SAMPLE
from tests.support.wav import encode

FAILING = ROOT / "tests" / "failing_inputs"
SPEECH, RATE = soundfile.read(SAMPLE / "generated" / "plain.wav")


def rows_of(case, **options):
    bundle = api.score(FAILING / case / "list.lst", FAILING / case / "audio", language="en", models="small", **options)
    return {row.id: row for row in bundle.rows}


def test_joined_mp3s_are_heard_whole():
    assert rows_of("joined-mp3")["joined"].scores["wer"] == 0


def test_a_wav_from_a_streaming_server_scores_as_the_plain_one():
    rows = rows_of("streamed-wav")
    assert (rows["streamed"].scores, rows["streamed"].excluded) == (rows["plain"].scores, {})


def test_samples_at_the_wrong_scale_keep_their_scores_and_are_flagged():
    rows = rows_of("wrong-scale")
    assert "clipped-audio" in rows["railed"].flags
    assert "out-of-range-audio" in rows["huge"].flags
    assert not {"clipped-audio", "out-of-range-audio"} & set(rows["plain"].flags)
    assert sorted(round(row.scores["wer"], 2) for row in rows.values()) == [0, 0.92, 34.15]


def test_english_keeps_the_references_digits_under_lemas_and_its_marks_are_flagged():
    rows = rows_of("punctuation", protocol="lemas")
    marked = {name: round(100 * row.scores["wer"], 1) for name, row in rows.items() if "mark-survives" in row.flags}
    assert marked == {"guillemets": 13.3, "inverted": 7.7}


def test_a_text_in_another_script_is_flagged_and_a_list_of_them_is_refused(cli, tmp_path):
    assert "wrong-script" in rows_of("wrong-script")["han"].flags
    (tmp_path / "list.lst").write_text("han|今天早上河边起了大雾\n", "utf-8")
    words = ["score", tmp_path / "list.lst", FAILING / "wrong-script" / "audio", "--language", "en"]
    assert "not in the script of their language" in cli(*words, "--out", tmp_path / "b", code=2).err


def test_the_source_as_a_system_is_scored_against_its_own_text_and_misses_the_edit(tmp_path):
    folder = shutil.copytree(FAILING / "unedited-baseline", tmp_path / "data")
    systems = {"source": {"recordings": "source"}, "lazy": "audio"}
    manifest = write_manifest(folder, protocol="librispeech-edit", utterances="list.jsonl", systems=systems)
    bundle = api.run(manifest, tmp_path / "b", models="small", metrics=["wer", "sim", "edit_miss"])
    assert (bundle.value("wer", "source"), bundle.value("wer", "lazy")) == pytest.approx((0, 1 / 7))
    assert (bundle.value("edit_miss", "source"), bundle.value("edit_miss", "lazy")) == (1, 1)
    assert ["same-as-source" in row.flags for row in bundle.rows] == [False, True]
    assert api.audit(tmp_path / "b", folder).outcome == "passed"


@pytest.mark.parametrize(
    ("samples", "flags"),
    [
        (SPEECH * 0.9, ()),
        (SPEECH * 0.01, ()),
        (np.clip(SPEECH * 8, -1, 1) * 0.5, ("clipped",)),
        (SPEECH * 32768, ("out-of-range",)),
        (np.r_[np.zeros(3 * RATE), SPEECH], ("padded",)),
        (np.r_[SPEECH, np.random.default_rng(0).normal(0, 1e-4, 3 * RATE)], ("padded",)),
        (np.r_[SPEECH, np.zeros(3 * RATE), SPEECH], ("long-pause",)),
        (scipy.signal.resample(scipy.signal.resample(SPEECH, len(SPEECH) * 8000 // RATE), len(SPEECH)), ("upsampled",)),
    ],
)
def test_faults_of_a_signal_are_flagged(samples, flags):
    assert signal_flags(decode(encode(samples, RATE))) == flags


def sim_of(manifest, **options):
    bundle = api.run(manifest, models="small", metrics=["sim"], **options)
    return [row.scores.get("sim") or row.excluded["sim"].reason for row in bundle.rows]


@pytest.fixture
def plain(data, scored):
    """A list of one row, and that row's SIM."""
    keep_rows(data, "plain")
    return pytest.approx([scored.bundle.rows[0].scores["sim"]], abs=1e-5)


def test_a_path_that_climbs_out_of_a_linked_folder_leads_where_the_system_goes(data, plain, tmp_path):
    (data / "real" / "lists").mkdir(parents=True)
    (data / "linked").symlink_to(data / "real" / "lists")
    shutil.copy(data / "prompts" / "lj.wav", data / "real" / "p.wav")
    shutil.copy(data / "prompts" / "john.wav", data / "p.wav")
    (data / "linked" / "meta.lst").write_text("plain|Text|../p.wav\n")
    assert sim_of(write_manifest(data, utterances="linked/meta.lst")) == plain


def test_absolute_paths_through_a_link_to_the_data(data, plain, tmp_path):
    (tmp_path / "link").symlink_to(data)
    (data / "meta.lst").write_text(f"plain|Text|{tmp_path}/link/prompts/lj.wav\n")
    assert sim_of(data / "paper.yaml") == plain
    (data / "meta.lst").write_text(f"plain|Text|{data}/prompts/lj.wav\n")
    assert sim_of(tmp_path / "link" / "paper.yaml") == plain


def test_odd_names_that_are_not_wrong(data, plain):
    folder = (data / "generated").rename(data / "生成\u3000音声")
    (folder / "plain.wav").rename(folder / "a.mp3.wav")
    (data / "prompts" / "lj.wav").rename(data / "prompts" / unicodedata.normalize("NFD", "rené.wav"))
    (data / "meta.lst").write_text("a.mp3|Text|prompts/rené.wav\n", "utf-8")
    assert sim_of(write_manifest(data, systems={"ours": folder.name})) == plain


def test_opus_is_scored_and_other_formats_are_named(data):
    keep_rows(data, "curly", "plain", "number")
    folder = data / "generated"
    soundfile.write(folder / "curly.opus", *soundfile.read(folder / "curly.wav"), "OPUS", format="OGG")
    (folder / "plain.m4a").write_bytes(b"\0\0\0\x20ftypM4A " + bytes(2000))
    soundfile.write(folder / "number.wav", SPEECH, 768_000)
    for name in ("curly", "plain"):
        (folder / f"{name}.wav").unlink()
    found = sim_of(data / "paper.yaml")
    assert (found[:2], found[2] > 0.7) == (["unsupported-format-audio", "unsupported-rate-audio"], True)


def test_outputs_one_folder_down_and_a_column_of_another_name_are_named(cli, data):
    (data / "run").mkdir()
    (data / "generated").rename(data / "run" / "wavs")
    assert (
        f"one folder down. Name {data}/run/wavs" in cli("check", write_manifest(data, systems={"a": "run"}), code=2).err
    )
    (data / "list.csv").write_text("id,text,prompt_wav\nplain,Text,prompts/lj.wav\n")
    manifest = write_manifest(data, utterances="list.csv", systems={"a": "run/wavs"})
    assert "prompt_wav holds the prompt audio, rename it" in cli("check", manifest).err
    assert "prompt_wav holds the prompt audio, rename it" in cli("check", manifest, "--metrics", "sim", code=2).err


def test_check_names_missing_prompts_and_missing_outputs_at_once(cli, data, plain):
    (data / "generated" / "plain.wav").unlink()
    (data / "prompts" / "lj.wav").unlink()
    assert {problem.reason for problem in api.check(data / "paper.yaml").problems} == {
        "missing-audio",
        "missing-prompt",
    }
    shutil.rmtree(data / "generated")
    assert "prompts/lj.wav" in cli("check", data / "paper.yaml", code=4).err


@pytest.mark.parametrize("fault", ["full", "not a folder"])
def test_a_cache_that_cannot_be_written_does_not_stop_a_run(cli, data, plain, fresh_home, tmp_path, monkeypatch, fault):
    if fault == "full":
        monkeypatch.setattr(Cache, "write", lambda *arguments: os.write(os.open("/dev/full", os.O_WRONLY), b"x"))
    else:
        (fresh_home / "cache").write_text("")
    printed = cli(
        "run", data / "paper.yaml", "--models", "small", "--metrics", "sim", "--out", tmp_path / "b", "--json"
    )
    assert [json.loads(printed.out)["cells"][0]["value"]] == plain
    assert printed.err.count("The cache cannot be used") == 1


@pytest.mark.parametrize("litter", [".DS_Store", "._rows.jsonl", "signatures/.DS_Store", ".ipynb_checkpoints/a.json"])
def test_what_a_desktop_leaves_is_named_as_not_covered_and_left_out_of_zips(cli, signed, litter):
    (signed / litter).parent.mkdir(exist_ok=True)
    (signed / litter).write_text("litter")
    assert f"not read, and not covered: {litter.removesuffix('/a.json')}" in cli("verify", signed).out
    assert not any("/." in name for name in zipfile.ZipFile(api.export(signed, "zip")).namelist())
    (signed / "Thumbs.db").write_text("not one of the three")
    cli("verify", signed, code=1)


def test_a_bundle_one_folder_down_is_found_unless_something_lies_beside_it(cli, signed, key, tmp_path):
    shutil.unpack_archive(api.export(signed, "zip"), tmp_path / "unpacked")
    cli("verify", tmp_path / "unpacked", "--key", key.with_suffix(".pub"))
    (tmp_path / "unpacked" / "report.html").write_text("doctored")
    assert "one lies inside it" in cli("verify", tmp_path / "unpacked", code=2).err


def test_line_ends_that_git_changed_fail_with_a_hint(cli, signed):
    for path in (path for path in signed.rglob("*") if path.is_file()):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert "rows.jsonl: changed, but only in its line ends" in cli("verify", signed, code=1).out
