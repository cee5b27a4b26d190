"""`audit --regenerate`: bundles made by `generate` and `run`, audited with none of the author's audio."""

import json
import random
import shlex
import shutil
from collections import Counter
from types import SimpleNamespace

import pytest

from harness import api
from harness.audit.fresh_sample import draw_rows, paired_totals
from harness.audit.fresh_settings import setting_differences
from harness.bundle.regeneration_record import DescribedSystem
from harness.generating.probes import PROBE_ID
from harness.privacy import public_command
from harness.publishing.folders import sealed, write_folder
from tests.conftest import write_manifest
from tests.support import piper_speech, recordings
from tests.support.bundles import made_up, row
from tests.support.paths import SAMPLE
from tests.test_docs import assert_parses, blocks

ROWS = 30
SYSTEM = f"{recordings.__file__}:speak"


@pytest.fixture(scope="module")
def made(tmp_path_factory, home):
    """One bundle with an honest system, one whose audio was picked, and the picked audio with no record."""
    work = tmp_path_factory.mktemp("regenerate")
    shutil.copytree(SAMPLE / "prompts", work / "data" / "prompts")
    lines = [f"u{number}|Copper roofs.|prompts/lj.wav|{recordings.TEXT}\n" for number in range(ROWS)]
    (work / "data" / "meta.lst").write_text("".join(lines))
    manifest = write_manifest(work / "data")
    api.generate(manifest, work / "runs" / "honest", python=recordings.speak)
    api.generate(manifest, work / "runs" / "picked", python=recordings.best_of_many, options="nfe=32")
    shutil.copytree(work / "runs" / "picked" / "take-1", work / "runs" / "unrecorded")
    systems = [f"{name}={work / 'runs' / name}" for name in ("honest", "picked", "unrecorded")]
    bundle = api.run(manifest, work / "bundle", systems=systems, models="small", metrics="wer")
    shutil.rmtree(work / "runs")
    return SimpleNamespace(path=work / "bundle", bundle=bundle, data=work / "data")


@pytest.fixture
def audit(cli, made):
    def run(name, *words, data=made.data, code=0):
        return cli("audit", made.path, "--data", data, "--regenerate", name, "--seed", 1, *words, code=code)

    return run


def test_an_honest_bundle_passes_on_fresh_seeds_and_the_auditors_own_files(made, tmp_path):
    requests = []
    own = shutil.copytree(made.data, tmp_path / "own")

    def speak(request):
        requests.append(request)
        return recordings.speak(request)

    record = api.audit(made.path, own, regenerate="honest", python=speak, seed=1)
    (test,) = record.regeneration.tests
    assert (record.outcome, test.rows, test.finding) == ("passed", ROWS, "no gap shown")
    assert test.recorded == pytest.approx(made.bundle.value("wer", system="honest", language="en"))
    assert test.rows_that_differ > 5
    assert (record.regeneration.sets[0].replayed, record.regeneration.sets[0].identical) == (10, 10)
    recorded_seeds = {each.seed for each in made.bundle.generation_of("honest", None).rows}
    of_rows = [request for request in requests if request.id != PROBE_ID]
    assert Counter(request.seed in recorded_seeds for request in of_rows) == {False: ROWS, True: 10}
    assert {request.prompt for request in of_rows} == {str(own / "prompts" / "lj.wav")}


def test_picked_audio_fails_and_the_record_says_so(audit, cli, tmp_path):
    printed = audit("picked", "--python", SYSTEM, "--option", "nfe=32", "--out", tmp_path / "a", code=1).out
    assert "FAILED: the bundle's scores for picked are better than the system that you supplied gives." in printed
    assert "generated again by the auditor's own system" in " ".join(cli("verify", tmp_path / "a", code=1).out.split())
    written = (tmp_path / "a" / "audit.json").read_text()
    assert str(SAMPLE.parent) not in written
    record = json.loads(written)
    record["outcome"] = "passed"
    record["regeneration"]["tests"][0]["finding"] = "no gap shown"
    write_folder(sealed({"audit.json": json.dumps(record).encode()}), tmp_path / "b", False, api.Progress())
    assert "does not follow from its findings" in cli("verify", tmp_path / "b", code=1).out


