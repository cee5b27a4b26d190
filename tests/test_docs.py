"""Runs what the docs show."""

import re
import shlex
import shutil

import pytest
import typer
import yaml

from harness import __version__, api
from harness.bundle.pins import all_pins
from harness.bundle.rules import tables
from harness.cli.main import app
from harness.inputs.faults import Fault
from harness.inputs.manifests import shipped_manifests
from tests.conftest import keep_rows
from tests.support.later import Later
from tests.support.paths import ROOT, SAMPLE, shared
from tests.support.processes import modules_loaded_by

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("LICENSES/*.md")]
COMMAND = typer.main.get_command(app)


def page(name):
    return (ROOT / name).read_text("utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def commands_in(text):
    """Those in blocks, and those inside a sentence or a table."""
    shown = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).replace("\\\n", "").splitlines()
    shown += re.findall(r"`([^`\n]+)`", text)
    return [line for line in shown if line.startswith("speech-harness ")]


def follow(cli, text, runs="/runs"):
    lines = commands_in("".join(re.findall(r"```sh\n.*?```", text, re.DOTALL)))
    assert lines
    for words in (shlex.split(line.replace("/runs", str(runs)))[1:] for line in lines):
        cli(*words, *["--models", "small"] * (words[0] in ("run", "score")))


def lay_out_seed_tts(work):
    """The real layout with a row in each set, under a manifest of the same name that takes so few."""
    manifest = yaml.safe_load(page("manifests/seed-tts.yaml"))
    for name, spec in manifest["sets"].items():
        del spec["rows"]
        listed = work / "seedtts_testset" / spec["utterances"]
        shutil.copytree(SAMPLE / "prompts", listed.parent / "prompt-wavs", dirs_exist_ok=True)
        listed.write_text(f"u1|Wet.|prompt-wavs/john.wav|{'Return the keys.' if name == 'en' else '还钥匙。'}", "utf-8")
        for output in (f"ours/{name}/seed0/u1.wav", f"ours/{name}/seed1/u1.wav", f"baseline/{name}/u1_0.wav"):
            (work / "runs" / output).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SAMPLE / "generated" / "narrowband.wav", work / "runs" / output)
    (work / "seed-tts").write_text(yaml.safe_dump(manifest, sort_keys=False))


def test_an_author_then_a_reviewer_then_an_engineer_follow_the_docs(cli, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(work := shutil.copytree(SAMPLE, tmp_path / "work"))
    lay_out_seed_tts(work)
    (work / "paper.yaml").write_text(blocks("docs/authors.md", "yaml")[0])
    for name in ("docs/authors.md", "docs/auditors.md", "docs/results.md"):
        follow(cli, page(name), work / "runs")
    assert [verdict.verdict for verdict in api.claims("own-list").verdicts] == ["matches the bundle"]
    for block in blocks("docs/python.md", "python"):
        exec(block, {})
    assert "Please return the keys before you leave." in capsys.readouterr().out


MANUAL_OF_0_1 = """```sh
speech-harness score meta.lst generated --language en --out first-look
speech-harness check paper.yaml
speech-harness pin paper.yaml
speech-harness run paper.yaml --out results
speech-harness claims paper.yaml results
speech-harness keygen my-lab
speech-harness sign results --key my-lab.key
speech-harness export results --format zip
speech-harness export results --format latex --out table.tex
speech-harness export results --format methods
speech-harness verify results.zip --key my-lab.pub
speech-harness audit results.zip --data . --out audit
speech-harness sign audit --key my-lab.key
speech-harness compare first-look results:ours
speech-harness explain results --claim 1.83
```"""


def test_the_manual_of_version_0_1_can_still_be_followed(cli, data, monkeypatch):
    monkeypatch.chdir(data)
    keep_rows(data, "plain", "number")
    with (data / "paper.yaml").open("a") as manifest:
        manifest.write('claims: [{system: ours, language: en, metric: wer, value: "20.00"}]\n')
    follow(cli, MANUAL_OF_0_1)
    assert api.load("results.zip").value("wer", system="ours", language="en") == pytest.approx(0.2)


def test_the_listening_test_is_made_as_shown(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "LEMAS-Project").mkdir()
    (tmp_path / "LEMAS-Project" / "audios").symlink_to(shared("lemas-demo"))
    follow(cli, page("docs/listening.md"))
    assert len(list(tmp_path.glob("listening-test/clips/*"))) == 15


def test_a_built_in_metric_is_added_as_the_manual_says_and_its_bundles_verify(data, tmp_path):
    later = Later(tmp_path / "code")
    later.append("harness/bundle/tables/metrics.yaml", blocks("docs/architecture.md", "yaml")[0])
    later.append("harness/metrics/energy.py", blocks("docs/architecture.md", "python")[0])
    later.python("-m", "harness", "run", data / "paper.yaml", "--metrics", "loudness", "--out", tmp_path / "b")
    assert "Passed" in later.python("-m", "harness", "audit", tmp_path / "b", "--data", data)
    assert '"loudness":54.605' in (tmp_path / "b" / "rows.jsonl").read_text("utf-8")
    assert api.verify(tmp_path / "b").outcome == "needs a newer version"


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


def test_help_lists_every_command_once(cli):
    listed = re.findall(r"^  ([a-z]+)  ", cli("--help").out, re.MULTILINE)
    assert sorted(listed) == sorted(COMMAND.commands)


def test_every_command_in_the_docs_parses_and_every_link_leads_somewhere():
    for path in PAGES:
        text = path.read_text("utf-8")
        for line in commands_in(text):
            assert_parses(line)
        for target in re.findall(r"\]\(([^)#]+)[^)]*\)", text):
            assert (path.parent / target).exists(), f"{path.name}: {target}"


def test_the_docs_name_every_setting_pin_flag_fault_manifest_and_version():
    for name, setting in tables.SETTINGS.items():
        line = next(line for line in page("docs/protocols.md").splitlines() if line.startswith(f"| `{name}` |"))
        assert all(f"`{tables.without_revision(value)}`" in line for value in setting.values)
    assert [name for name in all_pins() if f"`{name}`" not in page("LICENSES/models.md")] == []
    assert [
        name for name in (*tables.FLAGS, *Fault, *shipped_manifests()) if f"`{name}`" not in page("docs/inputs.md")
    ] == []
    assert set(tables.FAULTS) == set(Fault)
    never_run = {name for name, pin in all_pins().items() if pin.hashes_from == "public records"}
    assert (
        set(re.findall(r"`(.*?)`", page("README.md").partition("never been run")[2].partition("Their")[0])) == never_run
    )
    assert f"version: {__version__}" in page("CITATION.cff")
    assert f"## {__version__}" in page("CHANGELOG.md")


def test_help_imports_nothing_heavy():
    assert not {"numpy", "pydantic", "torch"} & modules_loaded_by("--help")
