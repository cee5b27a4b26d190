"""The protocol `general`: its text rules, and a run in a language that no benchmark has."""

import json
import unicodedata

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from harness import api
from harness.bundle.names import language_code
from harness.bundle.rules.tables import ALL_SCRIPTS, LANGUAGES, PROTOCOLS
from harness.bundle.rules.text import words_of
from harness.bundle.rules.transcripts import TRANSCRIPT_RULES, Transcribed
from harness.models.store.choices import ModelChoice
from tests.conftest import STORE
from tests.support.paths import SAMPLE

GENERAL = PROTOCOLS["general/1"].languages


def scored_as(language, text, transcript, protocol="general/1"):
    rules = PROTOCOLS[protocol].languages[language]
    return TRANSCRIPT_RULES["word-errors/1"](Transcribed(text, transcript, language, rules))


@pytest.mark.parametrize(
    ("language", "text", "transcript", "units"),
    [
        ("en", "“Don’t,” said the well-known man—twice…", "don't said the well known man twice", 7),
        ("en", "1,000 ＡＢＣ\u00a0co\u00adop 👍️", "1000 abc coop", 3),
        ("de", "GROSSE STRASSE", "große Straße", 2),
        ("tr", "IŞIK İYİ", "ışık iyi", 2),
        ("el", "Πώς είσαι;", "ΠΏΣ ΕΊΣΑΙ", 2),
        ("ro", "ştiinţă", "știință", 1),
        ("vi", unicodedata.normalize("NFD", "Tiếng Việt"), "tiếng việt", 2),
        ("ru", "Ещё за́мок", "еще замок", 2),
        ("sr", "Љубав и џеп", "ljubav i džep", 3),
        ("hy", "Ի՞նչ կա։", "ինչ կա", 2),
        ("ar", "مَاذَا أَكَلْـتَ؟", "ماذا اكلت", 2),
        ("fa", "مي\u200cخواهم ۱۲ كتاب", "میخواهم 12 کتاب", 3),
        ("he", "שָׁלוֹם עוֹלָם", "שלום עולם", 2),
        ("ne", "म २०२४ मा नेपाल गएँ।", "म 2024 मा नेपाल गएँ", 5),
        ("ml", "അവന\u0d4d\u200d", "അവൻ", 1),
        ("am", "ሰላም፡ዓለም።", "ሰላም ዓለም", 2),
        ("ko", "안녕하세요, 여러분!", "안녕하세요 여러분", 2),
        ("zh", "我們用 Wi-Fi。", "我们用wifi", 7),
        ("ja", "ｺｰﾋｰを、どうぞ。", "コーヒーをどうぞ", 8),
        ("th", "น้ำ ดี", "น้ำดี", 5),
        ("km", "ខ្ញុំ\u200bទៅ។", "ខ្ញុំទៅ", 7),
    ],
)
def test_writing_that_sounds_the_same_has_no_errors_and_no_flags(language, text, transcript, units):
    errors, flags = scored_as(language, text, transcript)
    assert (errors.errors, errors.words, flags) == (0, units, ())


@pytest.mark.parametrize(
    ("language", "text", "transcript"),
    [
        ("hi", "दिल", "दाल"),
        ("ta", "பல்", "பால்"),
        ("th", "ป่า", "ป้า"),
        ("vi", "má", "mà"),
        ("tr", "SIR", "sir"),
        ("ru", "мой", "мои"),
        ("be", "усё", "усе"),
        ("ja", "かき", "かぎ"),
        ("en", "we'll", "well"),
        ("en", "5%", "5"),
    ],
)
def test_a_mark_that_changes_the_word_is_an_error(language, text, transcript):
    assert scored_as(language, text, transcript).errors.errors == 1


@given(st.text(max_size=30), st.sampled_from(["en", "tr", "th", "ar"]))
def test_no_token_is_empty_or_holds_a_space_and_a_full_stop_changes_nothing(text, language):
    tokens = words_of(text, GENERAL[language])
    assert all(token.split() == [token] for token in tokens)
    assert words_of(f"{text} .", GENERAL[language]) == tokens


def test_numbers_tags_and_other_scripts_are_flagged_and_earlier_rules_flag_as_they_did():
    assert scored_as("ne", "दुई", "2").flags == ("digits",)
    assert scored_as("en", "[laugh] yes", "yes").flags == ("markup",)
    assert scored_as("ta", "আমি ভাত খাই", "").flags == ("wrong-script",)
    assert scored_as("en", "আমি ভাত খাই", "", "seed-tts/1").flags == ()


def test_it_has_every_language_and_each_of_whispers_has_its_token(scored):
    assert GENERAL.keys() == LANGUAGES.keys()
    assert all(set(language.scripts) <= ALL_SCRIPTS.keys() for language in LANGUAGES.values())
    assert all(language_code(name) == code for code in LANGUAGES for name in (code, *LANGUAGES[code].names))
    tokens = json.loads((STORE / "whisper-tiny" / "generation_config.json").read_bytes())["lang_to_id"]
    known = {code for code in GENERAL if not ModelChoice("whisper-tiny").lacks(code)}
    assert known == {language_code(token.strip("<|>")) for token in tokens}
    assert len(known) == 99


def test_a_list_in_several_scripts_is_scored_verified_and_audited_and_is_no_benchmark(cli, data):
    rows = ["plain,Nepali,नेपाल राम्रो छ।", "curly,jv,Sugeng enjing", "number,zh,我們", "hyphen,en,A well known painter"]
    (data / "list.csv").write_text("\n".join(["id,language,text", *rows]), "utf-8")
    words = ["score", data / "list.csv", data / "generated", "--models", "small", "--out", data / "b"]
    assert "general" in cli(*words, code=2).err
    cli(*words, "--protocol", "general")
    bundle = api.load(data / "b")
    assert [(row.language, row.counts["wer"]["words"]) for row in bundle.rows] == [
        ("ne", 3),
        ("jv", 2),
        ("zh", 2),
        ("en", 4),
    ]
    assert list(bundle.provenance.models) == ["asr"]
    assert any("general" in departure for departure in bundle.results.departures)
    cli("audit", data / "b", "--data", data, "--system", f"system={data / 'generated'}", "--sample", 1)


def test_speech_after_30_seconds_is_heard_and_an_unknown_language_is_refused(scored):
    samples, rate = soundfile.read(SAMPLE / "generated" / "plain.wav")
    ending, _ = soundfile.read(SAMPLE / "generated" / "hyphen.wav")
    long = np.concatenate([samples, np.zeros(28 * rate), ending])
    with api.Evaluator("general", models="small", metrics="wer") as evaluator:
        (row,) = evaluator.score_arrays([api.Sample((long, rate), "text", "en")]).rows
        assert ("bakery" in row.transcript, "cut-at-30s" in row.flags) == (True, False)
        with pytest.raises(api.BadInput, match=r"does not know Wolof \(wo\).*asr=hf:"):
            evaluator.score_arrays([api.Sample((samples, rate), "text", "Wolof")])