def test_replayed_seeds_that_match_do_not_pass_an_audit(made):
    winning = {each.seed for each in made.bundle.generation_of("picked", None).rows}

    def speak(request):
        return recordings.best_of_many(request) if request.seed in winning else recordings.speak(request)

    record = api.audit(made.path, made.data, regenerate="picked", python=speak, options="nfe=32", seed=1)
    assert (record.regeneration.sets[0].identical, record.outcome) == (10, "failed")


def test_a_gap_under_other_options_is_inconclusive_and_the_recorded_ones_are_not_sent(made):
    sent = []
    record = api.audit(
        made.path,
        made.data,
        regenerate="picked",
        python=lambda request: sent.append(request.options) or recordings.speak(request),
        seed=1,
    )
    assert (record.outcome, any(sent)) == ("inconclusive", False)
    assert record.regeneration.sets[0].unlike_the_record == ["the bundle records nfe=32, and you gave no nfe"]


def test_a_gap_without_a_record_is_inconclusive_unless_it_is_within_the_margin(audit):
    printed = audit("unrecorded", "--python", SYSTEM, code=3).out
    assert printed.startswith("Inconclusive")
    assert "but the bundle has no generation record" in " ".join(printed.split())
    assert len(printed.splitlines()) <= 15
    assert max(map(len, printed.splitlines())) <= 100
    assert "Passed" in audit("unrecorded", "--python", SYSTEM, "--margin", "wer=200").out


def test_too_few_rows_or_a_row_that_the_system_fails_is_no_pass(made):
    few = api.audit(made.path, made.data, regenerate="picked", python=recordings.speak, sample=6, seed=1)
    assert (few.outcome, few.regeneration.tests[0].finding) == ("inconclusive", "too few rows")

    def speak(request):
        return None if request.id == "u7" else recordings.speak(request)

    record = api.audit(made.path, made.data, regenerate="honest", python=speak, seed=1)
    assert (record.outcome, [finding.id for finding in record.inconclusive]) == ("inconclusive", ["u7"])


def test_another_list_fails_before_anything_is_generated(audit, made, tmp_path):
    own = shutil.copytree(made.data, tmp_path / "own")
    (own / "mine.lst").write_text((own / "meta.lst").read_text().replace("keys", "quays", 1))
    printed = audit("honest", "--command", "false {out}", "--list", own / "mine.lst", data=own, code=1).out
    assert "honest/u0: its text or language is not that of your list" in printed


def test_mistakes_are_named(audit, cli, made):
    assert "exactly one of" in audit("honest", code=2).err
    assert "honest, picked" in audit("mine", "--python", SYSTEM, code=2).err
    assert "--container" in audit("honest", "--python", SYSTEM, "--container", code=2).err
    assert "must be one of these: wer" in audit("honest", "--python", SYSTEM, "--margin", "sim=1", code=2).err
    assert "go with --regenerate" in cli("audit", made.path, "--python", SYSTEM, code=2).err


def test_pipers_recorded_seeds_replay_exactly_and_another_prompt_is_noticed(data, tmp_path):
    (data / "meta.lst").write_text(f"u1|Copper roofs.|prompts/lj.wav|{recordings.TEXT}\n")
    system = {"python": f"{piper_speech.__file__}:speak_seeded"}
    api.generate(data / "paper.yaml", tmp_path / "runs", probe=False, **system)
    api.run(data / "paper.yaml", tmp_path / "b", systems=f"ours={tmp_path / 'runs'}", models="small")
    record = api.audit(tmp_path / "b", data, regenerate="ours", **system)
    assert record.regeneration.sets[0].identical == 1
    assert [(test.metric, test.finding) for test in record.regeneration.tests][-1] == ("sim", "too few rows")
    assert record.outcome == "inconclusive"
    shutil.copy(data / "prompts" / "john.wav", data / "prompts" / "lj.wav")
    other = api.audit(tmp_path / "b", data, regenerate="ours", **system)
    assert (other.outcome, other.regeneration) == ("failed", None)
    assert "prompts/lj.wav" in other.input_faults[0]


