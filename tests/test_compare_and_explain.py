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
    assert [cause.points for cause in found.causes] == pytest.approx([0.05, 0.1, 0.05, 0.1, 0.95])
    assert "Nearest to the claimed 90%, at 90.000%: F5-TTS." in cli("explain", tmp_path / "x", "--claim", 90).out


def test_the_references_dialect_is_the_official_number_in_every_language(lemas_demo):
    for each in api.explain(lemas_demo.path).systems:
        assert each.dialects[0].value == pytest.approx(each.official) == lemas_demo.bundle.value("wer", each.system)
