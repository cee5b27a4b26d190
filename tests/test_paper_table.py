import subprocess

import pytest

from harness import api
from harness.bundle.rules.tables import PROTOCOLS
from harness.inputs.utterances import read_list
from harness.report.published import quoted_rows
from tests.conftest import program
from tests.support.bundles import made_up, row
from tests.support.paths import shared


def system(name, wrong, sim=0.5, **fields):
    return [row(n, heard="a b c x" if n < wrong else None, system=name, sim=sim, **fields) for n in range(10)]


def grid(table):
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in table.splitlines() if line[:2] == "| "]


def compiled(tmp_path, table, options="twocolumn"):
    """pdflatex's log. The text is as wide as in Interspeech's and ICASSP's templates, or narrower."""
    preamble = rf"\documentclass[{options}]{{article}}\usepackage{{booktabs}}\setlength{{\textwidth}}{{170mm}}"
    (tmp_path / "paper.tex").write_text(f"{preamble}\\begin{{document}}Text.\n{table}\\end{{document}}", "utf-8")
    command = [program("pdflatex"), "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    return done.stdout


def test_a_line_for_each_system_with_the_best_in_bold_and_the_ground_truth_apart():
    rows = []
    for name, language in (("en", "en"), ("hard", "zh")):
        where = {"set": name, "language": language}
        rows += system("ground-truth", 0, 0.9, **where) + system("base", 4, 0.7, **where)
        rows += system("ours", 1, 0.5, **where) + system("ours", 3, 0.6, take=2, **where)
    table = api.export(made_up(rows), "markdown", digits=2)
    assert grid(table) == [
        ["System", "en WER % ↓", "en SIM ↑", "hard CER % ↓", "hard SIM ↑"],
        ["---", *["---:"] * 4],
        ["*ground-truth*", *["0.00", "0.90"] * 2],
        ["base", *["10.00", "**0.70**"] * 2],
        ["ours", *["**5.00 ± 3.54**", "0.55 ± 0.07"] * 2],
    ]
    assert "hard: List: own list. Scorer: the official models and settings of lemas/2. Coverage: all 40 rows." in table


def test_a_total_that_leaves_out_rows_is_marked_and_never_the_best():
    rows = [*system("a", 2), *system("b", 3), *system("c", 1)]
    table = api.export(made_up(rows, exclude=[{"system": "c", "id": "u0", "reason": "Hard"}]), "markdown")
    assert [line[1] for line in grid(table)[2:]] == ["**5.000**", "7.500", "0.000†"]


def test_bundles_share_a_column_only_with_the_same_list_and_scorer():
    ours, theirs, small = made_up(system("a", 1)), made_up(system("b", 2)), made_up(system("c", 0), models="small")
    german = made_up(system("a", 3, language="de"))
    assert [line[:2] for line in grid(api.export([ours, theirs], "markdown"))[2:]] == [
        ["a", "**2.500**"],
        ["b", "5.000"],
    ]
    header, _, *lines = grid(api.export([ours, german, small], "markdown"))
    assert [name for name in header if "WER" in name] == ["en WER % ↓ (a)", "en WER % ↓ (c)", "de WER % ↓"]
    assert lines == [["a", "2.500", "0.500", "", "", "7.500", "0.500"], ["c", "", "", "0.000", "0.500", "", ""]]


def test_published_rows_are_quoted_only_for_a_recognised_list(tmp_path):
    with pytest.raises(api.BadInput, match="no such published figures"):
        api.export(made_up(system("a", 1)), "markdown", with_published=True)
    listed = read_list(shared("lists") / "seed-tts/en/meta.lst", "en", ["en"], compose=False).listed
    rows = [row(0, each.text, id=each.id, prompt=each.prompt.removesuffix(".wav")) for each in listed]
    bundle = made_up(rows, protocol="seed-tts")
    table = api.export(bundle, "markdown", quote="F5-TTS")
    assert "List: Seed-TTS test-en." in table
    assert {tuple(line[1:]) for line in grid(table)[3:]} >= {("1.83", "0.647"), ("2.00", "0.647")}
    assert all("(quoted " in line[0] for line in grid(table)[3:])
    assert all(0.3 < float(text) < 0.9 for r in quoted_rows() for key, text in r.figures.items() if key[1] == "sim")
    assert "were not checked" in table
    assert "**" not in table
    assert "Overfull" not in compiled(tmp_path, api.export(bundle, "latex", with_published=True))


@pytest.mark.parametrize(("protocol", "takes"), [("lemas/2", 1), ("lemas/2", 3), ("minimax/1", 1)])
def test_many_languages_fit_a_two_column_papers_page(tmp_path, protocol, takes):
    rows = [
        row(f"{language}{n}", heard="x " * (3 + n * take), system=name, language=language, take=take, sim=take / 7)
        for name in ("openaudio-s1-mini", "A system with a very long name, and 1.2B parameters", "ours")
        for take in range(1, takes + 1)
        for language in PROTOCOLS[protocol].languages
        for n in range(2)
    ]
    log = compiled(tmp_path, api.export(made_up(rows, protocol=protocol.partition("/")[0]), "latex"))
    assert "Overfull" not in log
    assert "too large" not in log