def test_a_shard_with_sets_takes_and_further_columns_can_be_regenerated(data, tmp_path):
    fields = {"text": recordings.TEXT, "prompt": "prompts/lj.wav", "reference": "prompts/john.wav", "speaker": "x"}
    (data / "l.jsonl").write_text("".join(json.dumps({"id": f"u{number}"} | fields) + "\n" for number in range(4)))
    sets = {name: {"utterances": "l.jsonl", "language": "en"} for name in "ab"}
    manifest = write_manifest(data, utterances=None, language=None, sets=sets, systems={"ours": "runs"})
    api.generate(manifest, data / "runs", python=recordings.best_of_many, takes=2)
    api.run(manifest, tmp_path / "b", models="small", metrics="sim", shard="1/2")
    record = api.audit(tmp_path / "b", data, regenerate="ours", python=recordings.best_of_many)
    assert (record.outcome, record.rescored) == ("passed", 8)
    assert [(test.set, test.rows) for test in record.regeneration.tests] == [("a", 2), ("b", 2)]


def test_languages_are_drawn_alike_and_each_total_is_the_tables(tmp_path):
    def rows_with(transcript):
        english = [row(number, "a b", transcript if number % 3 else "a b") for number in range(90)]
        return english + [row(number, "a b", transcript, language="de") for number in range(90, 115)]

    bundle = made_up(rows_with("a c"), tmp_path / "a", protocol="lemas")
    fresh = {each.key: each for each in made_up(rows_with("d c"), tmp_path / "b", protocol="lemas").rows}
    scales = {"wer": bundle.provenance.scales["wer"]}
    few = draw_rows(bundle.rows, 30, random.Random(0))
    assert Counter(each.language for each in few) == {"en": 15, "de": 15}
    assert [total.language for total in paired_totals(few, fresh, scales, {})] == ["average"]
    totals = paired_totals(draw_rows(bundle.rows, None, random.Random(0)), fresh, scales, {})
    assert {total.language: total.recorded.sum() for total in totals} == pytest.approx(
        {cell.language: cell.value for cell in bundle.results.cells if cell.metric == "wer"}
    )
    assert totals[-1].regenerated.sum() == pytest.approx((2 / 3 + 1) / 2)


@pytest.mark.parametrize("name", ["auditors", "listening"])
def test_the_commands_that_no_test_can_follow_parse(name):
    shown = "".join(blocks(f"docs/{name}.md", "console")).replace("\\\n", "").splitlines()
    commands = [line for line in shown if line.startswith("speech-harness ")]
    assert commands
    for command in commands:
        assert_parses(command)


def test_every_id_is_drawn_before_any_is_drawn_in_a_second_take():
    rows = [row(number).model_copy(update={"take": take}) for take in (1, 2, 3) for number in range(20)]
    drawn = draw_rows(rows, 25, random.Random(0))
    assert sorted(Counter(each.id for each in drawn).values()) == [1] * 15 + [2] * 5
    assert {each.take for each in drawn[:20]} == {1, 2, 3}


@pytest.mark.parametrize(
    ("supplied", "differs"),
    [
        ("/opt/env/bin/python3 -u my_tts.py --out {out} --ckpt b/last.pt --nfe=32 --sway -1 {text}", False),
        ("tts --sway -1 --nfe 32 -o {out}", False),
        ("tts --sway -1 --nfe 16 -o {out}", True),
        ("tts --nfe 32 -o {out}", True),
        ("tts --sway -1 --nfe 32 --ref-text {prompt_text} -o {out}", True),
        ("tts --sway -1 --nfe 32 --fast -o {out}", True),
    ],
)
def test_a_commands_flags_are_settings_and_its_paths_are_not(supplied, differs):
    def described(command):
        label = public_command(shlex.split(command))
        return DescribedSystem(driver="command", system=label, options={}, streamed=False)

    recorded = described("python -m tts.infer --nfe 32 --sway -1 --ckpt /srv/a/last.pt --text {text} --out {out}")
    assert bool(setting_differences(recorded, described(supplied))) == differs
