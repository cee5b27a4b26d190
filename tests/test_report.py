"""The report, in a real browser."""

import re
import subprocess

import numpy as np
import pytest
import soundfile

from harness import api
from harness.bundle.rules.tables import PROTOCOLS
from harness.report.report_audio import worst_first
from tests.conftest import keep_rows, program
from tests.support import firefox
from tests.support.bundles import made_up, row
from tests.support.format_1 import FIXTURES
from tests.support.nasty import SHOWN, nasty_bundle

OUT_OF_SIGHT = """(width) => [...document.querySelectorAll("main *")]
    .filter((node) => node.getBoundingClientRect().right > width + 1)
    .map((node) => node.outerHTML.slice(0, 80))"""
BROKEN_NUMBERS = """() => [...document.querySelectorAll(".paper td")].filter((cell) => {
    const range = document.createRange();
    range.selectNodeContents(cell.firstChild ?? cell);
    return new Set([...range.getClientRects()].map((box) => Math.round(box.bottom))).size > 1;
}).length"""

BROKEN_WORDS = """() => {
    const broken = [];
    const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
        if (node.parentNode.closest("code")) continue;
        for (const word of node.data.matchAll(/(?<!\\S)[\\w,.]{2,14}(?!\\S)/g)) {
            const range = document.createRange();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            const lines = new Set([...range.getClientRects()].map((box) => Math.round(box.bottom)));
            if (lines.size > 1) broken.push(word[0]);
        }
    }
    return broken;
}"""
LEAST_CONTRAST = """() => {
    const pen = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
    const luminance = (colour) => {
        pen.fillStyle = colour;
        pen.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = (node) => {
        const colour = getComputedStyle(node).backgroundColor;
        return colour === "rgba(0, 0, 0, 0)" ? behind(node.parentElement) : colour;
    };
    return Math.min(...[...document.querySelectorAll("main *")].filter((node) => node.innerText).map((node) => {
        const ratio = luminance(getComputedStyle(node).color) / luminance(behind(node));
        return Math.max(ratio, 1 / ratio);
    }));
}"""


