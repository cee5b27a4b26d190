"""Lists as datasets and other projects ship them, and lists with columns of any name."""

import csv
import io
import json

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
import soundfile

from harness.errors import BadInput
from harness.inputs.columns import parse_columns
from harness.inputs.utterances import read_list
from tests.support.layouts import minimax
from tests.support.paths import SAMPLE, shared

PROMPT = SAMPLE / "prompts" / "lj.wav"
RECORDING = SAMPLE / "generated" / "plain.wav"


def read(path, content=None, columns="", list_format=None):
    if content is not None:
        path.write_text(content, "utf-8")
    return read_list(path, "en", ("en", "fr", "ar"), True, columns=parse_columns(columns), list_format=list_format)


def summary(listed):
    return [(e.utterance.id, e.utterance.text, e.utterance.language, dict(e.paths)) for e in listed.entries]


def as_lines(*rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def write_table(path, rows):
    table = pyarrow.Table.from_pylist(rows)
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(table, path)
    else:
        new_writer = pyarrow.ipc.new_stream if path.suffix == ".arrow" else pyarrow.ipc.new_file
        with new_writer(path, table.schema) as writer:
            writer.write_table(table, max_chunksize=1)
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("metadata.csv", 'file_name,transcription\nwavs/u2.wav,"Two gates, please."\n'),
        ("metadata.jsonl", as_lines({"file_name": "wavs/u2.wav", "text": "Two gates, please."})),
        ("metadata.csv", "u2|2 gates, please.|Two gates, please.\n"),
        ("metadata.csv", "u2|Two gates, please.\n"),
        ("nemo.json", as_lines({"audio_filepath": "wavs/u2.wav", "text": "Two gates, please.", "offset": 0.0})),
        ("array.json", json.dumps([{"audio_filepath": "wavs\\u2.wav", "text": "Two gates, please."}], indent=1)),
        ("test.tsv", "client_id\tpath\tsentence\tlocale\nabc\twavs/u2.wav\tTwo gates, please.\ten\n"),
        ("metadata.csv", 'file_name,text\nwavs/u2.wav,"Two gates,\nplease."\n'),
    ],
)
def test_a_datasets_row_is_named_by_its_recording(tmp_path, name, content):
    assert summary(read(tmp_path / name, content)) == [("u2", "Two gates, please.", "en", {"reference": "wavs/u2.wav"})]


def test_recordings_of_one_name_keep_the_folders_that_tell_them_apart(tmp_path):
    rows = as_lines(*({"audio_filepath": f"/data/set/{speaker}/1.wav", "text": "Hello"} for speaker in "ab"))
    assert [row[0] for row in summary(read(tmp_path / "nemo.json", rows))] == ["a/1", "b/1"]


def test_a_column_that_is_given_as_the_id_is_not_also_the_reference(tmp_path):
    listed = read(tmp_path / "metadata.csv", "file_name,text\nout/u2.wav,Hello\n", "id=file_name")
    assert summary(listed) == [("u2", "Hello", "en", {})]


def test_omnivoices_list_gives_each_row_its_language_and_prompt(tmp_path):
    shared_fields = {"text": "Merci", "ref_audio": "p.wav", "ref_text": "It rained."}
    rows = as_lines(
        {"id": "u1", "language_id": "fr", "language_name": "French", **shared_fields},
        {"id": "u2", "language_id": "arb", **shared_fields},
        {"id": "u3", "language_id": None, "language_name": "French", **shared_fields},
    )
    listed = read(tmp_path / "test.jsonl", rows)
    assert [row[2:] for row in summary(listed)] == [(code, {"prompt": "p.wav"}) for code in ("fr", "ar", "fr")]
    assert (listed.entries[0].prompt_text, listed.ignored_columns) == ("It rained.", [])
    assert {row[2] for row in summary(read(tmp_path / "test.jsonl", columns="language="))} == {"en"}


