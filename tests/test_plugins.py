"""A user's own metric, from their own file or package, through every command."""

import json
import re
import shutil

import numpy as np
import pytest
import soundfile

from harness import api
from harness.privacy import public_text
from tests.conftest import keep_rows, write_manifest
from tests.support.forging import forged, with_score
from tests.support.paths import ROOT
from tests.support.processes import finish

MANUAL = (ROOT / "docs" / "plugins.md").read_text("utf-8")
RECIPE, BATCHED = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)[:2]
HEAD = "from pathlib import Path\nfrom harness.api import metric\nHERE = Path(__file__).parent\n"
COUNTED = """
def note(what):
    with (HERE / "calls.txt").open("a") as calls:
        calls.write(what + "\\n")

def load(device):
    note(f"load {device}")
    return float((HERE / "gain.txt").read_text())

@metric(label="Length", unit="s", better="higher", load=load, batch_size=4, DECLARED)
def length(samples, gain):
    note(f"batch {len(samples)}")
    return [gain * len(sample.audio[0]) / sample.audio[1] for sample in samples]
"""


def plugin(folder, text, name="my_metrics.py"):
    (folder / name).write_text(text)
    return folder / name


def score(data, path, **options):
    return api.score(data / "meta.lst", data / "generated", language="en", plugins=[path], **options)


def rate_of(data, row):
    return len(row.text.split()) / soundfile.info(data / "generated" / f"{row.id}.wav").duration


def test_the_manuals_recipe_works_in_every_command(cli, data, tmp_path, key):
    keep_rows(data, "plain", "number", "narrowband")
    shutil.copytree(data / "generated", data / "other")
    soundfile.write(data / "other" / "plain.wav", *soundfile.read(data / "generated" / "number.wav"))
    path, out = plugin(tmp_path, RECIPE), tmp_path / "b"
    manifest = write_manifest(
        data,
        systems={"ours": "generated", "other": "other"},
        exclude=[{"id": "narrowband", "metric": "speaking_rate", "reason": "Narrow"}],
        claims=[{"system": "ours", "metric": "speaking_rate", "value": "9.9"}],
    )
    options = ["--plugin", path, "--metrics", "sim,speaking_rate", "--models", "small"]
    cli("check", manifest, *options)
    assert "Speaking rate words/s" in cli("run", manifest, *options, "--out", out).out

    bundle = api.load(out)
    expected = np.mean([rate_of(data, row) for row in bundle.rows[:2]])
    assert bundle.value("speaking_rate", "ours") == pytest.approx(expected)
    assert bundle.provenance.plugins["speaking_rate"].name == "my_metrics.py"
    assert "speaking_rate comes from the plug-in my_metrics.py" in bundle.results.departures
    assert not [name for name, content in bundle.files.items() if str(tmp_path).encode() in content]

    cli("sign", out, "--key", key)
    for form in ("markdown", "latex", "csv", "rows-csv", "methods"):
        assert re.search("[Ss]peaking.rate", cli("export", out, "--format", form).out)
    assert "Speaking rate" in cli("compare", f"{out}:ours", f"{out}:other").out
    assert "differs" in cli("claims", out, code=1).out
    assert "Passed" in cli("audit", out, "--data", data, "--plugin", path).out


def test_a_plugin_is_imported_only_when_the_auditor_names_it(cli, data, tmp_path):
    keep_rows(data, "plain")
    path = plugin(data, f"{HEAD}(HERE / 'imported').touch()\n{RECIPE}")
    bundle = score(data, path, out=tmp_path / "b", metrics="speaking_rate")
    (data / "imported").unlink()
    assert finish("verify", tmp_path / "b", cwd=data).returncode == 0
    audited = finish("audit", tmp_path / "b", "--data", data, cwd=data)
    assert (audited.returncode, "needs the author's plug-in my_metrics.py" in audited.stdout) == (3, True)
    assert not (data / "imported").exists()

    false = forged(bundle, tmp_path / "false", [with_score(bundle.rows[0], "speaking_rate", 3.0)])
    assert api.audit(false, data, plugins=[path]).outcome == "failed"
    scales = {"speaking_rate": bundle.provenance.scales["speaking_rate"].model_copy(update={"better": "lower"})}
    assert api.audit(forged(bundle, tmp_path / "turned", scales=scales), data, plugins=[path]).outcome == "failed"
    (tmp_path / "renamed.py").write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert api.audit(tmp_path / "b", data, plugins=[tmp_path / "renamed.py"]).outcome == "passed"
    edited = api.audit(
        tmp_path / "b", data, plugins=[plugin(tmp_path, RECIPE.replace("len(sample.text", "2 * len(sample.text"))]
    )
    assert (edited.outcome, "is not the author's" in edited.unchecked[0]) == ("inconclusive", True)


