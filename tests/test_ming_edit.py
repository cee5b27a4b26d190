"""Ming-Freeform-Audio-Edit, against what its own scripts gave."""

import re
import shutil

import pytest
import yaml

from harness import api
from harness.bundle.rules.chinese import simplified
from harness.bundle.rules.ming_edit import tokens_of
from harness.inputs.utterances import read_list
from harness.metrics.wer import FromTranscript
from tests.support.forging import forged
from tests.support.paths import ROOT, SAMPLE, known

KNOWN = known("ming-edit.json")
CASES = {case["id"]: case for case in KNOWN["cases"]}
SHIPPED = yaml.safe_load((ROOT / "manifests" / "ming-edit.yaml").read_bytes())
HEADER = "file_name|path|instruction|original_text|edited_text\n"


def set_of(entry):
    return f"{entry['language']}-{entry['set']}-{entry['kind']}"


def lay_out(folder, cases):
    """The dataset's layout and the scripts' own for results, under the shipped manifest without its counts of rows."""
    sets = {}
    (folder / "wavs").mkdir(parents=True)
    shutil.copy(SAMPLE / "prompts" / "lj.wav", folder / "wavs" / "source.wav")
    for case in cases:
        spec = sets.setdefault(set_of(case), {k: v for k, v in SHIPPED["sets"][set_of(case)].items() if k != "rows"})
        listed = folder / spec["utterances"]
        listed.parent.mkdir(parents=True, exist_ok=True)
        line = "|".join([case["id"], "wavs/source.wav", case["instruction"], case["source_text"], case["edited_text"]])
        listed.write_text((listed.read_text("utf-8") if listed.exists() else HEADER) + f"{line}\n", "utf-8")
        (folder / "results" / spec["subfolder"]).mkdir(parents=True, exist_ok=True)
        shutil.copy(
            SAMPLE / "generated" / "narrowband.wav", folder / "results" / spec["subfolder"] / f"{case['id']}.wav"
        )
    (folder / "ming.yaml").write_text(yaml.safe_dump(SHIPPED | {"sets": sets, "claims": []}, sort_keys=False))
    return folder / "ming.yaml"


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    """The known answers' transcripts take the recogniser's place, as they did under the original scripts."""

    def with_given_transcript(self, row, context, outputs, score=FromTranscript.score):
        return score(self, row, context, {"heard": {"transcript": CASES[row.utterance.id]["transcript"] or ""}})

    manifest = lay_out(tmp_path_factory.mktemp("ming"), CASES.values())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(FromTranscript, "score", with_given_transcript)
        return api.run(manifest, manifest.with_name("bundle"), models="small")


def test_all_54_cases(bundle):
    assert (len(bundle.rows), api.verify(bundle).passed) == (54, True)
    for row in bundle.rows:
        case = CASES[row.id]
        assert (row.scores["wer"], row.scores["edit_accuracy"]) == (pytest.approx(case["wer"]), case["correct"]), row.id
        counts = row.counts["no_edit_wer"]
        errors = counts["substitutions"] + counts["deletions"] + counts["insertions"]
        assert (errors, counts["words"]) == (case["no_edit"]["errors"], case["no_edit"]["reference_length"]), row.id
        if case.get("pooled"):
            transcript = simplified(case["transcript"] or "") if row.language == "zh" else case["transcript"]
            assert " ".join(tokens_of(row.text)) == case["pooled"]["reference_tokens"]
            assert " ".join(tokens_of(transcript)) == case["pooled"]["transcript_tokens"]


def test_all_12_totals(bundle):
    assert len(KNOWN["sets"]) == 12
    for known_set in KNOWN["sets"]:
        for metric, line, decimals in (
            ("wer", "wer_line", 3),
            ("edit_accuracy", "accuracy_line", 2),
            ("no_edit_wer", "no_edit_line", 2),
        ):
            printed = float(re.search(r"[\d.]+", known_set[line])[0])
            assert round(100 * bundle.value(metric, set=set_of(known_set)), decimals) == printed


