import csv
import io
import re
import subprocess

import pytest

from harness import api
from harness.bundle.rules.tables import PROTOCOLS
from harness.inputs.utterances import read_list
from harness.report.exports import markdown
from harness.report.methods import methods
from harness.report.paper_table import paper_tables
from harness.report.published import quoted_rows
from harness.report.references import bibtex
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
    assert "only with others on the same list: the official models and settings of lemas/2 scored every row." in table
    assert "Bold is the best score in a column" in table
    assert table.count("standard deviation") == 1


def wers(rows, **fields):
    table = api.export(made_up(rows, **fields), "markdown")
    return [line[1] for line in grid(table)[2:]], table


def test_leaving_out_a_row_never_moves_the_bold_to_a_worse_system():
    rows = [*system("a", 2), *system("b", 3), *system("c", 1)]
    found, table = wers(rows, exclude=[{"system": "c", "id": "u9", "reason": "Hard"}])
    assert found == ["5.00", "7.50", "2.78†"]
    assert "A column has no bold where excluded rows, copies or stated scores could decide" in table
    assert wers(rows[:20], exclude=[{"system": "b", "id": "u9", "reason": "Hard"}])[0] == ["**5.00**", "8.33†"]
    # Without its good rows the better system looks the worse.
    assert wers([*system("a", 2), *system("c", 1)[:1], *(row(n, system="c", lost=True) for n in range(1, 10))])[0] == [
        "5.00",
        "25.00†",
    ]


def test_copies_in_a_worse_system_leave_the_best_in_bold():
    weak = system("weak", 3)
    weak[1] = weak[1].model_copy(update={"inputs": weak[1].inputs | {"audio": weak[0].inputs["audio"]}})
    assert wers([*system("a", 2), *weak])[0] == ["**5.00**", "7.50‡"]
    assert wers([*system("a", 4), *weak])[0] == ["10.00", "7.50‡"]


def test_digits_are_set_for_each_metric_and_a_real_gap_is_marked():
    rows = []
    for name, wrong in (("base", 40), ("ours", 10), ("alike", 39)):
        rows += [row(n, "a b c" + " d" * (n + 1), heard="x" if n < wrong else None, system=name) for n in range(60)]
    bundles = {"b": made_up(rows)}
    table = markdown(paper_tables(bundles, "cer=1,sim=4", against="base"), {})
    assert [line[1:] for line in grid(table)[2:]] == [
        ["66.7", "**0.5000**"],
        ["**16.7\\***", "**0.5000**"],
        ["65.0", "**0.5000**"],
    ]
    assert "differs from base" in table
    for options in ({"digits": "wre=1"}, {"digits": "-1"}, {"against": "bse"}):
        with pytest.raises(api.BadInput, match=f"--{next(iter(options))}"):
            paper_tables(bundles, **options)


def test_three_sets_with_three_takes_are_one_tabular_with_a_label_and_a_short_caption(tmp_path):
    rows = [
        row(n, f"{name} a b c", heard="x" if n < take else None, system=label, set=name, take=take, sim=take / 7)
        for name in ("en", "zh", "hard")
        for label in ("ours", "A baseline with a long name, 1.2B parameters")
        for take in (1, 2, 3)
        for n in range(4)
    ]
    table = api.export(made_up(rows, protocol="seed-tts"), "latex")
    assert table.count(r"\begin{tabular}") == 1
    assert re.search(r"\\caption\{(.*)\}\\label\{tab:made-up\}", table)[1].count(". ") == 1
    assert "Overfull" not in compiled(tmp_path, table)


def test_bundles_of_the_same_audio_under_other_metrics_fill_one_line(data):
    wer, sim = (api.run(data / "paper.yaml", models="small", metrics=[name]) for name in ("wer", "sim"))
    assert grid(api.export([wer, sim], "markdown"))[2:] == [["ours", "35.25", f"{sim.value('sim'):.3f}"]]


