import json

import pytest

from harness import api
from tests.conftest import keep_rows
from tests.support.paths import SAMPLE, shared

LIST = ["--list", SAMPLE / "meta.lst", "--language", "en"]


@pytest.fixture
def wer_file(scored, tmp_path):
    """As seed-tts-eval writes it, with paths that name its user."""
    folder = api.export(scored.path, "seed-tts", tmp_path / "files")
    text = (folder / "ours/en/wer/wav_res_ref_text.wer").read_text("utf-8").replace("generated/", "/home/jdoe/out/")
    (tmp_path / "result.wer").write_text(text, "utf-8")
    return tmp_path / "result.wer"


def edited(path, change):
    path.write_text("\n".join(change(path.read_text("utf-8").splitlines())), "utf-8")
    return path


def test_the_human_recordings_give_the_published_figure(cli, tmp_path):
    listed = shared("lists") / "seed-tts/en/meta.lst"
    for name, options in {"with": ["--list", listed], "without": []}.items():
        words = [shared("results") / "seed-tts-en-human.wer", *options, "--language", "en", "--out", tmp_path / name]
        printed = cli("import", *words).out
        for expected in ("List: Seed-TTS test-en.", "its rows give 2.143%: equal", "All 1,088 rows have the WER"):
            assert expected in printed
    dialects = {each.name: f"{100 * each.value:.3f}" for each in api.explain(tmp_path / "with").systems[0].dialects}
    names = ("seed-tts-eval", "F5-TTS", "Whisper's normaliser, mean of rows", 'ZipVoice, "WER"')
    assert [dialects[name] for name in names] == ["2.143", "1.897", "1.498", "2.219"]


@pytest.mark.parametrize(
    ("name", "language", "total"),
    [
        ("sglang-omni-en-350.json", "en", "3.59%"),
        ("sglang-omni-zh-350.json", "zh", "4.34%"),
        ("f5-tts-zh.jsonl", "zh", "0.74251"),
    ],
)
def test_other_tools_files_give_the_totals_that_they_print(cli, tmp_path, name, language, total):
    words = ["import", shared("results") / name, "--language", language]
    assert f"its rows give {total}: equal" in cli(*words, "--out", tmp_path / "b").out
    if "350" in name:
        listed = shared("lists") / f"seed-tts/{language}/meta.lst"
        findings = json.loads(cli(*words, "--list", listed, "--out", tmp_path / "c", "--json", code=3).out)["findings"]
        assert len(findings["missing"]) == {"en": 1088, "zh": 2020}[language] - 350
        assert findings["other_text"] == findings["not_in_list"] == []


def test_the_bundle_says_what_it_is_and_other_commands_take_it(cli, scored, wer_file, tmp_path):
    assert (
        "35.25% (mean), and its rows give 35.250%: equal" in cli("import", wer_file, *LIST, "--out", tmp_path / "b").out
    )
    bundle = api.load(tmp_path / "b")
    assert (bundle.value("wer"), bundle.results.comparable) == (pytest.approx(0.3525), False)
    assert b"jdoe" not in b"".join(bundle.files.values())
    assert "Scorer: the transcripts are imported from seed-tts-eval" in cli("verify", tmp_path / "b").out
    assert api.explain(bundle).systems[0].dialects[0].value == pytest.approx(0.3525)
    (cell,) = api.compare(bundle, scored.bundle).cells
    assert (cell.paired, cell.difference, cell.verdict) == (10, 0, "no verdict: other models or settings")
    human = api.import_results(wer_file, language="en", name="ground-truth").bundle
    assert {verdict.verdict for verdict in api.claims("seed-tts-en", human).verdicts} == {"not comparable"}


