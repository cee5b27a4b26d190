"""ZipVoice's and vllm-omni's result files, and any table through `--columns`."""

import json
import re
import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import api
from tests.support.paths import shared

FILES = Path(__file__).parent / "failing_inputs" / "result-files"

ZIPVOICE = (
    "out/u1.wav\t0.25\tplease close the gate\t please close a gate\t0\t0\t1\n"
    "out/u2.wav\t0.5\ta wellknown\t a wellknown man\t1\t0\t0\n"
    "SeedTTS WER: 37.5%\nWER: 33.33%\n"
    "Errors: 1.0 insertions, 0.0 deletions, 1.0 substitutions, over 6 reference words\n"
)
ROWS = [
    {"utt": "u1", "said": "Please close the gate.", "heard": "please close a gate"},
    {"utt": "u2", "said": "Yes, fifty.", "heard": "Yes, 50"},
]
COLUMNS = "id=utt,text=said,transcript=heard"


@pytest.fixture
def run(cli, tmp_path):
    def import_text(content, *options, code=0):
        (tmp_path / "results").write_text(content, "utf-8")
        words = ["import", tmp_path / "results", "--language", "en", *options, "--out", tmp_path / "b", "--force"]
        done = cli(*words, code=code)
        return done.out + done.err

    return import_text


def as_lines(rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def test_zipvoices_file_has_a_mean_and_a_pooled_wer(run, tmp_path):
    (tmp_path / "test.tsv").write_text("u1\tHi.\tp.wav\tPlease close the gate.\nu2\tHi.\tp.wav\tA well-known\n")
    printed = run(ZIPVOICE, "--list", tmp_path / "test.tsv")
    assert "37.5% (SeedTTS WER, mean), and its rows give 37.50%: equal" in printed
    assert "33.33% (WER, pooled), and its rows give 33.33%: equal" in printed
    assert api.load(tmp_path / "b").value("wer") == 0.375
    for true, false in (
        ("37.5%", "33.33%"),
        ("\nWER: 33.33", "\nWER: 3.33"),
        ("over 6", "over 60"),
        ("1.0 ins", "0 ins"),
    ):
        assert "NOT equal" in run(ZIPVOICE.replace(true, false), code=1)


def test_spaces_cannot_lower_zipvoices_pooled_wer(run):
    padded = (
        ZIPVOICE.replace("a wellknown\t", "a     wellknown\t").replace("33.33", "20.0").replace("over 6", "over 10")
    )
    assert "counts 4 extra spaces as words. Over its 6 words alone, it is 33.33%" in run(padded, code=3)


def test_zipvoices_librispeech_file_splits_words_at_hyphens(run, tmp_path):
    (tmp_path / "list.lst").write_text("u1|A well-known man’s gate.\n", "utf-8")
    content = (
        "Name\tWER\tTruth\tHypothesis\tInsertions\tDeletions\tSubstitutions\n"
        "u1\t0.2\ta well known man's gate\ta well known man's date\t0\t0\t1\n"
        "WER = 20.0%\nErrors: 0.0 insertions, 0.0 deletions, 1.0 substitutions, over 5 reference words\n"
    )
    assert "20.00%: equal" in run(content, "--list", tmp_path / "list.lst")
    assert api.load(tmp_path / "b").value("wer") == 0.2


@pytest.mark.parametrize("options", [[], ["--list", FILES / "vllm-omni.lst"]])
def test_vllm_omnis_mean_leaves_out_an_empty_transcript(run, tmp_path, options):
    content = (FILES / "vllm-omni.json").read_text("utf-8")
    printed = run(content, *options, code=3)
    assert "its rows give 27.500%: equal" in printed
    assert "u5 (its transcript is empty)" in printed
    assert "the mean would be 42.000%" in printed
    (cell,) = api.load(tmp_path / "b").results.cells
    assert (cell.scored, cell.excluded) == (4, 1)
    assert "NOT equal" in run(content.replace("0.275", "0.027"), *options, code=1)
    assert "NOT equal" in run(content.replace('asr_failed": 1', 'asr_failed": 0'), *options, code=1)


def test_vllm_omnis_totals_alone_cannot_be_checked(run):
    assert "--seed-tts-wer-save-items" in run('{"seed_tts_content_error_mean": 0.01}', code=2)


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        (as_lines(ROWS) + "\nMean WER: 0.375\n", COLUMNS),
        (json.dumps(ROWS, indent=1), COLUMNS),
        (json.dumps({"config": {"a": 1}, "runs": [{"seed": 1}], "eval": {"items": ROWS}}), COLUMNS),
        (json.dumps({"zh": ROWS[:1], "en": ROWS}), f"{COLUMNS},rows=en"),
        (json.dumps({row["utt"]: {"a": row} for row in ROWS}), "id=key,text=a.said,transcript=a.heard"),
        ('Utt,Said,Heard\r\nu1,Please close the gate.,please close a gate\r\nu2,"Yes, fifty.","Yes,\n50"', COLUMNS),
        ("/home/jdoe/u1.wav\tPlease close the gate.\tplease close a gate\n/home/jdoe/u2.wav\tYes, fifty.\tYes, 50\n",
         "id=1,text=2,transcript=3"),
    ],
)  # fmt: skip
def test_columns_reads_any_table(run, tmp_path, content, columns):
    assert "No total that its author printed was checked" in run(content, "--columns", columns)
    bundle = api.load(tmp_path / "b")
    assert [(row.id, row.scores["wer"]) for row in bundle.rows] == [("u1", 0.25), ("u2", 0.5)]
    assert b"jdoe" not in b"".join(bundle.files.values())


