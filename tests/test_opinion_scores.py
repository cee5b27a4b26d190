"""MOS, CMOS and SMOS: the design, the levels, the attention checks, and the scores in a bundle."""

import re
import subprocess
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from benchmarks.opinion_coverage import CASES, coverage
from harness import api
from harness.bundle.rules.opinion import Vote, opinion_interval
from harness.inputs.loudness import integrated_loudness
from harness.publishing.bundles import assemble, save
from harness.report.listening import edited_parts
from tests.conftest import program, write_manifest
from tests.support.bundles import failed_checks, resealed
from tests.support.forging import facts_of
from tests.support.listening import SYSTEMS, data_in, hash_of, playing, take_test, with_two_systems


@pytest.fixture
def two_systems(data):
    return with_two_systems(data)


def listener(data, kind, for_new, for_old, attentive=True):
    """Gives each system's clips one answer. In CMOS, `for_new` is how much better the new system is."""
    new = {hash_of(path) for path in (data / "quieter").iterdir()}
    old = {hash_of(path) for path in (data / "generated").iterdir()}

    def choose(page):
        if asked := re.search("choose “(.*)”", page.inner_text("#text")):
            labels = [re.sub(r"^\d |\s*\d$", "", text) for text in page.locator("#choices button").all_inner_texts()]
            return str(labels.index(asked[1]) + 1) if attentive else None
        clips = [playing(page, side) for side in (("first", "second") if kind == "cmos" else ("first",))]
        if not set(clips) <= new | old:
            return {"mos": "1", "smos": "5", "cmos": "1" if clips[0] in new | old else "7"}[kind]
        if kind == "cmos":
            return str(4 - for_new if clips[0] in new else 4 + for_new)
        return str(for_new if clips[0] in new else for_old)

    return choose


def test_three_tests_go_from_the_page_to_the_table_and_the_audit(browser, cli, key, two_systems, tmp_path):
    answers = {"mos": [(5, 3), (4, 2)], "cmos": [(2, 0), (1, 0)], "smos": [(4, 4), (3, 4)]}
    for kind, given in answers.items():
        cli("listen", two_systems / "paper.yaml", "--test", kind, "--out", tmp_path / kind)
        page = (tmp_path / kind / "index.html").as_uri()
        for number, values in enumerate(given):
            take_test(
                browser, page, listener(two_systems, kind, *values), two_systems / "answers" / f"{kind}{number}.json"
            )
    take_test(browser, (tmp_path / "mos/index.html").as_uri(), lambda page: "1", two_systems / "answers" / "same.json")
    skipper = listener(two_systems, "cmos", -3, 0, attentive=False)
    take_test(browser, (tmp_path / "cmos/index.html").as_uri(), skipper, two_systems / "answers" / "skips.json")

    manifest = write_manifest(two_systems, systems=SYSTEMS, ratings="answers")
    cli("run", manifest, "--models", "small", "--metrics", "sim", "--out", tmp_path / "b")
    bundle = api.load(tmp_path / "b")
    cells = {(cell.metric, cell.system): cell for cell in bundle.results.cells if cell.metric != "sim"}
    assert {key: (cell.value, cell.details["dropped_listeners"]) for key, cell in cells.items()} == {
        ("mos", "old-system"): (2.5, 1),
        ("mos", "new-system"): (4.5, 1),
        ("cmos", "new-system"): (1.5, 1),
        ("smos", "old-system"): (4, 0),
        ("smos", "new-system"): (3.5, 0),
    }
    assert cells["mos", "new-system"].interval_over == ["listeners", "utterances"]
    table = api.export(bundle, "markdown")
    assert all(text in table for text in ("SMOS", "CMOS", "4.50", "± ", "1.50"))
    methods = api.export(bundle, "methods")
    for expected in ("blind MOS test on 4 utterances, 2 listener(s) gave 16 ratings", "-23 LUFS", "removed 1 of 3"):
        assert expected in methods
    assert api.audit(tmp_path / "b", two_systems).outcome == "passed"

    # A changed answer fails `verify`. With the totals worked out again, it fails the audit.
    def change(document):
        document["tests"][0]["listeners"][0]["opinions"][0]["value"] += 1

    assert "totals" in failed_checks(resealed(bundle, tmp_path / "edited", key, listening=change))
    lenient = [
        test.model_copy(update={"design": test.design.model_copy(update={"most_failed_checks": 1})})
        for test in bundle.listening
    ]
    save(assemble(replace(facts_of(bundle), listening=lenient)), tmp_path / "lenient")
    assert "listening.json" in api.audit(tmp_path / "lenient", two_systems).input_faults[0]
    twice = [test.model_copy(update={"listeners": test.listeners * 2}) for test in bundle.listening]
    assert not api.verify(assemble(replace(facts_of(bundle), listening=twice))).passed

    file = two_systems / "answers" / "same.json"
    file.write_text(file.read_text().replace('"most_failed_checks": 0', '"most_failed_checks": 1'))
    assert "not the one that the test was made with" in cli("check", manifest, code=2).err


@pytest.fixture
def many_rows(tmp_path):
    """Three systems, two languages, and 60 short clips each."""
    draws = np.random.default_rng(0)
    rows = [f"u{number},Text,{('en', 'de', 'de')[number % 3]}\n" for number in range(60)]
    (tmp_path / "l.csv").write_text("id,text,language\n" + "".join(rows))
    for system in "abc":
        (tmp_path / system).mkdir()
        for number in range(60):
            soundfile.write(tmp_path / system / f"u{number}.wav", draws.normal(0, 0.1, 8000), 16_000)
    return write_manifest(tmp_path, protocol="lemas", utterances="l.csv", systems={name: name for name in "abc"})


