"""Which file each row gets, in a run and in an audit."""

import json
import re
import shutil

import pyarrow.parquet
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import api
from harness.bundle.manifest import MOST_MANIFEST_BYTES
from harness.evaluation.preflight import preflight
from harness.evaluation.request import Selection
from harness.inputs.manifests import manifest_text
from harness.locating.evaluation import open_evaluation
from harness.progress import QUIET
from tests.conftest import write_manifest
from tests.support.bundles import failed_checks, resealed, with_rows
from tests.support.paths import SAMPLE

SPEECH, RATE = soundfile.read(SAMPLE / "generated" / "plain.wav")
SIM = {"models": "small", "metrics": ["sim"]}
SIM_OPTIONS = ["--models", "small", "--metrics", "sim"]


class Work:
    """A data folder with a list and a manifest that names no systems. No two of its clips are alike."""

    def __init__(self, folder):
        self.folder = folder
        self.clips = 0
        folder.mkdir(exist_ok=True)
        shutil.copy(SAMPLE / "prompts" / "lj.wav", folder / "lj.wav")
        self.manifest = write_manifest(folder, systems=None)

    def list(self, ids, name="meta.lst"):
        (self.folder / name).write_text("".join(f"{each}|x|lj.wav|Text {each}.\n" for each in ids), "utf-8")

    def two_sets(self, **fields):
        self.list("ab", "en.lst")
        self.list("cd", "hard.lst")
        sets = {name: {"utterances": f"{name}.lst", "language": "en"} for name in ("en", "hard")}
        write_manifest(self.folder, **{"utterances": None, "language": None, "systems": None, "sets": sets} | fields)

    def write(self, *paths):
        for path in paths:
            self.clips += 1
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(self.folder / path, SPEECH[self.clips * 40 :][:RATE], RATE)

    def takes(self, folders, ids):
        self.write(*(f"{folder}/{each}.wav" for folder in folders for each in ids))

    def located(self, *patterns):
        evaluation = open_evaluation(self.manifest, systems=[f"ours={pattern}" for pattern in patterns])
        rows = preflight(evaluation, Selection(models="small"), QUIET).located
        return [
            (row.take, row.utterance.id, row.files["audio"].location.relative_to(self.folder).as_posix())
            for row in rows
        ]

    def run(self, *patterns, out=None, **options):
        return api.run(self.manifest, out, systems=[f"ours={pattern}" for pattern in patterns], **SIM, **options)


@pytest.fixture
def work(tmp_path):
    return Work(tmp_path / "data")


PATTERNS = ["out/{id}_*.wav", "out/*_{id}.wav", "s*/{id}_0.wav", "s*/{id}.wav", "out/{id}/*.wav", "{id}/{id}-t*.wav"]
IDS = ["0", "1", "2", "10", "0_1", "1_1", "s", "s1", "a/1", "wav", "[1]", "a?", "é", "out"]


