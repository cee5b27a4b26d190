"""Runs what the docs show."""

import re
import shlex
import shutil

import pytest
import typer
from harness.protocols.protocol import settings_of

from harness import __version__, api
from harness.bundle.pins import all_pins
from harness.cli.main import app
from harness.metrics import METRICS, SCALES
from tests.support.paths import ROOT, SAMPLE, shared
from tests.support.processes import modules_loaded_by

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("LICENSES/*.md")]
COMMAND = typer.main.get_command(app)


def page(name):
    return (ROOT / name).read_text("utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def follow(cli, name):
    lines = [line for block in blocks(name, "sh") for line in block.splitlines() if line.startswith("speech-harness ")]
    assert lines
    for words in (shlex.split(line)[1:] for line in lines):
        cli(*words, *["--models", "small"] * (words[0] in ("run", "score")))


def test_an_author_then_a_reviewer_then_an_engineer_follow_the_docs(cli, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(SAMPLE, tmp_path / "work"))
    (tmp_path / "work" / "paper.yaml").write_text(blocks("docs/authors.md", "yaml")[0])
    for name in ("docs/authors.md", "docs/auditors.md", "docs/results.md"):
        follow(cli, name)
    assert api.claims("paper.yaml", "results.zip").verdicts[0].cell.value == pytest.approx(0.2806, abs=5e-5)
    for block in blocks("docs/python.md", "python"):
        exec(block, {})
    assert "Please return the keys before you leave." in capsys.readouterr().out


def test_the_listening_test_is_made_as_shown(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "LEMAS-Project").mkdir()
    (tmp_path / "LEMAS-Project" / "audios").symlink_to(shared("lemas-demo"))
    follow(cli, "docs/protocols.md")
    assert len(list(tmp_path.glob("listening-test/clips/*"))) == 15


def test_a_metric_is_one_module_and_one_entry(cli, data, tmp_path, monkeypatch):
    exec(blocks("docs/architecture.md", "python")[0], module := {})
    for registry in (METRICS, SCALES):
        monkeypatch.setitem(registry, "loudness", module["Loudness"]())
    cli("run", data / "paper.yaml", "--metrics", "loudness", "--out", tmp_path / "b")
    assert api.load(tmp_path / "b").rows[2].scores == {"loudness": pytest.approx(54.6054, abs=1e-3)}
    cli("audit", tmp_path / "b", "--data", data)


def every_command(command=COMMAND, words=()):
    yield words
    for name, inner in getattr(command, "commands", {}).items():
        yield from every_command(inner, (*words, name))


def assert_parses(line):
    command, words = COMMAND, shlex.split(line)[1:]
    while hasattr(command, "commands"):
        command = command.commands[words.pop(0)]
    assert command.make_context("speech-harness", words).params


@pytest.mark.parametrize("words", list(every_command()), ids=" ".join)
def test_every_help_has_an_example_that_parses(cli, words):
    example = re.search(r"Example: (.*?)(\n\n|\Z)", cli(*words, "--help").out, re.DOTALL)[1]
    assert shlex.split(example)[1 : 1 + len(words)] == list(words)
    assert_parses(example)


def test_every_command_in_the_docs_parses_and_every_link_leads_somewhere():
    for path in PAGES:
        text = path.read_text("utf-8")
        shown = "".join(blocks(path, "sh")).splitlines() + re.findall(r"`([^`\n]+)`", text)
        for line in (line for line in shown if line.startswith("speech-harness ")):
            assert_parses(line)
        for target in re.findall(r"\]\(([^)#]+)[^)]*\)", text):
            assert (path.parent / target).exists(), f"{path.name}: {target}"


def test_the_docs_name_every_setting_pin_and_version():
    for name, setting in settings_of(METRICS).items():
        line = next(line for line in page("docs/protocols.md").splitlines() if line.startswith(f"| `{name}` |"))
        assert all(f"`{value}`" in line for value in setting.values)
    assert [name for name in all_pins() if f"`{name}`" not in page("LICENSES/models.md")] == []
    assert f"version: {__version__}" in page("CITATION.cff")
    assert f"## {__version__}" in page("CHANGELOG.md")


def test_help_imports_nothing_heavy():
    assert not {"numpy", "pydantic", "torch"} & modules_loaded_by("--help")
