"""Ways in which an author could get a better number past `verify`, `audit` or `compare`."""

import json
import shutil
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from harness import api
from harness.audit.judge import Pair
from harness.audit.statistics import ties_beyond_chance
from harness.bundle.archive import read_archive
from harness.bundle.derivation import derive_standing
from harness.bundle.rules import tables
from harness.bundle.standing import list_digest, listed_in
from harness.publishing import bundles
from tests.conftest import keep_rows, program
from tests.support.bundles import digest, failed_checks, made_up, resealed, row, with_transcript
from tests.support.forging import forged, with_file, with_score
from tests.support.paths import ROOT


def scored_for_sim(data, audio="generated"):
    return api.score(data / "meta.lst", data / audio, language="en", models="small", metrics="sim")


def test_a_prompts_hash_of_samples_cannot_be_changed_to_narrow_an_interval(scored, tmp_path):
    rows = [with_file(each, "prompt", samples_sha256=digest(each.id)) for each in scored.bundle.rows]
    record = api.audit(forged(scored.bundle, tmp_path / "b", rows), scored.data, sample=1)
    assert record.outcome == "failed"
    assert "inputs.prompt.samples_sha256" in record.input_faults[0]


def test_own_prompts_cannot_be_recorded_under_the_true_prompts_hashes(scored, data, tmp_path):
    keep_rows(data, "plain")
    true_hash = scored.bundle.rows[0].sha256_of("prompt")
    shutil.copy(data / "prompts" / "john.wav", data / "prompts" / "lj.wav")
    own = scored_for_sim(data)
    path = forged(own, tmp_path / "b", [with_file(own.rows[0], "prompt", sha256=true_hash)])
    assert api.audit(path, data, sample=None).outcome == "failed"
    shutil.copy(scored.data / "prompts" / "lj.wav", data / "prompts")
    assert api.audit(path, data, sample=None).outcome == "failed"


def as_revision_1(bundle, rows, out):
    bare = []
    for each in rows:
        for kind in each.inputs:
            each = with_file(each, kind, samples_sha256=None, rate=None, seconds=None)
        bare.append(each.model_copy(update={"flags": ()}))
    return forged(bundle, out, bare, scoring_revision=1)


def test_an_older_scoring_revision_hides_no_copies(cli, data, tmp_path):
    keep_rows(data, "plain")
    (data / "copies").mkdir()
    soundfile.write(data / "copies" / "plain.flac", *soundfile.read(data / "prompts" / "lj.wav"))
    bundle = scored_for_sim(data, "copies")
    path = as_revision_1(bundle, bundle.rows, tmp_path / "b")
    printed = cli("audit", path, "--data", data, "--system", f"system={data / 'copies'}", "--all", code=3).out
    assert "today's rules add the flag same-as-prompt" in printed
    assert "1 scored file(s) are copies of other files, where the bundle says 0" in printed


def test_an_older_scoring_revision_excuses_no_score_of_a_file_that_it_read_as_we_do(data, tmp_path):
    keep_rows(data, "plain")
    (data / "opus").mkdir()
    encode = ["-v", "error", "-i", data / "generated" / "plain.wav", "-c:a", "libopus", data / "opus" / "plain.opus"]
    subprocess.run([program("ffmpeg"), "-nostdin", *encode], check=True)
    bundle = scored_for_sim(data, "opus")
    path = as_revision_1(bundle, [with_score(bundle.rows[0], "sim", 0.99)], tmp_path / "b")
    assert api.audit(path, data, systems=[f"system={data / 'opus'}"]).outcome == "failed"


def test_another_decoder_of_a_lossy_format_fails_no_honest_author(data, tmp_path):
    keep_rows(data, "plain")
    (data / "lossy").mkdir()
    soundfile.write(data / "lossy" / "plain.mp3", *soundfile.read(data / "generated" / "plain.wav"))
    bundle = scored_for_sim(data, "lossy")
    path = forged(bundle, tmp_path / "b", [with_file(bundle.rows[0], "audio", samples_sha256=digest("last bits"))])
    assert api.audit(path, data).outcome == "passed"


