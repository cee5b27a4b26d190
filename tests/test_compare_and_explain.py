import pytest

from harness import api
from tests.support.bundles import made_up, row


def system(name, wrong, count=40, **options):
    return [row(n, heard="a b c x" if n < wrong else None, system=name, sim=n / 100, **options) for n in range(count)]


def test_a_real_gap_is_found_and_a_small_one_is_not(cli, tmp_path):
    made_up([*system("a", 20), *system("b", 2), *system("c", 19)], tmp_path / "x")
    large, small = (api.compare(f"{tmp_path}/x:a", f"{tmp_path}/x:{other}") for other in "bc")
    wer = large.cells[0]
    assert (wer.a, wer.b, wer.difference) == pytest.approx((0.125, 0.0125, -0.1125))
    assert wer.low < wer.difference < wer.high < 0
    assert [cell.verdict for cell in large.cells] == ["B is better", "no difference shown"]
    assert small.cells[0].verdict == "no difference shown"
    assert [(pair.id, pair.contribution) for pair in small.contributors] == [("u19", -0.25 / 40)]
    assert large.changed_rows is None
    assert "40 of 40 generated files differ" in cli("compare", f"{tmp_path}/x:a", f"{tmp_path}/x:b").out
    assert "has the systems a, b, c" in cli("compare", tmp_path / "x", tmp_path / "x", code=2).err


def test_other_models_give_no_verdict_and_both_are_named(cli, tmp_path):
    made_up(system("a", 30), tmp_path / "x")
    made_up(system("a", 0), tmp_path / "y", models="small")
    comparison = api.compare(tmp_path / "x", tmp_path / "y")
    assert {(cell.verdict, cell.p_value) for cell in comparison.cells} == {
        ("no verdict: other models or settings", None)
    }
    assert len(comparison.changed_rows) == 30
    assert "speaker: wavlm-large-sv@f127f69 against ge2e@0.1.4" in cli("compare", tmp_path / "x", tmp_path / "y").out


def test_a_system_that_lost_its_hard_rows_does_not_win(tmp_path):
    made_up([*system("a", 40), *system("b", 0)[:20], *system("b", 0, lost=True)[20:]], tmp_path / "x")
    cell = api.compare(f"{tmp_path}/x:a", f"{tmp_path}/x:b").cells[0]
    assert (cell.verdict, cell.paired, cell.left_out, cell.excluded_b) == ("no verdict: incomplete", 20, 20, 20)


def test_rows_are_paired_only_where_the_lists_agree(tmp_path):
    made_up(system("a", 5), tmp_path / "x")
    made_up([row(0, "another text", system="a"), *system("a", 5, 30)[1:]], tmp_path / "y")
    comparison = api.compare(tmp_path / "x", tmp_path / "y")
    assert (comparison.cells[0].paired, comparison.cells[0].left_out, comparison.cells[0].difference) == (29, 11, 0)
    assert comparison.cells[0].verdict == "no verdict: the lists differ"
    assert comparison.differs["list"] == [
        "10 row(s) only in A, such as u30",
        "1 row(s) have the same ID and another text, language or prompt",
    ]


def test_dialects_and_causes_by_hand(cli, tmp_path):
    rows = [
        row(0, "she owns forty books", "She owns 40 books."),
        row(1, "a second-hand bike shop", "a second hand bike shop"),
        row(2, "I don’t like rain", "I don't like rain"),
        row(3, "go", "go on and on"),
        row(4, "red blue green pink", "rod blue", flags=["cut-at-30s"]),
    ]
    made_up(rows, tmp_path / "x")
    (found,) = api.explain(tmp_path / "x", claim=90).systems
    assert found.official == pytest.approx((0.25 + 0.5 + 0.25 + 3 + 0.75) / 5)
    dialects = {dialect.name: dialect for dialect in found.dialects}
    expected = {
        "seed-tts-eval": 0.95,
        "F5-TTS": 0.9,
        'ZipVoice, "WER"': 10 / 17,
        "CV3-Eval, rows up to 50%": 1 / 3,
        "CV3-Eval, rows capped at 100%": 0.55,
        "Open TTS Leaderboard": (0 + 0 + 2 + 1 + 3) / 19,  # Its normaliser expands only the straight "don't".
    }
    assert {name: dialects[name].value for name in expected} == pytest.approx(expected)
    assert dialects["seed-tts-eval"].approximate_because is None
    assert "recogniser" in dialects["F5-TTS"].approximate_because
    assert [cause.points for cause in found.causes if cause.rows] == pytest.approx([0.05, 0.1, 0.05, 0.1, 0.95])
    assert "Nearest to the claimed 90%, at 90.000%: F5-TTS." in cli("explain", tmp_path / "x", "--claim", 90).out


def test_the_references_dialect_is_the_official_number_in_every_language(lemas_demo):
    for each in api.explain(lemas_demo.path).systems:
        assert each.dialects[0].value == pytest.approx(each.official) == lemas_demo.bundle.value("wer", each.system)


