import json
import shutil

import pytest
import safetensors.torch
import scipy.stats
import soundfile

from harness import api
from harness.audit.statistics import chance_to_find
from harness.bundle.archive import read_archive
from harness.bundle.rows import Exclusion
from harness.models.networks.ge2e import Ge2e
from tests.conftest import STORE, keep_rows, write_manifest
from tests.support.bundles import failed_checks, resealed, with_rows, with_transcript


def test_an_honest_zip_passes_and_the_record_can_be_signed(cli, scored, signed, key, tmp_path):
    printed = cli("audit", api.export(signed, "zip"), "--data", scored.data, "--sample", 3, "--out", tmp_path / "audit")
    assert "The sample will take about" in printed.err
    record = json.loads((tmp_path / "audit" / "audit.json").read_bytes())
    assert (record["outcome"], record["bundle_id"], record["rescored"]) == ("passed", scored.bundle.id, 3)
    assert f"Seed {record['seed']}" in printed.err
    assert "cannot rule out" in printed.out
    assert printed.out.startswith("Passed")
    assert len(printed.out.splitlines()) <= 15
    assert max(map(len, printed.out.splitlines())) <= 100
    cli("sign", tmp_path / "audit", "--key", key)
    assert scored.bundle.id in cli("verify", tmp_path / "audit", "--key", key.with_suffix(".pub")).out


def test_false_rows_that_add_up_are_each_caught(cli, scored, key, tmp_path):
    rows = {row.id: row for row in scored.bundle.rows}
    rows["plain"] = with_transcript(rows["plain"], rows["plain"].text)
    rows["over-30s"] = with_transcript(rows["over-30s"], rows["over-30s"].transcript.rpartition(" The land")[0])
    rows["hyphen"] = rows["hyphen"].model_copy(
        update={"scores": rows["hyphen"].scores | {"sim": rows["hyphen"].scores["sim"] + 2e-4}}
    )
    unreadable = dict.fromkeys(["wer", "sim"], Exclusion(reason="unreadable-audio", declared=False))
    rows["silence"] = rows["silence"].model_copy(
        update={"scores": {}, "counts": {}, "transcript": None, "excluded": unreadable}
    )
    forged = with_rows(scored.bundle, list(rows.values()), tmp_path / "forged", key)
    printed = cli("audit", forged, "--data", scored.data, "--all", "--out", tmp_path / "audit", code=1).out
    record = json.loads((tmp_path / "audit" / "audit.json").read_bytes())
    assert {finding["id"] for finding in record["differing"]} == {"plain", "over-30s", "hyphen", "silence"}
    assert "claimed: The harbour master" in printed
    assert "found:    The harder a master" in printed
    assert record["totals"][0]["found"] == pytest.approx(0.3525)
    assert record["totals"][0]["claimed"] < 0.3


def test_a_dropped_row_is_caught(cli, scored, key, tmp_path):
    forged = with_rows(
        scored.bundle, [row for row in scored.bundle.rows if row.id != "silence"], tmp_path / "forged", key
    )
    assert (
        "ours/silence: in your list, but not in the bundle"
        in cli("audit", forged, "--data", scored.data, "--all", code=1).out
    )


def test_swapped_audio_is_caught_by_its_hash_or_by_its_sound(cli, scored, data, key, tmp_path):
    shutil.copy(data / "generated" / "number.wav", data / "generated" / "plain.wav")
    assert "generated/plain.wav: the bundle has" in cli("audit", scored.path, "--data", data, "--sample", 1, code=1).out
    plain, number = scored.bundle.rows[:2]
    audio = number.inputs["audio"].model_copy(update={"path": plain.inputs["audio"].path})
    keep_rows(data, "plain")
    swapped = plain.model_copy(update={"inputs": plain.inputs | {"audio": audio}})
    forged = with_rows(scored.bundle, [swapped], tmp_path / "forged", key, data / "meta.lst")
    assert [finding.id for finding in api.audit(forged, data, sample=None).differing] == ["plain"]


