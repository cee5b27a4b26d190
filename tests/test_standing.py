"""What a result says of its list, its scorer and its coverage."""

import random
import shutil

import pytest
import soundfile

from harness import api
from harness.bundle.rules.tables import KNOWN_LISTS, LANGUAGES, PROTOCOLS
from harness.bundle.standing import Listed, recognised
from harness.inputs.utterances import read_list
from tests.conftest import keep_rows, write_manifest
from tests.support.bundles import made_up, row
from tests.support.paths import shared

TEXT_FORMS = ("markdown", "latex", "csv", "rows-csv", "methods")
REAL_LISTS = {
    "seed-tts-en": ("seed-tts/en/meta.lst", "en"),
    "seed-tts-zh": ("seed-tts/zh/meta.lst", "zh"),
    "seed-tts-hard": ("seed-tts/zh/hardcase.lst", "zh"),
    "seed-tts-vc-en": ("seed-tts/en/non_para_reconstruct_meta.lst", "en"),
    "seed-tts-vc-zh": ("seed-tts/zh/non_para_reconstruct_meta.lst", "zh"),
    "librispeech-pc": ("librispeech-pc/librispeech_pc_test_clean_cross_sentence.lst", "en"),
}


def test_declaring_the_worst_rows_shows_in_the_fingerprint_and_everywhere_else(cli, tmp_path):
    rows = [row(n, heard="" if n < 20 else "a b c x" if n < 38 else None) for n in range(200)]
    whole = made_up(rows)
    reduced = made_up(rows, tmp_path / "b", exclude=[{"id": f"u{n}", "reason": "Hard"} for n in range(20)])
    other = made_up(rows, exclude=[{"id": f"u{n}", "reason": "Hard"} for n in range(1, 21)])
    assert (whole.value("wer"), reduced.value("wer")) == pytest.approx((0.1225, 0.025))
    assert len({bundle.results.fingerprint for bundle in (whole, reduced, other)}) == 3
    assert (whole.results.comparable, reduced.results.comparable) == (True, False)
    for text in (cli("verify", tmp_path / "b").out, *(api.export(reduced, form) for form in TEXT_FORMS)):
        assert "20 of 200 rows" in text
        assert "not comparable" in text


def test_a_withheld_language_marks_the_average_and_gives_the_like_for_like_figure():
    rows = [
        row(n, heard="" if n < 10 else "a b c x", system=system, language="vi" if n < 10 else "en")
        for system in "ab"
        for n in range(20)
    ]
    bundle = made_up(rows, exclude=[{"system": "b", "language": "vi", "reason": "Not supported"}])
    a, b = (cell for cell in bundle.results.cells if (cell.language, cell.metric) == ("average", "wer"))
    assert (a.value, a.like_for_like, a.without_languages) == (0.625, 0.25, None)
    assert (b.value, b.like_for_like, b.without_languages) == (0.25, 0.25, ["vi"])
    table = api.export(bundle, "markdown")
    assert "the average is without vi; over the languages that every system has, 25.00." in table
    verdicts = {c.language: c.verdict for c in api.compare((bundle, "a"), (bundle, "b")).cells if c.metric == "wer"}
    assert verdicts["en"] == "no difference shown"
    assert verdicts["average"] == "no verdict: the sides leave out different rows"


@pytest.mark.parametrize("name", REAL_LISTS)
def test_a_real_list_reads_whole_and_is_known_in_any_order_but_not_with_any_change(tmp_path, name):
    path, language = REAL_LISTS[name]
    lines = (shared("lists") / path).read_text("utf-8").splitlines()
    random.Random(0).shuffle(lines)
    (tmp_path / "mine.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    first, *rest = listed = read_list(tmp_path / "mine.txt", language, [language], compose=False).listed
    assert len(listed) == len(lines) == KNOWN_LISTS[name].rows
    assert recognised(listed) == name
    for change in ({"text": "Easy."}, {"id": "other"}, {"prompt": "clean.wav"}, {"language": "de"}):
        assert recognised([first._replace(**change), *rest]) is None
    assert recognised(rest) is None


def test_minimax_is_known_by_its_texts():
    for code in PROTOCOLS["minimax/1"].languages:
        lines = (shared("lists") / "minimax" / f"{LANGUAGES[code].names[0]}.txt").read_text("utf-8").splitlines()
        texts = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
        assert recognised([Listed(str(n), text, code, None) for n, text in enumerate(texts)]) == f"minimax-{code}"


def test_copies_of_one_sentence_do_not_pass_for_seed_tts(tmp_path):
    rows = [row(n, heard="a b c x" if n < 93 else None, system="ground-truth") for n in range(1088)]
    bundle = made_up(rows, protocol="seed-tts", name="seed-tts-en")
    assert f"{100 * bundle.value('wer'):.2f}" == "2.14"
    assert bundle.results.sets[0].known_list is None
    verdicts = api.claims("seed-tts-en", bundle).verdicts
    assert {(v.verdict, *v.reasons) for v in verdicts} == {("not comparable", "another list: not Seed-TTS test-en")}


def test_copies_in_any_format_show_in_verify_and_in_every_table(cli, data, tmp_path):
    keep_rows(data, "plain", "number", "hyphen", "curly")
    shutil.copytree(data / "generated", data / "wavs")
    lines = (data / "meta.lst").read_text("utf-8").splitlines()
    (data / "meta.lst").write_text("".join(f"{line}|wavs/{line.partition('|')[0]}.wav\n" for line in lines), "utf-8")
    saved_again = {"plain.flac": "prompts/lj.wav", "number.mp3": "prompts/john.wav", "hyphen.ogg": "wavs/hyphen.wav"}
    for name, original in saved_again.items():
        (data / "generated" / name).with_suffix(".wav").unlink()
        soundfile.write(data / "generated" / name, *soundfile.read(data / original))
    shutil.copy(data / "generated" / "quotes.wav", data / "generated" / "curly.wav")
    bundle = api.run(write_manifest(data), tmp_path / "b", models="small", metrics=["sim"])
    copies = [[flag for flag in each.flags if flag.startswith("same-as")] for each in bundle.rows]
    assert copies == [["same-as-prompt"], ["same-as-prompt"], ["same-as-reference"], []]
    for text in (cli("verify", tmp_path / "b").out, *(api.export(bundle, form) for form in TEXT_FORMS[:2])):
        assert "3 generated file(s) are copies" in text
    assert api.audit(tmp_path / "b", data).outcome == "passed"
