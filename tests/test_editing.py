import json
import shutil
import subprocess

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from harness import api
from harness.bundle.rules.transcripts import TRANSCRIPT_RULES, Transcribed
from harness.metrics.spelling import spelled
from harness.metrics.wdtw import preserved, wdtw
from tests.conftest import program, write_manifest
from tests.support.bundles import rules_of, with_rows
from tests.support.paths import SAMPLE, shared
from tests.support.textgrids import textgrid

SOURCE = [("the", 0.10), ("cat", 0.30), ("sat", 0.40), ("down", 0.50)]
EDITED = [("the", 0.15), ("big", 0.20), ("dog", 0.35), ("sat", 0.30), ("down", 0.60)]
BY_GRIDS = {"wdtw.aligner": "textgrids-or-ctc"}


def test_wdtw_worked_by_hand():
    assert wdtw(SOURCE, EDITED, "preserved").value == pytest.approx(0.121951, abs=1e-6)
    assert wdtw(SOURCE, EDITED, "all").value == pytest.approx(1.103448, abs=1e-6)
    assert wdtw([("no", 0.2), ("no", 0.4), ("no", 0.4)], [("no", 0.2), ("no", 0.2), ("no", 0.4)], "all").value == 0
    assert preserved([("a", 1), ("b", 2)], [("b", 3), ("a", 4)]) == ([("b", 2)], [("b", 3)])


def grid(words, clip):
    """With silence from the last word to the clip's end."""
    ends = np.cumsum([seconds for _, seconds in words])
    spoken = [(end - seconds, end, word) for (word, seconds), end in zip(words, ends, strict=True)]
    return textgrid(words=[*spoken, (ends[-1], max(ends[-1], soundfile.info(clip).duration), "")])


def test_textgrids_are_a_departure_and_must_match_the_text(data, key, tmp_path, empty_store):
    (data / "source.TextGrid").write_text(grid([("sil", 0.25), *SOURCE], data / "prompts" / "lj.wav"))
    grids = {
        "plain": EDITED,
        "number": [("the", 0.1), ("<unk>", 0.5), ("dog", 0.5), ("sat", 0.4), ("down", 0.5)],
        "curly": SOURCE,
    }
    for name, words in grids.items():
        (data / "generated" / f"{name}.TextGrid").write_text(
            grid([("", 0.1), *words], data / "generated" / f"{name}.wav")
        )
    shared_fields = {
        "text": "The big dog sat down.",
        "source_text": "The cat sat down!",
        "source": "prompts/lj.wav",
        "alignment": "source.TextGrid",
    }
    (data / "list.jsonl").write_text("\n".join(json.dumps({"id": name} | shared_fields) for name in grids))
    fields = {"protocol": "librispeech-edit", "utterances": "list.jsonl", "settings": BY_GRIDS}
    bundle = api.run(write_manifest(data, **fields), metrics=["wdtw"])
    assert not bundle.results.comparable
    assert "textgrids=3@" in bundle.results.fingerprint
    assert not bundle.provenance.models and not list(empty_store.glob("*/*"))
    worked, only_the_edit, mismatched = bundle.rows
    assert (worked.scores["wdtw"], only_the_edit.scores["wdtw"]) == pytest.approx((0.121951, 0), abs=1e-6)
    assert "aligned-by-textgrids" in worked.flags
    assert mismatched.excluded["wdtw"].reason == "mismatched-audio_alignment"
    assert bundle.value("wdtw") == pytest.approx(0.25 / (2.05 + 2.0))
    shaved = worked.model_copy(
        update={"scores": {"wdtw": 0.249 / 2.05}, "counts": {"wdtw": {"cost": 0.249, "duration": 2.05}}}
    )
    forged = with_rows(bundle, [shaved, only_the_edit, mismatched], tmp_path / "forged", key)
    assert [finding.id for finding in api.audit(forged, data).differing] == ["plain"]


def test_the_built_in_aligner_sees_stretched_words_and_not_the_edit():
    source, rate = soundfile.read(SAMPLE / "generated" / "plain.wav")
    text = "The harbour master counted every boat before the storm arrived."

    def slowed(tempo):
        command = [
            program("ffmpeg"),
            "-loglevel",
            "error",
            "-i",
            SAMPLE / "generated" / "plain.wav",
            "-af",
            f"atempo={tempo}",
            "-f",
            "f64le",
            "-",
        ]
        return np.frombuffer(subprocess.run(command, capture_output=True, check=True).stdout)

    cut = int(len(source) * 0.84)  # Within "arrived", the last word.
    longer_last_word = np.r_[source[:cut], slowed(0.5)[2 * cut :]]
    edits = [
        (source, text),
        (longer_last_word, text.replace("arrived", "arrives")),
        (slowed(0.85), text),
        (slowed(0.65), text),
        (source[:2000], text),
    ]
    with api.Evaluator("librispeech-edit", metrics=["wdtw"]) as scorer:
        rows = scorer.score_arrays(
            [api.Sample((audio, rate), said, "en", source=(source, rate), source_text=text) for audio, said in edits]
        ).rows
    itself, edited, slower, slowest = (row.scores["wdtw"] for row in rows[:4])
    assert itself == 0
    assert edited < 0.02 < slower < slowest
    assert slowest == pytest.approx(0.35 / 1.65, abs=0.04)
    assert rows[4].excluded["wdtw"].reason == "too-short-audio"


