import json
import shutil

import pytest

from harness import api
from harness.bundle.rows import Rating
from harness.inputs import ratings
from tests.conftest import write_manifest
from tests.support.bundles import made_up, row
from tests.support.listening import IDS, SYSTEMS, add_system, hash_of, take_test, with_two_systems


@pytest.fixture
def two_systems(data):
    return with_two_systems(data)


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
    record = api.audit(tmp_path / "b", two_systems)
    assert (record.outcome, len(record.unchecked)) == ("inconclusive", 2)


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


def test_a_listeners_copies_count_once_and_ratings_of_other_clips_are_refused(two_systems):
    shutil.copy(two_systems / rate(two_systems, "a", 40, IDS[:2]), two_systems / "earlier.json")
    shutil.copy(two_systems / rate(two_systems, "a", 40), two_systems / "a (1).json")
    assert len(scored_with(two_systems, "earlier.json", "a.json", "a (1).json").ratings) == 4
    assert api.audit(two_systems.parent / "b", two_systems).outcome == "passed"
    rate(two_systems, "a", 41)
    with pytest.raises(api.BadInput, match="from one listener, and give different answers"):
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
    (folder / "other.json").write_text("[]")
    with pytest.raises(api.BadInput, match=r"(?s)cut\.json: not a file saved.*other\.json: not a file saved"):
        scored_with(two_systems, "answers")


def test_no_file_is_skipped_in_silence(cli, two_systems):
    (two_systems / "answers" / "monday").mkdir(parents=True)
    names = {"a": "ratings-a.json", "b": "monday/ratings-b.json", "c": "ratings-c.json.txt"}
    for listener, name in names.items():
        shutil.move(two_systems / rate(two_systems, listener, 40), two_systems / "answers" / name)
    (two_systems / "answers" / "tuesday.zip").write_bytes(b"PK")
    assert scored_with(two_systems, "answers").results.cells[-1].details["listeners"] == 3
    assert "tuesday.zip" in cli("check", two_systems / "paper.yaml").err
    assert scored_with(two_systems, "answers/**.json").results.cells[-1].details["listeners"] == 2
    assert "ratings-c.json.txt" in cli("check", two_systems / "paper.yaml").err


def test_a_pilot_with_another_seed_is_refused_and_a_grown_test_is_not(browser, two_systems, tmp_path):
    def answered(name, seed, folder):
        if not (tmp_path / folder).exists():
            api.listen(two_systems / "paper.yaml", tmp_path / folder, seed=seed)
        take_test(browser, (tmp_path / folder / "index.html").as_uri(), lambda page: "1", two_systems / name)
        return name

    late = (two_systems / "quieter" / "curly.wav").rename(tmp_path / "late.wav")
    files = [answered("a.json", 0, "test"), answered("pilot.json", 7, "pilot")]
    late.rename(two_systems / "quieter" / "curly.wav")
    files.append(answered("b.json", 0, "again"))
    with pytest.raises(api.BadInput, match=r"pilot\.json \(--seed 7\): it was saved from another test"):
        scored_with(two_systems, *files)
    add_system(two_systems, "third", 0.3)
    manifest = write_manifest(two_systems, systems=SYSTEMS | {"third": "third"}, ratings=["a.json", "b.json"])
    assert len(api.run(manifest, models="small", metrics=["sim"]).ratings) == 7


def saved_by_0_2(data, name, sides, test="1" * 64):
    """Its page gave every listener one order and one set of sides, and wrote a hash of the clips as its test."""
    file = json.loads((data / rate(data, name, 30)).read_text())
    for answer, is_swapped in zip(file["answers"], sides, strict=True):
        if is_swapped:
            answer["first"], answer["second"] = answer["second"], answer["first"]
    (data / f"{name}.json").write_text(json.dumps(file | {"test": test}))
    return f"{name}.json"


def test_files_of_released_pages_open_and_their_pilot_is_told_by_its_sides(two_systems):
    real = [saved_by_0_2(two_systems, name, [0, 1, 0, 1]) for name in "ab"]
    assert [rating.preference for rating in scored_with(two_systems, *real).ratings] == [70, 30, 70, 30] * 2
    with pytest.raises(api.BadInput, match=r"pilot\.json: it was saved from another test"):
        scored_with(two_systems, *real, saved_by_0_2(two_systems, "pilot", [1, 1, 0, 0]))


def test_a_run_of_some_sets_leaves_out_the_answers_about_the_others(browser, cli, two_systems, tmp_path):
    lines = (two_systems / "meta.lst").read_text("utf-8").splitlines(keepends=True)
    for name, own in {"a": lines[:1], "b": lines[1:]}.items():
        (two_systems / f"{name}.lst").write_text("".join(own), "utf-8")
    sets = {name: {"utterances": f"{name}.lst", "language": "en"} for name in "ab"}
    fields = {"utterances": None, "language": None, "sets": sets, "systems": SYSTEMS}
    page = api.listen(write_manifest(two_systems, **fields), tmp_path / "test")
    take_test(browser, page.as_uri(), lambda page: "2", two_systems / "new.json")
    for name in ("new.json", saved_by_0_2(two_systems, "old", [0, 1, 0, 1])):
        manifest = write_manifest(two_systems, ratings=name, **fields)
        words = ["--sets", "b", "--models", "small", "--metrics", "sim", "--out", tmp_path / "b", "--force"]
        assert "1 answer(s) are about sets" in cli("run", manifest, *words).err
        assert len(api.load(tmp_path / "b").ratings) == 3
        assert api.audit(tmp_path / "b", two_systems).outcome == "passed"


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