@pytest.mark.parametrize(
    ("change", "code", "finding"),
    [
        (lambda lines: [*lines[:-1], "WER: 3.525%"], 1, "NOT equal"),
        (lambda lines: [lines[0], *lines[2:-1]], 3, "missing from the file:\n    plain"),
        (lambda lines: [lines[0], *lines[2:]], 1, "NOT equal"),
        (lambda lines: [lines[0] + lines[1], *lines[2:]], 0, "All 10 rows"),
        (lambda lines: [*lines[:2], *lines[1:]], 1, "more than once:\n    plain"),
        (lambda lines: [line.replace("\t0.2\t", "\t0.0\t", 1) for line in lines], 1, "transcripts give:\n    plain"),
        (lambda lines: [line.replace("harbour", "harder") for line in lines], 1, "than the list:\n    plain"),
        (lambda lines: [*lines[:-1], lines[1].replace("plain", "extra"), lines[-1]], 1, "not in the list:\n    extra"),
    ],
)
def test_every_row_that_is_amiss_is_named(cli, wer_file, tmp_path, change, code, finding):
    assert finding in cli("import", edited(wer_file, change), *LIST, "--out", tmp_path / "b", code=code).out
    assert len(api.load(tmp_path / "b").rows) == 10


def test_cv3_evals_three_totals(tmp_path):
    pairs = [("猫がいる。", "猫がいた", 0.25), ("雨", "雨です", 2.0), ("「はい」", "はい", 0.0)]
    lines = [f"wavs/uttid_{n}.wav\t{wer}\t{text}\t{heard}\t0\t0\t0\n" for n, (text, heard, wer) in enumerate(pairs)]
    (tmp_path / "a.wer").write_text("".join(lines) + "WER: 75.0, WER_L50: 12.5, WER_CLIP: 41.667\n", "utf-8")
    imported = api.import_results(tmp_path / "a.wer", language="ja")
    assert (imported.findings.tool, imported.findings.has_mismatch) == ("CV3-Eval", False)
    details = imported.bundle.results.cells[0].details
    assert [details[name] for name in ("mean", "mean_up_to_half", "mean_capped")] == pytest.approx(
        [0.75, 0.125, 1.25 / 3]
    )


def test_an_audit_tests_the_transcripts_against_the_audio(cli, data, wer_file, tmp_path):
    keep_rows(data, "plain", "number")
    options = ["--data", data, "--system", "imported=generated", "--model", "asr=whisper-tiny"]
    edited(wer_file, lambda lines: lines[:3])
    api.import_results(wer_file, tmp_path / "true", utterances=data / "meta.lst", language="en")
    cli("audit", tmp_path / "true", *options)
    edited(wer_file, lambda lines: [line.replace("harder a", "harbour") for line in lines])
    api.import_results(wer_file, tmp_path / "false", utterances=data / "meta.lst", language="en")
    assert (
        "imported/plain: the imported transcript has other words"
        in cli("audit", tmp_path / "false", *options, code=3).out
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a.wav_0_-1|p.wav_0_-1\t0.7\n", "holds SIM"),
        ("hello\n", "not a result file"),
        ("utt\twav_res\tres_wer\na.wav\tnan\ta\ta\t0\t0\t0\n", "line 2: expected 7 fields"),
        ('{"wav": "a", "truth": 1, "hypo": "a", "wer": 0}\n', "line 1: expected a JSON object"),
        ('{"summary": {}, "per_sample": 3}', "expected sglang-omni's JSON"),
        ("a\t0\ta\ta\t0\t0\t0\nb\t0\ta\ta\t0\t0\t0WER: 9.0%\n", "line 2: expected 7 fields"),
        ('{"summary": {"wer_mean": 0, "wer_mean": 1}, "per_sample": []}', "a key appears twice"),
        ("a\t0\ta\ta\t0\t0\t0\nWER: 0.0%\na\t0\ta\ta\t0\t0\t0\n", "goes on after its total"),
    ],
)
def test_other_files_are_refused_with_the_cause(cli, tmp_path, content, message):
    (tmp_path / "file").write_text(content)
    assert message in cli("import", tmp_path / "file", "--language", "en", "--out", tmp_path / "b", code=2).err
