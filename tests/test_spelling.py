"""Perfect speech keeps the protocol's score where only the writing differs, and is flagged for it."""

import shutil

import pytest

from harness import api
from harness.bundle.failure_kinds import SPELLING_ONLY, kind_of_failure
from harness.bundle.rules.spelling import errors_from_spelling
from tests.support.bundles import rules_of, wer_of
from tests.support.paths import ROOT, SAMPLE

FILES = ROOT / "tests" / "failing_inputs"
CAUSE = "letter case, width, script or vowel marks"


@pytest.mark.parametrize(
    ("protocol", "language", "text", "heard", "wer"),
    [
        ("minimax", "ar", "مَاذَا", "ماذا", 1),
        ("minimax", "ar", "أين البيت", "اين البيت", 0.5),
        ("seed-tts", "zh", "我們今天。", "我们今天", 0.25),
        ("minimax", "yue", "我哋聽日返學。", "我哋听日返学", 1 / 3),
        ("seed-tts", "zh", "请把PPT发给我。", "请把ppt发给我", 0.375),
        ("cv3", "ja", "ＰＤＦを送ります。", "PDFを送ります。", 0.375),
        ("cv3", "ja", "リンゴです", "りんごです", 0.6),
        ("minimax", "tr", "Işık İstanbul'da", "ışık istanbul'da", 1),
        ("lemas", "de", "DIE STRASSE", "die Straße", 0.5),
        ("lemas", "ru", "Всё хорошо", "Все хорошо", 0.5),
        ("minimax", "el", "ο δρόμοσ", "ο δρόμος", 0.5),
    ],
)
def test_each_way_of_writing_the_same_speech(protocol, language, text, heard, wer):
    rules = rules_of(language, protocol)
    score = wer_of(text, heard, language, rules)
    assert (score.errors.rate, "spelling-counts" in score.flags) == (pytest.approx(wer), True)
    assert errors_from_spelling(text, heard, language, rules) == score.errors.errors


@pytest.mark.parametrize(
    ("language", "text", "heard"),
    [
        ("zh", "我们今天。", "我们明天"),
        ("zh", "请把PPT发给我。", "请把PDF发给我"),
        ("tr", "Sık sık", "sik sik"),
        ("de", "schön", "schon"),
        ("hi", "दिन", "दीन"),
        ("th", "น้ำ", "นำ"),
        ("ar", "كَتَبَ", "كتاب"),
    ],
)
def test_another_word_is_not_spelling(language, text, heard):
    score = wer_of(text, heard, language, rules_of(language, "minimax"))
    assert score.errors.errors
    assert "spelling-counts" not in score.flags


def test_explain_gives_the_points_and_the_references_number_stays():
    bundle = api.import_results(FILES / "code-switch-case" / "wav_res_ref_text.wer", language="zh").bundle
    assert [row.id for row in bundle.rows if "spelling-counts" in row.flags] == ["u1", "u2", "u3"]
    assert [kind_of_failure(row, bundle.provenance) for row in bundle.rows] == [*[SPELLING_ONLY] * 3, None]
    (explained,) = api.explain(bundle).systems
    (cause,) = [cause for cause in explained.causes if cause.name == CAUSE]
    assert (round(100 * explained.official, 3), cause.rows, round(100 * cause.points, 3)) == (16.756, 3, 16.756)


def test_japanese_counts_kana_against_kanji():
    bundle = api.import_results(FILES / "japanese-spelling" / "wav_res_ref_text.wer", language="ja").bundle
    assert [row.id for row in bundle.rows if "kana-for-kanji" in row.flags] == ["uttid_1", "uttid_2"]
    assert [row.id for row in bundle.rows if "spelling-counts" in row.flags] == ["uttid_5"]


@pytest.mark.parametrize(("protocol", "flagged"), [("seed-tts", ["audio/old.wav"]), ("general", [])])
def test_check_sees_traditional_text_in_the_list(tmp_path, protocol, flagged):
    (tmp_path / "audio").mkdir()
    shutil.copy(SAMPLE / "generated" / "plain.wav", tmp_path / "audio" / "old.wav")
    shutil.copy(SAMPLE / "generated" / "number.wav", tmp_path / "audio" / "new.wav")
    (tmp_path / "list.lst").write_text("old|我們今天。\nnew|我们明天。\n", "utf-8")
    manifest = f"format: 1\nname: a\nprotocol: {protocol}\nutterances: list.lst\nlanguage: zh\nsystems: {{a: audio}}\n"
    (tmp_path / "a.yaml").write_text(manifest)
    assert api.check(tmp_path / "a.yaml", metrics="wer").flags.get("spelling-counts", []) == flagged
