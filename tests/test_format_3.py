"""Bundles, audit records, generation records and ratings files that version 0.3.0 wrote."""

import shutil

import pytest

from harness import api
from harness.bundle.parts import PARTS
from tests.conftest import keep_rows, write_manifest
from tests.support.listening import SYSTEMS, with_two_systems
from tests.support.paths import ROOT
from tests.support.released import assert_opens_whole, assert_rules_have_only_grown

FIXTURES = ROOT / "tests" / "format_3"
INPUTS = FIXTURES / "inputs"
BUNDLES = sorted(path.stem for path in FIXTURES.glob("*.zip") if not path.stem.startswith("audit"))


@pytest.mark.parametrize("name", BUNDLES)
def test_it_verifies_whole_and_exports(name):
    assert_opens_whole(FIXTURES / f"{name}.zip", may_be_unchecked=["origin"])


def test_every_part_has_a_bundle():
    used = {part for name in BUNDLES for part in api.load(FIXTURES / f"{name}.zip").provenance.parts or ()}
    assert used == set(PARTS)


@pytest.mark.parametrize("name", ["audit-screened", "audit-regenerated"])
def test_an_audit_record_verifies(name):
    assert api.verify(FIXTURES / f"{name}.zip", [FIXTURES / "fixture.pub"]).passed


def test_a_generated_folder_scores_as_it_did(data):
    keep_rows(data, "plain", "number")
    bundle = api.run(data / "paper.yaml", systems=f"ours={INPUTS / 'generated-folder'}", models="small", metrics="wer")
    released = api.load(FIXTURES / "generated.zip")
    assert (bundle.generations, bundle.value("wer")) == (released.generations, released.value("wer"))


def test_ratings_files_give_the_scores_that_they_did(data):
    shutil.copytree(INPUTS / "answers", with_two_systems(data) / "answers")
    bundle = api.run(write_manifest(data, systems=SYSTEMS, ratings="answers"), models="small", metrics="sim")
    released = api.load(FIXTURES / "listening.zip")
    assert bundle.listening == released.listening
    assert [bundle.value("mos", system) for system in SYSTEMS] == [2.5, 4.5]


def test_a_bundle_with_a_plug_in_and_columns_passes_an_audit(data):
    shutil.copy(INPUTS / "list.csv", data)
    assert api.audit(FIXTURES / "plugin.zip", data, plugins=[INPUTS / "seconds.py"]).outcome == "passed"


def test_released_pins_and_rules_have_only_grown():
    assert_rules_have_only_grown(FIXTURES)
