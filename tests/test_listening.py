import hashlib
import json
import shutil

import pytest
import soundfile

from harness import api
from harness.bundle.rows import Rating
from harness.inputs import ratings
from tests.conftest import keep_rows, write_manifest
from tests.support.bundles import made_up, row

IDS = ("plain", "number", "hyphen", "curly")
SYSTEMS = {"old-system": "generated", "new-system": "quieter"}


@pytest.fixture
def two_systems(data):
    keep_rows(data, *IDS)
    (data / "quieter").mkdir()
    for name in IDS:
        samples, rate = soundfile.read(data / "generated" / f"{name}.wav")
        soundfile.write(data / "quieter" / f"{name}.wav", samples / 2, rate)
    write_manifest(data, systems=SYSTEMS)
    return data


def hash_of(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def scored_with(data, *names):
    api.run(
        write_manifest(data, systems=SYSTEMS, ratings=list(names)),
        data.parent / "b",
        models="small",
        metrics=["sim"],
        force=True,
    )
    return api.load(data.parent / "b")


def test_from_first_click_to_the_score_in_a_bundle(browser, two_systems, tmp_path):
    path = api.listen(two_systems / "paper.yaml", tmp_path / "test")
    assert not any(word in path.read_text("utf-8") for word in (*SYSTEMS, *SYSTEMS.values()))
    new_clips = {hash_of(clip) for clip in (two_systems / "quieter").iterdir()}
    for listener, (if_first, if_second) in {"keen": ("1", "5"), "mild": ("2", "4")}.items():
        page = browser.new_page()
        page.goto(path.as_uri())
        page.click("text=No preference")
        page.keyboard.press("a")
        page.wait_for_function("document.getElementById('first').currentTime > 0")
        sides = []
        for _ in IDS:
            sides.append(page.get_attribute("#first", "src")[6:-4] in new_clips)
            page.keyboard.press(if_first if sides[-1] else if_second)
            page.keyboard.press("n")
            page.reload()
        assert sides.count(True) == 2
        assert "4 answered" in page.inner_text("#position")
        with page.expect_download() as download:
            page.keyboard.press("s")
        download.value.save_as(two_systems / f"{listener}.json")
    bundle = scored_with(two_systems, "keen.json", "mild.json")
    cell = bundle.results.cells[-1]
    assert (cell.metric, cell.against, cell.system, cell.value, cell.details["listeners"]) == (
        "preference",
        *SYSTEMS,
        87.5,
        2,
    )
    assert {rating.listener for rating in bundle.ratings} == {"listener-1", "listener-2"}
    assert api.audit(tmp_path / "b", two_systems).outcome == "passed"
    (two_systems / "mild.json").write_text(
        (two_systems / "keen.json").read_text().replace('"listener": "', '"listener": "x')
    )
    assert "ratings.jsonl" in api.audit(tmp_path / "b", two_systems).input_faults[0]


def rate(data, listener, value, ids=IDS):
    answers = [
        {
            "id": n,
            "first": hash_of(data / "generated" / f"{n}.wav"),
            "second": hash_of(data / "quieter" / f"{n}.wav"),
            "value": value,
        }
        for n in ids
    ]
    (data / f"{listener}.json").write_text(json.dumps({"format": 1, "listener": listener, "answers": answers}))
    return f"{listener}.json"


def test_a_listener_counts_once_however_many_clips_they_rate(two_systems):
    cell = scored_with(
        two_systems,
        rate(two_systems, "a", 40),
        rate(two_systems, "b", 50, IDS[:1]),
        rate(two_systems, "c", 60, IDS[:1]),
    ).results.cells[-1]
    assert (cell.value, cell.low, cell.high) == pytest.approx((50, 50 - 24.841, 50 + 24.841), abs=1e-3)


def test_no_ratings_means_no_score(two_systems):
    bundle = scored_with(two_systems)
    assert {cell.metric for cell in bundle.results.cells} == {"sim"}
    assert "ratings.jsonl" not in bundle.files


def test_ratings_of_other_clips_or_given_twice_are_refused(two_systems):
    shutil.copy(two_systems / rate(two_systems, "a", 40), two_systems / "a (1).json")
    with pytest.raises(api.BadInput, match="from one listener"):
        scored_with(two_systems, "a.json", "a (1).json")
    shutil.copy(two_systems / "prompts" / "lj.wav", two_systems / "quieter" / "curly.wav")
    with pytest.raises(api.CheckFailed, match="clips rated for curly"):
        scored_with(two_systems, "a.json")


def test_the_ratings_used_are_those_that_passed_their_checksum(two_systems, monkeypatch):
    manifest = write_manifest(two_systems, systems=SYSTEMS, ratings=[rate(two_systems, "a", 40)])
    api.pin(manifest)
    read = ratings.read_ratings_file

    def changed_once_read(path):
        found = read(path)
        rate(two_systems, "a", 90)
        return found

    monkeypatch.setattr(ratings, "read_ratings_file", changed_once_read)
    assert {rating.preference for rating in api.run(manifest, models="small", metrics=["sim"]).ratings} == {40}


def test_the_seed_sets_the_order_and_a_text_stays_text(browser, two_systems, tmp_path):
    text = "</script><img src=x> {{ 1 }}"
    (two_systems / "meta.lst").write_text("".join(f"{name}|{text}\n" for name in IDS))
    pages = [
        api.listen(two_systems / "paper.yaml", tmp_path / name, seed=seed)
        for name, seed in [("a", 1), ("b", 1), ("c", 2)]
    ]
    assert pages[0].read_bytes() == pages[1].read_bytes() != pages[2].read_bytes()
    page = browser.new_page()
    page.goto(pages[0].as_uri())
    assert page.inner_text("#text") == text


def test_a_partial_file_moves_only_its_language_and_is_noted():
    rows = [row(n, system=name, language=("de", "de", "en", "en", "fr")[n]) for name in "ab" for n in range(5)]
    answers = [(listener, n, (40, 40, 50, 50, 55)[n]) for listener in "xyz" for n in range(5)] + [("w", 0, 85)]
    given = [
        Rating(listener=who, id=f"u{n}", language=rows[n].language, a="a", b="b", preference=v) for who, n, v in answers
    ]
    bundle = made_up(rows, ratings=given)
    *languages, average = (cell.value for cell in bundle.results.cells if cell.against)
    assert (languages, average) == ([51.25, 50, 55], pytest.approx(52.083, abs=1e-3))
    methods = api.export(bundle, "methods")
    assert "1 listener(s) rated only some of the pairs" in methods
    assert "blind A/B test" in methods


def test_a_folder_or_a_pattern_names_the_files_and_every_bad_one_is_reported(two_systems):
    (folder := two_systems / "answers").mkdir()
    for listener in "ab":
        shutil.move(two_systems / rate(two_systems, listener, 40), folder)
    for written in ("answers", "answers/*.json"):
        assert scored_with(two_systems, written).results.cells[-1].details["listeners"] == 2
    (folder / "cut.json").write_text("{")
    pilot = json.loads((folder / "a.json").read_text()) | {"listener": "p", "test": "0" * 64}
    (folder / "pilot.json").write_text(json.dumps(pilot))
    with pytest.raises(
        api.BadInput, match=r"(?s)cut\.json: not a file saved.*pilot\.json: it was saved from another test"
    ):
        scored_with(two_systems, "answers")


@pytest.mark.parametrize("selector", [{"language": "de"}, {"language": "de", "metric": "preference"}])
def test_an_excluded_language_is_left_out_of_the_page_and_the_preference(two_systems, tmp_path, selector):
    (two_systems / "l.csv").write_text(
        "id,text,language,prompt\nplain,One,en,prompts/lj.wav\ncurly,Zwei,de,prompts/lj.wav\n"
    )
    files = [rate(two_systems, "a", 20, ["plain"]), rate(two_systems, "b", 90, ["curly"])]
    fields = {"protocol": "lemas", "utterances": "l.csv", "systems": SYSTEMS, "exclude": [selector | {"reason": "No"}]}
    manifest = write_manifest(two_systems, ratings=files, **fields)
    assert "Zwei" not in api.listen(manifest, tmp_path / "test").read_text("utf-8")
    cell = api.run(manifest, models="small", metrics=["sim"]).results.cells[-1]
    assert (cell.value, cell.declared, cell.without_languages) == (20, 1, ["de"])


def test_a_pinned_clip_that_changed_is_refused(cli, two_systems, tmp_path):
    api.pin(two_systems / "paper.yaml")
    shutil.copy(two_systems / "prompts" / "john.wav", two_systems / "quieter" / "curly.wav")
    assert "curly.wav: changed" in cli("listen", two_systems / "paper.yaml", "--out", tmp_path / "test", code=1).err


@pytest.fixture
def new_tab(browser, two_systems, tmp_path):
    """All tabs are in one browser, on a phone. One system's clips are 64-bit floats that carry its name."""
    for clip in (two_systems / "quieter").iterdir():
        samples, rate = soundfile.read(clip)
        with soundfile.SoundFile(clip, "w", rate, 1, "DOUBLE") as stream:
            stream.artist = "new-system"
            stream.write(samples)
    path = api.listen(two_systems / "paper.yaml", tmp_path / "test")
    context = browser.new_context(viewport={"width": 390, "height": 500})

    def open_tab():
        page = context.new_page()
        page.goto(path.as_uri())
        return page

    yield open_tab
    context.close()


def saved_by(page):
    with page.expect_download() as download:
        page.click("#save")
    return json.loads(download.value.path().read_bytes())


def test_all_clips_have_one_format_and_play_and_keys_work_after_a_click_on_play(new_tab, tmp_path):
    clips = list(tmp_path.glob("test/clips/*"))
    assert len({clip.read_bytes()[8:40] for clip in clips}) == 1
    assert not any(b"new-system" in clip.read_bytes() for clip in clips)
    page = new_tab()
    assert page.inner_text("#given-label") == "The voice prompt"
    for side in ("first", "second"):
        page.wait_for_function(f"document.getElementById('{side}').readyState > 2")
        page.click(f"#{side}", position={"x": 25, "y": 27})
        page.wait_for_function(f"document.getElementById('{side}').currentTime > 0")
    page.keyboard.press("4")
    assert page.inner_text("#answer") == "75"
    page.locator("#save").scroll_into_view_if_needed()
    assert page.evaluate("scrollY") > 0
    assert 0 <= page.locator("#position").bounding_box()["y"] < 50


def test_a_second_tab_loses_no_answer_and_a_skipped_pair_is_named(new_tab):
    first = new_tab()
    for key in "1n":
        first.keyboard.press(key)
    second = new_tab()
    for key in "n2n3":
        second.keyboard.press(key)
    first.wait_for_function("document.getElementById('done').value === 3")
    first.click("#previous")
    assert first.inner_text("#saved") == ""
    assert [answer["value"] for answer in saved_by(first)["answers"]] == [0, 25, 50]
    assert first.inner_text("#unanswered") == "Not answered: Pair 2"
    assert first.inner_text("#saved").startswith("Saved 3 of 4 answers")


def test_the_next_person_is_offered_a_fresh_start(new_tab):
    first = new_tab()
    for key in "1n1":
        first.keyboard.press(key)
    earlier, second = saved_by(first), new_tab()
    second.keyboard.press("5")
    second.click("text=No, start as a new listener")
    second.keyboard.press("4")
    later = saved_by(second)
    assert later["listener"] != earlier["listener"]
    assert [answer["value"] for answer in later["answers"]] == [75]


def test_a_pair_whose_clip_does_not_play_cannot_be_rated(new_tab, tmp_path):
    shutil.rmtree(tmp_path / "test" / "clips")
    page = new_tab()
    page.wait_for_selector("text=cannot be played")
    page.keyboard.press("4")
    assert page.inner_text("#answer") == "none yet"
