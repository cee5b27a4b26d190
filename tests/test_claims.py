import json

import pytest
import yaml

from harness import api
from tests.support.bundles import made_up, row

ROWS = [row(number, heard="a b c x" if number % 3 else None) for number in range(30)]  # WER 16.666...%


def manifest(tmp_path, claims, **fields):
    base = {"format": 1, "name": "p", "protocol": "lemas", "utterances": "l.csv", "systems": {"ours": "o"}}
    claims = [{"system": "ours", "language": "en", "metric": "wer"} | claim for claim in claims]
    (tmp_path / "claims.yaml").write_text(yaml.safe_dump(base | {"claims": claims} | fields))
    return tmp_path / "claims.yaml"


@pytest.mark.parametrize(
    ("value", "verdict"),
    [
        ("16.67", "reproduced"),
        ("17", "reproduced"),
        ("16.66", "within the interval"),
        ("17.0", "within the interval"),
        ("1.67", "differs"),
    ],
)
def test_the_printed_digits_set_the_tolerance(cli, tmp_path, value, verdict):
    made_up(ROWS, tmp_path / "b")
    printed = cli(
        "claims", manifest(tmp_path, [{"value": value}]), tmp_path / "b", "--json", code=int(verdict == "differs")
    )
    assert json.loads(printed.out)["verdicts"][0]["verdict"] == verdict


@pytest.mark.parametrize(
    ("rows", "bundle", "claim", "fields", "reason"),
    [
        (ROWS, {"models": "small"}, {}, {}, "other models"),
        (ROWS, {}, {}, {"rows": 1000}, "a subset: 30 rows, not 1,000"),
        ([*ROWS, row(99, lost=True)], {}, {}, {}, "incomplete"),
        (ROWS, {}, {"not_comparable": "Its list is private"}, {}, "Its list is private"),
        ([*ROWS, row(99, heard="")], {"exclude": [{"id": "u99", "reason": "Hard"}]}, {}, {}, "other exclusions"),
        (ROWS, {}, {}, {"protocol": "seed-tts"}, "another protocol"),
    ],
)
def test_a_matching_number_is_not_comparable_for_a_reason(cli, tmp_path, rows, bundle, claim, fields, reason):
    made_up(rows, tmp_path / "b", **bundle)
    printed = cli("claims", manifest(tmp_path, [{"value": "16.67"} | claim], **fields), tmp_path / "b").out
    assert reason in printed
    assert "16.67  16.667" in printed
    assert "1 not comparable" in printed


def test_two_lemas_averages_do_not_follow_from_their_rows(cli):
    checks = api.claims("lemas").averages
    assert [(c.system, c.printed, c.mean_of_rows) for c in checks if not c.follows] == [
        ("lemas-tts", "8.06", "7.360"),
        ("lemas-tts-prosody", "6.39", "5.878"),
    ]
    assert [(c.like_for_like, c.left_out) for c in checks[:3]] == [
        ("12.270", ["vi"]),
        ("5.718", ["vi"]),
        ("4.822", ["vi"]),
    ]
    assert "5.718 (without vi)" in cli("claims", "lemas", code=1).out


@pytest.mark.parametrize(
    ("average", "follows"), [("1.5", True), ("1.6", True), ("1.7", False), ("1.55", True), ("1.56", False)]
)
def test_arithmetic_allows_for_rounding_and_no_more(tmp_path, average, follows):
    claims = [
        {"language": language, "value": value}
        for language, value in [("en", "1.0"), ("de", "2.0"), ("average", average)]
    ]
    assert api.claims(manifest(tmp_path, claims)).passed == follows


def test_the_demo_clips_give_no_verdict_on_table_4(lemas_demo):
    verdicts = api.claims("lemas", lemas_demo.path).verdicts
    assert len(verdicts) == 65
    assert {verdict.verdict for verdict in verdicts} == {"not comparable"}
    assert all(verdict.cell.value is not None for verdict in verdicts)
