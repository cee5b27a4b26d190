import csv
import io
import re
import subprocess

import pytest
from markdown_it import MarkdownIt

from harness import api
from tests.conftest import program
from tests.support.bundles import made_up, row
from tests.support.nasty import SHOWN, nasty_bundle
from tests.support.paths import known


@pytest.fixture
def nasty(tmp_path):
    return nasty_bundle(tmp_path / "b")


def test_text_stays_text_in_tables_and_the_terminal(cli, nasty):
    html = MarkdownIt().enable("table").render(api.export(nasty, "markdown"))
    assert not re.search("<(img|strong|a|em)", html)
    assert len(re.findall("<td", html)) == len(re.findall("<th[ >]", html))
    for form in ("csv", "rows-csv"):
        assert next(csv.DictReader(io.StringIO(api.export(nasty, form))))["system"] == f"'{SHOWN}"
    for command in (["explain", nasty], ["compare", nasty, nasty], ["verify", nasty]):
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


def test_the_zip_is_compressed_and_holds_the_same_bundle(tmp_path):
    bundle = made_up([row(number) for number in range(300)])
    path = api.export(bundle, "zip", tmp_path / "results.zip")
    assert path.stat().st_size < sum(map(len, bundle.files.values())) / 4
    assert api.load(path).id == bundle.id


def test_the_methods_are_written_for_their_file_and_a_table_takes_its_options(cli, scored, tmp_path):
    cli("export", scored.path, "--format", "methods", "--out", tmp_path / "methods.tex")
    paragraph, seal = (tmp_path / "methods.tex").read_text("utf-8").splitlines()
    assert not re.search(r"(?<!\\)%", paragraph)
    assert seal.startswith("% Export checksum")
    entries = cli("export", scored.path, "--format", "bibtex").out
    assert re.findall(r"\\cite\{(.*?)\}", paragraph) == re.findall(r"@article\{(.*),", entries) != []
    table = cli("export", scored.path, "--format", "markdown", "--digits", "wer=4", "--against", "ours").out
    assert "| 35.2500 |" in table
    cli("export", scored.path, "--format", "markdown", "--against", "nobody", code=2)
