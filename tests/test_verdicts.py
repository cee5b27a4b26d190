"""Ways past `rank`, `compare`, `claims` and bold that need no forgery, and honest results that they must not fail."""

from harness import api
from harness.bundle.provenance import PluginRecord, Scale
from tests.support.bundles import digest, made_up, row
from tests.support.forging import forged, with_file, with_score

WORDS = list("abcdefghij")


def rows(system, errors, sim=0.5, count=40, **fields):
    made = []
    for n in range(count):
        words = [*WORDS, f"w{chr(97 + n % 26)}{chr(97 + n // 26)}"]
        wrong = errors(n)
        heard = " ".join(["x"] * wrong + words[wrong:])
        made.append(row(n, " ".join(words), heard, system, sim=sim + (n * len(system) % 7) / 100, **fields))
    return made


def ranked(*paths, **options):
    (board,) = api.rank(list(paths), **options).boards
    return [each.name for each in board.ranked]


def test_an_entrant_with_an_exclusion_and_many_systems_does_not_displace_whole_results(cli, tmp_path):
    for name in ("one", "other"):
        made_up(rows(name, lambda n: n % 2), tmp_path / name)
    padded = [each for name in ("x", "xx", "xxx") for each in rows(name, lambda n: 3)]
    made_up(padded, tmp_path / "x", exclude=[{"id": "u0", "reason": "Noisy"}])
    assert ranked(tmp_path / "x", tmp_path / "one", tmp_path / "other") == ["one", "other"]
    printed = cli("rank", tmp_path / "one", tmp_path / "other").out
    assert "Rank  System  WER %" in printed
    assert "one, other share the lowest WER." in printed
    assert "own list of 40 utterances" in printed


def test_copies_win_no_rank_verdict_or_gate_and_may_still_lose(tmp_path):
    made_up(rows("honest", lambda n: 0), honest := tmp_path / "honest")
    high = rows("cheat", lambda n: 5, sim=0.9)
    made_up([with_file(each, "audio", sha256=digest("one")) for each in high], tmp_path / "one-file")
    made_up([with_file(each, "audio", sha256=each.sha256_of("prompt")) for each in high], tmp_path / "prompts")
    for path in (tmp_path / "one-file", tmp_path / "prompts"):
        assert ranked(honest, path, metric="sim") == ["honest"]
        comparison = api.compare(honest, path, fail_if_worse="sim=0.005")
        assert [cell.verdict for cell in comparison.cells] == ["A is better", "no verdict: copies may earn B's score"]
        assert not comparison.passed


def test_rank_and_the_gate_show_the_totals_with_the_declared_rows(cli, tmp_path):
    both = rows("ours", lambda n: 9 * (n < 20)) + rows("base", lambda n: int(n >= 20))
    made_up(both, tmp_path / "b", exclude=[{"id": f"u{n}", "reason": "Noisy"} for n in range(20)])
    assert "ours: with the excluded rows, 40.909" in cli("rank", tmp_path / "b").out
    (finding,) = api.compare(f"{tmp_path}/b:base", f"{tmp_path}/b:ours", fail_if_worse="wer=0.2").gate
    assert "4.545 and 40.909" in finding.about


def test_a_system_that_ignores_its_seed_keeps_its_bold():
    same = [
        with_file(each, "audio", sha256=digest(each.id))
        for take in (1, 2)
        for each in rows("same", lambda n: 0, take=take)
    ]
    other = [each for take in (1, 2) for each in rows("other", lambda n: 2, take=take)]
    assert "**0.00" in api.export(made_up(same + other), "markdown")


def test_a_plug_in_with_another_direction_is_another_scorer(tmp_path):
    for name, score, better in (("good", 1, "lower"), ("bad", 5, "higher")):
        bundle = made_up(rows(name, lambda n: 0))
        forged(
            bundle,
            tmp_path / name,
            [with_score(each, "glitch", score + number / 100) for number, each in enumerate(bundle.rows)],
            plugins={"glitch": PluginRecord(name="g.py", version=None, sha256=digest("g"))},
            scales=bundle.provenance.scales | {"glitch": Scale(label="Glitches", better=better)},
            sets=[each.model_copy(update={"metrics": ["wer", "sim", "glitch"]}) for each in bundle.provenance.sets],
        )
    assert len(ranked(tmp_path / "bad", tmp_path / "good", metric="glitch")) == 1
    assert api.compare(tmp_path / "bad", tmp_path / "good").cells[-1].verdict == "no verdict: other models or settings"


def test_a_claim_may_round_our_printed_figure_or_be_in_percent_and_an_own_list_is_named(cli, tmp_path):
    made_up(
        [row(n, sim=0.5649 + 0.00006, set="en") for n in range(12)],
        tmp_path / "b",
        protocol="seed-tts",
        name="seed-tts",
    )
    for value in ("0.56", "0.57", "0.565", "56.5%"):
        assert "The list is the author's own" in cli("claims", tmp_path / "b", "--claim", f"sim={value}").out
    for value in ("0.58", "0.566", "0.5651", "56.5"):
        cli("claims", tmp_path / "b", "--claim", f"sim={value}", code=1)