def test_only_a_true_near_tie_is_excused(scored, data, key, tmp_path):
    """Two tokens are given one embedding, so the model ties between ` keys` and ` locks`."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(STORE / "whisper-tiny" / "tokenizer.json"))
    state = safetensors.torch.load_file(STORE / "whisper-tiny" / "model.safetensors")
    embeddings = state["model.decoder.embed_tokens.weight"]
    embeddings[tokenizer.token_to_id("Ġlocks")] = embeddings[tokenizer.token_to_id("Ġkeys")]
    safetensors.torch.save_file(state, tmp_path / "tied.safetensors")
    keep_rows(data, "narrowband")
    model = [f"asr=whisper-tiny@{tmp_path / 'tied.safetensors'}"]
    bundle = api.run(data / "paper.yaml", metrics=["wer"], model=model)
    (row,) = bundle.rows
    other = (
        " Please return the locks before you leave."
        if "keys" in row.transcript
        else " Please return the keys before you leave."
    )

    def audited(name, transcript):
        return api.audit(with_rows(bundle, [with_transcript(row, transcript)], tmp_path / name, key), data, model=model)

    excused = audited("tie", other)
    assert (excused.outcome, len(excused.near_ties)) == ("passed", 1)
    (worth,) = excused.worth_of_ties
    assert worth.points == pytest.approx(100 / 7 if "keys" in other else -100 / 7)
    assert audited("tie-then-lie", other.replace("leave", "go")).outcome == "failed"
    assert audited("tie-then-stop", other.removesuffix(" you leave.")).outcome == "failed"
    with pytest.raises(api.OutOfReach, match="--model asr=whisper-tiny@PATH"):
        api.audit(tmp_path / "tie", data)
    with pytest.raises(api.CheckFailed, match=r"is not the model\.safetensors that the bundle records"):
        api.audit(tmp_path / "tie", data, model=["asr=whisper-tiny"])


def test_an_audit_that_is_stopped_reports_on_the_rows_done(scored):
    from contextlib import contextmanager

    class StopsAfterOneStep(api.Progress):
        @contextmanager
        def stage(self, label, total, unit="items"):
            def advance(amount):
                if label == "Re-scoring":
                    raise KeyboardInterrupt

            yield advance

    record = api.audit(scored.path, scored.data, sample=None, progress=StopsAfterOneStep())
    assert (record.outcome, record.rescored, record.chance_to_find_one_percent) == (
        "stopped early",
        4,
        pytest.approx(0.4),
    )


@pytest.mark.parametrize(("rows", "sampled"), [(10_000, 300), (1088, 300), (700, 50), (300, 300)])
def test_the_chance_to_find_false_rows_is_hypergeometric(rows, sampled):
    assert chance_to_find(rows, sampled) == pytest.approx(scipy.stats.hypergeom.sf(0, rows, -(-rows // 100), sampled))
    assert chance_to_find(1_000_000, 300) > 0.95


def test_a_list_with_the_authors_absolute_paths_is_audited_from_another_folder(data, tmp_path):
    (data / "meta.lst").write_text(f"plain|Text|{data}/prompts/lj.wav\n")
    api.run(data / "paper.yaml", tmp_path / "b", models="small", metrics=["sim"])
    assert api.audit(tmp_path / "b", data.rename(tmp_path / "my copy")).outcome == "passed"


def test_a_short_list_under_the_hash_of_the_whole_one_is_caught(cli, scored, data, key, tmp_path):
    keep_rows(data, "plain", "number", "hyphen")
    forged = with_rows(scored.bundle, scored.bundle.rows[:3], tmp_path / "forged", key)
    assert "meta.lst: the bundle has the SHA-256" in cli("audit", forged, "--data", data, "--all", code=1).out
    printed = cli("audit", forged, "--data", data, "--list", scored.data / "meta.lst", code=1).out
    assert "List: meta.lst, named by the auditor (not a recognised list, 10 rows" in printed
    assert "ours/curly: in your list, but not in the bundle" in printed


def test_the_record_of_a_failed_audit_does_not_pass_and_cannot_be_reworded(cli, scored, data, key, tmp_path):
    shutil.copy(data / "generated" / "number.wav", data / "generated" / "plain.wav")
    cli("audit", scored.path, "--data", data, "--out", tmp_path / "audit", code=1)
    cli("sign", tmp_path / "audit", "--key", key)
    printed = cli("verify", tmp_path / "audit", code=1).out
    assert "Passed" not in printed
    assert printed.splitlines()[1] == "The record is intact, and the audit that it records FAILED."
    reworded = resealed(
        read_archive(tmp_path / "audit"), tmp_path / "b", key, audit=lambda a: a.update(outcome="passed")
    )
    assert failed_checks(reworded) == ["format"]


def test_what_the_auditor_lacks_is_inconclusive(cli, data, tmp_path, monkeypatch):
    keep_rows(data, "plain", "number")
    api.run(data / "paper.yaml", tmp_path / "b", models="small", metrics=["sim"])
    (data / "generated" / "plain.wav").unlink()

    def out_of_memory(self, batch):
        raise MemoryError

    monkeypatch.setattr(Ge2e, "forward", out_of_memory)
    printed = cli("audit", tmp_path / "b", "--data", data, "--out", tmp_path / "audit", code=3).out
    assert "you lack generated/plain.wav" in printed
    assert "your machine ran out of memory" in printed
    assert "its outcome is: inconclusive" in cli("verify", tmp_path / "audit", code=3).out


def test_a_claim_to_have_run_out_of_memory_excuses_only_that_metric(cli, scored, key, tmp_path):
    plain, out_of_memory = scored.bundle.rows[0], {"sim": Exclusion(reason="out-of-memory-audio", declared=False)}
    honest = plain.model_copy(update={"scores": {"wer": plain.scores["wer"]}, "excluded": out_of_memory})
    keep_rows(data := shutil.copytree(scored.data, tmp_path / "data"), plain.id)
    for name, row, code in (("honest", honest, 3), ("false", with_transcript(honest, plain.text), 1)):
        bundle = with_rows(scored.bundle, [row], tmp_path / name, key, data / "meta.lst")
        assert "the author's machine ran out of memory" in cli("audit", bundle, "--data", data, code=code).out


def test_one_system_released_elsewhere_as_flac_is_audited_and_the_other_is_named(cli, data, tmp_path):
    keep_rows(data, "plain", "number")
    shutil.copytree(data / "generated", data / "baseline")
    manifest = write_manifest(data, systems={"ours": "generated", "baseline": "baseline"})
    api.run(manifest, tmp_path / "b", models="small", metrics=["sim"])
    (released := tmp_path / "released").mkdir()
    for name in ("plain", "number"):
        soundfile.write(released / f"{name}.flac", *soundfile.read(data / "generated" / f"{name}.wav"))
    for name in ("generated", "baseline"):
        shutil.rmtree(data / name)
    assert "--system ours=FOLDER" in cli("audit", tmp_path / "b", "--data", data, code=4).err
    options = ["--data", data, "--system", f"ours={released}"]
    assert "Passed, except baseline, which this audit skipped." in cli("audit", tmp_path / "b", *options).out
    cli("export", tmp_path / "b", "--format", "html", *options)
    samples, rate = soundfile.read(released / "plain.flac")
    soundfile.write(released / "plain.flac", samples * 0.99, rate)
    cli("audit", tmp_path / "b", *options, code=1)


def test_a_stripped_flag_or_a_false_length_is_caught(data, key, tmp_path):
    keep_rows(data, "narrowband")
    bundle = api.run(data / "paper.yaml", models="small", metrics=["sim"])
    (row,) = bundle.rows
    longer = row.inputs | {"audio": row.inputs["audio"].model_copy(update={"seconds": 9.0})}
    for name, change in {"flags": {"flags": ()}, "length": {"inputs": longer}}.items():
        forged = with_rows(bundle, [row.model_copy(update=change)], tmp_path / name, key)
        assert api.audit(forged, data).outcome == "failed"
