"""`--force` replaces our own output, and never what a user wrote or edited."""

import shutil
import zipfile
from pathlib import Path

import pytest

from harness import api
from harness.files import format_checksums, sha256_file

TESTS = Path(__file__).parent
BUNDLE = TESTS / "format_2" / "seed-tts.zip"
OTHER_BUNDLE = TESTS / "format_2" / "sets-and-takes.zip"
TEXT_FORMATS = ["markdown", "latex", "csv", "rows-csv", "methods", "html"]
RESULT_FILE = "u1\t0.0\tHello\tHello\t0\t0\t0\n"


@pytest.fixture(scope="module")
def bundles():
    return api.load(BUNDLE), api.load(OTHER_BUNDLE)


def snapshot(path):
    if path.is_file():
        return path.read_bytes()
    return {file.relative_to(path): file.read_bytes() for file in path.rglob("*") if file.is_file()}


def assert_export_is_refused(bundle, form, path):
    before = snapshot(path)
    with pytest.raises(api.BadInput, match="never replaced"):
        api.export(bundle, form, path, force=True)
    assert snapshot(path) == before


def earlier_export(version, form, folder):
    """As that version wrote it, from a bundle in tests/format_1."""
    with zipfile.ZipFile(TESTS / "earlier_exports.zip") as archive:
        archive.extractall(folder)
    return folder / version / form


@pytest.mark.parametrize("form", [*TEXT_FORMATS, "seed-tts", "zip"])
def test_an_export_replaces_an_earlier_one_only_with_force(bundles, tmp_path, form):
    path = api.export(bundles[0], form, tmp_path / "out" / "export")
    with pytest.raises(api.BadInput, match="replace it with --force"):
        api.export(bundles[1], form, path)
    api.export(bundles[1], form, path, force=True)
    assert snapshot(path) == snapshot(api.export(bundles[1], form, tmp_path / "fresh"))
    assert [each.name for each in path.parent.iterdir() if ".signed-" not in each.name] == ["export"]


@pytest.mark.parametrize("form", TEXT_FORMATS[:-1])
def test_an_export_is_still_ours_after_a_shell_and_git_have_had_it(bundles, tmp_path, form):
    (tmp_path / "table").write_bytes(api.export(bundles[0], form).replace("\n", "\r\n").encode())
    api.export(bundles[1], form, tmp_path / "table", force=True)
    assert (tmp_path / "table").read_text("utf-8") == api.export(bundles[1], form)


PASTED = [lambda text: f"My introduction.\n{text}", lambda text: f"{text}My conclusion.\n"]


@pytest.mark.parametrize("form", TEXT_FORMATS)
@pytest.mark.parametrize("edit", [*PASTED, lambda text: text.replace("ours", "Ours", 1).replace("We m", "I m")])
def test_an_export_that_was_edited_is_the_users(bundles, tmp_path, form, edit):
    path = api.export(bundles[0], form, tmp_path / "export")
    path.write_text(edit(path.read_text("utf-8")), "utf-8")
    assert_export_is_refused(bundles[0], form, path)


@pytest.mark.parametrize("name", ["notes.txt", "status.txt", "ours/en/wer/wav_res_ref_text.wer"])
def test_a_seed_tts_folder_that_was_changed_is_the_users(bundles, tmp_path, name):
    folder = api.export(bundles[0], "seed-tts", tmp_path / "export")
    with (folder / name).open("a") as stream:
        stream.write("Mine.\n")
    assert_export_is_refused(bundles[0], "seed-tts", folder)


@pytest.mark.parametrize(
    ("form", "name", "content"),
    [
        ("latex", "paper.tex", "\\documentclass{article}\n\\begin{document}My paper\\end{document}\n"),
        ("latex", "table.tex", "% Needs \\usepackage{booktabs}.\n\\begin{table*}\nMine\n\\end{table*}\n"),
        ("csv", "list.csv", "id,text\nu1,My only test list\n"),
        ("csv", "mine.csv", "system,wer\nours,1.2\n"),
        ("markdown", "README.md", "| System | WER |\n|---|---|\n| ours | 1.2 |\n"),
        ("methods", "methods.txt", "We measured everything by hand.\n"),
        ("html", "index.html", "<!DOCTYPE html>\n<p>My page</p>\n"),
        ("zip", "results.zip", "not a zip"),
    ],
)
def test_a_users_file_is_never_replaced_whatever_its_name_and_start(bundles, tmp_path, form, name, content):
    (tmp_path / name).write_text(content)
    assert_export_is_refused(bundles[0], form, tmp_path / name)