@pytest.mark.parametrize("score", [40.0, 5.6, 0.0])
def test_an_impossible_opinion_score_fails_in_every_format(data, key, tmp_path, score):
    keep_rows(data, "plain", "number")
    bundle = api.score(data / "meta.lst", data / "generated", language="en", metrics="dnsmos")
    path = forged(bundle, tmp_path / "b", [with_score(bundle.rows[0], "dnsmos", score), bundle.rows[1]])
    assert failed_checks(path) == ["rows"]

    def with_that_score(text):
        first, rest = text.split("\n", 1)
        document = json.loads(first)
        document["scores"]["dnsmos"] = score
        return f"{json.dumps(document)}\n{rest}"

    for name in ("format_1", "format_2"):
        old = SimpleNamespace(files=read_archive(ROOT / "tests" / name / "librispeech-edit.zip").files)
        assert failed_checks(resealed(old, tmp_path / name, key, rows=with_that_score)) == ["rows"]


@pytest.mark.parametrize("shift", [0.000099, 0.000198])
def test_a_gap_that_an_audit_would_allow_is_no_gap(shift):
    """Each side can be off by the tolerance. These scores straddle a printed digit, so bold could show the gap."""
    rows = [
        row(n, system=name, sim=0.70045 + (n - 10) / 100 + gap)
        for name, gap in (("a", 0), ("b", shift))
        for n in range(21)
    ]
    bundle = made_up(rows)
    comparison = api.compare((bundle, "b"), (bundle, "a"), fail_if_worse="sim=0")
    assert (comparison.cells[1].verdict, comparison.passed) == ("no difference shown", True)
    table = api.export(bundle, "markdown")
    assert "**0.700**" in table
    assert "**0.701**" in table


def test_an_audit_record_says_when_its_seed_was_chosen_by_hand(cli, scored, tmp_path):
    for name, options in {"drawn": [], "chosen": ["--seed", 1]}.items():
        cli(
            "audit",
            scored.path,
            "--data",
            scored.data,
            "--sample",
            1,
            "--no-screen",
            "--out",
            tmp_path / name,
            *options,
        )
        assert ("was chosen by hand" in cli("verify", tmp_path / name).out) == (name == "chosen")


@pytest.fixture
def known_rows(monkeypatch):
    """The real list's texts are not ours to keep, so a list of our own takes its place in the table."""
    rows = [row(number, f"text {number}") for number in range(12)]
    ours = {"rows": 12, "digest": list_digest(listed_in(rows))}
    monkeypatch.setitem(tables.KNOWN_LISTS, "seed-tts-en", tables.KNOWN_LISTS["seed-tts-en"].model_copy(update=ours))
    return rows


def test_a_known_list_is_comparable_only_under_its_own_protocol(known_rows):
    own, other = (made_up(known_rows, protocol=name) for name in ("seed-tts", "lemas"))
    assert own.results.comparable
    assert "quoted" in api.export(own, "markdown", with_published=True)
    assert other.results.departures == ["the protocol is lemas, and Seed-TTS test-en is published under seed-tts"]
    with pytest.raises(api.BadInput, match="no such published figures"):
        api.export(other, "markdown", with_published=True)


def test_a_known_list_cannot_be_passed_off_as_an_own_one(known_rows, tmp_path):
    bundle = made_up(known_rows, protocol="lemas")
    sets = [bundle.provenance.sets[0].model_copy(update={"recognised_as": None})]
    assert failed_checks(forged(bundle, tmp_path / "b", sets=sets)) == ["models"]