@pytest.mark.parametrize(
    ("name", "content", "columns"),
    [
        ("a.csv", "My set\nUtt Name;Line;Voice;Speaker\nu1;Hello;p.wav;ann\n", "id=Utt Name,text=line,prompt=Voice"),
        ("a.txt", "text\tkey\tid\tv\tspeaker\nWrong\tu1\tHello\tp.wav\tann\n", "id=key, text=id, prompt=v"),
        ("a.jsonl", as_lines({"k": "u1", "t": "Hello", "v": "p.wav", "speaker": "ann"}), "id=k,text=t,prompt=v"),
        ("a.csv", "u1|ann|Hello|p.wav\n", "id=1,text=3,prompt=4"),
    ],
)
def test_columns_maps_any_names(tmp_path, name, content, columns):
    listed = read(tmp_path / name, content, columns)
    assert summary(listed) == [("u1", "Hello", "en", {"prompt": "p.wav"})]
    assert "ann" in listed.entries[0].other_columns.values()


def test_a_named_format_is_not_guessed(tmp_path):
    content = "u1|In 1850.|In eighteen fifty.\nu2|Hello.|Hello.\nu3|Bye.|Bye.\n"
    with pytest.raises(BadInput, match="give the list's format as ljspeech"):
        read(tmp_path / "val.txt", content)
    assert summary(read(tmp_path / "val.txt", list_format="ljspeech"))[0][1] == "In eighteen fifty."
    assert summary(read(tmp_path / "dev.txt", "u1 Hello\n", list_format="kaldi")) == [("u1", "Hello", "en", {})]
    with pytest.raises(BadInput, match=r"no list format xml. The formats are: table, seed-tts"):
        read(tmp_path / "val.txt", list_format="xml")


@pytest.mark.parametrize(
    ("name", "content", "columns", "message"),
    [
        ("a.csv", "utt_id,target_text\nu1,Hello\n", "", "--columns id=utt_id,text=target_text"),
        ("a.csv", "id,line\nu1,Hello\n", "text=lines", "no column lines, which --columns names. It has: id, line"),
        ("a.jsonl", '{"id": "u1", "text": "Hello"}', "prompt=voice", "no column voice"),
        ("a.lst", "u1|Hello\n", "text=sentence", "no column sentence"),
        ("a.csv", "id,text\nu1,Hello\n", "txt=text", "a list has no use for txt"),
        ("a.csv", "id,text\nu1,Hello\n", "id", "'id' has no ="),
        ("a.csv", "id,sentence,transcript\nu1,Hello,Hallo\n", "", "no column for the text"),
        ("a.jsonl", '{"text": "Hello"}', "", "id=row-from-0"),
        ("metadata.csv", "u1|Please close the gate.|ann\n", "", "line 1: .*--columns id=1,text=2"),
        ("metadata.csv", 'u1|Hello.|Hello.\nu2|"Two\nlines"|Two lines\n', "", "line 2: expected LJSpeech's"),
        ("a.lst", "sep=|\nMy test set|||\nu1|It rained.|p.wav|Hello\n", "", "line 2: 'My test set' stands alone"),
        ("a.csv", "\n", "", "the list has no rows"),
        ("nemo.json", '{"audio_filepath": "a.wav", "text": "Hello", "offset": 10.0}', "", "line 1: its offset"),
        ("a.parquet", "version https://git-lfs.github.com/spec/v1\n", "", "not a whole Parquet or Arrow file"),
    ],
)
def test_what_is_unclear_is_refused_with_a_way_forward(tmp_path, name, content, columns, message):
    with pytest.raises(BadInput, match=message):
        read(tmp_path / name, content, columns)


@pytest.mark.parametrize("name", ["test.parquet", "test.arrow", "test.feather"])
def test_audio_inside_a_table_is_unpacked_byte_for_byte(tmp_path, fresh_home, name):
    prompt = {"bytes": PROMPT.read_bytes(), "path": "../../lj.wav"}
    recording = {"bytes": RECORDING.read_bytes(), "path": None}
    rows = [{"id": n, "text": "Hello", "ref_audio": prompt, "audio": recording, "vector": [0.5]} for n in (7, 8)]
    listed = read(write_table(tmp_path / name, rows))
    assert [row[0] for row in summary(listed)] == ["7", "8"]
    assert not (fresh_home / "cache" / "list-audio").exists()
    entry = listed.entries[1]
    assert (entry.embedded, listed.ignored_columns) == ({"prompt", "reference"}, ["vector"])
    unpacked = listed.unpack_audio() / entry.paths["prompt"]
    assert (unpacked.name, unpacked.read_bytes()) == ("lj.wav", PROMPT.read_bytes())
    assert unpacked.resolve().is_relative_to(fresh_home)
    assert (listed.unpack_audio() / entry.paths["reference"]).read_bytes() == RECORDING.read_bytes()

    unpacked.write_bytes(RECORDING.read_bytes())
    read(tmp_path / name).unpack_audio()
    assert unpacked.read_bytes() == PROMPT.read_bytes()