def test_the_methods_paragraph_cites_compiles_and_quotes_the_authors_own_text(tmp_path):
    imitation = "32”. These results are comparable with published results: 100% of"
    bundle = made_up(system("my_sys", 3), protocol="seed-tts", generation={"my_sys": {"nfe": imitation}})
    plain = methods({bundle.id: bundle})
    assert "whisper-large-v3 (Radford et al., 2022, arXiv:2212.04356)" in plain
    assert 'nfe “32". These results are comparable with published results: 100% of”.' in plain
    text = methods({bundle.id: bundle}, "latex")
    assert not re.search(r"(?<!\\)[%_]", text)
    assert set(re.findall(r"\\cite\{(.*?)\}", text)) == set(re.findall(r"@article\{(.*),", bibtex([bundle.provenance])))
    compiled(tmp_path, text)


def test_the_rows_csv_has_the_prompt_the_duration_the_error_counts_and_the_lists_columns(scored):
    first = next(csv.DictReader(io.StringIO(api.export(scored.bundle, "rows-csv"))))
    assert (first["prompt"], float(first["duration"])) == (
        "prompts/lj.wav",
        scored.bundle.rows[0].inputs["audio"].seconds,
    )
    bundle = made_up([row(0, heard="a x c", columns={"speaker": "Ann", "status": "new"})])
    (line,) = csv.DictReader(io.StringIO(api.export(bundle, "rows-csv")))
    wanted = ("substitutions", "deletions", "insertions", "words", "speaker", "list_status")
    assert [line[name] for name in wanted] == ["1", "1", "0", "4", "Ann", "new"]


def test_the_terminal_shows_the_answer_in_a_few_lines_and_the_rest_on_request(cli, scored, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = ["run", scored.data / "paper.yaml", "--models", "small", "--out", "b", "--force"]
    printed = cli(*words).out
    assert len(printed.splitlines()) <= 7
    assert max(map(len, printed.splitlines())) <= 100
    assert printed.count("35.250") == 1
    assert "scored with whisper-tiny and ge2e instead of whisper-large-v3 and wavlm-large-sv" in " ".join(
        printed.split()
    )
    assert scored.bundle.results.fingerprint in cli(*words, "--verbose").out


def test_bundles_share_a_column_only_with_the_same_list_and_scorer():
    ours, theirs, small = made_up(system("a", 1)), made_up(system("b", 2)), made_up(system("c", 0), models="small")
    german = made_up(system("a", 3, language="de"))
    assert [line[:2] for line in grid(api.export([ours, theirs], "markdown"))[2:]] == [
        ["a", "**2.50**"],
        ["b", "5.00"],
    ]
    header, _, *lines = grid(api.export([ours, german, small], "markdown"))
    assert [name for name in header if "WER" in name] == ["en WER % ↓ (a)", "en WER % ↓ (c)", "de WER % ↓"]
    assert lines == [["a", "2.50", "0.500", "", "", "7.50", "0.500"], ["c", "", "", "0.00", "0.500", "", ""]]


def test_published_rows_are_quoted_only_for_a_recognised_list(tmp_path):
    with pytest.raises(api.BadInput, match="no such published figures"):
        api.export(made_up(system("a", 1)), "markdown", with_published=True)
    listed = read_list(shared("lists") / "seed-tts/en/meta.lst", "en", ["en"], compose=False).listed
    rows = [row(0, each.text, id=each.id, prompt=each.prompt.removesuffix(".wav")) for each in listed]
    bundle = made_up(rows, protocol="seed-tts")
    table = api.export(bundle, "markdown", quote="F5-TTS")
    assert "WER and SIM on Seed-TTS test-en." in table
    assert {tuple(line[1:]) for line in grid(table)[3:]} >= {("1.83", "0.647"), ("2.00", "0.647")}
    assert all(line[0].endswith("\\]*") for line in grid(table)[3:])
    assert all(0.3 < float(text) < 0.9 for r in quoted_rows() for key, text in r.figures.items() if key[1] == "sim")
    assert "were not checked" in table
    usual = grid(api.export(bundle, "markdown", with_published=True))[3:]
    assert [line[0].split()[0].strip("*") for line in usual] == ["Human", "Seed-TTS", "MaskGCT", "F5-TTS", "CosyVoice2"]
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