def test_the_links_give_a_balanced_design(many_rows, tmp_path):
    page = data_in(
        api.listen(many_rows, tmp_path / "test", test="mos", sample=24, per_listener=12, ratings_per_trial=5)
    )
    system_of = {hash_of(path): path.parent.name for path in tmp_path.glob("[abc]/*.wav")}
    links = (tmp_path / "test" / "links.txt").read_text().splitlines()
    assert (len(page["trials"]), len(links), links[1]) == (72, 30, "index.html?link=2")
    ratings = Counter()
    for number in range(len(links)):
        own = [page["trials"][(number * 12 + place) % 72] for place in range(12)]
        assert len({trial["id"] for trial in own}) == 12
        assert (
            list(Counter((system_of[trial["first"]["sha256"]], trial["language"]) for trial in own).values()) == [2] * 6
        )
        ratings.update(trial["first"]["sha256"] for trial in own)
    assert list(ratings.values()) == [5] * 72


def test_by_default_a_listener_needs_about_15_minutes(cli, many_rows, tmp_path):
    for path in tmp_path.glob("[abc]/*.wav"):
        soundfile.write(path, np.tile(soundfile.read(path)[0], 4), 16_000)
    shown = cli("listen", many_rows, "--out", tmp_path / "test").err
    assert "Each listener gets 112 of the 180 trials, in about 15 min" in shown


def test_clips_are_levelled_with_one_gain_and_never_clipped(two_systems, tmp_path):
    click = np.random.default_rng(0).normal(0, 0.002, 32_000)
    click[100] = 0.9
    soundfile.write(two_systems / "quieter" / "curly.wav", click, 24_000)
    page = data_in(api.listen(two_systems / "paper.yaml", tmp_path / "test", test="mos", checks=0))
    assert page["design"]["levelling"] == {"lufs": -23, "clips": 8, "quieter": 1}
    played = tmp_path / "test" / "clips" / f"{hash_of(two_systems / 'quieter' / 'curly.wav')}.wav"
    assert soundfile.read(played)[0] == pytest.approx(click * 10 ** (-1 / 20) / 0.9, abs=1e-4)
    speech = tmp_path / "test" / "clips" / f"{hash_of(two_systems / 'quieter' / 'plain.wav')}.wav"
    words = [program("ffmpeg"), "-i", speech, "-af", "ebur128", "-f", "null", "-"]
    measured = re.findall(r"I: +(\S+) LUFS", subprocess.run(words, capture_output=True, text=True).stderr)[-1]
    assert float(measured) == pytest.approx(-23, abs=0.2)
    left = data_in(api.listen(two_systems / "paper.yaml", tmp_path / "left", test="mos", level=False))
    assert left["design"]["levelling"] is None
    assert soundfile.read(tmp_path / "left" / "clips" / played.name)[0] == pytest.approx(click, abs=1e-4)


@pytest.mark.parametrize("rate", [16_000, 48_000])
def test_a_full_scale_tone_has_the_standards_loudness(rate):
    tone = np.sin(2 * np.pi * 997 * np.arange(3 * rate) / rate)
    assert integrated_loudness(tone, rate) == pytest.approx(-3.01, abs=0.06)
    assert integrated_loudness(np.zeros(rate), rate) is None


def test_under_the_makers_own_question_only_instructions_are_checks(two_systems, tmp_path):
    page = data_in(api.listen(two_systems / "paper.yaml", tmp_path / "test", test="cmos", question="Which is noisier?"))
    assert page["design"]["question"] == "Which is noisier?"
    assert [check["method"] for check in page["design"]["checks"]] == ["instruction"] * 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--test", "mushra"], "give one of"),
        (["--sample", 0], "from 1 up"),
        (["--checks", 2], "goes with --test"),
        (["--test", "mos", "--most-failed", 2], "below that of the checks"),
        (["--question", " "], "one line"),
        (["--test", "smos"], "a prompt for each"),
    ],
)
def test_a_mistake_is_named(cli, many_rows, tmp_path, words, message):
    assert message in cli("listen", many_rows, *words, "--out", tmp_path / "test", code=2).err


def test_edits_are_marked_in_any_script():
    def marked(before, after):
        return [[text for text, is_edited in parts if is_edited] for parts in edited_parts(before, after)]

    assert marked("我今天去北京", "我明天去北京。") == [["今"], ["明"]]
    assert marked("A VERY OLD BOAT SANK", "A very boat sank.") == [["OLD"], ["very boat"]]


def test_the_interval_is_that_of_the_listeners_when_only_they_differ():
    votes = [Vote(str(value), str(utterance), "en", value) for value in (2, 3, 4, 3.5) for utterance in range(9)]
    interval = opinion_interval(votes, range(1, 6))
    assert (interval.low, interval.high) == pytest.approx((3.125 - 1.3588, 3.125 + 1.3588), abs=1e-3)


@pytest.mark.parametrize("case", [CASES[2], CASES[4], CASES[6], CASES[8]])
def test_intervals_cover_at_least_92_percent(case):
    assert coverage(case, 400) >= 0.92
