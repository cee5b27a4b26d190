import getpass
import json
import os
import shutil
import socket
import unicodedata

import numpy as np
import pytest
import scipy.signal
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import api
from tests.conftest import keep_rows, write_manifest
from tests.support.bundles import assert_same_rows, failed_checks, resealed
from tests.support.paths import SAMPLE


def run(cli, data, *options, code=0):
    out = data.parent / "bundle"
    printed = cli("run", data / "paper.yaml", "--models", "small", "--out", out, *options, code=code)
    return (api.load(out) if out.exists() else None), printed


def test_each_bad_input_is_an_excluded_row_and_the_rest_are_scored(cli, data, scored):
    folder = data / "generated"
    (folder / "plain.wav").unlink()
    (folder / "number.wav").write_bytes(b"")
    (folder / "hyphen.wav").write_bytes((SAMPLE / "generated" / "hyphen.wav").read_bytes()[:50_000])
    (folder / "curly.wav").write_text("Internal Server Error")
    soundfile.write(folder / "quotes.wav", np.full(16000, np.nan), 16000, "FLOAT")
    soundfile.write(folder / "other-voice.wav", np.full(100, 0.1), 16000)
    text = (data / "meta.lst").read_text("utf-8").replace("Three foxes crossed the road.", "?!")
    (data / "meta.lst").write_text(text.replace("prompts/john.wav|Please", "prompts/gone.wav|Please"), "utf-8")
    expected = {
        "plain": dict.fromkeys(["wer", "sim"], "missing-audio"),
        "number": dict.fromkeys(["wer", "sim"], "empty-audio"),
        "hyphen": dict.fromkeys(["wer", "sim"], "truncated-audio"),
        "curly": dict.fromkeys(["wer", "sim"], "unreadable-audio"),
        "quotes": dict.fromkeys(["wer", "sim"], "non-finite-audio"),
        "other-voice": {"sim": "too-short-audio"},
        "wrong-words": {"wer": "no-words-in-text"},
        "narrowband": {"sim": "missing-prompt"},
    }
    checked = json.loads(cli("check", data / "paper.yaml", "--json", code=3).out)
    assert {p["id"]: dict.fromkeys(p["metrics"], p["reason"]) for p in checked["problems"]} == expected
    bundle, printed = run(cli, data, code=3)
    assert {r.id: {m: why.reason for m, why in r.excluded.items()} for r in bundle.rows if r.excluded} == expected
    assert_same_rows(bundle.rows[-2:], scored.bundle.rows[-2:])
    assert [(cell.scored, cell.excluded) for cell in bundle.results.cells] == [(4, 6), (3, 7)]
    assert bundle.results.status == "incomplete"
    assert "prompts/gone.wav" in {file.path for file in bundle.provenance.excluded_files}
    assert "generated/hyphen.wav" in printed.out


def test_quirks_of_the_sample_are_flagged(scored):
    flags = {row.id: row.flags for row in scored.bundle.rows}
    assert "silent-audio" in flags["silence"]
    assert "cut-at-30s" in flags["over-30s"]
    assert "narrowband-audio" in flags["narrowband"]
    assert flags["plain"] == ()


def test_a_declared_exclusion_gives_a_second_total_only_if_every_such_row_has_a_score(cli, data):
    write_manifest(
        data,
        exclude=[{"id": "silence.wav", "metric": "wer", "reason": "Known dropout"}, {"id": "plain", "reason": "Lost"}],
    )
    (data / "generated" / "plain.wav").unlink()
    bundle, printed = run(cli, data)
    wer = bundle.results.cells[0]
    assert (bundle.results.status, wer.scored, wer.excluded, wer.declared) == ("complete", 8, 2, 2)
    assert (wer.value, wer.value_with_excluded) == (pytest.approx(2.325 / 8), None)
    assert "not all of the declared ones have a score" in " ".join(printed.out.split())
    shutil.copy(SAMPLE / "generated" / "plain.wav", data / "generated")
    bundle, printed = run(cli, data, "--force")
    assert bundle.results.cells[0].value_with_excluded == pytest.approx(0.3525)
    for text in (printed.out, *(api.export(bundle, form) for form in ("markdown", "latex", "methods"))):
        assert "with the declared ones, 35.25" in " ".join(text.split())
    assert api.explain(bundle).systems[0].dialects[0].approximate_because.startswith("2 row(s) left out")


@pytest.mark.parametrize("rule", [{"system": "our"}, {"id": "nobody"}, {"language": "zh"}, {"metric": "wre"}])
def test_an_exclusion_that_selects_nothing_is_refused(cli, data, empty_store, rule):
    write_manifest(data, exclude=[rule | {"reason": "r"}])
    assert "exclude.1: there is no" in run(cli, data, code=2)[1].err


