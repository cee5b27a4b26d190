"""A copy of the code is changed as a later release would change it. Bundles then go both ways."""

import hashlib
import json

import pytest

from harness import api
from harness.bundle.page import known_viewers
from harness.report.page import viewer
from tests.support.bundles import failed_checks, made_up, resealed, row
from tests.support.format_1 import FIXTURES
from tests.support.later import Later

ROWS = [row(number, heard="a b c x" if number % 3 else None, sim=number / 20) for number in range(12)]
TABLES = "harness/bundle/tables"
LARGE_V3 = "pinned_models/whisper-large-v3.yaml"


def new_viewer(later):
    later.append("harness/report/templates/report.css", "\nh1 { color: teal; }\n")
    later.append("harness/report/templates/report/main.js", "\nconsole.log('later');\n")
    page = "import hashlib; from harness.report.page import viewer; print(hashlib.sha256(viewer()).hexdigest())"
    later.append(f"{TABLES}/viewers.txt", later.python("-c", page))
    return f"viewer {len(known_viewers()) + 1}"


def new_setting(later):
    later.append(f"{TABLES}/settings.yaml", "sim.trimming:\n  values: [none, silence]\n  about: What is cut off\n")
    later.replace(f"{TABLES}/metrics.yaml", "settings: [sim.against,", "settings: [sim.trimming, sim.against,")
    return "the setting sim.trimming=none"


def new_default_text_rule(later):
    later.replace(
        "harness/bundle/rules/text.py", '    "f5-tts/1"', '    "seed-tts/2": lambda t, u: t[::2],\n    "f5-tts/1"'
    )
    later.replace(f"{TABLES}/settings.yaml", "[seed-tts/1,", "[seed-tts/1, seed-tts/2,")
    english = "{en: {recogniser: asr, unit: word, text_rules: seed-tts/2}}"
    revision = f"lemas/3:\n  <<: *lemas-2\n  languages: {english}\n  settings: {{wer.text_rules: seed-tts/2}}\n"
    later.append(f"{TABLES}/protocols.yaml", revision)
    return "the rule seed-tts/2"


def corrected_pin(later):
    model = made_up(ROWS).provenance.models["asr"]
    earlier = {"revision": model.revision, "files": {name: [digest] for name, digest in model.hashes.items()}}
    later.replace(LARGE_V3, model.hashes["model.safetensors"], "a" * 64)
    later.append(LARGE_V3, f"superseded: [{json.dumps(earlier | {'corrected_because': 'a hash was wrong'})}]\n")
    return "edition 2 of the pin whisper-large-v3"


def new_copy_flag(later):
    later.append(f"{TABLES}/flags.yaml", "echo: {since: 3, is_copy: true, meaning: it is an echo}\n")
    later.replace("harness/bundle/rules/copies.py", "        flags = set()\n", '        flags = {"echo"}\n')
    later.replace("harness/bundle/rules/copies.py", "SCORING_REVISION) ->", "9) ->")
    later.replace("harness/bundle/rules/copies.py", '{"echo"}', '{"echo"} if row.text == "a b" else set()')
    return "the flag echo"


def new_part_with_a_field_and_a_file(later):
    field = "    mood: str | None = omitted_if_none()\n    transcript:"
    later.replace("harness/bundle/rows.py", "    transcript:", field)
    later.replace("tests/support/bundles.py", "        text=text,", '        text=text,\n        mood="calm",')
    is_used = "lambda facts: any(row.mood for row in facts.rows)"
    later.replace("harness/bundle/parts.py", '    "plugins/1"', f'    "moods/1": {is_used},\n    "plugins/1"')
    later.replace("harness/bundle/contents.py", "BUNDLE_FILES = (", 'BUNDLE_FILES = ("moods.txt", ')
    later.replace("harness/publishing/bundles.py", "sealed(files)", 'sealed(files | {"moods.txt": b"calm"})')
    return "the field mood in rows.jsonl"


