"""`merge` of whole bundles: more systems, sets or metrics for a result."""

import shutil

import pytest

from harness import api
from tests.conftest import keep_rows, write_manifest
from tests.support.bundles import made_up, row


def rows(system, wrong=1, **fields):
    return [row(n, heard="a b c x" if n < wrong else None, system=system, **fields) for n in range(10)]


def test_a_metric_and_a_system_scored_later_give_the_whole_runs_result_and_pass_an_audit(cli, data, key, tmp_path):
    keep_rows(data, "plain", "number")
    (data / "other").mkdir()
    for name, clip in (("plain", "hyphen"), ("number", "curly")):
        shutil.copy(data / "generated" / f"{clip}.wav", data / "other" / f"{name}.wav")
    manifest = write_manifest(data, systems={"ours": "generated", "base": "other"})
    whole = api.run(manifest, models="small")
    api.run(manifest, tmp_path / "wer", systems="ours=generated", models="small", metrics="wer")
    api.run(manifest, tmp_path / "sim", systems="ours=generated", models="small", metrics="sim")
    base = api.score(data / "meta.lst", data / "other", tmp_path / "base", name="base", language="en", models="small")
    api.sign(tmp_path / "base", key)
    assert "No bundle has sim for ours" in cli("merge", tmp_path / "wer", tmp_path / "base", "--out", "x", code=2).err

    api.merge([tmp_path / "wer", tmp_path / "sim"], tmp_path / "ours")
    printed = cli("merge", tmp_path / "ours", tmp_path / "base", "--out", tmp_path / "all").out
    merged = api.load(tmp_path / "all")
    assert (merged.results.cells, merged.results.fingerprint) == (whole.results.cells, whole.results.fingerprint)
    assert "merged from 3 bundles" in printed
    assert merged.provenance.runs[-1].merged_from.bundle_id == base.id
    assert api.verify(merged).signers == []
    cli("audit", tmp_path / "all", "--data", data, "--all")


def test_a_set_is_added_and_one_bundles_exclusions_do_not_spread_to_the_other(tmp_path):
    exclude = [{"id": "u0", "reason": "Hard"}]
    made_up(rows("ours", set="en"), tmp_path / "a", exclude=exclude)
    made_up(rows("ours", 2, set="de", language="de"), tmp_path / "b")
    made_up([*rows("base", 3, set="en"), *rows("base", 4, set="de", language="de")], tmp_path / "c")
    merged = api.merge([tmp_path / name for name in "abc"])
    assert [each.name for each in merged.rows if each.excluded] == ["ours/en/u0"]
    totals = [merged.value("wer", system, set=name) for system in ("ours", "base") for name in ("en", "de")]
    assert totals == pytest.approx([0, 0.05, 0.075, 0.1])
    with pytest.raises(api.BadInput, match="No bundle has wer, sim for ours on the list of de"):
        api.merge([tmp_path / "a", tmp_path / "c"])


def other_audio():
    return [each.model_copy(update={"system": "ours"}) for each in rows("base")]


@pytest.mark.parametrize(
    ("other", "fields", "message"),
    [
        (rows("base")[:9], {}, "different lists: only one has the row u9"),
        (rows("base", text="a b c e"), {}, "different lists: u0 has another text"),
        (rows("base", prompt="other"), {}, "different lists: u0 has another prompt"),
        (rows("base"), {"models": "small"}, "not scored alike: asr is whisper-large-v3"),
        (rows("base"), {"protocol": "seed-tts"}, "not scored alike: the protocol"),
        (rows("base"), {"settings": {"wer.average": "pooled"}}, "not scored alike: wer.average"),
        (other_audio(), {}, "other audio for ours/u0"),
        (rows("ours", 2), {}, "both have wer for ours/u1, and disagree"),
        ([*rows("ours"), *rows("ours", take=2)], {}, "ours has 1 take"),
        (rows("base", set="en"), {}, "named sets"),
    ],
)
def test_what_is_unlike_is_refused(tmp_path, other, fields, message):
    made_up(rows("ours"), tmp_path / "a")
    made_up(other, tmp_path / "b", **fields)
    with pytest.raises(api.BadInput, match=message):
        api.merge([tmp_path / "a", tmp_path / "b"], tmp_path / "c")
    assert not (tmp_path / "c").exists()
