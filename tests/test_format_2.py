"""Bundles that version 0.2.0 wrote and signed, and the pins and rules that it released."""

import json
import shutil

import pytest

from harness import api
from harness.bundle.archive import read_archive
from tests.support.format_1 import lay_out
from tests.support.paths import ROOT
from tests.support.snapshot import snapshot

FIXTURES = ROOT / "tests" / "format_2"
BUNDLES = sorted(path.stem for path in FIXTURES.glob("*.zip") if path.stem != "audit")


@pytest.mark.parametrize("name", BUNDLES)
def test_it_verifies_whole_and_exports(name):
    verification = api.verify(path := FIXTURES / f"{name}.zip", [FIXTURES / "fixture.pub"])
    unchecked = {check.name for check in verification.checks if check.outcome != "ok"}
    assert (verification.passed, unchecked - {"prompts"}) == (True, {"truth"})
    bundle, files = api.load(path), read_archive(path).files
    assert [row.model_dump(mode="json") for row in bundle.rows] == list(
        map(json.loads, files["rows.jsonl"].splitlines())
    )
    assert bundle.results.model_dump(mode="json") == json.loads(files["results.json"])
    for form in ("markdown", "latex", "csv", "rows-csv", "methods"):
        assert bundle.id in api.export(bundle, form)


def test_there_is_one_for_each_protocol():
    protocols = {api.load(FIXTURES / f"{name}.zip").provenance.protocol.partition("/")[0] for name in BUNDLES}
    assert protocols == {"seed-tts", "minimax", "cv3", "lemas", "lemas-edit", "librispeech-edit", "libris2s"}


def test_sets_and_takes_pass_an_audit_and_so_does_its_stored_record(tmp_path):
    data = shutil.copytree(FIXTURES / "inputs", lay_out(tmp_path / "data"), dirs_exist_ok=True)
    record = api.audit(FIXTURES / "sets-and-takes.zip", data, sample=4, seed=1)
    assert (record.outcome, record.rescored) == ("passed", 4)
    assert api.verify(FIXTURES / "audit.zip", [FIXTURES / "fixture.pub"]).passed


def test_released_pins_and_rules_have_only_grown():
    today, changed = snapshot(), []
    for name, released in json.loads((FIXTURES / "snapshot.json").read_bytes()).items():
        found = today.get(name)
        if (found[: len(released)] if isinstance(found, list) else found) != released:
            changed.append(name)
    assert changed == [], "See 'Correct what was released' in docs/architecture.md."