def test_bad_lists_are_refused_before_any_model_is_fetched(cli, data, empty_store):
    write_manifest(data, rows=11)
    assert "has 10 rows, and the manifest requires 11" in run(cli, data, code=2)[1].err
    write_manifest(data)
    shutil.copy(data / "generated" / "curly.wav", data / "generated" / "curly.flac")
    assert "line 4: " in run(cli, data, code=2)[1].err
    with (data / "meta.lst").open("a") as stream:
        stream.write("plain|Again\n")
    assert "line 11: the ID plain is already used on line 1" in run(cli, data, code=2)[1].err
    assert not empty_store.exists()


@pytest.mark.parametrize("name", ["generated/curly.wav", "prompts/cori.wav", "meta.lst"])
def test_one_changed_byte_in_a_pinned_input_stops_the_run(cli, data, name):
    cli("pin", data / "paper.yaml")
    cli("check", data / "paper.yaml")
    content = (data / name).read_bytes()
    (data / name).write_bytes(content[:-3] + b"X" + content[-2:])
    bundle, printed = run(cli, data, code=1)
    assert bundle is None
    assert f"{name}: changed" in printed.err
    assert f"{name}: changed" in cli("check", data / "paper.yaml", code=1).out
    assert f"{name}: changed" in cli("pin", data / "paper.yaml").out


def test_pinned_inputs_can_neither_vanish_nor_be_replaced_by_another_format(cli, data):
    cli("pin", data / "paper.yaml")
    (data / "generated" / "plain.wav").unlink()
    (data / "generated" / "curly.wav").rename(data / "generated" / "curly.flac")
    error = run(cli, data, code=1)[1].err
    assert "generated/plain.wav: pinned, but missing" in error
    assert "generated/curly.flac: not pinned" in error


def test_other_containers_names_and_channels_give_the_same_scores(cli, data, scored):
    keep_rows(data, "plain", "number", "hyphen")
    folder = data / "generated"
    for name, target, subtype in [
        ("plain", "plain.FLAC", "PCM_24"),
        ("number", unicodedata.normalize("NFD", "numéro.wav"), "FLOAT"),
    ]:
        samples, rate = soundfile.read(folder / f"{name}.wav")
        (folder / f"{name}.wav").unlink()
        soundfile.write(folder / target, samples, rate, subtype)
    samples, rate = soundfile.read(folder / "hyphen.wav")
    soundfile.write(folder / "hyphen.wav", np.c_[samples + 0.25, samples - 0.25], rate, "FLOAT")
    samples, rate = soundfile.read(data / "prompts" / "cori.wav")
    soundfile.write(data / "prompts" / "cori.wav", np.c_[samples, samples[::-1]], rate)
    (data / "meta.lst").write_text((data / "meta.lst").read_text("utf-8").replace("number|", "numéro|"), "utf-8")
    bundle, printed = run(cli, data)
    for found, clean in zip(bundle.rows, scored.bundle.rows, strict=False):
        assert (found.transcript, found.scores) == (clean.transcript, pytest.approx(clean.scores, abs=1e-5))
    assert {"stereo-audio", "stereo-prompt"} <= set(bundle.rows[2].flags)
    assert "No row names 7 audio file(s)" in printed.err


def test_any_rate_and_a_runaway_ten_minute_clip_are_scored(cli, data):
    keep_rows(data, "curly", "plain", "number")
    samples, _ = soundfile.read(data / "generated" / "curly.wav")
    soundfile.write(data / "generated" / "curly.wav", scipy.signal.resample_poly(samples, 6, 1), 95_999, "FLOAT")
    soundfile.write(data / "generated" / "plain.wav", np.r_[samples, np.zeros(600 * 16000)], 16000)
    rows = {row.id: row for row in run(cli, data)[0].rows}
    assert rows["curly"].scores["wer"] == 0.1
    assert "cut-at-30s" in rows["plain"].flags
    (problem,) = api.check(data / "paper.yaml").problems
    assert (problem.id, problem.metrics, problem.reason) == ("plain", ["sim"], "too-long-audio")


def test_copied_files_are_flagged(cli, data):
    keep_rows(data, "plain", "curly", "number", "hyphen")
    shutil.copy(data / "prompts" / "john.wav", data / "generated" / "number.wav")
    shutil.copy(data / "generated" / "plain.wav", data / "generated" / "curly.wav")
    rows = run(cli, data)[0].rows
    assert [row.id for row in rows if "duplicate-audio" in row.flags] == ["plain", "curly"]
    assert [row.id for row in rows if "same-as-prompt" in row.flags] == ["number"]


def test_a_list_with_no_prompts_gets_wer_alone(cli, data):
    (data / "meta.lst").write_text("narrowband|Please return the keys before you leave.\n")
    assert "needs the list column prompt" in run(cli, data, "--metrics", "wer,sim", code=2)[1].err
    bundle, printed = run(cli, data)
    assert bundle.rows[0].scores == {"wer": 0}
    assert "Not available" in printed.err