def reworded_note(later):
    later.replace(f"{TABLES}/metrics.yaml", "WER measures what", "WER counts what")
    later.replace(f"{TABLES}/rewordings.yaml", "[]", "- {earlier: WER measures what, later: WER counts what}")
    return "a later version's words"


CHANGES = [
    new_viewer,
    new_setting,
    new_default_text_rule,
    corrected_pin,
    new_copy_flag,
    new_part_with_a_field_and_a_file,
    reworded_note,
]


@pytest.mark.parametrize("change", CHANGES)
def test_an_earlier_bundle_still_verifies_and_a_later_one_needs_a_newer_version(cli, tmp_path, change):
    later, earlier = Later(tmp_path / "code"), made_up(ROWS, tmp_path / "earlier")
    unknown = change(later)
    printed = later.python("-m", "harness", "verify", tmp_path / "earlier", "--verbose")
    assert "Passed: it is intact" in printed
    assert f"Fingerprint: {earlier.results.fingerprint}" in printed
    assert ("has since been corrected: a hash was wrong" in printed) == (change is corrected_pin)
    assert "Passed, except" in later.python("-m", "harness", "verify", FIXTURES / "official-lemas.zip")

    newer = later.bundle()
    printed = cli("verify", newer, "--verbose", code=4).out
    assert unknown in printed
    assert "needs a newer version" in printed
    assert "FAILED" not in printed
    assert "needs a newer version" in cli("export", newer, "--format", "csv", code=4).err


def test_a_failure_outranks_an_unknown_rule(cli, key, tmp_path):
    def later_rule(provenance):
        provenance["intervals"] = "prompts-and-texts/9"

    def in_the_page(page):
        return page.replace("prompts-and-texts/1", "prompts-and-texts/9")

    def false_total(results):
        results["cells"][0]["value"] = 0.01

    bundle, changes = made_up(ROWS), {"provenance": later_rule, "report": in_the_page}
    cli("verify", resealed(bundle, tmp_path / "later", key, **changes), code=4)
    assert failed_checks(resealed(bundle, tmp_path / "forged", key, **changes, results=false_total)) == ["totals"]


def with_a_later_part(provenance):
    provenance["parts"] = ["moods/1"]
    provenance["mood"] = "calm"


def called_comparable(results):
    for standing in (results, *results["sets"]):
        standing.update(comparable=True, departures=[])


@pytest.mark.parametrize(
    ("changes", "failed"),
    [
        ({}, []),
        ({"results": called_comparable}, ["fingerprint"]),
        ({"results": lambda results: results["cells"][0].update(value=0.01)}, ["totals"]),
        ({"rows": lambda text: text.replace('"wer":0.25', '"wer":0.0', 1)}, ["wer"]),
    ],
)
def test_a_later_part_hides_no_forgery_that_can_still_be_found(key, tmp_path, changes, failed):
    in_the_page = {"report": lambda page: page.replace('"parts":[]', '"parts":["moods/1"]')}
    bundle = made_up(ROWS, models="small")
    path = resealed(bundle, tmp_path / "b", key, provenance=with_a_later_part, **in_the_page, **changes)
    assert failed_checks(path) == failed
    assert not api.verify(path).passed


def test_a_later_format_has_its_checksums_and_signatures_checked(cli, key, tmp_path):
    path = resealed(made_up(ROWS), tmp_path / "b", key, provenance=lambda provenance: provenance.update(format=4))
    assert "ok           signer" in cli("verify", path, "--key", key.with_suffix(".pub"), "--verbose", code=4).out
    with pytest.raises(api.NeedsNewerVersion):
        api.load(path)
    (path / "rows.jsonl").write_text("changed")
    cli("verify", path, code=1)


def test_todays_viewer_is_listed():
    digest = hashlib.sha256(viewer()).hexdigest()
    assert digest in known_viewers(), f"Add this line to the end of {TABLES}/viewers.txt: {digest}"