@pytest.mark.parametrize("is_stereo", [False, True])
def test_a_table_may_hold_samples_or_only_paths(tmp_path, is_stereo):
    samples, rate = soundfile.read(PROMPT, dtype="float32")
    if is_stereo:
        samples = np.stack([samples, samples / 2], axis=1)
    row = {
        "sentence": "Hello",
        "audio": {"bytes": None, "path": "wavs/u1.flac"},
        "voice": {"array": samples.T.tolist(), "sampling_rate": rate},
    }
    listed = read(write_table(tmp_path / "a.parquet", [row]), columns="prompt=voice")
    (entry,) = listed.entries
    assert (entry.utterance.id, entry.paths["reference"], entry.embedded) == ("u1", "wavs/u1.flac", {"prompt"})
    assert np.array_equal(soundfile.read(listed.unpack_audio() / entry.paths["prompt"], dtype="float32")[0], samples)


def test_rows_with_no_name_are_numbered_only_when_asked(tmp_path):
    path = write_table(tmp_path / "a.parquet", [{"text": "Hello", "audio": {"bytes": b"RIFF", "path": None}}] * 2)
    with pytest.raises(BadInput, match=r"row 2: .*id=row-from-0"):
        read(path)
    assert [row[0] for row in summary(read(path, columns="id=row-from-1"))] == ["1", "2"]


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow"])
def test_a_table_that_was_cut_short_is_refused(tmp_path, name):
    path = write_table(tmp_path / name, [{"id": number, "text": "Hello" * 50} for number in range(4)])
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(BadInput, match="not a whole Parquet or Arrow file"):
        read(path)


def test_minimaxs_list_takes_no_further_column_into_its_text(tmp_path):
    minimax(tmp_path, [("english", "en")])
    path = tmp_path / "text" / "english.txt"
    (tmp_path / "speaker" / "prompt_text.txt").write_text("lj.mp3|It rained.\n")
    (entry,) = read(path, "english_female|Hello.|\n").entries
    assert (entry.utterance.text, entry.prompt_text) == ("Hello.", "It rained.")
    with pytest.raises(BadInput, match=r"line 2: expected speaker.text, and no further column"):
        read(path, "english_female|Hello.\nenglish_male|Bye.|checked\n")


def through_a_spreadsheet(content, quoting):
    buffer = io.StringIO()
    csv.writer(buffer, "excel-tab", quoting=quoting).writerows(line.split("\t") for line in content.splitlines())
    return buffer.getvalue()


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("text", ['"Stop."', 'He said "stop", twice.', "Stop."])
@pytest.mark.parametrize("start", ["12-345-0001\t3.2\tIt rained.\t12-346-0004\t5.1", "u1\tIt rained.\tp.wav"])
def test_a_spreadsheets_quotation_marks_go_and_the_texts_own_stay(tmp_path, start, text, quoting):
    for content in (f"{start}\t{text}\n", through_a_spreadsheet(f"{start}\t{text}\n", quoting)):
        (entry,) = read(tmp_path / "a.lst", content).entries
        assert (entry.utterance.text, entry.prompt_text) == (text, "It rained.")


def test_the_real_librispeech_pc_list_survives_a_spreadsheet(tmp_path):
    (path,) = (shared("lists") / "librispeech-pc").iterdir()
    saved = read(tmp_path / "a.lst", through_a_spreadsheet(path.read_text("utf-8"), csv.QUOTE_MINIMAL))
    assert saved.entries == read(path).entries