def test_a_bundle_of_format_2_opens_whole_and_gets_todays_standing(cli, known_rows, key, tmp_path):
    bundle = made_up(known_rows, protocol="lemas")
    then = bundle.provenance.model_copy(update={"format": 2, "parts": None})
    facts = bundles.c.Facts(bundle.manifest_text, bundle.manifest, bundle.rows, (), then)
    results = derive_standing(facts, as_format_2_did=True).model_copy(update={"cells": bundle.results.cells})
    assert results.comparable
    page = bundles.render_report(bundles.c.Contents(**vars(facts), results=results)).decode()
    page = page[: page.index(',"summary":{')] + page[page.index('}</script>\n<script id="audio"') :]

    def stored(record):
        return lambda document: (document.clear(), document.update(record.model_dump(mode="json")))

    path = resealed(
        bundle, tmp_path / "b", key, provenance=stored(then), results=stored(results), report=lambda _: page
    )
    printed = cli("verify", path).out
    assert "Status: complete, not comparable." in printed
    assert printed.splitlines()[1].startswith("Passed, except results.json and report.html")
    assert not api.load(path).results.comparable


def test_an_imported_list_with_source_texts_passes_its_audit(scored, data, tmp_path):
    keep_rows(data, "narrowband")
    heard = next(each for each in scored.bundle.rows if each.id == "narrowband")
    exported = api.export(api.run(data / "paper.yaml", models="small", metrics="wer"), "seed-tts", tmp_path / "files")
    (data / "edits.jsonl").write_text(json.dumps({"id": heard.id, "text": heard.text, "source_text": "Before it."}))
    api.import_results(next(exported.rglob("*.wer")), tmp_path / "b", utterances=data / "edits.jsonl", language="en")
    options = {"systems": [f"imported={data / 'generated'}"], "model": ["asr=whisper-tiny"]}
    assert api.audit(tmp_path / "b", data, **options).outcome == "passed"


def test_lossy_prompts_hashes_cannot_be_changed_to_narrow_an_interval(data, tmp_path):
    soundfile.write(data / "voice.mp3", *soundfile.read(data / "prompts" / "lj.wav"))
    (data / "meta.lst").write_text("plain|One.|voice.mp3\nnumber|Two.|voice.mp3\n")
    bundle = scored_for_sim(data)
    rows = [with_file(each, "prompt", samples_sha256=digest(each.id)) for each in bundle.rows]
    record = api.audit(forged(bundle, tmp_path / "b", rows), data)
    assert (record.outcome, "treat 2 prompts as distinct" in record.moved_by_rereading[0]) == ("inconclusive", True)


def ties(system, lower, higher):
    """Rows whose claimed transcript has one error fewer than the auditor's, and rows where it has one more."""
    right, wrong = "a b c d", "a b c x"
    pairs = []
    for number, (claimed, found) in enumerate([(right, wrong)] * lower + [(wrong, right)] * higher):
        base = row(number, system=system)
        pairs.append(Pair(with_transcript(base, claimed), with_transcript(base, found), {}, (), None))
    return pairs


@pytest.mark.parametrize(
    ("pairs", "fails"),
    [
        (ties("ours", 10, 0), True),
        (ties("ours", 12, 0) + ties("baseline", 0, 12), True),
        (ties("ours", 9, 0), False),
        (ties("ours", 14, 9), False),
        (ties("ours", 1, 0) * 30, False),
    ],
    ids=["all one way", "each system its own way", "too few", "both ways", "one clip many times"],
)
def test_near_ties_fail_only_where_they_favour_the_author_beyond_chance(pairs, fails):
    assert bool(list(ties_beyond_chance(pairs, made_up([row(0)]).provenance))) == fails


def test_honest_near_ties_rarely_look_chosen():
    provenance, draws = made_up([row(0)]).provenance, np.random.default_rng(0)
    outcomes = {
        lower: bool(list(ties_beyond_chance(ties("ours", lower, 20 - lower), provenance))) for lower in range(21)
    }
    assert np.mean([outcomes[lower] for lower in draws.binomial(20, 0.5, 20_000)]) < 0.002
