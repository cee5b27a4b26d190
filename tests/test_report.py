"""The report, in a real browser."""

import re
import subprocess

import numpy as np
import pytest
import soundfile

from harness import api
from tests.conftest import keep_rows, program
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


def names_shown(page):
    return page.locator(".row > p:first-child bdi").all_inner_texts()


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
    assert names_shown(page) == ["a / u777", "b / u777", "c / u777"]
    assert re.search(r"WER % 50.000\s+SIM 0.500.*text 777\.\s+Heard\s+heard 777", page.inner_text(".row"), re.DOTALL)
    page.select_option("#system", "b")
    assert names_shown(page) == ["b / u777"]
    page.select_option("#language", "en")
    assert names_shown(page) == []
    page.fill("#search", "")
    page.click("text=Show more")
    assert "Showing 100 of 500 matching rows, out of 3,000." in page.inner_text("#rows")
    page.select_option("#language", "de")
    page.select_option("#exclusion", "Declared")
    assert names_shown(page) == ["b / u7"]


def test_every_exclusion_is_there_by_reason_and_the_headline_counts_rows(report):
    rows = [row(n, lost=n < 280) for n in range(400)]
    page = report(rows, exclude=[{"id": "u399", "reason": "Picked by hand,\nover two lines"}])
    assert "281 of 400 rows are left out, 1 declared and 280 not" in page.inner_text(".standing")
    picked, lost = page.locator("#excluded details").all()
    assert "Picked by hand,\nover two lines" in picked.inner_text()
    assert picked.locator("li").all_inner_texts() == ["ours / u399: WER, SIM"]
    assert lost.locator("li").count() == 280


def test_a_text_is_shown_as_typed_beside_its_marked_words(report):
    page = report([row(0, "It costs <b>$3.50</b>, 是的!", "It costs 3 dollars 是的")])
    assert page.locator(".row dd").all_inner_texts()[0] == "It costs <b>$3.50</b>, 是的!"
    assert (page.inner_text(".row del"), page.inner_text(".row ins")) == ("b350b", "3 dollars")


def test_each_systems_worst_rows_come_first(report):
    heard = {"baseline": "", "ours": "a b c x", "other": "a b"}
    page = report(
        [row(n, heard=heard[s] if s == "baseline" or n == 9 else None, system=s) for s in heard for n in range(20)]
    )
    assert names_shown(page)[:3] == ["baseline / u0", "other / u9", "ours / u9"]


def test_averages_stand_together_on_the_first_screen_with_the_exports_digits(report, tmp_path):
    page = report(many_languages("a", "b", "c"))
    lines = page.locator(".paper").first.locator("tbody tr")
    boxes = [line.bounding_box() for line in lines.all()]
    assert boxes[2]["y"] - boxes[0]["y"] < 80 < boxes[2]["y"] < 600
    bundle = api.load(tmp_path / "b")
    expected = [f"{100 * bundle.value('wer', system):.3f}" for system in "abc"]
    assert [line.locator("td").first.inner_text() for line in lines.all()] == expected
    assert page.inner_text("#fingerprint") == bundle.results.fingerprint


def test_on_a_phone_and_on_paper_each_number_is_whole_and_beside_its_labels(report, tmp_path):
    page = report(many_languages("a", "a-system-with-a-very-long-name-and_no_spaces_at_all_in_it" * 2), width=390)
    assert (page.evaluate(OUT_OF_SIGHT, 390), page.evaluate(BROKEN_NUMBERS)) == ([], 0)
    assert page.locator(".paper td").count() == 2 * 2 * 11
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


def test_seven_systems_have_distinct_colours_in_both_themes(report):
    page = report([row(n, system=name) for name in "abcdefg" for n in range(2)])
    backgrounds = set()
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        colours = page.eval_on_selector_all(".lane span.series", "all => all.map((n) => getComputedStyle(n).color)")
        assert len(set(colours)) == 7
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
