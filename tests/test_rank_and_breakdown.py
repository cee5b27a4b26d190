import json
import random
import re
from xml.etree import ElementTree

import pytest

from harness import api
from harness.bundle.rows import RowInput
from harness.workflows.ranking import breakdown, rank
from tests.support.bundles import made_up, row

TEXT = "alpha bravo charlie delta"


def system(name, wrong, count=60, sim=0.5, **fields):
    return [
        row(n, TEXT, "alpha bravo charlie xray" if n < wrong else None, name, sim=sim + n / 1000, **fields)
        for n in range(count)
    ]


def summary(board):
    return [(each.rank, each.name, each.is_tied_with_best) for each in board.ranked]


def reasons(board):
    return {each.name: each.apart_because for each in board.apart}


def test_systems_are_ordered_and_those_that_tie_with_the_best_are_marked(cli, tmp_path):
    rows = [*system("c", 50, sim=0.7), *system("a", 5), *system("b", 7, sim=0.6), *system("same", 7)]
    made_up(rows, tmp_path / "x")
    (board,) = rank(tmp_path / "x").boards
    assert summary(board) == [(1, "a", True), (2, "b", True), (2, "same", True), (4, "c", False)]
    assert board.ranked[3].cell.low < 50 / 240 < board.ranked[3].cell.high
    assert [each[1:] for each in summary(rank(tmp_path / "x", metric="SIM").boards[0])][:2] == [
        ("c", True),
        ("b", False),
    ]
    printed = cli("rank", tmp_path / "x").out
    assert printed.startswith("en: a has the lowest WER, but cannot be told from b, same.")
    assert json.loads(cli("rank", tmp_path / "x", "--json").out)["boards"][0]["pairs"] == 6
    assert "Give one of: wer, sim" in cli("rank", tmp_path / "x", "--metric", "mos", code=2).err


def test_a_gap_that_one_pair_shows_may_be_chance_among_many():
    pair = [*system("a", 0), *system("b", 7)]
    assert summary(rank(made_up(pair)).boards[0])[1] == (2, "b", False)
    crowd = [each for number in range(6) for each in system(f"other-{number}", 60)]
    assert summary(rank(made_up(pair + crowd)).boards[0])[1:3] == [(2, "b", True), (3, "other-0", False)]


def test_a_clear_gap_is_shown_among_more_pairs_than_random_swaps_can_resolve():
    rows = [*system("best", 0, 30), *(each for number in range(34) for each in system(f"s{number}", 29, 30))]
    assert [each.is_tied_with_best for each in rank(made_up(rows)).boards[0].ranked].count(True) == 1


def test_equal_systems_are_seldom_told_apart():
    generator = random.Random(0)
    told_apart = 0
    for _ in range(20):
        rows = [row(n, system=f"s{k}", sim=generator.gauss(0.6, 0.05)) for k in range(6) for n in range(20)]
        told_apart += not all(each.is_tied_with_best for each in rank(made_up(rows), metric="sim").boards[0].ranked)
    assert told_apart <= 2


def test_only_like_is_ranked_with_like():
    copied = [
        each.model_copy(
            update={"inputs": each.inputs | {"audio": RowInput(path="a.wav", sha256=each.sha256_of("prompt"))}}
        )
        for each in system("parrot", 0)
    ]
    bundles = [
        made_up(system("trimmed", 1), exclude=[{"id": "u0", "reason": "Hard"}]),
        made_up([*system("a", 9), *system("b", 30), *system("ground-truth", 0), *copied]),
        made_up(system("small", 0), models="small"),
        made_up([*system("broken", 0, 59), row(59, TEXT, system="broken", lost=True)]),
        made_up(system("short", 0, 30)),
        made_up(system("voices", 0, prompt="easy")),
    ]
    (board,) = rank(bundles).boards
    assert [each.name for each in board.ranked] == ["a", "b"]
    assert reasons(board) == {
        "trimmed": "it does not leave out the same rows as the ranked systems",
        "ground-truth": "these are human recordings",
        "parrot": "60 of its files copy the audio that it was given, or each other",
        "small": "it was scored with other models or settings",
        "broken": "1 of its rows could not be scored",
        "short": "it was scored on another list",
        "voices": "its prompts or other given audio differ",
    }


def test_leaving_one_systems_bad_rows_out_of_all_does_not_set_it_ahead():
    rows = [row(n, TEXT, "" if n % 10 == bad else None, name) for name, bad in (("a", 0), ("b", 1)) for n in range(200)]
    bundle = made_up(rows, exclude=[{"id": f"u{n}", "reason": "Hard"} for n in range(1, 200, 10)])
    assert summary(rank(bundle).boards[0]) == [(1, "b", True), (2, "a", True)]