def test_a_bundle_is_replaced_only_with_force_and_other_folders_never(cli, data):
    run(cli, data)
    assert "--force" in run(cli, data, code=2)[1].err
    run(cli, data, "--force", "--metrics", "wer")
    assert api.load(data.parent / "bundle").provenance.metrics == ["wer"]
    cli("run", data / "paper.yaml", "--models", "small", "--out", data, "--force", code=2)
    assert (data / "meta.lst").exists()
    assert "not a folder" in cli("run", data / "paper.yaml", "--out", data / "meta.lst" / "b", code=2).err


def test_a_bundle_gives_away_nothing_about_the_machine(data, tmp_path, monkeypatch):
    monkeypatch.setenv("LOGNAME", "someone-private")
    outputs = shutil.move(data / "generated", tmp_path / "home" / getpass.getuser() / "outputs")
    text = (data / "meta.lst").read_text("utf-8").replace("prompts/", f"{data}/prompts/")
    (data / "meta.lst").write_text(text, "utf-8")
    bundle = api.score(data / "meta.lst", outputs, language="en", models="small")
    assert bundle.results.status == "complete"
    assert {slot: file.path for slot, file in bundle.rows[0].inputs.items()} == {
        "audio": "system/plain.wav",
        "prompt": "prompts/lj.wav",
    }
    everything = b"".join(bundle.files.values()).decode()
    for private in ("someone-private", tmp_path.name, os.environ["SPEECH_HARNESS_HOME"], f'"{socket.gethostname()}"'):
        assert private not in everything


def test_provenance_records_what_produced_the_rows(scored):
    provenance = scored.bundle.provenance
    assert provenance.models["asr"].files["model.safetensors"].sha256.startswith("7ebd0e69")
    assert provenance.runs[0].packages["torch"].startswith("2.11.0")
    assert provenance.runs[0].container is None
    assert [note.covers for note in provenance.licences] == ["protocol seed-tts", "model ge2e", "model whisper-tiny"]
    audio = scored.bundle.rows[7].inputs["audio"]
    assert (audio.rate, audio.seconds) == (8000, pytest.approx(soundfile.info(SAMPLE / audio.path).duration))


def test_the_system_option_replaces_the_manifests_systems(cli, data):
    bundle, _ = run(cli, data, "--system", "a=generated", "--system", f"b={data / 'generated'}")
    assert {name: spec.takes for name, spec in bundle.manifest.systems.items()} == {"a": ("a",), "b": ("b",)}
    assert bundle.value("wer", "b") == pytest.approx(0.3525)


@settings(max_examples=15)
@given(st.lists(st.sampled_from(["whole", "missing", "cut", "declared"]), min_size=10, max_size=10))
def test_scored_plus_excluded_is_listed(scored, tmp_path_factory, fates):
    data = shutil.copytree(SAMPLE, tmp_path_factory.mktemp("fates") / "data")
    ids = [row.id for row in scored.bundle.rows]
    for name, fate in zip(ids, fates, strict=True):
        path = data / "generated" / f"{name}.wav"
        if fate == "missing":
            path.unlink()
        elif fate == "cut":
            path.write_bytes(path.read_bytes()[:-100])
    rules = [{"id": name, "reason": "r"} for name, fate in zip(ids, fates, strict=True) if fate == "declared"]
    api.run(write_manifest(data, exclude=rules), data / "bundle", models="small")
    bundle = api.load(data / "bundle")
    assert [row.id for row in bundle.rows] == ids
    assert {(cell.scored, cell.excluded) for cell in bundle.results.cells} == {
        (fates.count("whole"), 10 - fates.count("whole"))
    }
    assert (bundle.results.status == "incomplete") == bool({"missing", "cut"} & set(fates))


def test_a_manifest_pins_a_model_by_name_and_hash_and_verify_holds_the_bundle_to_it(cli, data, scored, key, tmp_path):
    keep_rows(data, "plain")
    digest = scored.bundle.provenance.models["speaker"].sha256
    models = {"speaker": {"name": "ge2e", "sha256": digest}, "asr": {"sha256": digest}}
    bundle = api.run(write_manifest(data, models=models), metrics=["sim"])
    assert bundle.provenance.models["speaker"].name == "ge2e"
    forged = resealed(bundle, tmp_path / "b", key, manifest=lambda text: text.replace(digest, "a" * 64))
    assert failed_checks(forged) == ["models"]
    cli("pin", data / "paper.yaml")
    assert "--model asr=hf:FOLDER" in cli("check", data / "paper.yaml", code=2).err
    write_manifest(data, models={"speaker": {"name": "ge2e", "sha256": "a" * 64}})
    run(cli, data, "--metrics", "sim", code=1)


def test_a_model_that_no_row_needs_is_named(cli, data):
    option = ["--model", "asr=whisper-small"]
    assert "--model asr= is not used" in cli("check", data / "paper.yaml", "--metrics", "sim", *option).err
    assert "is not used" not in cli("check", data / "paper.yaml", "--metrics", "wer", *option).err