QUIRKS = {
    "deletion-passes-unmade": [
        "en-basic-del-empty",
        "en-full-del-unchanged-but-shifted",
        "zh-basic-del-unrelated-speech",
        "zh-basic-del-comma-before-unchanged",
        "zh-full-del-empty",
    ],
    "final-stop-decides": ["en-basic-ins-last-word", "en-basic-del-last-word-unchanged", "en-full-sub-last-word"],
    "edit-out-of-place": [
        "en-basic-ins-shifted",
        "en-full-ins-comma-not-heard",
        "zh-full-ins-comma-before-edit",
        "zh-full-sub-shifted",
    ],
    "edit-cannot-be-judged": [
        "en-full-sub-seen-as-insertion",
        "en-full-del-double-space",
        "zh-basic-del-instruction-unreadable",
    ],
    "later-changes-unchecked": ["en-full-sub-second-edit-ignored"],
    "deletion-sought-elsewhere": ["zh-basic-del-repeated-first-match"],
    "edit-counts-as-unedited": ["en-basic-sub-wrong", "zh-basic-ins-unchanged"],
    "final-stop-counts": ["en-basic-ins-right"],
}


@pytest.mark.parametrize("flag", QUIRKS)
def test_each_quirk_is_flagged_where_it_acts_and_not_on_a_clean_row(bundle, flag):
    flagged = {row.id for row in bundle.rows if flag in row.flags}
    assert flagged >= set(QUIRKS[flag])
    assert not flagged & {"zh-basic-sub-right", "zh-basic-del-right", "en-full-del-repeated-at-the-edge"}


def test_explain_gives_each_quirks_points(cli, bundle):
    explained = {each.set: each for each in api.explain(bundle).systems}
    points = {(quirk.metric, quirk.name): quirk.points for quirk in explained["en-basic-del"].quirks}
    assert points["edit_accuracy", "deletions that pass unmade, as silence does"] == 0.25
    assert points["edit_accuracy", "the full stop on the last word"] == 0.25
    # One error in each of two rows, and two words whose deletion the stop hides from the script, of 23 words.
    assert points["no_edit_wer", "the full stop on the last word"] == pytest.approx(4 / 23)


def test_edits_missed_stands_beside_accuracy(bundle):
    assert re.search(r"Edits missed % ↓ \| [\w-]+ Accuracy % ↑", api.export(bundle, "markdown"))


def test_a_row_that_basic_and_full_share_is_no_copy_and_the_audit_derives_its_edit(cli, tmp_path):
    case = CASES["en-basic-del-right"]
    manifest = lay_out(tmp_path / "data", [case, case | {"set": "full"}])
    results = shutil.move(tmp_path / "data" / "results", tmp_path / "elsewhere")
    options = ["--system", f"ours={results}"]
    cli("run", manifest, *options, "--models", "small", "--out", tmp_path / "b")
    bundle = api.load(tmp_path / "b")
    assert [standing.coverage.copies for standing in bundle.results.sets] == [0, 0]
    assert "Points from the benchmark's quirks" in cli("explain", tmp_path / "b").out
    cli("audit", tmp_path / "b", "--data", tmp_path / "data", *options)
    rows = [row.model_copy(update={"edit": row.edit.model_copy(update={"instruction": "x"})}) for row in bundle.rows]
    cli("audit", forged(bundle, tmp_path / "false", rows), "--data", tmp_path / "data", *options, code=1)


def test_a_list_as_windows_saves_it_reads_the_same_and_a_renamed_one_is_refused(tmp_path):
    text = f"\ufeff{HEADER}a7|wavs/a7.wav|delete 'old'|\"The old ferry left|\"The ferry left\n\n".replace("\n", "\r\n")
    for name in ("meta_en_deletion_basic (1).csv", "list.csv"):
        (tmp_path / name).write_bytes(text.encode())
    (entry,) = read_list(tmp_path / "meta_en_deletion_basic (1).csv", None, ["en"], False).entries
    assert (entry.utterance.text, entry.utterance.edit.kind, entry.paths) == (
        '"The ferry left',
        "del",
        {"source": "wavs/a7.wav"},
    )
    with pytest.raises(api.BadInput, match="its original name"):
        read_list(tmp_path / "list.csv", None, ["en"], False)


def test_the_shipped_manifest_has_three_systems_figures_for_every_set():
    assert len(api.claims("ming-edit").claims) == 3 * 12 * 4