def test_each_set_has_a_board_and_few_rows_are_not_tested(cli, tmp_path):
    hard = [
        row(n, "echo foxtrot", "echo" if name == "a" else None, name, set="hard") for name in "ab" for n in range(4)
    ]
    made_up([*system("a", 0, set="easy"), *system("b", 40, set="easy"), *hard], tmp_path / "x")
    printed = cli("rank", tmp_path / "x").out
    assert "easy, en: a has the lowest WER, and is better than every other" in printed
    assert "hard, en: b has the lowest WER, but there are too few rows to test a gap" in printed
    assert [board.set for board in rank(tmp_path / "x", set="hard").boards] == ["hard"]


def test_a_leaderboard_names_known_signers_and_plots_the_steps(cli, key, tmp_path):
    paths = [tmp_path / f"step-{step}" / "results" for step in ("500", "2k", "10000")]
    for path, wrong in zip(paths, (50, 20, 5), strict=True):
        made_up(system("ours", wrong), path)
    made_up(system("<b>x</b>", 3), tmp_path / "other", models="small")
    api.sign(paths[0], key)
    api.sign(paths[1], api.keygen(tmp_path / "stranger")[0])
    words = ["rank", *paths, "--key", key.with_suffix(".pub"), "--out", tmp_path / "page.html"]
    printed = cli(*words).out
    assert re.search(r"step-500 .* author \(author.pub\)", printed)
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "stranger" not in printed + page
    assert str(tmp_path) not in page
    circles = ElementTree.fromstring(re.search("<svg.*</svg>", page, re.DOTALL)[0]).findall("circle")
    assert [circle[0].text for circle in circles] == ["step-500: 20.833", "step-2k: 8.333", "step-10000: 2.083"]
    for axis in ("cx", "cy"):
        assert (places := [float(circle.get(axis)) for circle in circles]) == sorted(places)
    cli(*words, code=2)
    cli(*words, tmp_path / "other", "--force")
    assert "&lt;b&gt;x&lt;/b&gt;" in (tmp_path / "page.html").read_text("utf-8")


def values_of(found, metric="wer"):
    (of_set,) = found.sets
    return {g.name: (c.value, c.scored, c.excluded) for g in of_set.groups for c in g.cells if c.metric == metric}


def test_by_length_gives_each_range_a_total_and_accounts_for_every_row(cli, tmp_path):
    def text(n):
        return " ".join(["word"] * (2 + n // 10))

    rows = [row(n, text(n), "" if n >= 66 else None, lost=n == 0) for n in range(80)]
    found = breakdown(made_up(rows, tmp_path / "x"), "length")
    assert values_of(found) == {
        "2 to 3 words": (0, 19, 1),
        "4 to 5 words": (0, 20, 0),
        "6 to 7 words": (0, 20, 0),
        "8 to 9 words": (pytest.approx(0.7), 20, 0),
    }
    assert found.sets[0].groups[3].cells[0].low < 0.7
    assert "19 of 20" in cli("breakdown", tmp_path / "x", "--by", "length").out


def test_by_speaker_and_by_any_column(cli, tmp_path):
    def columns(n):
        return {"accent": "north" if n < 10 else "south", "age": str(20 + n)} if n < 39 else None

    rows = [row(n, TEXT, "" if n < 10 else None, prompt=f"voice{n % 2}", columns=columns(n)) for n in range(40)]
    bundle = made_up(rows, tmp_path / "x")
    assert values_of(breakdown(bundle, "speaker")) == {"voice0": (0.25, 20, 0), "voice1": (0.25, 20, 0)}
    assert values_of(breakdown(bundle, "Accent")) == {"north": (1, 10, 0), "south": (0, 29, 0), "(none)": (0, 1, 0)}
    assert list(values_of(breakdown(bundle, "age"))) == ["20 to 29", "30 to 39", "40 to 48", "49 to 58", "(none)"]
    assert "failure, accent, age" in cli("breakdown", tmp_path / "x", "--by", "gender", code=2).err
    named = made_up([row(n, columns={"speaker_id": "ann"}) for n in range(2)])
    assert list(values_of(breakdown(named, "speaker"))) == ["ann"]


@pytest.mark.parametrize("average", ["mean", "pooled"])
def test_the_kinds_points_add_up_to_the_wer(cli, tmp_path, average):
    heard = {"a": ["", "alpha bravo", "alpha bravo charlie dealt", None], "b": [None, None, "", None]}
    rows = [row(n, TEXT, said, name) for name in heard for n, said in enumerate(heard[name])]
    bundle = made_up(rows, tmp_path / "x", settings={"wer.average": average})
    (found,) = breakdown(bundle, "failure").sets
    costs = [(cost.kind, cost.points) for cost in found.kinds if cost.system == "a"]
    assert costs == [("no speech", 4 / 16), ("cut short", 2 / 16), ("other", 1 / 16)]
    assert sum(points for _, points in costs) == bundle.value("wer", "a")
    assert [(each.id, each.kinds) for each in found.failing_in_every_system] == [("u2", ["other", "no speech"])]
    assert "1 text(s) fail in every system" in cli("breakdown", tmp_path / "x", "--by", "failure").out
