import codecs

import pytest

from harness.inputs.faults import Unscorable
from harness.inputs.textgrid import Segment, parse_textgrid
from tests.support.paths import shared
from tests.support.textgrids import textgrid

# The intervals of each tier, the end time, and the words that are not silence.
SAMPLES = {
    "mfa_michael": ([3, 18], 1.358685, 3),
    "cold_corpus3": ([86, 231], 24.648, 63),
    "stressed_corpus": ([20, 73], 4.905, 17),
    "phone_word_sp_word": ([4, 3], 1.0, 1),
    "mfa_test_phones_speaker1_speaker2_yes": ([6, 21, 6, 21], 5.0, 6),
    "mary": ([16, 6, 4], 1.869687, 4),
    "mary_longfile": ([16, 6, 4], 1.869687, 4),
    "bobby_words_with_newlines": ([6, 3, 4], 1.194625, 4),
}
TEXT = textgrid(words=[("-0", "5e-1", "<eps>"), (0.5, 1, 'say ""é"" [1]\n2')])


@pytest.mark.parametrize("name", SAMPLES)
def test_files_from_other_programs(name):
    grid = parse_textgrid((shared("textgrid") / f"{name}.TextGrid").read_bytes())
    counts, end, words = SAMPLES[name]
    assert [len(intervals) for _, intervals in grid.tiers] == counts
    assert grid.tiers[0][1][-1].end == pytest.approx(end)
    assert len(grid.spoken("word")) == words


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        codecs.BOM_UTF16_LE + TEXT.encode("utf-16-le"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
    ],
)
def test_encodings_exponents_and_quotes(data):
    assert parse_textgrid(data).spoken("word") == [Segment(0.5, 1, 'say "é" [1]\n2')]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"ooBinaryFile\x08TextGrid", "binary"),
        (b"Hello", "unreadable"),
        (TEXT.encode()[:100], "truncated"),
        (TEXT.encode("latin-1"), "unreadable"),
    ],
)
def test_faults_have_their_reasons(data, reason):
    with pytest.raises(Unscorable, match=reason):
        parse_textgrid(data)
