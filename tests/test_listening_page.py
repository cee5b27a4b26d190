"""The listening page in a browser: by keyboard, by touch, and with several people at one machine."""

import functools
import http.server
import json
import shutil
import threading
from collections import Counter

import pytest
import soundfile

from harness import api
from tests.conftest import program, write_manifest
from tests.support import firefox
from tests.support.listening import IDS, SYSTEMS, hash_of, playing, saved_by, with_two_systems
from tests.support.processes import wait_until

PHONE = {"viewport": {"width": 320, "height": 480}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def two_systems(data):
    return with_two_systems(data)


@pytest.fixture
def open_test(browser, two_systems, tmp_path):
    """Gives a function that opens a tab. All tabs are in one browser."""
    contexts = []

    def make(device=None, script="", **options):
        path = api.listen(two_systems / "paper.yaml", tmp_path / "test", **options)
        contexts.append(context := browser.new_context(**device or {}))
        context.set_default_timeout(10_000)
        context.add_init_script(script)

        def new_tab():
            page = context.new_page()
            page.goto(path.as_uri())
            return page

        return new_tab

    yield make
    for context in contexts:
        context.close()


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def values_in(file):
    return [answer["value"] for answer in file["answers"]]


def test_all_clips_have_one_format_and_keys_work_after_a_click_on_play(open_test, two_systems, tmp_path):
    for clip in (two_systems / "quieter").iterdir():
        samples, rate = soundfile.read(clip)
        with soundfile.SoundFile(clip, "w", rate, 1, "DOUBLE") as stream:
            stream.artist = "new-system"
            stream.write(samples)
    page = open_test()()
    clips = list(tmp_path.glob("test/clips/*"))
    assert len({clip.read_bytes()[8:40] for clip in clips}) == 1
    assert not any(b"new-system" in clip.read_bytes() for clip in clips)
    assert page.inner_text("#given-label") == "The voice prompt"
    for side in ("first", "second"):
        page.wait_for_function(f"document.getElementById('{side}').readyState > 2")
        page.click(f"#{side}", position={"x": 25, "y": 27})
        page.wait_for_function(f"document.getElementById('{side}').currentTime > 0")
    page.keyboard.press("4")
    assert page.inner_text("#answer") == "75"


def test_space_keeps_the_focus_and_shortcuts_work_on_other_layouts(open_test):
    page = open_test()()
    page.wait_for_function("document.getElementById('given').readyState > 2")
    press(page, ["Tab", "Space"])
    page.wait_for_function("document.getElementById('given').currentTime > 0")
    page.keyboard.press("Space")
    assert page.evaluate("[document.activeElement.id, document.activeElement.paused]") == ["given", True]
    keys = page.context.new_cdp_session(page)
    for key, code in [("é", "Digit2"), ("т", "KeyN"), ("(", "Digit5")]:  # French, Russian, French.
        keys.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code})
    assert values_in(saved_by(page)) == [25, 100]


def test_each_listener_gets_their_own_order_and_sides_that_balance_in_each_language(open_test, two_systems):
    rows = [f"{name},Text,{language}\n" for name, language in zip(IDS, ["en", "de"] * 2, strict=True)]
    (two_systems / "l.csv").write_text("id,text,language\n" + "".join(rows))
    write_manifest(two_systems, protocol="lemas", utterances="l.csv", systems=SYSTEMS)
    new_clips = {hash_of(clip) for clip in (two_systems / "quieter").iterdir()}
    page = open_test()()
    drawn = page.evaluate("Array.from({length: 50}, () => newListener(1).steps.map(trialOf))")
    for trials in drawn:
        assert Counter(each["language"] for each in trials if each["first"]["sha256"] in new_clips) == {
            "en": 1,
            "de": 1,
        }
    assert len({json.dumps(trials) for trials in drawn}) > 20


def test_on_a_phone_a_scroll_gives_no_answer_and_next_shows_the_sentence(open_test):
    page = open_test(PHONE)()
    assert page.evaluate("[document.documentElement.scrollWidth, innerWidth]") == [320, 320]
    page.locator("#track").scroll_into_view_if_needed()
    box = page.locator("#slider").bounding_box()
    x, y = box["x"] + box["width"] * 0.9, box["y"] + box["height"] / 2
    before = page.evaluate("scrollY")
    finger = page.context.new_cdp_session(page)
    for kind, points in [("touchStart", [0]), *(("touchMove", [step]) for step in (20, 50, 90)), ("touchEnd", [])]:
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - up} for up in points]})
    page.wait_for_function(f"scrollY > {before}")
    assert page.inner_text("#answer") == "none yet"
    page.wait_for_timeout(500)  # A tap during the fling would only stop it.
    page.locator("#track").evaluate("track => track.scrollIntoView({block: 'center'})")
    page.tap("#track", position={"x": box["width"] * 0.8, "y": 15})
    assert page.inner_text("#answer") == "80"
    page.tap("#next")
    text, header = (page.locator(name).bounding_box() for name in ("#text", "header"))
    assert header["y"] + header["height"] <= text["y"] < text["y"] + text["height"] <= 480