@settings(max_examples=60)
@given(st.sampled_from(PATTERNS), st.lists(st.sampled_from(IDS), min_size=1, max_size=5, unique=True))
def test_each_row_gets_the_file_that_the_pattern_spells_whatever_its_id(tmp_path_factory, pattern, ids):
    work = Work(tmp_path_factory.mktemp("ids"))
    work.list(ids)
    expected = []
    for take, seed in enumerate(["0", "1", "10"], 1):
        for each in ids:
            path = pattern.replace("*", seed).replace("{id}", each)
            (work.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (work.folder / path).touch()
            expected.append((take, each, path))
    assert work.located(pattern) == expected


@pytest.mark.parametrize("pattern", ["runs/seed*/wavs", "runs/seed*/wavs/{id}.wav", "runs/*/w*/{id}"])
@pytest.mark.parametrize("left", ["the last rows", "an empty folder", "no folder"])
def test_a_take_that_failed_does_not_vanish(cli, work, pattern, left):
    ids = [f"u{number}" for number in range(22)]
    work.list(ids)
    work.takes(["runs/seed0/wavs"], ids)
    work.takes(["runs/seed1/wavs"], ids[20:] if left == "the last rows" else [])
    (work.folder / "runs/seed1" / ("" if left == "no folder" else "wavs")).mkdir(parents=True, exist_ok=True)
    (work.folder / "runs/logs").mkdir()
    (work.folder / "runs/seed2").write_text("a log")
    found = json.loads(cli("check", work.manifest, "--system", f"ours={pattern}", "--json", code=3).out)
    assert len(found["problems"]) == (20 if left == "the last rows" else 22)
    assert found["takes"][0].startswith("ours has 2 takes: seed0")


def test_only_a_star_is_a_wildcard(cli, work):
    work.list("a")
    work.takes(["exp[2]/seed0", "exp2/seed0", "exp2/seed1", "what?/seed0", "whats/seed0"], "a")
    assert work.located("exp[2]/seed*") == [(1, "a", "exp[2]/seed0/a.wav")]
    assert work.located("what?/seed*") == [(1, "a", "what?/seed0/a.wav")]
    assert "only * is a wildcard" in cli("check", work.manifest, "--system", "ours=exp2/seed[01]", code=4).err
    assert "write {id} where" in cli("check", work.manifest, "--system", "ours=exp2/seed0/*.wav", code=4).err


def test_a_star_in_the_name_of_the_data_folder_is_no_wildcard(tmp_path, monkeypatch):
    for name in ("exp*", "exp1"):
        work = Work(tmp_path / name)
        work.list("a")
        work.takes(["seed0"], "a")
    monkeypatch.chdir(tmp_path / "exp*")
    assert len(api.score("meta.lst", "seed*", language="en", **SIM).rows) == 1


@pytest.mark.parametrize(
    ("pattern", "folders"),
    [
        ("seed*", ["seed0", "seed0.bak"]),
        ("seed*", ["seed0_euler_nfe4", "seed0_euler_nfe32"]),
        ("seed*", ["seed0_nfe4", "seed1_nfe32"]),
        ("seed*", ["seed", "seed1"]),
        ("step*/seed*", ["step1/seed0", "step2/seed1"]),
    ],
)
def test_matches_that_differ_in_more_than_a_number_are_shown_and_can_be_named_one_by_one(cli, work, pattern, folders):
    work.list("a")
    work.takes(folders, "a")
    error = cli("check", work.manifest, "--system", f"ours={pattern}", code=2).err
    assert all(f"{work.folder / folder}\n" in error for folder in folders)
    assert "repeat --system ours=" in error
    printed = cli("check", work.manifest, *(f"--system=ours={folder}" for folder in folders)).out
    assert f"ours has 2 takes: {', '.join(folder.split('/')[-1] for folder in folders)}" in printed


def test_takes_may_share_any_text_around_their_number(work):
    work.list("a")
    work.takes(["seed10_nfe32", "seed2_nfe32", ".seed3_nfe32"], "a")
    assert work.located("*") == [(1, "a", "seed2_nfe32/a.wav"), (2, "a", "seed10_nfe32/a.wav")]


def test_a_number_that_changes_from_row_to_row_makes_no_takes(work):
    work.list("abc")
    work.write("out/a_1701.wav", "out/b_1702.wav", "out/c_1703.wav")
    with pytest.raises(api.BadInput, match="no row has all of these takes"):
        work.located("out/{id}_*.wav")


def test_one_file_never_serves_two_rows(work):
    work.list(["a", "a_1"])
    work.write("out/a.wav", "out/a_1.wav", "out/a_1_1.wav")
    with pytest.raises(api.BadInput, match="would serve two rows"):
        work.located("out", "out/{id}_1.wav")


def test_a_bad_file_is_named_where_it_lies_and_the_bundle_does_not_say_where(cli, work, tmp_path, monkeypatch):
    work.list("ab")
    work.takes(["../private/seed0", "../private/seed7"], "ab")
    (tmp_path / "private/seed7/b.wav").write_bytes(b"")
    monkeypatch.chdir(tmp_path)
    printed = cli("run", work.manifest, "--system=ours=../private/seed*", *SIM_OPTIONS, "--out", "b", code=3)
    assert " private/seed7/b.wav: empty-audio" in printed.out
    assert "take-2" not in printed.out
    assert "ours has 2 takes: seed0, seed7" in printed.err
    assert b"private" not in b"".join(api.load("b").files.values())


def test_sets_with_different_numbers_of_takes_are_described_one_by_one(work):
    work.two_sets()
    work.takes(["en/seed0", "en/seed1", "en/seed2"], "ab")
    work.takes(["hard/seed0"], "cd")
    bundle = work.run("{set}/seed*")
    for form in ("methods", "markdown"):
        assert "over 3 takes in en" in api.export(bundle, form)
        assert "1 take in hard" in api.export(bundle, form)


def test_a_system_names_a_folder_for_each_set(cli, work, tmp_path):
    work.two_sets(systems={"ours": {"en": ["one", "two"], "hard": "hardcase"}})
    work.takes(["one", "two"], "ab")
    work.takes(["hardcase"], "cd")
    expected = work.located()
    assert [path for _, _, path in expected] == [f"{a}/{b}.wav" for a in ("one", "two") for b in "ab"] + [
        "hardcase/c.wav",
        "hardcase/d.wav",
    ]
    assert work.located("en=one", "en=two", "hard=hardcase") == expected
    assert work.located("one", "hard=hardcase", "two") == expected
    work.run(out=tmp_path / "b")
    cli("audit", tmp_path / "b", "--data", work.folder, "--sample", 1)
    cli("check", work.manifest, "--sets", "en", "--system=ours=one", "--system=ours=hard=hardcase")
    assert "add: --sets en" in cli("check", work.manifest, "--system=ours=en=one", code=4).err
    work.two_sets(systems={"ours": {"en": "one", "hrad": "hardcase"}})
    assert "there is no set hrad" in cli("check", work.manifest, code=2).err


def test_a_manifest_needs_systems_only_if_the_command_gives_none(cli, work):
    work.list("a")
    assert "give --system NAME=FOLDER" in cli("check", work.manifest, code=2).err


def test_an_exclusion_of_a_set_that_is_left_out_is_no_fault_and_a_misspelt_one_still_is(cli, work):
    work.takes(["out"], "ab")
    options = ["--sets", "en", "--system", "ours=out"]
    work.two_sets(exclude=[{"id": "c", "reason": "Lost"}])
    cli("check", work.manifest, *options)
    (work.folder / "hard.lst").unlink()
    cli("check", work.manifest, *options)
    work.two_sets(exclude=[{"id": "z", "reason": "Lost"}])
    assert "there is no id z" in cli("check", work.manifest, *options, code=2).err


def test_when_every_prompt_is_missing_there_is_one_hint(cli, work, tmp_path):
    ids = [f"u{number}" for number in range(12)]
    (work.folder / "meta.lst").write_text("".join(f"{each}|x|prompts/{each}.wav|Text.\n" for each in ids))
    work.takes(["out"], ids)
    for words in (["check"], ["run", "--out", tmp_path / "b"]):
        printed = cli(*words, work.manifest, "--system=ours=out", *SIM_OPTIONS, code=3)
        assert printed.out.count("missing-prompt") == 1
        assert printed.err.count(f"(12 in all), such as {work.folder}/prompts/u0.wav") == 1
    assert len(api.load(tmp_path / "b").provenance.excluded_files) == 12


def test_no_manifest_gives_a_bundle_that_is_past_a_limit(cli, work):
    work.list("a")
    work.takes(["out"], "a")
    written = write_manifest(work.folder, systems={"o": "out"}).read_text()
    words = f"licences: [{{covers: a, licence: b, note: {'words ' * 1000}.}}]\n"
    work.manifest.write_text(written + words)
    assert len(work.run("out").manifest_text) < len(written + words) + 10
    with pytest.raises(api.BadInput, match="larger than the limit of 1 MiB"):
        manifest_text({"name": "\U0001f600" * (MOST_MANIFEST_BYTES // 4)})
    work.manifest.write_text(written.ljust(MOST_MANIFEST_BYTES, "#"))
    assert "larger than the limit of 1 MiB" in cli("pin", work.manifest, code=2).err
    write_manifest(work.folder, systems={"o": "out"}, exclude=[{"id": "a", "reason": "r" * 2001}])
    assert "limit of 2,000 characters" in cli("check", work.manifest, code=2).err


@pytest.fixture
def mended(work, tmp_path):
    """A bundle of data/ours, one of whose clips was made again after data/backup was copied from it."""
    ids = [f"u{number}" for number in range(12)]
    work.list(ids)
    work.takes(["ours"], ids)
    shutil.copytree(work.folder / "ours", work.folder / "backup")
    work.write("ours/u1.wav")
    api.score(work.folder / "meta.lst", work.folder / "ours", tmp_path / "b", language="en", **SIM)
    return tmp_path / "b"


def test_a_stale_backup_does_not_fail_an_honest_author(cli, work, mended):
    cli("audit", mended, "--data", work.folder, "--sample", 1)
    cli("export", mended, "--format", "html", "--data", work.folder)
    cli("audit", mended, "--data", work.folder, "--system", "system=backup", code=1)
    (work.folder / "ours/u1.wav").unlink()
    cli("audit", mended, "--data", work.folder, "--sample", 1, code=3)
    work.write("ours/u1.wav")
    cli("audit", mended, "--data", work.folder, code=1)


def test_files_that_were_renamed_moved_and_converted_are_found_by_their_hashes(cli, work, mended):
    shutil.rmtree(work.folder / "backup")
    for number, path in enumerate(sorted((work.folder / "ours").iterdir())):
        target = work.folder / f"part{number % 2}" / f"clip{number}.flac"
        target.parent.mkdir(exist_ok=True)
        if number % 3:
            soundfile.write(target, *soundfile.read(path))
            path.unlink()
        else:
            path.rename(target.with_suffix(".wav"))
    cli("audit", mended, "--data", work.folder, "--sample", 1)
    cli("export", mended, "--format", "html", "--data", work.folder)


def test_a_file_that_the_author_called_missing_is_looked_for_beside_the_others(cli, work, tmp_path):
    work.list("012")
    work.write(*(f"out/{each}_{take}.wav" for each in "012" for take in "01"))
    hidden = (work.folder / "out/1_1.wav").rename(tmp_path / "hidden")
    work.run("out/{id}_*.wav", out=tmp_path / "b")
    cli("audit", tmp_path / "b", "--data", work.folder, "--sample", 1)
    hidden.rename(work.folder / "out/1_1.wav")
    cli("audit", tmp_path / "b", "--data", work.folder, code=1)


def test_an_auditor_who_lacks_one_take_is_not_given_another_in_its_place(cli, work, tmp_path):
    work.list("ab")
    work.takes(["seed0", "seed1", "seed2"], "ab")
    work.run("seed*", out=tmp_path / "b")
    shutil.rmtree(work.folder / "seed1")
    assert (
        "(take 2) is not under"
        in cli("audit", tmp_path / "b", "--data", work.folder, "--system=ours=seed*", code=4).err
    )


def test_the_prompt_that_the_auditors_list_names_outranks_one_with_the_recorded_hash(cli, work, mended):
    (work.folder / "lj.wav").rename(work.folder / "backup/lj.wav")
    cli("audit", mended, "--data", work.folder, "--sample", 1)
    shutil.copy(SAMPLE / "prompts" / "john.wav", work.folder / "lj.wav")
    cli("audit", mended, "--data", work.folder, code=1)


def test_a_bundle_records_each_takes_name_and_no_path(work, key, tmp_path):
    work.list("a")
    work.takes(["../private/seed2_nfe32/wavs", "../private/seed10_nfe32/wavs", "../alice"], "a")
    work.write("../private/a_7.wav")
    systems = ["star=../private/seed*/wavs", "file=../private/{id}_*.wav", "lone=../alice"]
    systems += [f"named=../private/seed{seed}_nfe32/wavs" for seed in (10, 2)]
    bundle = api.run(work.manifest, systems=systems, **SIM)
    assert bundle.provenance.sets[0].take_labels == {
        "star": ["seed2_nfe32", "seed10_nfe32"],
        "file": ["{id}_7.wav"],
        "named": ["seed10_nfe32", "seed2_nfe32"],
    }
    assert not re.search(b"private|alice", b"".join(bundle.files.values()))
    assert "The takes of star are labelled seed2_nfe32, seed10_nfe32." in api.export(bundle, "methods")
    forged = resealed(bundle, tmp_path / "b", key, provenance=lambda p: p["sets"][0]["take_labels"]["star"].pop())
    assert failed_checks(forged) == ["rows"]


@pytest.fixture
def shards(work, cli, tmp_path):
    """Scores each shard from its own pattern, and merges them."""
    work.list("abcdef")
    work.takes([f"step{step}/seed{seed}" for step in (1, 2) for seed in (0, 1)], "abcdef")

    def merge(*patterns, code=0):
        folders = [tmp_path / f"part{number}" for number in range(len(patterns))]
        for number, (pattern, folder) in enumerate(zip(patterns, folders, strict=True), 1):
            if pattern:
                work.run(pattern, out=folder, shard=f"{number}/{len(patterns)}", force=True)
        return cli("merge", *folders, "--out", tmp_path / "whole", "--force", code=code).err

    return merge


def test_shards_of_two_checkpoints_are_not_merged(work, shards):
    assert "saw different audio of ours (take 1)" in shards("step1/seed*", "step2/seed*", code=2)
    assert "part1 and " in shards("step1/seed0", "step1/seed0", "step2/seed0", code=2)
    shards("step1/seed0", "step1/seed0")
    shutil.copytree(work.folder / "step2", work.folder / "step1", dirs_exist_ok=True)
    assert "saw different audio" in shards(None, "step1/seed0", code=2)


def test_honest_shards_merge_from_copies_after_a_mending_and_with_only_their_own_audio(work, shards, tmp_path):
    shutil.copytree(work.folder / "step1", work.folder / "copy")
    assert shards("step1/seed*", "copy/seed*") == ""
    work.takes(["copy/seed0"], "bdf")
    assert shards(None, "copy/seed*") == ""
    assert api.load(tmp_path / "whole").provenance.parts == ["take-labels/1"]
    work.takes(["node1/seed0"], "ace")
    work.takes(["node2/seed0", "node3/seed5"], "bdf")
    assert "nothing shows that all of it is from one checkpoint" in shards("node1/seed*", "node2/seed*")
    assert "is seed0 in" in shards(None, "node3/seed*", code=2)


def test_a_list_with_other_column_names_is_run_and_its_bundle_tells_an_audit_how_to_read_it(cli, work, tmp_path):
    (work.folder / "odd.csv").write_text("k,words,who\na,One.,lj.wav\nb,Two.,lj.wav\n")
    work.takes(["out"], "ab")
    columns = "id=k,text=words,prompt=who"
    words = ["score", work.folder / "odd.csv", work.folder / "out", "--language", "en", *SIM_OPTIONS]
    cli(*words, "--columns", columns, "--list-format", "table", "--out", tmp_path / "b")
    scored = api.load(tmp_path / "b")
    assert [row.text for row in scored.rows] == ["One.", "Two."]
    cli("audit", tmp_path / "b", "--data", work.folder, "--sample", 1)

    spec = {"utterances": "odd.csv", "language": "en"}
    mapping = {"id": "k", "text": "words", "prompt": "who"}
    write_manifest(work.folder, utterances=None, language=None, sets={"en": spec}, columns=mapping)
    assert work.run("out").value("sim") == scored.value("sim")
    write_manifest(work.folder, utterances=None, language=None, sets={"en": spec | {"columns": {"id": "none"}}})
    cli("check", work.manifest, "--system=ours=out", code=2)
    cli("check", work.manifest, "--system=ours=out", "--columns", columns)
    assert work.run("out", columns=mapping).manifest.lists["en"].columns == mapping


def test_prompts_inside_a_parquet_list_are_scored_pinned_audited_and_exported(cli, work, tmp_path):
    work.list("ab")
    work.takes(["out"], "ab")
    expected = work.run("out").value("sim")
    prompt = {"bytes": (work.folder / "lj.wav").read_bytes(), "path": "lj.wav"}
    (work.folder / "lj.wav").unlink()
    table = pyarrow.Table.from_pylist([{"id": each, "text": f"Text {each}.", "prompt": prompt} for each in "ab"])
    pyarrow.parquet.write_table(table, work.folder / "test.parquet")
    write_manifest(work.folder, utterances="test.parquet", systems={"ours": "out"})
    assert api.pin(work.manifest).files == 3
    bundle = work.run(out=tmp_path / "b")
    assert bundle.value("sim") == expected
    assert re.fullmatch(r"test\.parquet/.*/lj\.wav", bundle.rows[0].inputs["prompt"].path)
    cli("audit", tmp_path / "b", "--data", work.folder, "--sample", 1)
    cli("export", tmp_path / "b", "--format", "html", "--data", work.folder)
    assert bundle.rows[0].sha256_of("prompt") in (tmp_path / "b.html").read_text("utf-8")


def test_a_lists_further_columns_are_kept_unless_they_hold_paths_and_an_audit_checks_them(cli, work, key, tmp_path):
    header = "id,text,prompt,speaker,mood,features,note\n"
    lines = "a,One.,lj.wav,Ann,calm/slow,/home/ann/a,\nb,Two.,lj.wav,Bo,,,see mels/b.npy\n"
    (work.folder / "list.csv").write_text(header + lines)
    work.takes(["out"], "ab")
    write_manifest(work.folder, utterances="list.csv")
    bundle = work.run("out", out=tmp_path / "b")
    assert [row.columns for row in bundle.rows] == [{"speaker": "Ann", "mood": "calm/slow"}, {"speaker": "Bo"}]
    cli("audit", tmp_path / "b", "--data", work.folder, "--all")
    (work.folder / "own.csv").write_text("id,text,prompt,age\na,One.,lj.wav,3\nb,Two.,lj.wav,4\n")
    printed = cli("audit", tmp_path / "b", "--data", work.folder, "--list", work.folder / "own.csv", "--all")
    assert "lacks the column(s) mood, speaker" in printed.err
    for number, columns in enumerate([{"speaker": "Bo", "mood": "calm/slow"}, bundle.rows[0].columns | {"new": "x"}]):
        rows = [bundle.rows[0].model_copy(update={"columns": columns}), bundle.rows[1]]
        cli("audit", with_rows(bundle, rows, tmp_path / str(number), key), "--data", work.folder, "--all", code=1)


def test_each_folder_that_matches_system_is_a_system_in_natural_order(cli, work, monkeypatch):
    work.two_sets()
    for step in ("step100", "step20"):
        work.takes([f"runs/{step}/en/seed0", f"runs/{step}/en/seed1"], "ab")
        work.takes([f"runs/{step}/hard/seed0"], "cd")
    (work.folder / "runs/logs").mkdir()
    pattern = "runs/{system}/{set}/seed*"
    bundle = api.run(work.manifest, systems=pattern, **SIM)
    assert list(bundle.provenance.sets[0].takes.items()) == [("step20", 2), ("step100", 2)]
    assert "lack the rest of the pattern: logs" in cli("check", work.manifest, "--system", pattern).err
    named = open_evaluation(work.manifest, systems="ckpt-{system}=runs/step{system}/{set}/seed*")
    assert list(named.manifest.systems) == ["ckpt-20", "ckpt-100"]
    cli("check", work.manifest, "--system", "nowhere/{system}/{set}", code=4)
    cli("check", work.manifest, "--system", f"ours={pattern}", code=2)
    work.two_sets(systems={"{system}": pattern})
    assert api.run(work.manifest, **SIM).results.cells == bundle.results.cells
    monkeypatch.chdir(work.folder)
    scored = api.score("en.lst", "runs/{system}/en/seed*", language="en", **SIM)
    assert scored.value("sim", "step20") == bundle.value("sim", "step20", set="en")