def test_a_false_builtin_score_still_fails_where_the_plugin_is_lacking(data, tmp_path):
    keep_rows(data, "plain")
    bundle = score(data, plugin(tmp_path, RECIPE), metrics="sim,speaking_rate", models="small")
    false = forged(bundle, tmp_path / "b", [with_score(bundle.rows[0], "sim", 0.99)])
    assert api.audit(false, data).outcome == "failed"


def test_only_the_same_code_compares(data, tmp_path):
    same, again, other = (
        score(data, plugin(tmp_path, text, name), metrics="speaking_rate")
        for name, text in (("a.py", RECIPE), ("b.py", RECIPE), ("c.py", f"{RECIPE}\n# Edited.\n"))
    )
    assert same.results.fingerprint == again.results.fingerprint != other.results.fingerprint
    assert api.compare(same, again).cells[0].verdict == "no difference shown"
    assert api.compare(same, other).cells[0].verdict == "no verdict: other models or settings"


FAULTY = """
@metric(batch_size=8)
def faulty(samples):
    print("noise on stdout")
    for sample in samples:
        if "keys" in sample.text:
            open(HERE / "secret folder" / "weights.bin")
    odd = {"harbour": float("nan"), "twenty": None}
    return [next((odd[word] for word in odd if word in sample.text), 1.0) for sample in samples]
"""


def test_an_error_excludes_its_own_row_with_the_cause_and_no_path(cli, data, tmp_path):
    (data / "meta.lst").write_text("plain|The harbour.\nnumber|Just twenty.\nnarrowband|The keys.\nquotes|Fine.\n")
    path = plugin(tmp_path, HEAD + FAULTY)
    arguments = [data / "meta.lst", data / "generated", "--language", "en", "--plugin", path, "--metrics", "faulty"]
    assert json.loads(cli("score", *arguments, "--out", tmp_path / "b", "--json", code=3).out)["status"] == "incomplete"
    not_finite, not_a_number, raised, fine = api.load(tmp_path / "b").rows
    assert (not_finite.excluded["faulty"].reason, fine.scores) == ("non-finite-score", {"faulty": 1.0})
    assert not_a_number.excluded["faulty"].reason == "plugin-error: TypeError: it returned None, which is not a number"
    assert raised.excluded["faulty"].reason.startswith("plugin-error: FileNotFoundError: ")
    assert str(tmp_path) not in raised.excluded["faulty"].reason
    assert api.audit(tmp_path / "b", data, plugins=[shutil.copy(path, data)]).outcome == "passed"


@pytest.mark.parametrize(
    ("declared", "is_cached"), [('version="1", depends_on=["gain.txt"]', True), ('version="1"', False), ("", False)]
)
def test_a_model_loads_once_and_scores_are_cached_only_if_the_plugin_says_what_they_rest_on(
    data, tmp_path, fresh_home, declared, is_cached
):
    path = plugin(tmp_path, HEAD + COUNTED.replace("DECLARED", declared))
    (tmp_path / "gain.txt").write_text("1")
    first = score(data, path, metrics="length", device="cpu")
    assert (tmp_path / "calls.txt").read_text().split("\n") == ["load cpu", "batch 4", "batch 4", "batch 2", ""]
    assert score(data, path, metrics="length", device="cpu").provenance.runs[0].rows_from_cache == 10 * is_cached
    (tmp_path / "gain.txt").write_text("2")
    assert score(data, path, metrics="length", device="cpu").value("length") == pytest.approx(2 * first.value("length"))


def test_the_cache_tells_texts_and_prompts_apart(data, tmp_path, fresh_home):
    text = '@metric(version="1", depends_on=[])\ndef sizes(s):\n    return len(s.text) + len(s.prompt[0]) / 1e6\n'
    path, values = plugin(tmp_path, HEAD + text), set()
    for line in ("plain|A\tb|prompts/lj.wav", "plain|A\tbc|prompts/lj.wav", "plain|A\tb|prompts/john.wav"):
        (data / "meta.lst").write_text(line)
        values.add(score(data, path, metrics="sizes").value("sizes"))
    assert len(values) == 3


