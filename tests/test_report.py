import csv
import io
import re
import subprocess

import pytest
from markdown_it import MarkdownIt

from harness import api
from tests.conftest import program
from tests.support.bundles import made_up, row
from tests.support.paths import known

NASTY = "=1+1 <img src=x onerror=alert(1)> | **b** [l](x) \\input{x} 50% & _ # $ ~ ^ \x1b[31m[red]"
SHOWN = NASTY.replace("\x1b", "\\x1b")


@pytest.fixture
def nasty(tmp_path):
    rows = [row(0, NASTY, f"{NASTY} more", system=NASTY), row(1, system=NASTY, lost=True)]
    made_up(rows, tmp_path / "b", models="small", name=NASTY, licences=[{"covers": NASTY, "licence": "x"}])
    return tmp_path / "b"


def opened(browser, path, width=1200):
    page = browser.new_page(viewport={"width": width, "height": 900})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    return page


def test_text_stays_text_in_the_report(browser, nasty):
    page = opened(browser, nasty / "report.html")
    assert page.inner_text("h1") == page.locator("td").first.inner_text() == SHOWN
    assert page.locator("img, script").count() == 0
    assert "Status: incomplete, not comparable." in page.inner_text(".standing")
    assert page.locator(".example ins").all_inner_texts() == ["more"]


def test_text_stays_text_in_tables_and_the_terminal(cli, nasty):
    html = MarkdownIt().enable("table").render(api.export(nasty, "markdown"))
    assert not re.search("<(img|strong|a|em)", html)
    assert len(re.findall("<td", html)) == len(re.findall("<th[ >]", html))
    for form in ("csv", "rows-csv"):
        assert next(csv.DictReader(io.StringIO(api.export(nasty, form))))["system"] == f"'{SHOWN}"
    for command in (["explain", nasty], ["compare", nasty, nasty]):
        assert "\x1b" not in cli(*command).out
    assert SHOWN in cli("explain", nasty).out


def test_latex_compiles_and_runs_nothing_of_the_users(nasty, tmp_path):
    table = api.export(nasty, "latex")
    assert r"\textbackslash{}input\{x\} 50\% \& \_ \# \$" in table
    (tmp_path / "paper.tex").write_text(
        f"\\documentclass{{article}}\\usepackage{{booktabs}}\\begin{{document}}\n{table}\\end{{document}}"
    )
    done = subprocess.run(
        [program("pdflatex"), "-interaction=nonstopmode", "paper.tex"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("form", ["markdown", "latex", "csv", "rows-csv", "methods"])
def test_every_export_says_not_comparable_and_what_is_excluded(nasty, form):
    text = api.export(nasty, form)
    assert "not comparable" in text
    assert "incomplete" in text
    assert "xcluded" in text


def test_the_methods_paragraph_identifies_the_bundle(scored):
    text = api.export(scored.path, "methods")
    assert scored.bundle.id in text
    assert scored.bundle.results.fingerprint in text


def test_the_references_own_files(scored, tmp_path):
    folder = api.export(scored.path, "seed-tts", tmp_path / "out") / "ours" / "en"
    wer, sim = ((folder / metric / "wav_res_ref_text.wer").read_text("utf-8").splitlines() for metric in ("wer", "sim"))
    assert wer[0].split("\t") == [
        "utt",
        "wav_res",
        "res_wer",
        "text_ref",
        "text_res",
        "res_wer_ins",
        "res_wer_del",
        "res_wer_sub",
    ]
    quotes = known("wer.json")["whisper-tiny"]["quotes"]
    text = "“Stop,” she said - and everybody did."
    assert wer[5].split("\t") == [
        "generated/quotes.wav",
        str(quotes["wer"]),
        text,
        quotes["transcript"],
        "0.0",
        "0.0",
        str(1 / 6),
    ]
    assert wer[-1] == "WER: 35.25%"
    assert sim[0].startswith("generated/plain.wav_0_-1|prompts/lj.wav_0_-1\t0.")
    assert sim[-2] == f"ASV: {round(scored.bundle.value('sim'), 3)}"
    assert sim[-1].startswith("ASV-var: 0.0")


def test_an_export_never_overwrites_or_enters_the_bundle(cli, signed, tmp_path):
    (tmp_path / "table.md").write_text("mine")
    cli("export", signed, "--format", "markdown", "--out", tmp_path / "table.md", code=2)
    cli("export", signed, "--format", "csv", "--out", signed / "totals.csv", "--force", code=2)
    assert (tmp_path / "table.md").read_text() == "mine"
    assert api.verify(signed).passed


@pytest.mark.parametrize("width", [1200, 360])
def test_the_lemas_report_fits_the_window(browser, lemas_demo, width):
    page = opened(browser, lemas_demo.path / "report.html", width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.inner_text("#fingerprint") == lemas_demo.bundle.results.fingerprint
    assert page.locator("table").first.locator("tbody tr").count() == 33


def test_the_copy_with_audio_plays_the_files_that_were_scored(browser, cli, scored, data, tmp_path):
    page = opened(browser, api.export(scored.path, "html", tmp_path / "copy.html", data=data))
    assert (
        page.evaluate("async () => { const a = document.querySelector('audio'); await a.play(); return a.duration }")
        > 1
    )
    (data / "generated" / "silence.wav").write_bytes(b"other")
    assert (
        "silence.wav"
        in cli("export", scored.path, "--format", "html", "--data", data, "--out", tmp_path / "x.html", code=1).err
    )


def test_a_large_report_stays_small():
    rows = [
        row(n, heard=f"a b {n}", sim=n / 10_000, prompt=n % 100, lost=n % 3 == 0, system=name)
        for name in "abc"
        for n in range(10_000)
    ]
    assert len(made_up(rows).files["report.html"]) < 200_000
