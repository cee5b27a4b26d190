import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import api
from harness.bundle.archive import sealed
from harness.bundle.integrity import covered
from harness.workflows.verifying import verify_files
from tests.support.bundles import made_up, resealed, row
from tests.support.paths import ROOT
from tests.support.processes import modules_loaded_by

ROWS = [row(number, heard="a b c x" if number % 3 else None, sim=number / 20) for number in range(12)]
OFFICIAL = made_up(ROWS)


def passed_off(results):
    results.update(fingerprint=OFFICIAL.results.fingerprint, comparable=True, departures=[])


def renamed_models(provenance):
    for role, model in provenance["models"].items():
        model.update(name=OFFICIAL.provenance.models[role].name, revision=OFFICIAL.provenance.models[role].revision)


FORGERIES = {
    "a changed total": (OFFICIAL, {"results": lambda r: r["cells"][0].update(value=0.01)}, "totals"),
    "a narrowed interval": (OFFICIAL, {"results": lambda r: r["cells"][1].update(low=0.27)}, "totals"),
    "a changed WER": (OFFICIAL, {"rows": lambda text: text.replace('"wer":0.25', '"wer":0.0', 1)}, "wer"),
    "a changed SIM": (OFFICIAL, {"rows": lambda text: text.replace('"sim":0.05', '"sim":0.95')}, "totals"),
    "a dropped row": (OFFICIAL, {"rows": lambda text: text.partition("\n")[2]}, "rows"),
    "a doctored number in the report": (OFFICIAL, {"report": lambda page: page.replace("16.667", "1.667")}, "report"),
    "a style that hides the report's table": (
        OFFICIAL,
        {"report": lambda page: page + "<style>td{opacity:0}</style>"},
        "report",
    ),
    "other models": (made_up(ROWS, models="small"), {"results": passed_off}, "fingerprint"),
    "other models under official names": (
        made_up(ROWS, models="small"),
        {"results": passed_off, "provenance": renamed_models},
        "models",
    ),
    "no models": (
        made_up(ROWS, models="small"),
        {"results": passed_off, "provenance": lambda p: p["models"].clear()},
        "models",
    ),
    "other settings": (made_up(ROWS, settings={"wer.average": "pooled"}), {"results": passed_off}, "fingerprint"),
    "an easier list": (made_up(ROWS[::3]), {"results": passed_off}, "fingerprint"),
    "hidden incompleteness": (
        made_up([*ROWS, row(99, lost=True)]),
        {"results": lambda r: r.update(status="complete")},
        "totals",
    ),
    "an exclusion passed off as declared": (
        made_up([*ROWS, row(99, lost=True)]),
        {"rows": lambda text: text.replace("false", "true")},
        "rows",
    ),
    "a key given twice": (
        OFFICIAL,
        {"rows": lambda text: text.replace('"scores":', '"scores":{"wer":0.0},"scores":', 1)},
        "format",
    ),
    "a list outside the data folder": (
        OFFICIAL,
        {"manifest": lambda text: text.replace("list.jsonl", "../list.jsonl")},
        "format",
    ),
}


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_with_fresh_checksums_and_a_valid_signature_is_caught(key, tmp_path, name):
    bundle, changes, check = FORGERIES[name]
    public = [key.with_suffix(".pub")]
    assert api.verify(resealed(bundle, tmp_path / "honest", key), public).passed
    verification = api.verify(resealed(bundle, tmp_path / "forged", key, **changes), public)
    assert [each.name for each in verification.checks if each.outcome == "failed"] == [check]


def leaves(value, path=()):
    yield path
    for name, inner in (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    ):
        yield from leaves(inner, (*path, name))


@settings(max_examples=300)
@given(st.data())
def test_no_value_in_a_strangers_bundle_causes_a_traceback(data):
    files = covered(OFFICIAL.files)
    name = data.draw(st.sampled_from(["rows.jsonl", "results.json", "provenance.json"]))
    first, rest = files[name].split(b"\n", 1) if name == "rows.jsonl" else (files[name], b"")
    document = parent = json.loads(first)
    *steps, last = data.draw(st.sampled_from(list(leaves(document))[1:]))
    for step in steps:
        parent = parent[step]
    parent[last] = data.draw(st.sampled_from([None, -1, 0, 10**400, 1e308, "", "sim", "average", {}, [], [0, 0], True]))
    try:
        verification, contents = verify_files(sealed(files | {name: json.dumps(document).encode() + b"\n" + rest}))
    except api.BadInput as error:
        assert last == "format", error
    else:
        assert not verification.passed or contents.results.cells == OFFICIAL.results.cells


def test_a_signed_bundle_of_format_1_verifies_in_every_version():
    folder = ROOT / "tests" / "format_1"
    verification = api.verify(folder / "bundle.zip", [folder / "fixture.pub"])
    assert [check.faults for check in verification.checks if check.faults] == []
    assert api.load(folder / "bundle.zip").value("wer", "ours", "en") is not None


def test_verify_imports_no_torch(tmp_path):
    made_up(ROWS, tmp_path / "b", settings={"wer.text_rules": "whisper-english"})
    assert not {"torch", "transformers", "scipy", "requests"} & modules_loaded_by("verify", tmp_path / "b")
