"""Bundles that version 0.1.1 wrote and signed."""

import json
import zipfile
from types import SimpleNamespace

import pytest

from harness import api
from harness.bundle.archive import read_archive
from tests.support.bundles import failed_checks, resealed
from tests.support.format_1 import FIXTURES, lay_out

BUNDLES = sorted(path.stem for path in FIXTURES.glob("*.zip") if path.stem != "audit")
AUDITED = [name for name in BUNDLES if not name.startswith(("official", "bundle", "decoding"))]


def fixture(name):
    return FIXTURES / f"{name}.zip"


def stored(name, file):
    return read_archive(fixture(name)).files[file]


@pytest.fixture(scope="module")
def laid_out(tmp_path_factory):
    return lay_out(tmp_path_factory.mktemp("format-1") / "data")


@pytest.mark.parametrize("name", BUNDLES)
def test_it_verifies_but_for_its_report_and_prints_its_own_fingerprint(cli, name):
    key = FIXTURES / ("fixture.pub" if name == "bundle" else "protocols.pub")
    printed = cli("verify", fixture(name), "--key", key, "--verbose").out
    assert json.loads(stored(name, "results.json"))["fingerprint"] in printed
    assert printed.splitlines()[-1].startswith("Passed, except report.html, which was not checked")


@pytest.mark.parametrize("name", BUNDLES)
def test_it_loads_whole_and_exports(name, tmp_path):
    bundle, rows = api.load(fixture(name)), map(json.loads, stored(name, "rows.jsonl").splitlines())
    assert [(r.id, r.transcript, r.scores) for r in bundle.rows] == [
        (r["id"], r["transcript"], r["scores"]) for r in rows
    ]
    cells = json.loads(stored(name, "results.json"))["cells"]
    for found, cell in zip(bundle.results.cells, cells, strict=True):
        assert (found.system, found.metric, found.scored) == (cell["system"], cell["metric"], cell["scored"])
        if cell["metric"] != "preference" or cell["language"] != "average":  # That rule has been corrected.
            assert found.value == pytest.approx(cell["value"])
    for form in ("markdown", "latex", "csv", "rows-csv", "methods"):
        assert bundle.id in api.export(bundle, form)
    assert bundle.id in api.export(bundle, "html", tmp_path / "page.html").read_text("utf-8")
    assert zipfile.is_zipfile(api.export(bundle, "zip", tmp_path / "again.zip"))
    assert api.load(tmp_path / "again.zip").id == bundle.id


@pytest.mark.parametrize("name", AUDITED)
def test_it_passes_an_audit(request, laid_out, name):
    if "mosnet" in api.load(fixture(name)).provenance.models:
        request.getfixturevalue("mosnet_weights")
    record = api.audit(fixture(name), laid_out, sample=4, seed=1)
    assert (record.outcome, record.input_faults, record.differing, record.inconclusive) == ("passed", [], [], [])


def test_rows_that_a_fix_to_decoding_touches_are_inconclusive(cli, laid_out):
    record = json.loads(cli("audit", fixture("decoding"), "--data", laid_out, "--all", "--json", code=3).out)
    assert (record["outcome"], record["differing"]) == ("inconclusive", [])
    assert {finding["id"].rpartition("/")[2] for finding in record["inconclusive"]} == {"joined", "streamed"}


def test_the_official_pins_are_still_known_and_a_corrected_one_is_noted():
    assert api.load(fixture("official-seed-tts")).results.comparable
    assert api.load(fixture("official-lemas")).results.comparable
    setting, rows = api.load(fixture("official-librispeech-edit")).results.departures
    assert ("wdtw.aligner" in setting, "the author's own TextGrids" in rows) == (True, True)
    assert any(
        "seaco-paraformer-zh has since been corrected" in n for n in api.verify(fixture("official-seed-tts")).notes
    )


def test_its_audit_record_verifies(cli):
    assert "passed" in cli("verify", fixture("audit"), "--key", FIXTURES / "protocols.pub").out


@pytest.mark.parametrize(
    ("changes", "check"),
    [
        ({"results": lambda results: results["cells"][0].update(value=0.01)}, "totals"),
        ({"results": lambda results: results.update(comparable=True, departures=[])}, "fingerprint"),
        ({"rows": lambda text: text.partition("\n")[2]}, "rows"),
        ({"rows": lambda text: text.replace('"wer":0.2,', '"wer":0.0,', 1)}, "wer"),
        ({"provenance": lambda provenance: provenance["models"]["asr"].update(name="from-the-future")}, "rules"),
    ],
)
def test_a_forgery_fails(key, tmp_path, changes, check):
    old = SimpleNamespace(files=read_archive(fixture("seed-tts")).files)
    assert failed_checks(resealed(old, tmp_path / "honest", key)) == []
    assert failed_checks(resealed(old, tmp_path / "forged", key, **changes)) == [check]
