import base64
import json
import re
import shutil
import stat
import subprocess
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import api
from harness.bundle import archive, signatures
from harness.publishing.folders import sealed
from harness.publishing.keys import read_private_key
from harness.publishing.signing import make_signature
from tests.conftest import program
from tests.support.paths import ROOT

SIGNATURE = "signatures/author.sigstore.json"


def faults(path, *keys):
    return [fault for check in api.verify(path, keys).checks for fault in check.faults]


def test_keys_are_private_and_never_overwritten(cli, tmp_path):
    cli("keygen", tmp_path / "lab")
    before = (tmp_path / "lab.key").read_bytes()
    assert stat.S_IMODE((tmp_path / "lab.key").stat().st_mode) == 0o600
    (tmp_path / "lab.pub").unlink()
    cli("keygen", tmp_path / "lab", code=2)
    assert (tmp_path / "lab.key").read_bytes() == before


def test_a_passphrase_locks_a_key(cli, signed, tmp_path, monkeypatch):
    monkeypatch.setenv("SPEECH_HARNESS_PASSPHRASE", "right")
    cli("keygen", tmp_path / "lab", "--passphrase")
    monkeypatch.setenv("SPEECH_HARNESS_PASSPHRASE", "wrong")
    assert "passphrase does not open" in cli("sign", signed, "--key", tmp_path / "lab.key", code=2).err
    monkeypatch.setenv("SPEECH_HARNESS_PASSPHRASE", "right")
    cli("sign", signed, "--key", tmp_path / "lab.key")
    assert not faults(signed, tmp_path / "lab.pub")


def test_only_a_key_that_the_reader_gives_is_trusted(cli, scored, signed, key, tmp_path):
    public = key.with_suffix(".pub")
    assert "anyone can call a key 'author'" in cli("verify", signed).out
    assert json.loads(cli("verify", signed, "--json").out)["trusted"] == []
    assert "signed with the key(s) that you gave: author" in cli("verify", signed, "--key", public).out
    assert "no valid signature" in cli("verify", scored.path, "--key", public, code=1).out
    impostor, impostors_public = api.keygen(tmp_path / "author")
    cli("verify", signed, "--key", impostors_public, code=1)
    assert "another key named author" in cli("sign", signed, "--key", impostor, code=2).err
    assert "not a public P-256 key" in cli("verify", signed, "--key", key, code=2).err


def test_several_people_sign_one_zip_which_has_the_same_bytes_every_time(cli, signed, key, tmp_path):
    first = api.export(signed, "zip", tmp_path / "first.zip")
    assert (
        first.read_bytes()
        == api.export(shutil.copytree(signed, tmp_path / "copy", copy_function=shutil.copy), "zip").read_bytes()
    )
    second, seconds_public = api.keygen(tmp_path / "reviewer")
    cli("sign", first, "--key", second)
    assert [signer.name for signer in api.verify(first, [seconds_public, key.with_suffix(".pub")]).trusted] == [
        "author",
        "reviewer",
    ]
    assert api.load(first).id == api.load(signed).id


def test_added_removed_and_changed_files_are_all_named(signed, key):
    (signed / "notes.txt").write_text("new")
    (signed / "report.html").unlink()
    (signed / "manifest.yaml").write_text("changed")
    assert faults(signed)[:3] == ["manifest.yaml: changed", "notes.txt: added", "report.html: removed"]
    with pytest.raises(api.CheckFailed, match=r"notes\.txt"):
        api.sign(signed, key)


