import jiwer
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.errors import Unscorable
from harness.metrics.text import PUNCTUATION, normalise
from harness.metrics.wer import score_transcript
from harness.metrics.whisper_text import whisper_basic, whisper_english
from harness.protocols import PROTOCOLS
from tests.support.paths import known

KNOWN = known("text.json")
SETTINGS = PROTOCOLS["seed-tts"].official_settings(["wer"])


def test_the_deleted_characters_are_the_references():
    assert [f"U+{ord(character):04X}" for character in sorted(PUNCTUATION)] == KNOWN["punctuation"]


@pytest.mark.parametrize("vector", KNOWN["vectors"], ids=lambda vector: vector["name"])
def test_known_vectors(vector):
    text, heard, language = vector["reference"], vector["hypothesis"], vector["language"]
    if vector.get("error") == "NotImplementedError":
        assert language not in PROTOCOLS["seed-tts"].languages
    elif "error" in vector:
        with pytest.raises(Unscorable, match="no-words-in-text"):
            score_transcript(text, heard, language, SETTINGS)
    else:
        assert normalise(text, language) == vector["normalised_reference"]
        assert normalise(heard, language) == vector["normalised_hypothesis"]
        score = score_transcript(text, heard, language, SETTINGS)
        assert score.value == vector["wer"]
        kinds = {kind: vector[kind] for kind in ("substitutions", "deletions", "insertions")}
        assert score.counts == kinds | {"words": vector["reference_words"]}


@given(*[st.text("ab 'A-.\xa0\t。我", max_size=30)] * 2, st.sampled_from(["en", "zh"]))
def test_counts_are_jiwers(text, heard, language):
    text = f"b{text}"
    theirs = jiwer.process_words(normalise(text, language), normalise(heard, language))
    ours = score_transcript(text, heard, language, SETTINGS)
    assert ours.value == theirs.wer
    assert [*ours.counts.values()][:3] == [theirs.substitutions, theirs.deletions, theirs.insertions]


@pytest.mark.parametrize(
    ("text", "heard", "wer", "flags"),
    [
        ("she owns forty books", "She owns 40 books.", 0.25, ("digits",)),
        ("a second-hand bike", "a second hand bike", 2 / 3, ("hyphen-joins-words",)),
        ("I don’t", "I don't", 0.5, ("curly-apostrophe",)),
        ("ten\xa0boats sailed", "ten boats sailed", 1.0, ("invisible-characters",)),
        ("cafe\u0301 noir", "café noir", 0.5, ("decomposed-accents",)),
        ("one two three four", "one two three four a b c d e f g h", 2.0, ()),
    ],
)
def test_quirks_stay_and_are_flagged(text, heard, wer, flags):
    score = score_transcript(text, heard, "en", SETTINGS)
    assert (score.value, score.flags) == (wer, flags)


def test_librispeech_edit_uses_whispers_normaliser():
    settings = PROTOCOLS["librispeech-edit"].official_settings(["wer"])
    assert (
        score_transcript("MISTER SMITH OWNS FORTY GREY BOOKS", "Mr. Smith owns 40 gray books.", "en", settings).value
        == 0
    )


@pytest.fixture(scope="module")
def whispers_own():
    from whisper.normalizers import BasicTextNormalizer, EnglishTextNormalizer

    return EnglishTextNormalizer(), BasicTextNormalizer()


PIECES = ["Mr", "won't", "he", "'s", "been", "(x)", "um", "st", "two", "and", "and a half", "point", "per", "cent"]
PIECES += ["dollars", "colour", "1", "٣", "½", "é", "e\u0301", "ß", "한", "$", "%", "-", "'", ".", "\n", "\xa0"]


@settings(max_examples=500)
@given(st.lists(st.tuples(st.sampled_from(PIECES) | st.characters(), st.sampled_from([" ", ""])).map("".join)))
def test_the_normalisers_give_what_whispers_own_give(whispers_own, pieces):
    text = "".join(pieces)
    assert [whisper_english(text), whisper_basic(text)] == [normaliser(text) for normaliser in whispers_own]
