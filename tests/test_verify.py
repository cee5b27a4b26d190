import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import api
from harness.bundle.archive import Archive, covered, read_archive
from harness.bundle.rules.intervals import CURRENT_INTERVALS, INTERVALS
from harness.bundle.verification import verify_archive
from harness.publishing.folders import sealed
from tests.support.bundles import made_up, resealed, row
from tests.support.paths import ROOT
from tests.support.processes import modules_loaded_by

ROWS = [row(number, heard="a b c x" if number % 3 else None, sim=number / 20) for number in range(12)]
OFFICIAL = made_up(ROWS)


def passed_off(results):
    for standing in (results, *results["sets"]):
        standing.update(fingerprint=OFFICIAL.results.fingerprint, comparable=True, departures=[])


def renamed_models(provenance):
    for role, model in provenance["models"].items():
        model.update(name=OFFICIAL.provenance.models[role].name, revision=OFFICIAL.provenance.models[role].revision)


FORGERIES = {
    "a changed total": (OFFICIAL, {"results": lambda r: r["cells"][0].update(value=0.01)}, "totals"),
    "a narrowed interval": (OFFICIAL, {"results": lambda r: r["cells"][1].update(low=0.27)}, "totals"),
    "a changed WER": (OFFICIAL, {"rows": lambda text: text.replace('"wer":0.25', '"wer":0.0', 1)}, "wer"),
    "a changed SIM": (OFFICIAL, {"rows": lambda text: text.replace('"sim":0.05', '"sim":0.95')}, "totals"),
    "a dropped row": (OFFICIAL, {"rows": lambda text: text.partition("\n")[2]}, "rows"),
    "a doctored number in the report": (
        OFFICIAL,
        {"report": lambda page: page.replace(":0.16666", ":0.01666")},
        "report",
    ),
    "a style that hides the report's table": (
        OFFICIAL,
        {"report": lambda page: page + "<style>td{opacity:0}</style>"},
        "report",
    ),
    "a script that changes what the report shows": (
        OFFICIAL,
        {"report": lambda page: page.replace("value * 100", "value * 10")},
        "report",
    ),
    "a report that shows another transcript": (OFFICIAL, {"report": lambda page: page.replace("c x", "c d")}, "report"),
    "a report that praises itself": (
        OFFICIAL,
        {"report": lambda page: page.replace("WER measures", "Independently audited. WER measures")},
        "report",
    ),
    "a report that calls itself comparable": (
        made_up(ROWS, models="small"),
        {"report": lambda page: page.replace("complete, not comparable", "complete, comparable")},
        "report",
    ),
    "a report that moves the bold": (
        made_up([*ROWS, *(row(number, system="baseline") for number in range(12))]),
        {"report": lambda page: page.replace('"is_best":false', '"is_best":true')},
        "report",
    ),
    "a part that is used and not listed": (OFFICIAL, {"provenance": lambda p: p.update(plugins={})}, "rules"),
    "our choices in the author's words": (
        OFFICIAL,
        {"provenance": lambda p: p["our_choices"].append("Independently audited")},
        "models",
    ),
    "a metric under another name": (
        OFFICIAL,
        {"provenance": lambda p: p["scales"]["wer"].update(label="CER")},
        "models",
    ),
    "easier text rules than the protocol's": (
        OFFICIAL,
        {"provenance": lambda p: p["languages"]["en"].update(text_rules="whisper-english/1")},
        "models",
    ),
    "an own list passed off as a recognised one": (
        OFFICIAL,
        {"provenance": lambda p: p["sets"][0].update(recognised_as="seed-tts-en")},
        "models",
    ),
    "a copy without its flag": (
        made_up([ROWS[0].model_copy(update={"inputs": dict.fromkeys(["audio", "prompt"], ROWS[0].inputs["prompt"])})]),
        {"rows": lambda text: text.replace('"same-as-prompt"', "")},
        "rows",
    ),
    "declared rows passed off as all": (
        made_up(ROWS, exclude=[{"id": "u1", "reason": "Hard"}]),
        {"results": passed_off},
        "fingerprint",
    ),
    "a take that is left out": (
        made_up([row(n, take=take) for take in (1, 2) for n in range(3)]),
        {"rows": lambda text: "".join(text.splitlines(keepends=True)[:3])},
        "rows",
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


ODD_VALUES = [
    None,
    -1,
    0,
    1,
    10**400,
    1e308,
    1e-300,
    1e11,
    "",
    "sim",
    "wer",
    "preference",
    "average",
    {},
    [],
    [0, 0],
    True,
]
STORED = ["format_1/libris2s", "format_1/lemas-edit", "format_2/libris2s", "format_2/lemas-edit", "format_2/merged"]


@pytest.mark.parametrize("name", ["today", *STORED])
@settings(max_examples=120)
@given(st.data())
def test_no_value_in_a_strangers_bundle_causes_a_traceback(name, data):
    files = covered(OFFICIAL.files if name == "today" else read_archive(ROOT / "tests" / f"{name}.zip").files)
    file = data.draw(st.sampled_from(sorted(name for name in files if ".json" in name)))
    first, rest = files[file].split(b"\n", 1) if file.endswith(".jsonl") else (files[file], b"")
    document = parent = json.loads(first)
    *steps, last = data.draw(st.sampled_from([path for path in leaves(document) if path and "packages" not in path]))
    for step in steps:
        parent = parent[step]
    if data.draw(st.integers(0, 4)):
        parent[last] = data.draw(st.sampled_from(ODD_VALUES))
    else:
        del parent[last]
    changed = sealed(files | {file: json.dumps(document).encode() + b"\n" + rest})
    verification, contents = verify_archive(Archive(changed, [], ""), {})
    assert verification.passed == (contents is not None)
    if name == "today" and contents:
        assert contents.results.cells == OFFICIAL.results.cells


def test_a_bug_of_ours_is_not_reported_as_a_forgery(monkeypatch):
    monkeypatch.setitem(INTERVALS, CURRENT_INTERVALS, lambda estimate: {}["a slip"])
    with pytest.raises(KeyError, match="a slip"):
        api.verify(OFFICIAL)


def test_verify_imports_no_torch(tmp_path):
    made_up(ROWS, tmp_path / "b", settings={"wer.text_rules": "whisper-english"})
    assert not {"torch", "transformers", "scipy", "requests"} & modules_loaded_by("verify", tmp_path / "b")