def opened(browser, path, width=1200):
    page = browser.new_page(viewport={"width": width, "height": 900})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: requests.append(str(error)))
    page.goto(path.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    return page


def test_text_stays_text_in_the_report(browser, tmp_path):
    page = opened(browser, nasty_bundle(tmp_path / "b") / "report.html")
    assert page.inner_text("h1") == page.locator(".paper tbody th").first.inner_text() == SHOWN
    assert page.locator("main img, main script").count() == 0
    assert "Status: incomplete, not comparable." in page.inner_text(".standing")
    assert page.locator(".row ins").all_inner_texts() == ["more"]


@pytest.fixture
def report(browser, tmp_path):
    def open_report(rows, width=1200, **fields):
        made_up(rows, tmp_path / "b", **fields)
        return opened(browser, tmp_path / "b" / "report.html", width)

    return open_report


def ids_shown(page):
    return page.locator(".utterance h3 a").all_inner_texts()


def systems_shown(page):
    return page.locator(".row .name").all_inner_texts()


def many_languages(*systems):
    return [
        row(
            f"{language}{n}", heard="a b" if n % (2 + number) == 0 else None, system=name, language=language, sim=n / 13
        )
        for number, name in enumerate(systems)
        for language in ("de", "en", "es", "fr", "id", "it", "pt", "ru", "vi", "zh")
        for n in range(12)
    ]


def test_any_of_3000_rows_is_found_by_search_and_filters(report):
    rows = [row(n, f"text {n}.", f"heard {n}", system, ("en", "de")[n % 2]) for system in "abc" for n in range(1000)]
    page = report(rows, exclude=[{"system": "b", "id": "u7", "reason": "Hard"}])
    page.fill("#search", "TEXT 777.")
    assert (ids_shown(page), systems_shown(page)) == (["u777"], ["a", "b", "c"])
    assert re.search(
        r"text 777\..*WER % 50.000\s+SIM 0.500.*Heard\s+heard 777", page.inner_text(".utterance"), re.DOTALL
    )
    page.select_option("#by-system", "b")
    assert systems_shown(page) == ["b"]
    page.select_option("#by-language", "en")
    assert ids_shown(page) == []
    page.fill("#search", "")
    page.click("text=Show more")
    assert "Showing 100 of 500 matching utterances, out of 1,000." in page.inner_text("#rows")
    assert page.evaluate("[...document.querySelectorAll('.utterance')].indexOf(document.activeElement)") == 50
    page.select_option("#by-language", "de")
    page.select_option("#by-exclusion", "Declared")
    assert ids_shown(page) == ["u7"]


def test_an_exact_id_comes_first_and_what_the_page_prints_can_be_searched(report):
    page = report([row(n, heard="x" if n > 9 else None, system=name) for name in ("a", "b") for n in range(200)])
    for words in ("u1", "U1", "b / u1", "b/u1"):
        page.fill("#search", words)
        assert ids_shown(page)[:2] == ["u1", "u10"]
    for words in ("b/u17.wav", "prompts/17.wav"):
        page.fill("#search", words)
        assert ids_shown(page) == ["u17"]


def test_a_reload_keeps_the_search_and_an_utterance_has_its_own_address(report, browser):
    awkward = "a&b=c #1%"
    rows = [row(n, set=name, heard="a b", id=awkward if n == 1 else f"u{n}") for name in ("x", "y") for n in range(30)]
    page = report(rows)
    page.fill("#search", "b=c")
    page.select_option("#by-order", "lowest-sim")
    page.click("nav >> text=Models and settings")
    page.reload()
    assert (page.input_value("#search"), page.input_value("#by-order")) == ("b=c", "lowest-sim")
    assert ids_shown(page) == [f"x / {awkward}", f"y / {awkward}"]
    page.locator(".utterance h3 a").last.click()
    page.wait_for_selector("text=Show all")
    linked = browser.new_page()
    linked.goto(page.url)
    assert ids_shown(linked) == [f"y / {awkward}"]
    assert 0 < linked.locator(".utterance").bounding_box()["y"] < 720
    page.go_back()
    page.wait_for_selector("text=Showing 2 of 2")


def with_four_regressions():
    """Both systems fail alike on 100 hard texts. Four other texts are a little worse in the second system."""
    rows = []
    for system in ("before", "after"):
        for take in (1, 2, 3):
            for n in range(300):
                is_planted = system == "after" and n in (150, 190, 230, 270)
                heard = "x" if n < 100 else "a b c x" if is_planted else None
                rows.append(row(n, heard=heard, system=system, take=take, columns={"speaker": f"s{n % 50}"}))
    return rows


def test_the_gap_between_two_systems_puts_four_regressions_among_1800_rows_first(report):
    page = report(with_four_regressions())
    page.select_option("#by-order", "gap-wer")
    assert ids_shown(page)[:4] == ["u150", "u190", "u230", "u270"]
    assert page.inner_text(".gap") == "after minus before: WER % +25.000"
    assert len(page.locator(".utterance").first.locator(".row").all()) == 6
    page.select_option("#by-take", "2")
    page.select_option("#by-value", "s20")
    assert ids_shown(page) == ["u270", "u20", "u70", "u120", "u170", "u220"]
    assert systems_shown(page)[:2] == ["before / take 2", "after / take 2"]


def test_rows_are_filtered_by_kind_of_failure(report):
    text = "the ferry leaves the harbour at noon and returns before dark"
    page = report(
        [row(0, text), row(1, text, "the ferry leaves the"), row(2, text, ""), row(3, text, f"{text} {text}")]
    )
    page.click("#excluded a >> text=cut short")
    page.wait_for_selector("text=Showing 1 of 1")
    assert (ids_shown(page), page.inner_text(".failure")) == (["u1"], "cut short")
    page.select_option("#by-failure", "no speech")
    assert ids_shown(page) == ["u2"]


def test_the_page_works_in_firefox(tmp_path):
    made_up(with_four_regressions(), tmp_path / "b")
    ids = "[...document.querySelectorAll('.utterance h3 a')].map((link) => link.textContent)"
    with firefox.running(program("firefox-esr"), tmp_path / "profile", tmp_path) as window:
        window.call("Navigate", url=f"{(tmp_path / 'b' / 'report.html').as_uri()}#rows?order=gap-wer")
        assert window.evaluate(ids)[:4] == ["u150", "u190", "u230", "u270"]
        window.evaluate("document.querySelector('#search').focus()")
        window.press(*"u23")
        window.call("Refresh")
        assert window.evaluate(ids)[:2] == ["u23", "u230"]
        assert window.evaluate("document.querySelectorAll('.paper td').length") == 4


def test_every_exclusion_is_there_by_reason_and_the_counts_add_up(report):
    rows = [row(n, lost=n < 280) for n in range(400)]
    declared = [
        {"id": "u399", "reason": "Picked by hand,\nover two lines"},
        {"id": "u0", "metric": "sim", "reason": "Odd"},
    ]
    page = report(rows, exclude=declared)
    assert "281 of 400 rows are left out" in page.inner_text(".standing")
    assert "281 of 400 rows are excluded" in page.inner_text("#excluded > p")
    assert "add up to 282" in page.inner_text("#excluded > p")
    _, picked, lost = page.locator("#excluded details").all()
    assert "Picked by hand,\nover two lines" in picked.inner_text()
    assert picked.locator("li").all_inner_texts() == ["ours / u399: WER, SIM"]
    assert "missing-audio, which means that the file is not there" in lost.inner_text()
    assert lost.locator("li").count() == 280


def test_print_includes_the_closed_sections(report, tmp_path):
    page = report([row(n, lost=n < 700) for n in range(800)])
    assert page.locator("#excluded li").count() == 0
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    assert "ours / u699: WER, SIM" in subprocess.check_output(
        [program("pdftotext"), tmp_path / "report.pdf", "-"], text=True
    )
    assert page.locator("#excluded details[open]").count() == 0


def test_chinese_is_cer_everywhere(report):
    rows = [row(n, "今天下雨", "今天下雪", language="zh", lost=n == 0) for n in range(12)]
    page = report(rows)
    assert "WER" not in page.inner_text("main")
    assert "CER % 25.000" in page.inner_text(".row")


def test_right_to_left_names_keep_their_order(report):
    page = report([row(0, system="نظام", id="جملة", lost=True), row(1, system="نظام")])
    system, name = (each.bounding_box()["x"] for each in page.locator("#excluded li a bdi").all())
    assert system < name


def test_a_text_is_shown_as_typed_beside_its_marked_words(report):
    page = report([row(0, "It costs <b>$3.50</b>, 是的!", "It costs 3 dollars 是的")])
    assert page.locator(".utterance dd").all_inner_texts()[0] == "It costs <b>$3.50</b>, 是的!"
    assert (page.inner_text(".row del"), page.inner_text(".row ins")) == ("b350b", "3 dollars")


def test_each_systems_worst_rows_come_first_and_a_capped_copy_keeps_those(report, tmp_path):
    heard = {("baseline", n): "" for n in range(10)} | {
        ("ours", 19): "a b c x",
        ("ours", 17): "a b",
        ("other", 12): "a",
    }
    rows = [
        row(n, heard=heard.get((name, n)), system=name, language=("en", "de")[n % 2])
        for name in ("baseline", "ours", "other")
        for n in range(20)
    ]
    page = report(rows)
    assert ids_shown(page)[:6] == ["u0", "u12", "u17", "u1", "u19", "u2"]
    bundle = api.load(tmp_path / "b")
    by_wer = [each.model_copy(update={"scores": {"wer": each.scores["wer"]}}) for each in bundle.rows]
    kept = worst_first(by_wer, bundle)
    assert {(each.system, each.id) for each in kept[:13]} == {(name, f"u{n}") for name, n in heard}
    assert {each.id for each in kept[:5]} == set(ids_shown(page)[:5])


def test_averages_stand_together_on_the_first_screen_with_the_exports_digits(report, tmp_path):
    page = report(many_languages(*"abcde"))
    lines = page.locator(".paper").first.locator("tbody tr")
    boxes = [line.bounding_box() for line in lines.all()]
    assert boxes[4]["y"] - boxes[0]["y"] < 120 < boxes[4]["y"] < 600
    bundle = api.load(tmp_path / "b")
    cells = [cell for cell in bundle.results.cells if (cell.language, cell.metric) == ("average", "wer")]
    expected = [[f"{100 * each:.3f}" for each in (cell.value, cell.low, cell.high)] for cell in cells]
    assert [re.findall(r"[\d.]+", line.locator("td").first.inner_text()) for line in lines.all()] == expected
    assert page.inner_text("#fingerprint") == bundle.results.fingerprint


def test_23_sets_state_their_standing_once_and_every_total_is_on_the_first_screen(report):
    languages = list(PROTOCOLS["minimax/1"].languages)[:23]
    rows = [
        row(
            n,
            heard="a b" if n % 3 else None,
            system=name,
            language=code,
            set=code,
            sim=n / 13,
            lost=(code, n) == ("de", 0),
        )
        for name in ("a", "b")
        for code in languages
        for n in range(12)
    ]
    page = report(rows, protocol="minimax")
    standing = page.inner_text(".standing")
    assert standing.count("the official models") == 1
    assert re.search("de: 2 of 24 rows are left out.*the other 22 sets: all 24 rows", standing, re.DOTALL)
    intervals = page.locator(".paper td .interval")
    assert intervals.count() == 23 * 2 * 2
    assert intervals.last.bounding_box()["y"] < 880


def test_on_a_phone_and_on_paper_each_number_is_whole_and_beside_its_labels(report, tmp_path):
    page = report(many_languages("a", "a-system-with-a-very-long-name-and_no_spaces_at_all_in_it" * 2), width=390)
    assert (page.evaluate(OUT_OF_SIGHT, 390), page.evaluate(BROKEN_NUMBERS)) == ([], 0)
    assert page.locator(".paper td").count() == 2 * 2 * 11
    assert page.evaluate(BROKEN_WORDS) == []
    assert all(table.locator("tbody th").count() == 2 for table in page.locator(".paper").all())
    page.set_viewport_size({"width": 1400, "height": 900})
    page.pdf(path=tmp_path / "report.pdf", format="A4", page_ranges="1-2")
    printed = subprocess.check_output([program("pdftotext"), tmp_path / "report.pdf", "-"], text=True)
    assert printed.partition("Fingerprint")[0].count("0.423") == 2 * 11


def test_statements_stay_true_with_no_scores_and_for_a_shard(report, browser, tmp_path):
    assert "No row counts toward a total." in report([row(n, lost=True) for n in range(3)]).inner_text("#plots")
    shard = api.load(FIXTURES / "shard.zip")
    page = opened(browser, api.export(shard, "html", tmp_path / "shard.html"))
    assert f"{len(shard.rows)} rows of one shard" in page.inner_text(".standing")


def test_seven_systems_have_distinct_colours_with_enough_contrast_in_both_themes(report):
    page = report([row(n, heard="a b c x", system=name, lost=n == 2) for name in "abcdefg" for n in range(3)])
    backgrounds = set()
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        colours = page.eval_on_selector_all(".lane span.series", "all => all.map((n) => getComputedStyle(n).color)")
        assert len(set(colours)) == 7
        assert page.evaluate(LEAST_CONTRAST) >= 4.5
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_the_copy_with_audio_plays_every_format_and_one_clip_at_a_time(browser, cli, data, tmp_path):
    keep_rows(data, "plain")
    samples, _ = soundfile.read(data / "generated" / "plain.wav")
    soundfile.write(data / "generated" / "plain.wav", np.c_[samples, samples], 22_051, "DOUBLE")
    bundle = api.run(data / "paper.yaml", tmp_path / "b", models="small", metrics=["sim"])
    page = opened(browser, api.export(bundle, "html", tmp_path / "copy.html", data=data))
    assert page.inner_text("#bundle-id") == bundle.id
    play = """async () => {
        const players = [...document.querySelectorAll("audio")];
        for (const player of players) await player.play();
        return players.map((player) => [player.duration > 1, player.paused]);
    }"""
    assert page.evaluate(play) == [[True, True], [True, False]]
    (data / "generated" / "plain.wav").write_bytes(b"other")
    assert "plain.wav" in cli("export", tmp_path / "b", "--format", "html", "--data", data, code=1).err


def test_rows_are_filtered_by_whether_the_copy_has_their_audio(browser, data, tmp_path):
    keep_rows(data, "plain", "number")
    (data / "generated" / "number.wav").write_bytes(b"")
    bundle = api.run(data / "paper.yaml", tmp_path / "b", models="small", metrics=["sim"])
    page = opened(browser, api.export(bundle, "html", tmp_path / "copy.html", data=data))
    assert "(generated/number.wav)" in page.inner_text("#excluded")
    page.select_option("#by-audio", "Has audio")
    assert ids_shown(page) == ["plain"]