@pytest.mark.parametrize(
    ("options", "wer"), [(["--protocol", "librispeech-edit"], 1 / 6), (["--text-rules", "whisper-english"], 0.125)]
)
def test_a_protocol_or_its_name_chooses_the_text_rules(run, tmp_path, options, wer):
    run(as_lines(ROWS), "--columns", COLUMNS, *options)
    assert api.load(tmp_path / "b").value("wer") == pytest.approx(wer)


def test_a_printed_wer_that_differs_is_not_called_false_where_the_rules_are_unknown(run):
    rows = as_lines([ROWS[0] | {"w": 25.0}, ROWS[1] | {"w": 0.0}])
    assert "may use others:\n    u2" in run(rows, "--columns", f"{COLUMNS},wer%=w", code=3)
    assert "All 2 rows have the WER" in run(rows, "--columns", f"{COLUMNS},wer%=w", "--text-rules", "whisper-english")


def test_a_list_gives_the_texts_and_shows_what_is_missing(run, tmp_path):
    (tmp_path / "list.lst").write_text("u1|Please close the gate.\nu2|Yes, fifty.\nu3|Goodbye.\n")
    assert "give --list" in run(as_lines(ROWS), "--columns", "id=utt,transcript=heard", code=2)
    printed = run(as_lines(ROWS), "--columns", "id=utt,transcript=heard", "--list", tmp_path / "list.lst", code=3)
    assert "missing from the file:\n    u3" in printed
    assert api.load(tmp_path / "b").value("wer") == 0.375


def test_systems_sets_and_takes_each_get_every_row(run, tmp_path):
    rows = [
        row | {"model": model, "part": part, "seed": seed}
        for model in ("ours", "base line")
        for part in ("easy", "very hard")
        for seed in (7, 9)
        for row in ROWS
    ]
    printed = run(as_lines(rows[:-1]), "--columns", f"{COLUMNS},system=model,set=part,take=seed", code=3)
    assert "missing from the file:\n    base line/very-hard/take-2/u2" in printed
    bundle = api.load(tmp_path / "b")
    assert (len(bundle.rows), bundle.value("wer", "ours", set="very-hard")) == (16, 0.375)