def test_shards_and_several_devices_give_the_rows_of_one_process(data, tmp_path):
    path = plugin(tmp_path, BATCHED)
    (tmp_path / "weighting.txt").write_text("0.5")
    whole = score(data, path, metrics="peak_level", cache=False)
    assert score(data, path, metrics="peak_level", cache=False, device="cpu,cpu").rows == whole.rows
    shards = [tmp_path / "1", tmp_path / "2"]
    for out in shards:
        score(data, path, metrics="peak_level", shard=f"{out.name}/2", out=out)
    assert api.merge(shards).rows == whole.rows
    (tmp_path / "weighting.txt").write_text("0.7")
    score(data, path, metrics="peak_level", shard="2/2", out=shards[1], force=True)
    with pytest.raises(api.BadInput, match="different plug-ins"):
        api.merge(shards)


def test_an_installed_metric_is_imported_only_when_it_is_named(data, tmp_path):
    (site := tmp_path / "site" / "rates").mkdir(parents=True)
    (site / "__init__.py").write_text(f"{HEAD}(HERE / 'imported').touch()\n")
    (site / "speed.py").write_text(RECIPE)
    (info := site.with_name("rates-1.0.dist-info")).mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: rates\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[speech_harness.metrics]\nspeaking_rate = rates.speed:speaking_rate\n")
    keep_rows(data, "plain")
    options = {"env": {"PYTHONPATH": f"{site.parent}:{ROOT}"}}
    start = ["score", data / "meta.lst", data / "generated", "--language", "en", "--force", "--out", tmp_path / "b"]
    assert "speaking_rate" in finish(*start, "--metrics", "speaking", **options).stderr
    assert not (site / "imported").exists()
    assert finish(*start, "--metrics", "speaking_rate", **options).returncode == 0
    assert api.load(tmp_path / "b").provenance.plugins["speaking_rate"].name == "rates"
    assert finish("audit", tmp_path / "b", "--data", data, **options).returncode == 3
    assert finish("audit", tmp_path / "b", "--data", data, "--plugin", "speaking_rate", **options).returncode == 0


def test_an_evaluator_takes_the_decorated_function_itself():
    @api.metric(label="Mean", better="lower")
    def mean_level(sample):
        return np.abs(sample.audio[0]).mean()

    sample = api.Sample((np.full(16_000, 0.25), 16_000), "Text", "en")
    with api.Evaluator(metrics=["mean_level"], plugins=[mean_level]) as evaluator:
        assert evaluator.score_arrays([sample]).value("mean_level") == mean_level(sample) == 0.25


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("@metric()\ndef wer(sample): return 0", "has the name of a built-in metric"),
        ('@metric(label="S.I.M.")\ndef mine(sample): return 1', "has the name of a built-in metric"),
        ("@metric\ndef mine(sample): return 1", "with brackets"),
        ('@metric(better="up")\ndef mine(sample): return 1', "better: Input should be"),
        ("def mine(sample): return 1", "defines no metric"),
        ("import no_such_package", r"ModuleNotFoundError.*my_metrics.py, line 4"),
        ("def broken(:", "SyntaxError"),
        ('@metric(depends_on=["gone.bin"])\ndef mine(sample): return 1', "gone.bin, which is not there"),
        ("@metric(load=lambda device: 1 / 0)\ndef mine(sample, model): return 1", "could not load its model"),
    ],
)
def test_a_faulty_plugin_is_refused_with_the_cause(data, tmp_path, text, message):
    with pytest.raises(api.BadInput, match=message):
        score(data, plugin(tmp_path, HEAD + text), metrics="mine")


def test_a_forged_plugin_cannot_pass_for_a_builtin_metric(data, tmp_path):
    bundle = score(data, plugin(tmp_path, RECIPE), metrics="speaking_rate")
    scales = {"speaking_rate": bundle.provenance.scales["speaking_rate"].model_copy(update={"label": "WER"})}
    assert not api.verify(forged(bundle, tmp_path / "b", scales=scales)).passed


def test_the_container_says_why_it_takes_no_plugin(cli, data, tmp_path):
    options = ["--plugin", plugin(tmp_path, RECIPE), "--container"]
    assert "the image holds only" in cli("run", data / "paper.yaml", *options, "--out", tmp_path / "b", code=2).err


@pytest.mark.parametrize(
    "message",
    [
        "No such file: '/srv/Secret Project/next model/w.pt'",
        "cannot open /srv/Secret Project/next model/w.pt today",
        'cannot open "C:\\Secret Project\\a very long name of many words next model\\w.pt"',
    ],
)
def test_a_path_with_spaces_is_hidden_whole(message):
    public = public_text(message)
    assert "<folder>/w.pt" in public
    assert "Project" not in public
    assert "model" not in public
