import json

import pytest
import yaml

from harness import api
from harness.bundle.rows import Rating
from tests.support.bundles import made_up, row

ROWS = [row(number, heard="a b c x" if number % 3 else None) for number in range(30)]  # WER 16.666...%


def manifest(tmp_path, claims, listed=ROWS, **fields):
    """Someone else's, with its list beside it."""
    base = {"format": 1, "name": "p", "protocol": "lemas", "utterances": "l.csv", "systems": {"ours": "o"}}
    claims = [{"system": "ours", "language": "en", "metric": "wer"} | claim for claim in claims]
    lines = (f"{each.id},{each.text},{each.language},{each.inputs['prompt'].path}\n" for each in listed)
    (tmp_path / "l.csv").write_text("id,text,language,prompt\n" + "".join(lines))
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
    printed = cli(
        "claims", manifest(tmp_path, [{"value": "16.67"} | claim], rows, **fields), tmp_path / "b", code=3
    ).out
    assert reason in printed
    assert "16.67  16.667" in printed
    assert "1 not comparable" in printed
    assert "--claim 'ours en wer=VALUE'" in printed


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


def own(value, **fields):
    return [{"system": "ours", "metric": "wer", "value": value} | fields]


@pytest.mark.parametrize(("value", "matches"), [("16.67", True), ("16.7", True), ("16.66", False), ("1.00", False)])
def test_an_authors_own_claim_matches_the_bundle_or_differs_whatever_the_models(cli, tmp_path, value, matches):
    bundle = made_up(ROWS, tmp_path / "b", "small", claims=own(value, not_comparable="Trust me"))
    (tmp_path / "paper.yaml").write_text(bundle.manifest_text)
    for words in ([tmp_path / "b"], [api.export(tmp_path / "b", "zip")], [tmp_path / "paper.yaml", tmp_path / "b"]):
        (verdict,) = json.loads(cli("claims", *words, "--json", code=int(not matches)).out)["verdicts"]
        assert verdict["verdict"] == ("matches the bundle" if matches else "differs")


def test_an_own_claim_on_what_does_not_exist_does_not_pass(cli, tmp_path):
    made_up(ROWS, tmp_path / "a", claims=own("1.0", system="our"))
    assert "there is no system our" in cli("claims", tmp_path / "a", code=2).err
    made_up(ROWS, tmp_path / "b", claims=own("1.0", language="de"))
    assert "the bundle has no such number" in cli("claims", tmp_path / "b", code=1).out


def test_leaving_out_single_rows_reproduces_nothing_even_if_both_manifests_do(tmp_path):
    rows, exclude = [*ROWS, row(99, heard="")], [{"id": "u99", "reason": "Hard"}]
    path = manifest(tmp_path, [{"value": "16.67"}], rows, exclude=exclude)
    assert api.claims(path, made_up(rows, exclude=exclude)).verdicts[0].reasons == [
        "a subset: single rows are left out"
    ]


def test_a_claim_is_held_to_its_list(tmp_path):
    bundle, other = made_up(ROWS), [row(number, "w x y z") for number in range(30)]
    path = manifest(tmp_path, [{"value": "16.67"}], other)
    assert api.claims(path, bundle).verdicts[0].reasons == ["another list: not the rows of l.csv"]
    (tmp_path / "l.csv").unlink()
    assert api.claims(path, bundle).verdicts[0].reasons[0].startswith("the list could not be checked")
    (tmp_path / "pins").write_text(f"{'a' * 64}  l.csv\n")
    path.write_text(f"{path.read_text()}checksums: pins\n")
    assert api.claims(path, bundle).verdicts[0].reasons == ["another list: not the one that the claim's manifest pins"]


def test_a_preference_among_three_systems_must_name_its_pair():
    rows = [row(0, system=name) for name in "abc"]
    pairs = {("a", "c"): 75, ("b", "c"): 25}
    ratings = [Rating(listener="l", id="u0", language="en", a=a, b=b, preference=v) for (a, b), v in pairs.items()]
    claim = {"system": "c", "metric": "preference", "value": "75"}
    with pytest.raises(api.BadInput, match="against a or b"):
        api.claims(made_up(rows, ratings=ratings, claims=[claim]))
    report = api.claims(made_up(rows, ratings=ratings, claims=[claim | {"against": name} for name in "ab"]))
    assert [verdict.verdict for verdict in report.verdicts] == ["matches the bundle", "differs"]


@pytest.fixture(scope="module")
def three_sets():
    rows = []
    for name, wrong in (("our model", 3), ("ours", 2)):
        rows += [row(n, heard="a b c x" if n % wrong else None, system=name, set="en") for n in range(12)]
        for set_name in ("zh", "hard"):
            heard = "今天下雪" if set_name == "hard" else None
            rows += [row(n, "今天下雨", heard, name, "zh", set=set_name) for n in range(12)]
    return made_up(rows, models="small")


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        ("our model en wer=16.67", True),
        ("ours English WER = 12.5%", True),
        ("ours en wer=16.67", False),
        ("ours hard cer=25.0", True),
        ("ours hard zh wer=25", True),
        ("ours zh cer=25.0", False),
        ("ours en cer=12.5", False),
        ("ours en sim=0.500", True),
        ("ours en utmos=4.1", False),
    ],
)
def test_a_reviewer_asks_whether_the_bundle_holds_a_number(three_sets, claim, holds):
    assert api.claims(three_sets, claim=claim).outcome == ("passed" if holds else "failed")


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("theirs en wer=1", "one of the bundle's systems: our model, ours"),
        ("ours de wer=1", "no system, set or language de"),
        ("ours wer=1", "could be about the sets en, zh, hard"),
        ("ours Chinese cer=25", "could be about the sets zh, hard"),
        ("ours en wre=1", "no metric wre"),
        ("ours en wer=1,83", "must end in a number"),
        ("ours en 1.83", "has no METRIC=VALUE"),
    ],
)
def test_an_unclear_question_is_refused(three_sets, claim, message):
    with pytest.raises(api.BadInput, match=message):
        api.claims(three_sets, claim=claim)


def test_the_answer_comes_first_and_says_where_else_the_number_is(cli, three_sets, tmp_path):
    path = api.export(three_sets, "zip", tmp_path / "results.zip")
    lines = cli("claims", path, "--claim", "ours en wer=16.67", code=1).out.splitlines()
    assert lines[0] == "No: WER 16.67 for ours, en differs from the bundle, which has 12.500."
    assert lines[1] == "Note: 16.67 is its wer for our model, en."
    assert lines[2].startswith("Not comparable with published results: ")
    assert cli("claims", path, "--claim", "ours en wer=12.5").out.startswith("Yes")


def test_a_file_of_claims_alone_asks_the_same(cli, three_sets, tmp_path):
    path = api.export(three_sets, "zip", tmp_path / "results.zip")
    (tmp_path / "table.yaml").write_text(
        "claims:\n  - ours en wer=12.5\n  - {system: ours, set: hard, metric: cer, value: 22.03}\n"
    )
    assert cli("claims", tmp_path / "table.yaml", path, code=1).out.startswith("No: 1 of 2 claims differ")


def test_where_nothing_could_be_checked_the_exit_code_says_so(cli, tmp_path):
    made_up(ROWS, tmp_path / "b")
    for words in ([tmp_path / "b"], ["seed-tts-en", tmp_path / "b"]):
        printed = cli("claims", *words, code=3).out
        assert "Nothing was checked" in printed
        assert "--claim 'ours en wer=VALUE'" in printed
    assert api.claims("seed-tts-en", tmp_path / "b").verdicts == []
    cli("claims", "seed-tts-en", code=3)
