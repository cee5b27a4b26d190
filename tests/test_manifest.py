import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.analysis.claims import claim_faults
from harness.bundle.manifest import parse_document, parse_manifest
from harness.bundle.rules.tables import PROTOCOLS, latest_revisions
from harness.errors import BadInput, NeedsNewerVersion
from harness.inputs.manifests import manifest_text, read_manifest, shipped_manifests

BASE = "format: 1\nname: paper\nprotocol: lemas\nutterances: list.csv\nsystems:\n  ours: out\\ours\n"


def test_scalars_stay_text():
    extra = "language: no\nclaims:\nexclude: [{id: 007, reason: yes}]\n"
    manifest = parse_manifest(BASE + extra, "m")
    assert (manifest.language, manifest.exclude[0].id, manifest.exclude[0].reason) == ("no", "007", "yes")
    assert manifest.systems["ours"].takes == ("out/ours",)
    claim = parse_manifest(BASE + "claims: [{system: a, language: English, metric: WER, value: 1.80}]", "m").claims[0]
    assert (claim.value, claim.language, claim.metric) == ("1.80", "en", "wer")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BASE + "exlude: []", "exlude: unknown key"),
        (BASE + "  ours: again", "line 7: .*the key ours appears twice"),
        (BASE + "exclude: [{system: ours}]", "exclude.1.reason: required"),
        (BASE + "exclude: [{reason: all}]", "name a system"),
        (BASE + "exclude:\n- system: ours\n  language:\n  reason: r", "exclude.1.language"),
        (BASE + "checksums: /etc/x", "relative path"),
        (BASE + "checksums: C:\\x", "relative path"),
        (BASE + "ratings: [a/../../x]", "relative path"),
        (BASE + "rows: many", "rows"),
        (BASE + "claims: [{system: a, language: en, metric: wer, value: '1,8'}]", "claims.1.value"),
        (BASE + "sets: {en: {utterances: a.lst}}", "each set names its own"),
        (BASE + "  truth: {recordings: prompt}", "systems.truth.recordings"),
        (BASE + "x: &a [1]\ny: [*a, *a]", "aliases"),
        pytest.param("x: " + "[" * 100_000, "nested deeper", id="deep"),
        ("- a list", "a manifest is YAML with the keys"),
        (BASE + "\trows: 3", "line 7"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(BadInput, match=message):
        parse_manifest(text, "paper.yaml")


def test_a_later_format_needs_a_newer_version():
    with pytest.raises(NeedsNewerVersion):
        parse_manifest(BASE.replace("format: 1", "format: 2"), "paper.yaml")


PIECES = [
    "rows",
    "exclude",
    "systems",
    "claims",
    ": ",
    "- ",
    "[",
    "]",
    "{",
    "}",
    "\n",
    "  ",
    "'",
    "? ",
    "!!map ",
    "&a",
    "\0",
    "1",
    "---",
    "~",
    '"\\ud800"',
]


@given(st.sampled_from(["", BASE]), st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_is_read_or_refused(start, rest):
    try:
        manifest = parse_manifest(start + rest, "paper.yaml")
    except BadInput as error:
        assert "paper.yaml" in str(error)
    else:
        assert parse_manifest(manifest_text(parse_document(start + rest, "")), "again") == manifest


def test_shipped_manifests_are_valid_and_cover_every_benchmark():
    manifests = [read_manifest(name).manifest for name in shipped_manifests()]
    assert {manifest.protocol for manifest in manifests} == set(latest_revisions(PROTOCOLS)) - {"general"}
    assert not [fault for manifest in manifests for fault in claim_faults(manifest)]
    assert {m.name: m.rows for m in manifests if m.protocol == "seed-tts" and not m.sets} == {
        "librispeech-pc": 1127,
        "seed-tts-en": 1088,
        "seed-tts-zh": 2020,
        "seed-tts-hard": 400,
    }