@pytest.mark.parametrize(
    ("word", "said"),
    [
        ("don’t,", "DON'T"),
        ("Café-au-lait", "CAFE AU LAIT"),
        ("1,205", "ONE THOUSAND TWO HUNDRED FIVE"),
        ("23.5", "TWENTY THREE POINT FIVE"),
        ("007", "ZERO ZERO SEVEN"),
        ("中", ""),
    ],
)
def test_words_are_spelled_for_the_aligner(word, said):
    assert spelled(word) == said


def test_transcribe_hears_past_30_seconds_and_its_fallback_is_seeded():
    long = soundfile.read(SAMPLE / "generated" / "over-30s.wav")
    speech, rate = soundfile.read(SAMPLE / "generated" / "plain.wav")
    babble = (speech[::-1] + np.roll(speech, 9000)[::-1], rate)
    with api.Evaluator("librispeech-edit", models="small", metrics=["wer"]) as scorer:
        first, second = (
            scorer.score_arrays([api.Sample(audio, "text", "en") for audio in clips]).rows
            for clips in ([long, babble], [babble])
        )
    assert "last words of this passage" in first[0].transcript
    assert "sampled-fallback" in first[1].flags
    assert first[1].transcript == second[0].transcript


@pytest.mark.parametrize("protocol", ["lemas-edit", pytest.param("librispeech-edit", marks=pytest.mark.slow)])
def test_real_edits_run_end_to_end(cli, tmp_path, protocol):
    listed = api.prepare("lemas-edit", tmp_path / "data", folder=shared("lemas-demo"))
    rows = [json.loads(line) for line in listed.read_text("utf-8").splitlines()]
    assert rows[1]["text"].endswith("ANY WRITTEN WORK")
    assert rows[1]["source_text"].endswith("ANY LITERARY WORK")
    if protocol == "librispeech-edit":
        (listed.parent / "test.jsonl").write_text("\n".join(json.dumps(row) for row in rows if row["language"] == "en"))
        shutil.copytree(listed.parent / "lemas-edit", listed.parent / "outputs" / "ours")
    printed = cli("run", protocol, "--data", listed.parent, "--models", "small", "--out", tmp_path / "b").out
    assert "speech-harness's own measure" in printed
    assert ("not on the scale of the published" in printed) == (protocol == "librispeech-edit")
    bundle = api.load(tmp_path / "b")
    assert all(row.scores["sim"] > 0.8 for row in bundle.rows)
    if protocol == "librispeech-edit":
        assert bundle.value("wdtw") < 0.1 < bundle.value("dnsmos")
    cli("audit", tmp_path / "b", "--data", listed.parent, "--sample", 3)


def misses(before, after, heard):
    return TRANSCRIPT_RULES["edit-misses/1"](Transcribed(after, heard, "en", rules_of("en"), (before, after)))


@pytest.mark.parametrize(
    ("after", "heard", "rate"),
    [
        ("the big dog sat down", "The big dog sat down.", 0),
        ("the big dog sat down", "a big dog sat town", 0),
        ("the dog sat down", "the fog sat down", 0.5),
        ("the dog sat down", "a cat sat town", 1),
        ("the sat down", "", 1),
        ("the dog sat up", "the dog sat down", 0.5),
    ],
)
def test_edits_missed_by_hand(after, heard, rate):
    assert misses("the cat sat down", after, heard).errors.rate == rate


@given(*[st.lists(st.sampled_from("abcd"), min_size=1, max_size=8).map(" ".join)] * 3)
def test_no_clip_misses_more_of_an_edit_than_the_unchanged_source(before, after, heard):
    unchanged = misses(before, after, before)
    assert (unchanged.errors.rate, unchanged.flags) == ((0, ("nothing-edited",)) if before == after else (1, ()))
    assert misses(before, after, after).errors.rate == 0 <= misses(before, after, heard).errors.rate <= 1


def test_a_grid_that_does_not_fit_its_clip_gives_no_score_and_grids_are_unused_by_default(data):
    (data / "source.TextGrid").write_text(grid(SOURCE, data / "prompts" / "lj.wav"))
    (data / "generated" / "plain.TextGrid").write_text(
        textgrid(words=[(n / 3, (n + 1) / 3, w) for n, (w, _) in enumerate(SOURCE)])
    )
    soundfile.write(data / "generated" / "plain.wav", np.random.default_rng(0).normal(0, 0.1, 1600), 16_000)
    text = "The cat sat down."
    fields = {
        "id": "plain",
        "text": text,
        "source_text": text,
        "source": "prompts/lj.wav",
        "alignment": "source.TextGrid",
    }
    (data / "list.jsonl").write_text(json.dumps(fields))
    for settings, reason in ((BY_GRIDS, "other-duration-audio_alignment"), ({}, "too-short-audio")):
        manifest = write_manifest(data, protocol="librispeech-edit", utterances="list.jsonl", settings=settings)
        assert api.run(manifest, metrics="wdtw").rows[0].excluded["wdtw"].reason == reason