def test_a_second_tab_loses_no_answer_and_a_skipped_trial_is_named(open_test):
    new_tab = open_test()
    first = new_tab()
    press(first, "1n")
    second = new_tab()
    second.click("text=Go on as listener")
    press(second, "n2n3")
    first.wait_for_function("document.getElementById('done').value === 3")
    assert first.inner_text("#unanswered") == "Not answered: Trial 2"
    assert values_in(saved_by(first)) == [0, 25, 50]


def test_two_people_at_one_page_keep_their_own_answers(open_test, two_systems):
    page = open_test()()
    press(page, "1n1")
    first = saved_by(page, two_systems / "first.json")
    press(page, "5n5")  # The second person sits down at the open page.
    page.click("#another")
    press(page, "4")
    page.click("#restart")  # They have not saved.
    page.click(f"text=Go on as listener {first['listener'][:4]}")
    press(page, "2p3")
    assert "changed since you saved" in page.inner_text("#saved")
    again = saved_by(page, two_systems / "again.json")
    page.reload()
    page.click("text=1 of 4 answered")
    second = saved_by(page, two_systems / "second.json")
    assert [values_in(file) for file in (first, again, second)] == [[0, 0], [0, 50, 25], [75]]
    assert first["listener"] == again["listener"] != second["listener"]
    manifest = write_manifest(two_systems, systems=SYSTEMS, ratings="*.json")
    ratings = api.run(manifest, models="small", metrics=["sim"]).ratings
    assert Counter(rating.listener for rating in ratings) == {"listener-1": 3, "listener-2": 1}


def test_after_a_long_pause_the_page_asks_who_is_listening(open_test):
    page = open_test()()
    press(page, "1n")
    page.evaluate("() => { const later = Date.now() + 3600_000; Date.now = () => later; }")
    press(page, "5")
    page.click("text=1 of 4 answered")
    press(page, "2")
    assert values_in(saved_by(page)) == [0, 25]


def test_a_full_storage_or_a_refused_download_loses_nothing(open_test):
    page = open_test({"accept_downloads": False})()
    press(page, "1n")
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new DOMException('full'); }; }")
    press(page, "2n3s")
    assert "may not keep your answers" in page.inner_text("#warning")
    assert "Check that you have that file" in page.inner_text("#sending")
    assert values_in(json.loads(page.input_value("#copy"))) == [0, 25, 50]
    page.click("#another")
    page.click("#restart")
    assert "3 of 4 answered" in page.inner_text("#listeners")


def test_a_trial_whose_clip_does_not_play_cannot_be_rated(open_test, tmp_path):
    new_tab = open_test()
    shutil.rmtree(tmp_path / "test" / "clips")
    page = new_tab()
    page.wait_for_selector("text=cannot be played")
    page.keyboard.press("4")
    assert page.inner_text("#answer") == "none yet"


def test_the_edited_words_are_marked(open_test, two_systems):
    edit = {
        "text": "He sold <b>three</b> red boats.",
        "source_text": "He sold two red boats",
        "source": "prompts/lj.wav",
    }
    (two_systems / "l.jsonl").write_text(json.dumps({"id": "plain"} | edit))
    write_manifest(two_systems, protocol="lemas-edit", utterances="l.jsonl", systems=SYSTEMS)
    page = open_test(PHONE, test="cmos", checks=0)()
    assert page.locator("mark").all_inner_texts() == ["b>three</b", "two"]
    assert page.inner_text("#text") == edit["text"]
    assert page.evaluate("document.documentElement.scrollWidth") == 320


@pytest.fixture
def host(tmp_path):
    """A static web host."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_page_without_its_link_number_asks_for_it(browser, two_systems, host, tmp_path):
    api.listen(two_systems / "paper.yaml", tmp_path / "test", test="mos", per_listener=4, checks=0)
    page = browser.new_page()
    page.goto(f"{host}/test/")
    page.fill("#link", "2")
    page.keyboard.press("Enter")
    page.wait_for_function("document.getElementById('first').readyState > 2")
    assert (tmp_path / "test" / "clips" / f"{playing(page)}.wav").exists()
    press(page, "3")
    assert saved_by(page)["link"] == 2


def test_firefox_by_keyboard_and_by_touch(two_systems, host, tmp_path):
    api.listen(two_systems / "paper.yaml", tmp_path / "test", test="cmos", checks=0)
    with firefox.running(program("firefox"), tmp_path / "profile", two_systems / "answers") as tab:
        tab.call("Navigate", url=f"{host}/test/index.html")
        wait_until(lambda: tab.evaluate("document.getElementById('second').duration > 0"), tab.process, 30)
        tab.press("1", "n")
        tab.tap("#choices button:nth-child(6)")
        tab.tap("#next")
        tab.call("Refresh")
        tab.press("4", "s")
        wait_until(lambda: any(path.stat().st_size for path in two_systems.glob("answers/*.json")), tab.process, 30)
    (saved,) = two_systems.glob("answers/*.json")
    assert values_in(json.loads(saved.read_text())) == [-3, 2, 0]
    bundle = api.run(write_manifest(two_systems, systems=SYSTEMS, ratings="answers"), models="small", metrics=["sim"])
    assert bundle.results.cells[-1].details["ratings"] == 3
