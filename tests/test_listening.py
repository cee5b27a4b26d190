import hashlib
import json
import shutil

import pytest
import soundfile

from harness import api
from harness.workflows import survey
from tests.conftest import keep_rows, write_manifest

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
    read = survey.read_ratings_file

    def changed_once_read(path):
        found = read(path)
        rate(two_systems, "a", 90)
        return found

    monkeypatch.setattr(survey, "read_ratings_file", changed_once_read)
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
