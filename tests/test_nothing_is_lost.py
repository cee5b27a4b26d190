"""No command destroys a user's work, or gives away who they are."""

import os
import resource
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import api, writing
from tests.conftest import keep_rows
from tests.support.processes import finish


def signers(path):
    return sorted(signer.name for signer in api.verify(path).signers)


def test_an_audit_cannot_replace_the_bundle_through_a_link(cli, scored, signed, tmp_path):
    (tmp_path / "latest").symlink_to(signed)
    for bundle, out in ((tmp_path / "latest", signed), (signed, tmp_path / "latest")):
        assert "would change" in cli("audit", bundle, "--data", scored.data, "--out", out, "--force", code=2).err
    assert api.load(signed).id == scored.bundle.id


@pytest.mark.parametrize("form", ["zip", "csv", "methods", "html"])
@pytest.mark.parametrize("name", ["lab.key", "lab.pub", "table.csv"])
def test_force_never_exports_over_a_key(cli, signed, tmp_path, form, name):
    private, _ = api.keygen(tmp_path / "lab")
    (tmp_path / "table.csv").symlink_to(private)
    before = (tmp_path / name).read_bytes()
    cli("export", signed, "--format", form, "--out", tmp_path / name, "--force", code=2)
    assert (tmp_path / name).read_bytes() == before


def test_force_keeps_what_is_signed_aside_and_says_where(cli, scored, signed, tmp_path):
    zipped = api.export(signed, "zip", tmp_path / "results.zip")
    note = cli("run", scored.data / "paper.yaml", "--models", "small", "--out", signed, "--force").err
    (aside,) = tmp_path.glob("signed.signed-*")
    assert (str(aside) in note, signers(aside), signers(signed)) == (True, ["author"], [])
    note = cli("export", signed, "--format", "zip", "--out", zipped, "--force").err
    (aside,) = tmp_path.glob("results.signed-*.zip")
    assert (str(aside) in note, signers(aside), signers(zipped)) == (True, ["author"], [])


def test_everyone_who_signs_one_zip_at_once_is_in_it_even_through_a_link(scored, tmp_path):
    zipped = api.export(scored.path, "zip", tmp_path / "results.zip")
    (tmp_path / "link.zip").symlink_to(zipped)
    names = [f"signer-{number}" for number in range(8)]
    keys = [api.keygen(tmp_path / name)[0] for name in names]
    with ThreadPoolExecutor(8) as people:
        list(people.map(api.sign, [zipped, tmp_path / "link.zip"] * 4, keys))
    assert signers(zipped) == names
    assert (tmp_path / "link.zip").is_symlink()


def test_a_killed_sign_neither_spoils_the_bundle_nor_blocks_the_next_try(signed, tmp_path):
    key, _ = api.keygen(tmp_path / "second")
    if (child := os.fork()) == 0:
        writing.os.fsync = lambda descriptor: os._exit(9)
        api.sign(signed, key)
        os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    assert api.verify(signed).passed
    api.sign(signed, key)
    assert signers(signed) == ["author", "second"]


def test_keygen_on_a_full_disk_leaves_nothing(tmp_path):
    done = finish("keygen", tmp_path / "lab", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
    assert (done.returncode, list(tmp_path.iterdir())) == (4, [])


def test_pin_keeps_a_manifests_mode_and_its_link(data):
    (data / "paper.yaml").chmod(0o640)
    (data / "link.yaml").symlink_to("paper.yaml")
    api.pin(data / "link.yaml")
    assert stat.S_IMODE((data / "paper.yaml").stat().st_mode) == 0o640
    assert "checksums:" in (data / "paper.yaml").read_text()


@pytest.mark.parametrize("folder", ["data/users/jdoe/out", "data/jdoe_run1", "scratch/jdoe/out"])
@pytest.mark.parametrize("command", ["run", "score"])
def test_a_folder_from_the_command_line_is_recorded_under_the_systems_name(cli, data, tmp_path, folder, command):
    keep_rows(data, "plain")
    outputs = shutil.move(data / "generated", tmp_path / folder)
    given = {
        "run": [data / "paper.yaml", "--system", f"ours={outputs}"],
        "score": [data / "meta.lst", outputs, "--language", "en", "--name", "ours"],
    }
    cli(command, *given[command], "--models", "small", "--metrics", "sim", "--out", tmp_path / "b")
    bundle = api.load(tmp_path / "b")
    assert bundle.rows[0].inputs["audio"].path == "ours/plain.wav"
    assert b"jdoe" not in b"".join(bundle.files.values())
    where = [] if folder.startswith("data") else ["--system", f"ours={outputs}"]
    cli("audit", tmp_path / "b", "--data", data, *where, "--out", tmp_path / "audit")
    cli("audit", tmp_path / "b", "--data", tmp_path)
    assert b"jdoe" not in (tmp_path / "audit" / "audit.json").read_bytes()
