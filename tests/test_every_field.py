"""Every field of every record is changed in turn. Only the documented list of the author's word may then pass."""

import copy
import json
import re
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest
import soundfile
import yaml
from pydantic import ValidationError

from harness import api
from harness.audit import authors_word
from harness.audit.fields import Difference
from harness.bundle.archive import Archive, covered
from harness.bundle.manifest import parse_document, parse_manifest
from harness.bundle.provenance import Provenance, excluded_files
from harness.bundle.rows import Rating, Row
from harness.bundle.verification import verify_archive
from harness.publishing.bundles import assemble
from harness.publishing.folders import sealed, write_folder
from tests.conftest import keep_rows, write_manifest
from tests.support.bundles import digest
from tests.support.forging import facts_of
from tests.support.paths import ROOT, SAMPLE


def write_ratings(data, name, value):
    hashes = [api.score(data / "meta.lst", data / each, language="en", metrics="dnsmos").rows[0] for each in SYSTEMS]
    first, second = (row.inputs["audio"].sha256 for row in hashes)
    answers = [{"id": "number", "first": first, "second": second, "value": value}]
    (data / "ratings" / f"{name}.json").write_text(json.dumps({"format": 1, "listener": name, "answers": answers}))


SYSTEMS = ("generated", "other")


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    """Two systems, a flag, a missing file, a declared exclusion, pinned inputs and two listeners."""
    data = shutil.copytree(SAMPLE, tmp_path_factory.mktemp("honest") / "data")
    keep_rows(data, "number", "narrowband")
    (data / "other").mkdir()
    (data / "ratings").mkdir()
    samples, rate = soundfile.read(data / "generated" / "number.wav")
    soundfile.write(data / "other" / "number.wav", samples[: -rate // 2], rate)
    write_ratings(data, "first", 20)
    write_ratings(data, "second", 70)
    manifest = write_manifest(
        data,
        systems={"ours": "generated", "other": "other"},
        rows=2,
        ratings="ratings",
        settings={"wer.average": "pooled"},
        exclude=[{"system": "ours", "id": "narrowband", "metric": "sim", "reason": "Narrow"}],
    )
    api.pin(manifest)
    return SimpleNamespace(data=data, bundle=api.run(manifest, data.with_name("bundle"), models="small"))


def changes_of(value, path=()):
    """Each field's path, with other values of its kind. A list or a mapping also loses an entry."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from changes_of(inner, (*path, name))
        if value and path:
            yield path, dict(list(value.items())[1:])
    elif isinstance(value, list):
        for place, inner in enumerate(value):
            yield from changes_of(inner, (*path, place))
        yield path, value[1:] if value else ["digits"]
    elif isinstance(value, bool):
        yield path, not value
    elif isinstance(value, int | float):
        yield path, value + 1 if isinstance(value, int) else value - 0.02
    elif value is None:
        yield from ((path, other) for other in ("other", digest("other")))
    else:
        yield path, digest(value) if re.fullmatch("[0-9a-f]{64}", value) else f"{value}x"


def changed(document, path, value):
    document = parent = copy.deepcopy(document)
    for step in path[:-1]:
        parent = parent[step]
    parent[path[-1]] = value
    return document


def is_authors_word(path, fields):
    return authors_word.is_listed(Difference(tuple(map(str, path)), None, None), fields)


def passes(honest, files, folder):
    if not verify_archive(Archive(sealed(covered(files)), [], ""), {})[0].passed:
        return False
    write_folder(sealed(covered(files)), folder, force=True)
    try:
        return api.audit(folder, honest.data, sample=None).outcome == "passed"
    except api.HarnessError:
        return False


def passes_with(honest, folder, change):
    """The forger derives everything else again, where their facts give anything at all."""
    try:
        facts = replace(facts_of(honest.bundle), **change())
        files = assemble(facts).files
    except (ValidationError, api.HarnessError, LookupError, ArithmeticError):
        return False
    return passes(honest, files, folder)


def test_the_honest_bundle_passes(honest, tmp_path):
    assert passes_with(honest, tmp_path / "b", dict)


def test_no_field_of_a_row_can_be_changed(honest, tmp_path):
    rows, passing = honest.bundle.rows, []

    def with_changed_rows(place, path, value):
        """What the list says of a row is changed for every system, as `verify` requires."""
        is_listed = path[0] in ("id", "text", "language") or path[:2] == ("inputs", "prompt")
        forged = []
        for row in rows:
            if row is rows[place] or (is_listed and row.id == rows[place].id):
                row = Row.model_validate(changed(row.model_dump(mode="json"), path, value))
            forged.append(row)
        provenance = honest.bundle.provenance.model_copy(update={"excluded_files": excluded_files(forged)})
        return {"rows": forged, "provenance": provenance}

    for place in (1, 3):  # One has flags and a declared exclusion, and the other has no audio.
        for path, value in changes_of(rows[place].model_dump(mode="json")):
            if is_authors_word(path, authors_word.OF_A_ROW):
                continue
            if passes_with(honest, tmp_path / "b", lambda: with_changed_rows(place, path, value)):  # noqa: B023
                passing.append((place, *path))
    assert passing == [(1, "inputs", "audio", "sha256")]  # Its samples are those recorded, as the manual allows.


def test_no_field_of_the_provenance_or_of_a_rating_can_be_changed(honest, tmp_path):
    bundle, passing = honest.bundle, []
    provenance = bundle.provenance.model_dump(mode="json")
    for path, value in changes_of(provenance):
        if is_authors_word(path, authors_word.OF_THE_PROVENANCE) or path[0] in ("format", "parts"):
            continue  # `assemble` writes the last two itself; test_verify.py forges them.
        forge = lambda: {"provenance": Provenance.model_validate(changed(provenance, path, value))}  # noqa: B023, E731
        if passes_with(honest, tmp_path / "b", forge):
            passing.append(path)
    rating, *others = bundle.ratings
    for path, value in changes_of(rating.model_dump()):
        forge = lambda: {"ratings": [Rating(**changed(rating.model_dump(), path, value)), *others]}  # noqa: B023, E731
        if passes_with(honest, tmp_path / "b", forge):
            passing.append(path)
    assert passing == [("settings",)]  # One that is left out has its first value, which is the one that it had.


def test_no_key_of_the_manifest_can_be_changed(honest, tmp_path):
    manifest, passing = parse_document(honest.bundle.manifest_text, "manifest"), []

    def with_changed_manifest(path, value):
        text = yaml.safe_dump(changed(manifest, path, value), sort_keys=False)
        return {"manifest_text": text, "manifest": parse_manifest(text, "manifest")}

    for path, value in changes_of(manifest):
        if is_authors_word(path, authors_word.OF_THE_MANIFEST):
            continue
        if passes_with(honest, tmp_path / "b", lambda: with_changed_manifest(path, value)):  # noqa: B023
            passing.append(path)
    assert passing == []


def test_no_field_of_the_results_can_be_changed_even_with_the_report(honest):
    stored = json.loads(honest.bundle.files["results.json"])
    in_the_page = json.dumps(stored, ensure_ascii=False, separators=(",", ":")).encode()
    assert in_the_page in honest.bundle.files["report.html"]
    for path, value in changes_of(stored):
        forged = json.dumps(changed(stored, path, value), ensure_ascii=False, separators=(",", ":")).encode()
        page = honest.bundle.files["report.html"].replace(in_the_page, forged)
        files = sealed(covered(honest.bundle.files) | {"results.json": forged, "report.html": page})
        assert not verify_archive(Archive(files, [], ""), {})[0].passed, path


def test_the_manual_lists_the_authors_word():
    section = (ROOT / "docs" / "auditors.md").read_text("utf-8").partition("### The author's word")[2]
    for fields in (authors_word.OF_A_ROW, authors_word.OF_THE_PROVENANCE, authors_word.OF_THE_MANIFEST):
        assert [name for name in fields if f"`{name}`" not in section] == []


@pytest.mark.parametrize(
    ("change", "outcome"), [("lose", "inconclusive"), ("add", "inconclusive"), ("rename", "passed")]
)
def test_listeners_files_that_the_auditor_holds_otherwise_fail_nobody(honest, tmp_path, change, outcome):
    data = shutil.copytree(honest.data, tmp_path / "data")
    if change == "add":
        write_ratings(data, "a late one", 90)
    else:
        (data / "ratings" / "first.json").rename(data / "ratings" / ("z.json" if change == "rename" else "lost.txt"))
    assert api.audit(honest.data.with_name("bundle"), data, sample=1, screen=False).outcome == outcome