@settings(max_examples=250)
@given(st.data())
def test_any_change_to_a_signed_bundle_fails_and_is_named(signed, key, data):
    files = archive.read_archive(signed).files
    name = data.draw(st.sampled_from(sorted(files)))
    content, path = files[name], signed / name
    other = signed / data.draw(st.sampled_from(["extra", ".hidden", "signatures/extra", "signatures/b.sigstore.json"]))
    at, byte = data.draw(st.integers(0, len(content) - 1)), data.draw(st.binary(min_size=1, max_size=1))
    changes = {
        "change a byte": lambda: path.write_bytes(
            content[:at] + bytes([content[at] ^ (byte[0] or 32)]) + content[at + 1 :]
        ),
        "add a byte": lambda: path.write_bytes(content[: at + 1] + byte + content[at + 1 :]),
        "remove a byte": lambda: path.write_bytes(content[:at] + content[at + 1 :]),
        "remove the file": path.unlink,
        "rename the file": lambda: path.rename(other),
        "add a file": lambda: other.write_bytes(content),
    }
    change = data.draw(st.sampled_from(list(changes)))
    changes[change]()
    try:
        found = " ".join(faults(signed, key.with_suffix(".pub")))
    finally:
        other.unlink(missing_ok=True)
        path.write_bytes(content)
    culprit = other.relative_to(signed).as_posix() if change == "add a file" else name
    assert culprit in found or (culprit == SIGNATURE and "no valid signature" in found)


def test_a_signature_for_another_purpose_is_refused(signed, key, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(signatures, "PREDICATE_TYPE", "urn:another")
        made = make_signature(api.verify(signed).bundle_id, "author", read_private_key(key, str), {})
    (signed / SIGNATURE).write_bytes(made)
    assert "predicateType" in faults(signed)[0]


def documented(title, folder):
    recipe = re.search(
        rf"### {title}\n.*?```sh\n(.*?)```", (ROOT / "docs" / "auditors.md").read_text("utf-8"), re.DOTALL
    )[1]
    return subprocess.run(["sh", "-e", "-c", recipe], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(("title", "needed"), [("With sha256sum and openssl", "openssl"), ("With cosign", "cosign")])
def test_other_tools_check_a_signature_by_the_documented_recipe(signed, key, tmp_path, title, needed):
    program(needed)
    bundle = signed.rename(tmp_path / "results")
    (bundle / SIGNATURE).unlink()
    private, public = api.keygen(tmp_path / "my-lab")
    api.sign(bundle, private)
    assert (done := documented(title, tmp_path)).returncode == 0, done.stderr
    genuine = public.read_bytes()
    shutil.copy(key.with_suffix(".pub"), public)
    assert documented(title, tmp_path).returncode != 0
    public.write_bytes(genuine)
    files = archive.covered(archive.read_archive(bundle).files)
    for name, data in sealed(files | {"rows.jsonl": b"forged"}).items():
        (bundle / name).write_bytes(data)
    assert documented(title, tmp_path).returncode != 0


def test_the_statement_is_slsa_provenance_about_the_checksums(signed):
    statement = json.loads(base64.b64decode(json.loads((signed / SIGNATURE).read_bytes())["dsseEnvelope"]["payload"]))
    assert statement["predicateType"] == "https://slsa.dev/provenance/v1"
    assert statement["subject"] == [{"name": "SHA256SUMS", "digest": {"sha256": api.load(signed).id}}]


@pytest.mark.parametrize("member", ["../outside", "/outside", "bundle/../outside", "rows.jsonl"])
def test_a_zip_member_outside_the_bundle_fails_and_is_never_written(cli, signed, tmp_path, member):
    path = api.export(signed, "zip")
    with zipfile.ZipFile(path, "a") as zipped:
        zipped.writestr(member, "x")
    assert "added" in cli("verify", path, code=1).out
    assert sorted(each.name for each in tmp_path.iterdir()) == ["signed", "signed.zip"]


def test_a_zip_made_by_hand_is_read_and_a_broken_or_huge_one_is_refused(cli, signed, tmp_path, monkeypatch):
    path = shutil.make_archive(tmp_path / "by-hand", "zip", signed)
    cli("verify", path)
    (tmp_path / "cut.zip").write_bytes(api.export(signed, "zip").read_bytes()[:-100])
    assert "not a whole zip" in cli("verify", tmp_path / "cut.zip", code=2).err
    monkeypatch.setattr(archive, "MOST_BYTES", 30_000)
    assert "past a bundle's limits" in cli("verify", path, code=2).err


def test_a_link_in_a_bundle_is_not_followed(cli, signed, tmp_path):
    (signed / "rows.jsonl").rename(tmp_path / "elsewhere")
    (signed / "rows.jsonl").symlink_to(tmp_path / "elsewhere")
    assert "rows.jsonl: a link" in cli("verify", signed, code=1).err