def test_scores_alone_are_the_authors_word(cli, run, tmp_path):
    content = "file;WER;Cosine;MCD\na.wav;12,5;0,7;4\nb.wav;0;0,5;n/a\nAverage;6,25;0,6;4\n"
    printed = run(content, "--columns", "id=file,wer%=WER,sim=Cosine,mcd=MCD", code=3)
    assert "not read: the row Average" in printed
    bundle = api.load(tmp_path / "b")
    assert [bundle.value(metric) for metric in ("wer", "sim", "mcd")] == pytest.approx([0.0625, 0.6, 4])
    assert (bundle.results.comparable, bundle.rows[1].excluded["mcd"].reason) == (False, "failed-in-file")
    for text in (printed, cli("verify", tmp_path / "b").out, api.export(bundle, "markdown"), api.export(bundle, "csv")):
        assert "the sim scores are the author's word" in text
    assert "no transcripts" in cli("explain", tmp_path / "b", code=2).err
    assert "author's word" in cli("export", tmp_path / "b", "--format", "seed-tts", code=2).err
    assert "on the author's word" in api.compare(bundle, bundle, fail_if_worse="sim=0").gate[0].about


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("id,s\na,72.1\n", "sim=s", "s holds 72.1, which no SIM can be. If the column is in percent, write sim%=s"),
        ("id,w\na,12.5\nb,0\n", "wer=w", "write wer%=w"),
        ("id,m\na,9\n", "utmos=m", "no UTMOS can be"),
        (as_lines(ROWS), "id=utt,text=said,transcipt=heard", "line 1: heard holds 'please close a gate'"),
        (as_lines(ROWS), "id=utt,text=said,transcript=hyp", "no column hyp, which --columns names. It has: utt"),
        (as_lines(ROWS), "id=utt,text=said,transcript=said", "every WER would be 0"),
        (as_lines(ROWS), "text=said,transcript=heard", "id=row-from-1"),
        (as_lines([ROWS[0], {"said": "a", "heard": "a"}]), COLUMNS, "line 2: the row has no utt"),
        (json.dumps([ROWS[0], "timeout"]), COLUMNS, "row 2: the row has no utt"),
        (json.dumps({"a": ROWS, "b": ROWS}), COLUMNS, "Add rows=a"),
        (json.dumps(ROWS)[:-9], COLUMNS, "not valid JSON"),
    ],
)
def test_what_is_unclear_is_refused(run, content, columns, message):
    assert message in run(content, "--columns", columns, code=2)


@pytest.mark.parametrize(
    ("name", "options", "suggested"),
    [
        ("own-columns.jsonl", ["--language", "en"], "id=id,text=original_text,transcript=whisper_transcript"),
        (
            "romanian-pipes.csv",
            ["--language", "ro", "--protocol", "minimax"],
            "id=audio_file,text=original_transcription,transcript=synthesized_transcription",
        ),
    ],
)
def test_the_suggested_columns_read_a_public_file(cli, tmp_path, name, options, suggested):
    words = ["import", shared("results") / name, *options, "--out", tmp_path / "b"]
    advice = shlex.split(cli(*words, code=2).err.splitlines()[-1])
    assert advice == ["--columns", suggested]
    cli(*words, *advice)


def test_the_harvard_rows_give_their_authors_figure():
    columns = {"text": "original_text", "transcript": "whisper_transcript", "set": "category"}
    path = shared("results") / "own-columns.jsonl"
    bundle = api.import_results(path, language="en", columns=columns, text_rules="whisper-english").bundle
    assert f"{bundle.value('wer', set='harvard'):.2%}" == "1.48%"


def test_a_last_row_of_averages_is_no_utterance_even_where_rows_are_numbered(run, tmp_path):
    run("file,s\na.wav,0.5\nb.wav,0.7\nMean,0.6\n", "--columns", "id=row-from-1,sim=s")
    assert [row.id for row in api.load(tmp_path / "b").rows] == ["1", "2"]


SAMPLES = [
    (ZIPVOICE, None),
    ((FILES / "vllm-omni.json").read_text("utf-8"), None),
    ((FILES / "sglang-omni.json").read_text("utf-8"), None),
    (json.dumps({"rows": [row | {"s": 0.5, "m": "a"} for row in ROWS]}), f"{COLUMNS},mcd=s,system=m,set=m,take=s"),
    ("utt,said,heard,s\nu1,Hello,hello,0.5\nu2,Bye,by,1\n", f"{COLUMNS},wer=s"),
]
DAMAGE = [
    "",
    "null",
    "[]",
    "{}",
    "[{}]",
    "true",
    "-1",
    "1e99",
    "1e400",
    "NaN",
    '""',
    '"../x"',
    '"\\ud800"',
    "\n",
    "\t",
    "*",
]


@settings(max_examples=150)
@given(st.sampled_from(SAMPLES), st.integers(0, 1000), st.sampled_from(DAMAGE), st.booleans())
def test_a_damaged_file_is_refused_or_gives_a_bundle_that_verifies(tmp_path, sample, place, damage, gives_columns):
    content, columns = sample
    values = list(re.finditer(r'"[^"]*"|[\w.]+', content))
    value = values[place % len(values)]
    (tmp_path / "results").write_text(content[: value.start()] + damage + content[value.end() :], "utf-8")
    try:
        imported = api.import_results(tmp_path / "results", language="en", columns=columns if gives_columns else None)
    except api.BadInput:
        return
    assert api.verify(imported.bundle).passed