def test_a_zip_is_replaced_only_if_it_is_a_bundle_and_only_by_a_zip(bundles, tmp_path):
    path = shutil.copy(BUNDLE, tmp_path / "results.zip")
    assert_export_is_refused(bundles[0], "csv", path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("bundle/audio.wav", b"RIFF")
    assert_export_is_refused(bundles[0], "zip", path)


@pytest.mark.parametrize("version", ["0.1", "0.2"])
@pytest.mark.parametrize("form", [*TEXT_FORMATS, "seed-tts"])
def test_an_earlier_versions_export_is_replaced_and_a_copy_is_kept(cli, tmp_path, version, form):
    path = earlier_export(version, form, tmp_path)
    before = snapshot(path)
    note = cli("export", BUNDLE, "--format", form, "--out", path, "--force").err
    (kept,) = path.parent.glob("*.earlier-*")
    assert (snapshot(kept), kept.name in note) == (before, True)
    assert snapshot(path) != before


@pytest.mark.parametrize("version", ["0.1", "0.2"])
@pytest.mark.parametrize("form", TEXT_FORMATS)
@pytest.mark.parametrize("edit", PASTED)
def test_an_earlier_versions_export_inside_a_users_file_is_the_users(bundles, tmp_path, version, form, edit):
    path = earlier_export(version, form, tmp_path)
    path.write_text(edit(path.read_text("utf-8")), "utf-8")
    assert_export_is_refused(bundles[0], form, path)


def write_a_bundle_over(folder):
    (folder.parent / "result.wer").write_text(RESULT_FILE)
    return api.import_results(folder.parent / "result.wer", folder, language="en", force=True).bundle


def unpacked(name, tmp_path):
    shutil.unpack_archive(TESTS / name, tmp_path)
    shutil.rmtree(tmp_path / "bundle" / "signatures", ignore_errors=True)
    return tmp_path / "bundle"


def seal(folder):
    files = [file for file in folder.iterdir() if file.name != "SHA256SUMS"]
    (folder / "SHA256SUMS").write_text(format_checksums({file.name: sha256_file(file) for file in files}))


def assert_folder_is_kept(folder):
    before = snapshot(folder)
    with pytest.raises(api.BadInput, match="never replaced"):
        write_a_bundle_over(folder)
    assert snapshot(folder) == before


@pytest.mark.parametrize("name", ["format_1/bundle.zip", "format_1/audit.zip", "format_2/audit.zip", BUNDLE])
def test_bundles_and_audit_records_of_every_format_are_replaced(tmp_path, name):
    folder = unpacked(name, tmp_path)
    (folder / "report.html").unlink(missing_ok=True)
    (folder / ".DS_Store").write_bytes(b"\0")
    first = write_a_bundle_over(folder)
    assert api.load(folder).id == first.id
    assert write_a_bundle_over(folder).id == api.load(folder).id


@pytest.mark.parametrize(
    "names", [["manifest.yaml"], ["results.json", "provenance.json", "rows.jsonl"], ["audit.json"]]
)
def test_a_users_folder_with_our_file_names_is_kept(tmp_path, names):
    (folder := tmp_path / "exp").mkdir()
    for name in names:
        (folder / name).write_text('{"format": 1, "mine": true}\n')
    seal(folder)
    assert_folder_is_kept(folder)


@pytest.mark.parametrize(("name", "is_sealed_again"), [("manifest.yaml", False), ("notes", False), ("notes", True)])
def test_a_bundle_that_holds_a_users_work_is_kept(tmp_path, name, is_sealed_again):
    folder = unpacked(BUNDLE, tmp_path)
    with (folder / name).open("a") as stream:
        stream.write("# my notes\n")
    if is_sealed_again:
        seal(folder)
    assert_folder_is_kept(folder)


def test_a_folder_that_has_a_bundle_inside_it_is_kept(tmp_path):
    assert_folder_is_kept(unpacked(BUNDLE, tmp_path / "runs").parent)
