import json
import shutil
import statistics

import pytest
import soundfile

from harness import api
from harness.models.networks.ge2e import Ge2e
from tests.conftest import write_manifest
from tests.support.bundles import assert_same_rows
from tests.support.paths import SAMPLE

SETS = {"easy": ("plain", "number"), "hard": ("hyphen", "curly")}
OPTIONS = {"models": "small", "metrics": ["sim"]}


@pytest.fixture
def paper(tmp_path):
    """Both sets have the IDs a and b. The takes lie outside the data folder."""
    data = tmp_path / "data"
    shutil.copytree(SAMPLE / "prompts", data / "prompts")
    for name, clips in SETS.items():
        (data / name).mkdir()
        lines = []
        for row, clip in zip("ab", clips, strict=True):
            shutil.copy(SAMPLE / "generated" / f"{clip}.wav", data / name / f"real-{row}.wav")
            lines.append(f"{row}|x|prompts/lj.wav|Text {clip}|real-{row}.wav\n")
            samples, rate = soundfile.read(data / name / f"real-{row}.wav")
            for seed in (1, 2, 10):
                (folder := tmp_path / "runs" / name / f"seed{seed}").mkdir(parents=True, exist_ok=True)
                soundfile.write(folder / f"{row}.wav", samples[rate * seed // 10 + 6000 :], rate)
            (data / "other" / name).mkdir(parents=True, exist_ok=True)
            soundfile.write(data / "other" / name / f"{row}_0.wav", samples[:rate], rate)
        (data / name / "meta.lst").write_text("".join(lines))
    sets = {name: {"utterances": f"{name}/meta.lst", "language": "en"} for name in SETS}
    return write_manifest(data, utterances=None, language=None, sets=sets, systems={"other": "other/{set}/{id}_0.wav"})


def systems(paper):
    return [f"ours={paper.parents[1]}/runs/{{set}}/seed*", "other=other/{set}/{id}_0.wav", "truth=@reference"]


def test_one_run_gives_each_sets_own_fingerprint_and_the_mean_of_single_takes(paper, monkeypatch):
    loads, load = [], Ge2e.load
    monkeypatch.setattr(Ge2e, "load", lambda self, files: loads.append(load(self, files)))
    bundle = api.run(paper, systems=systems(paper), cache=False, **OPTIONS)
    assert (len(bundle.rows), len(loads)) == (2 * 2 * 5, 1)
    for name in SETS:
        folders = (paper.parents[1] / "runs" / name / f"seed{seed}" for seed in (1, 2, 10))
        lists = paper.parent / name / "meta.lst"
        alone = [api.score(lists, each, language="en", data=paper.parent, **OPTIONS) for each in folders]
        totals = [each.value("sim") for each in alone]
        cell = next(cell for cell in bundle.results.cells if (cell.set, cell.system) == (name, "ours"))
        expected = (statistics.fmean(totals), statistics.stdev(totals), *totals)
        assert (cell.value, cell.deviation, *cell.takes) == pytest.approx(expected, abs=1e-5)
        assert bundle.results.standing_of(name).fingerprint == alone[0].results.fingerprint
    assert {row.inputs["audio"].path for row in bundle.rows if row.id == "a" and row.set == "easy"} == {
        *(f"ours/easy/take-{take}/a.wav" for take in (1, 2, 3)),
        *("other/easy/a.wav", "easy/real-a.wav"),
    }
    assert not bundle.results.flags.keys() & {"same-as-reference", "identical-takes"}


def test_it_is_signed_verified_audited_and_exported_as_one_zip(cli, paper, key, tmp_path):
    options = [word for system in systems(paper) for word in ("--system", system)]
    printed = cli("run", paper, *options, "--models", "small", "--metrics", "sim", "--out", tmp_path / "b").out
    assert printed.splitlines()[0].split() == ["System", "Set", "SIM", "Scored"]
    zipped = api.export(tmp_path / "b", "zip")
    cli("sign", zipped, "--key", key)
    cli("verify", zipped, "--key", key.with_suffix(".pub"))
    for words in (["--data", paper.parent, *options[:2]], ["--data", tmp_path]):
        cli("audit", zipped, *words, "--all")
    lists = [word for name in SETS for word in ("--list", f"{name}={paper.parent / name / 'meta.lst'}")]
    assert cli("audit", zipped, "--data", tmp_path, *lists, "--sample", 1).out.count("named by the auditor") == 2
    cli("export", zipped, "--format", "html", "--data", paper.parent, *options[:2])
    (tmp_path / "runs" / "hard" / "seed10" / "b.wav").write_bytes(b"changed")
    assert "ours/hard/take-3/b.wav" in cli("audit", zipped, "--data", tmp_path, code=1).out


def test_an_exclusion_applies_to_every_take_of_its_set_and_identical_takes_are_flagged(paper, tmp_path):
    shutil.copytree(tmp_path / "runs", paper.parent / "runs")
    shutil.copy(paper.parent / "runs/easy/seed1/b.wav", paper.parent / "runs/easy/seed2/b.wav")
    paper.write_text(
        paper.read_text().replace("other/{set}/{id}_0.wav", '["runs/{set}/seed1", "runs/{set}/seed2"]')
        + "exclude: [{set: hard, id: a, reason: Lost}]\n"
    )
    api.pin(paper)
    rows = api.run(paper, **OPTIONS).rows
    assert [row.name for row in rows if row.excluded] == ["other/hard/a", "other/hard/take-2/a"]
    assert [row.name for row in rows if "identical-takes" in row.flags] == ["other/easy/b", "other/easy/take-2/b"]


def test_shards_of_sets_and_takes_merge(paper, tmp_path):
    for number in (1, 2):
        api.run(paper, tmp_path / f"part-{number}", systems=systems(paper), shard=f"{number}/2", **OPTIONS)
    merged = api.merge([tmp_path / "part-1", tmp_path / "part-2"])
    whole = api.run(paper, systems=systems(paper), **OPTIONS)
    assert_same_rows(merged.rows, whole.rows)
    assert (merged.results.fingerprint, api.verify(merged).passed) == (whole.results.fingerprint, True)


def test_slips_are_named_before_any_work(cli, paper, tmp_path, empty_store, monkeypatch):
    def error(*words, code=2):
        return cli("check", paper, *words, code=code).err

    assert "would serve two sets" in error("--system", f"ours={tmp_path}/runs/easy/seed1")
    assert "have no folder" in error("--system", f"ours={tmp_path}/runs/{{set}}/step*", code=4)
    monkeypatch.chdir(tmp_path)
    assert api.check(paper, systems="ours=runs/{set}/seed*").takes
    (paper.parent / "runs").mkdir()
    assert f"you may mean {tmp_path}/runs/{{set}}/seed*" in error("--system", "ours=runs/{set}/seed*", code=4)
    (tmp_path / "runs" / "easy").rename(tmp_path / "runs" / "only-easy")
    assert "add: --sets easy" in error("--system", f"ours={tmp_path}/runs/only-{{set}}/seed*", code=4)
    assert "names none" in error("--system", "ours=@source")
    assert "no set medium" in error("--sets", "easy,medium")
    assert json.loads(cli("check", paper, "--sets", "easy", "--json").out)["rows"] == 2
