import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.errors import BadInput
from harness.inputs import list_lines, utterances
from harness.inputs.utterances import Utterance, read_list

CLEAN = [
    (Utterance("007", "Hello, there.", "en"), {"prompt": "p/a b.wav"}),
    (Utterance("голос", "Bye", "en"), {"prompt": "p/ж.wav"}),
]


def read(tmp_path, name, content, language="en", compose=True):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [
        (entry.utterance, entry.paths) for entry in read_list(tmp_path / name, language, ("en", "zh"), compose).entries
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.lst", "007|x|p/a b.wav|Hello, there.\nголос|y|p/ж.wav|Bye\n"),
        ("a.lst", "\ufeff007|x|p/a b.wav|Hello, there.\r\n\r\n  \r\n\ufeffголос|y|p/ж.wav|Bye"),
        ("a.lst", " 007.wav | Hello, there. | p\\a b.wav \rголос.WAV|Bye|p\\ж.wav\r"),
        ("a.csv", 'id,text,prompt\n007,"Hello, there.",p/a b.wav\nголос,Bye,p/ж.wav\n'),
        ("a.txt", "ID|Prompt|Text\n007|p/a b.wav|Hello, there.\nголос|p/ж.wav|Bye\n"),
        ("a.CSV", '"Prompt", "TEXT", "Id"\np/a b.wav, "Hello, there.", 007\n,,\np/ж.wav, Bye, голос\n'),
        (
            "a.csv",
            "Test set;;\n\nid;text;prompt;language;\n007;Hello, there.;p/a b.wav;EN;\nголос;Bye;p/ж.wav;English;\n",
        ),
        ("a.csv", 'id,text,prompt\n007,"Hello, there.",p/a b.wav\nid,text,prompt\nголос,Bye,p/ж.wav\n'),
        ("a.tsv", 'id\ttext\tprompt\tlanguage\n007\t"Hello, there."\tp/a b.wav\ten-US\nголос\tBye\tp/ж.wav\t\n'),
        (
            "a.jsonl",
            '{"id":"007","text":"Hello, there.","prompt":"p/a b.wav"}\n\n'
            '{"ID":"голос","Text":"Bye","prompt":"p/ж.wav","source":null,"extra":[1]}',
        ),
    ],
)
def test_lists_as_people_save_them(tmp_path, name, content):
    assert read(tmp_path, name, content) == CLEAN


def test_a_quotation_mark_in_a_tsv_swallows_no_rows(tmp_path):
    rows = read(tmp_path, "a.tsv", 'id\ttext\na\t"Stop, she said\nb\tand left."\n')
    assert [utterance.text for utterance, _ in rows] == ['"Stop, she said', 'and left."']


def test_numbers_in_json_stay_as_written(tmp_path):
    assert read(tmp_path, "a.jsonl", '{"id": 1.10, "text": 42}')[0][0] == Utterance("1.10", "42", "en")


def test_accents_are_composed_unless_the_protocol_keeps_them(tmp_path):
    assert read(tmp_path, "a.lst", "a|cafe\u0301")[0][0].text == "café"
    assert read(tmp_path, "a.lst", "a|cafe\u0301", compose=False)[0][0].text == "cafe\u0301"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.lst", "a|one\nb|two\na.wav|three\n", "line 3: the ID a is already used on line 1"),
        ("a.lst", "a|one\nonly an id\n", "line 2: 1 field"),
        ("a.lst", "a|x|p.wav|this|or that\n", "line 1: found 'or that' where an audio path belongs"),
        ("a.lst", "a|this|or that\n", "line 1: .*cannot hold a |"),
        ("a.lst", "a|p.wav|Some text|More text\n", r"id\|prompt text\|prompt audio\|text"),
        ("a.lst", "a|p.wav\n", "line 1: found the path p.wav where the text belongs"),
        ("a.lst", b"a|one\nb|caf\xe9\n", "line 2: not UTF-8"),
        ("a.lst", "a|one".encode("utf-16"), "line 1: not UTF-8"),
        ("a.lst", "../a|one\n", "line 1: the ID '../a' cannot name a file"),
        ("a.lst", "\n\n", "no rows"),
        ("a.csv", "id,text\na,Hello, there\n", r"line 2: 3 cell\(s\) under a header of 2"),
        ("a.csv", 'id,text\na,"Stop\nb,there"\n', "line 2: its quotation marks do not pair up"),
        ("a.csv", "name,sentence\na,b\n", "no column for the id. It has: name, sentence. .* --columns id=name"),
        ("a.csv", "id,text,Text\na,b,c\n", "a column appears twice"),
        ("a.csv", "id,text,language\na,b,de\n", "line 2: the protocol has no language 'de'"),
        ("a.jsonl", '{"id":"a","text":"b"}\n{"id":', "line 2: expected one JSON object"),
        ("a.jsonl", '{"id":"a","text":["b"]}', "line 1: text must be plain text"),
        ("a.jsonl", '{"id":"a","text":"\\ud800"}', "line 1: text must be plain text"),
        ("a.jsonl", '{"id":"a","text":"b","text":"c"}', "a key appears twice"),
        pytest.param("a.jsonl", "[" * 100_000, "line 1: expected one JSON object", id="deep"),
        pytest.param("a.lst", "a|" + "x" * 20_001, "longer than the limit", id="long"),
    ],
)
def test_ambiguous_lists_name_the_line_and_the_cause(tmp_path, name, content, message):
    with pytest.raises(BadInput, match=message) as raised:
        read(tmp_path, name, content)
    assert name in str(raised.value)


