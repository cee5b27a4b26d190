"""Bundles that version 0.2.0 wrote and signed, and the pins and rules that it released."""

import shutil

import pytest

from harness import api
from tests.support.format_1 import lay_out
from tests.support.paths import ROOT
from tests.support.released import assert_opens_whole, assert_rules_have_only_grown

FIXTURES = ROOT / "tests" / "format_2"
BUNDLES = sorted(path.stem for path in FIXTURES.glob("*.zip") if path.stem != "audit")


@pytest.mark.parametrize("name", BUNDLES)
def test_it_verifies_whole_and_exports(name):
    assert_opens_whole(FIXTURES / f"{name}.zip")


def test_there_is_one_for_each_protocol():
    protocols = {api.load(FIXTURES / f"{name}.zip").provenance.protocol.partition("/")[0] for name in BUNDLES}
    assert protocols == {"seed-tts", "minimax", "cv3", "lemas", "lemas-edit", "librispeech-edit", "libris2s"}


def test_sets_and_takes_pass_an_audit_and_so_does_its_stored_record(tmp_path):
    data = shutil.copytree(FIXTURES / "inputs", lay_out(tmp_path / "data"), dirs_exist_ok=True)
    record = api.audit(FIXTURES / "sets-and-takes.zip", data, sample=4, seed=1)
    assert (record.outcome, record.rescored) == ("passed", 4)
    assert api.verify(FIXTURES / "audit.zip", [FIXTURES / "fixture.pub"]).passed


def test_released_pins_and_rules_have_only_grown():
    assert_rules_have_only_grown(FIXTURES)
