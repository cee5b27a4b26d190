import jiwer
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.bundle.rules.tables import PROTOCOLS
from harness.bundle.rules.text import SEED_TTS_MARKS, seed_tts, words_of
from harness.bundle.rules.whisper_text import whisper_normalised
from harness.metrics.wer import as_recorded
from tests.support.bundles import rules_of, wer_of
from tests.support.paths import known

KNOWN = known("text.json")
MULTILINGUAL = known("text-multilingual.json")
SCORERS = {
    "cv3": ("cv3", {}),
    "ultraeval": ("minimax", {}),
    "omnivoice": ("minimax", {"wer.text_rules": "omnivoice"}),
    "f5": ("seed-tts", {"wer.text_rules": "f5-tts"}),
}
KINDS = ("substitutions", "deletions", "insertions")


def normalise(text, language):
    return seed_tts(text, rules_of(language, "seed-tts").unit)


def test_the_deleted_characters_are_the_references():
    assert [f"U+{ord(character):04X}" for character in sorted(SEED_TTS_MARKS)] == KNOWN["punctuation"]


@pytest.mark.parametrize("vector", KNOWN["vectors"], ids=lambda vector: vector["name"])
def test_known_vectors(vector):
    text, heard, language = vector["reference"], vector["hypothesis"], vector["language"]
    if vector.get("error") == "NotImplementedError":
        assert language not in PROTOCOLS["seed-tts/1"].languages
        return
    errors = wer_of(text, heard, language, rules_of(language, "seed-tts")).errors
    if "error" in vector:
        assert errors.words == 0
    else:
        assert normalise(text, language) == vector["normalised_reference"]
        assert normalise(heard, language) == vector["normalised_hypothesis"]
        assert errors.rate == vector["wer"]
        assert errors == (*(vector[kind] for kind in KINDS), vector["reference_words"])


@pytest.mark.parametrize("scorer", SCORERS)
def test_multilingual_vectors(scorer):
    protocol, settings = SCORERS[scorer]
    vectors = [vector for vector in MULTILINGUAL["vectors"] if scorer in vector]
    assert len(vectors) >= 15
    for vector in vectors:
        rules, expected = rules_of(vector["language"], protocol, **settings), vector[scorer]
        text, heard = vector["text"], as_recorded(vector["transcript"], rules)
        errors = wer_of(text, heard, vector["language"], rules).errors
        if "error" in expected:
            assert errors.words == 0
            continue
        assert " ".join(words_of(text, rules)) == expected["reference_tokens"]
        assert " ".join(words_of(heard, rules)) == expected["transcript_tokens"]
        assert errors == (*(expected[kind] for kind in KINDS), expected["reference_length"]), text


@given(*[st.text("ab 'A-.\xa0\t。我", max_size=30)] * 2, st.sampled_from(["en", "zh"]))
def test_counts_are_jiwers(text, heard, language):
    text = f"b{text}"
    theirs = jiwer.process_words(normalise(text, language), normalise(heard, language))
    ours = wer_of(text, heard, language).errors
    assert (ours.rate, *ours[:3]) == (theirs.wer, theirs.substitutions, theirs.deletions, theirs.insertions)


@pytest.mark.parametrize(
    ("text", "heard", "wer", "flags"),
    [
        ("she owns forty books", "She owns 40 books.", 0.25, ("digits",)),
        ("a second-hand bike", "a second hand bike", 2 / 3, ("hyphen-joins-words",)),
        ("I don’t", "I don't", 0.5, ("curly-apostrophe",)),
        ("ten\xa0boats sailed", "ten boats sailed", 1.0, ("invisible-characters", "spelling-counts")),
        ("cafe\u0301 noir", "café noir", 0.5, ("decomposed-accents", "spelling-counts")),
        ("one two three four", "one two three four a b c d e f g h", 2.0, ()),
        ("«Stop» she said", "Stop, she said", 1 / 3, ("mark-survives",)),
        ("'Stop' she said", "Stop, she said", 1 / 3, ("mark-survives",)),
        ("tea and/or milk", "tea and or milk", 2 / 3, ("mark-joins-words",)),
        ("wait…what", "wait what", 2.0, ("mark-joins-words",)),
        ("[laughs] that is fine", "that is fine", 0.25, ("markup",)),
        ("今天下雨", "It rains today", 3.0, ("wrong-script",)),
    ],
)
def test_quirks_stay_and_are_flagged(text, heard, wer, flags):
    score = wer_of(text, heard)
    assert (score.errors.rate, score.flags) == (wer, flags)


@pytest.mark.parametrize(
    ("language", "text", "heard", "before"),
    [
        ("es", "¿Dónde está? ¡Qué lejos!", "Dónde está, qué lejos.", 0.5),
        ("fr", "« L’hiver arrive\u202f», dit Paul.", "L'hiver arrive, dit Paul.", 0.6),
        ("de", "‚Gut‘, sagte er ‹leise›.", "Gut, sagte er leise.", 0.5),
        ("ru", "«Ёлка» стоит", "Ёлка стоит", 0.5),
    ],
)
def test_lemas_deletes_all_punctuation_where_the_rules_are_ours(language, text, heard, before):
    assert wer_of(text, heard, language).errors.rate == 0
    assert wer_of(text, heard, language, rules_of(language, **{"wer.text_rules": "seed-tts"})).errors.rate == before


def test_librispeech_edit_uses_whispers_normaliser():
    rules = rules_of("en", "librispeech-edit")
    assert wer_of("MISTER SMITH OWNS FORTY GREY BOOKS", "Mr. Smith owns 40 gray books.", "en", rules).errors.rate == 0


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
    assert [whisper_normalised(name, text) for name in ("English", "Basic")] == [
        normaliser(text) for normaliser in whispers_own
    ]