def test_a_list_with_no_language_says_how_to_give_one(tmp_path):
    with pytest.raises(BadInput, match="--language"):
        read(tmp_path, "a.lst", "a|one", language=None)


def test_too_many_rows_are_refused(tmp_path, monkeypatch):
    for module in (utterances, list_lines):
        monkeypatch.setattr(module, "MOST_ROWS", 3)
    with pytest.raises(BadInput, match="limit of 3 rows"):
        read(tmp_path, "a.lst", "".join(f"{number}|text\n" for number in range(4)))


PIECES = [
    "id",
    "text",
    "a",
    "p.wav",
    "|",
    ",",
    ";",
    "\t",
    '"',
    "\n",
    "\r",
    " ",
    "{",
    "}",
    ":",
    "\0",
    "\ufeff",
    "é",
    "/",
    "..",
]


@given(
    st.sampled_from(["a.lst", "a.csv", "a.tsv", "a.jsonl"]),
    st.sampled_from(["", "id,text\n", "id\ttext\n"]),
    st.lists(st.sampled_from(PIECES)).map("".join),
)
def test_any_text_is_read_or_refused(tmp_path, name, header, body):
    try:
        rows = read(tmp_path, name, header + body)
    except BadInput as error:
        assert name in str(error)
    else:
        assert len({utterance.id for utterance, _ in rows}) == len(rows) > 0


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=30), min_size=1, max_size=8))
def test_no_row_is_lost_whatever_its_text(tmp_path, texts):
    lines = (json.dumps({"id": str(number), "text": text}, ensure_ascii=False) for number, text in enumerate(texts))
    rows = read(tmp_path, "a.jsonl", "\n".join(lines), compose=False)
    assert [utterance.text for utterance, _ in rows] == [text.strip() for text in texts]


def test_a_sorted_csv_does_not_lose_the_rows_above_its_header(tmp_path):
    with pytest.raises(BadInput, match="line 1: this could be a row, but the header is on line 3"):
        read(tmp_path, "a.csv", "curly,One\nhyphen,Two\nid,text\nplain,Three\n")


def test_zipvoices_list(tmp_path):
    content = '007\t"x\tp/a b.wav\tHello, there.\r\nголос\ty\tp/ж.wav\tBye\t\r\n'
    assert read(tmp_path, "test.tsv", content) == CLEAN
    with pytest.raises(BadInput, match="line 3: expected an ID, prompt text, prompt audio and text"):
        read(tmp_path, "test.tsv", f"{content}c\tNo prompt\n")


def test_kaldis_list(tmp_path):
    (tmp_path / "prompt_wav.scp").write_text("голос p/ж.wav\n007\tp/a b.wav\n", "utf-8")
    assert read(tmp_path, "text", "007 Hello, there.\nголос\tBye\n") == CLEAN
    with pytest.raises(BadInput, match="has no line for the ID other"):
        read(tmp_path, "text", "other Hello\n")
    (tmp_path / "prompt_wav.scp").write_text("007 sox a.wav -t wav - |\n")
    with pytest.raises(BadInput, match="Commands are never run"):
        read(tmp_path, "text", "007 Hello\n")


def test_librispeech_pcs_list(tmp_path):
    ((utterance, paths),) = read(
        tmp_path, "a.lst", '12-345-0001\t3.2\t"It rained.\t12-346-0004\t5.1\t"We | stayed.\r\n'
    )
    assert utterance == Utterance("12-346-0004", '"We | stayed.', "en")
    assert paths == {"prompt": "test-clean/12/345/12-345-0001.flac", "reference": "test-clean/12/346/12-346-0004.flac"}