def test_explain_says_when_no_dialect_comes_near_and_shows_both_of_lemas_rules(cli, tmp_path):
    made_up([row(0, "¿Dónde está el tren?", "Dónde está el tren", language="es")], tmp_path / "x")
    assert "No other tool's rules come near the claimed 12%" in cli("explain", tmp_path / "x", "--claim", 12).out
    dialects = {dialect.name: dialect.value for dialect in api.explain(tmp_path / "x").systems[0].dialects}
    assert (dialects["seed-tts-eval"], dialects["LEMAS, as this tool scores it"], dialects["OmniVoice"]) == (0.25, 0, 0)


@pytest.mark.parametrize(
    ("whose", "verdict"),
    [
        ({"system": "b"}, "no verdict: the sides leave out different rows"),
        ({}, "no verdict: the gap may come from the rows that are left out"),
    ],
)
def test_declaring_one_of_two_equal_systems_bad_rows_does_not_make_it_better(whose, verdict):
    rows = [
        row(n, heard="" if n % 10 == bad else None, system=name)
        for name, bad in (("a", 0), ("b", 1))
        for n in range(200)
    ]
    bundle = made_up(rows, exclude=[{"id": f"u{n}", "reason": "Hard"} | whose for n in range(1, 200, 10)])
    assert api.compare((bundle, "a"), (bundle, "b")).cells[0].verdict == verdict


def test_an_interval_that_leaves_out_zero_is_explained_where_no_difference_is_shown():
    explained = 0
    for wrong in range(1, 12):
        bundle = made_up([*system("a", wrong), *system("b", 0)])
        cell = api.compare((bundle, "a"), (bundle, "b")).cells[0]
        if cell.verdict == "no difference shown" and cell.high < 0:
            assert "chance" in cell.notes[0]
            explained += 1
    assert explained


def test_how_the_audio_was_made_is_named_as_the_authors_word(cli, tmp_path):
    made_up([*system("a", 1), *system("b", 1)], tmp_path / "x", generation={"a": {"nfe": "32"}, "b": {"nfe": "16"}})
    assert "authors' word: nfe: 32 against 16" in cli("compare", f"{tmp_path}/x:a", f"{tmp_path}/x:b").out


@pytest.mark.parametrize(
    ("tonight", "fields", "margins", "finding"),
    [
        (system("a", 2, 4), {}, "wer=6.25,sim=0", None),
        (system("a", 0, 4), {}, "wer=0", None),
        (system("a", 2, 4), {}, "wer=6.2", "worse by 6.250"),
        ([row(n, heard="", sim=0.0, system="a") for n in range(4)], {}, "wer=100,sim=0.005", "worse by 0.015"),
        (system("a", 1, 3), {}, "wer=50", "the lists differ"),
        (system("a", 1, 4), {"models": "small"}, "wer=50", "the scorers differ"),
        (system("a", 1, 4), {"exclude": [{"id": "u0", "reason": "Hard"}]}, "wer=50", "A leaves out 0 row(s), and B 1"),
        (system("a", 1, 4, lost=True), {}, "wer=50", "a side has no total"),
        (system("a", 1, 4), {}, "dnsmos=1", "a side does not have it"),
    ],
)
def test_the_gate_weighs_totals_at_any_size(cli, tmp_path, tonight, fields, margins, finding):
    made_up(system("a", 1, 4), tmp_path / "x")
    made_up(tonight, tmp_path / "y", **fields)
    printed = cli("compare", tmp_path / "x", tmp_path / "y", "--fail-if-worse", margins, code=int(bool(finding))).out
    assert (finding or "The gate is passed") in printed


@pytest.mark.parametrize("lost", [[row(3, system="a", lost=True)], []], ids=["excluded", "not listed"])
def test_a_missing_row_fails_the_gate_for_coverage_and_moves_no_total(lost):
    last_night = made_up(system("a", 1, 4))
    same = api.compare(last_night, made_up(system("a", 1, 3) + lost), fail_if_worse="wer=0").gate
    assert [finding.holds for finding in same] == [False, True]
    assert "u3" in same[0].about
    assert "8.333 in A, 8.333 in B, on the 3 utterance(s) that both scored" in same[1].about
    worse = api.compare(last_night, made_up(system("a", 2, 3) + lost), fail_if_worse="wer=8").gate
    assert "worse by 8.333" in worse[1].about


def test_the_gate_goes_set_by_set_and_refuses_a_margin_that_cannot_fail():
    def night(hard):
        return made_up([*system("a", 4 - hard, 4, set="en"), *system("a", hard, 5, set="hard")])

    assert [each.holds for each in api.compare(night(0), night(4), fail_if_worse={"wer": 1}).gate] == [True, False]
    for margins in ("wer=nan", "wer=inf", "wre=1", "pitch_std=1", "wer", ""):
        with pytest.raises(api.BadInput, match="--fail-if-worse"):
            api.compare(night(0), night(0), fail_if_worse=margins)
