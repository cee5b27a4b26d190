import json

from tests.support.bundles import made_up, row


def test_each_of_several_bundles_is_checked_and_the_gravest_outcome_counts(cli, tmp_path):
    for name in "abc":
        made_up([row(0)], tmp_path / name)
    paths = [tmp_path / name for name in "abc"]
    assert cli("verify", *paths).out.splitlines()[-1] == "All 3 passed."
    assert cli("verify", tmp_path / "absent", *paths, code=2).out.count("Passed") == 3
    with (tmp_path / "b" / "rows.jsonl").open("a") as rows:
        rows.write("\n")
    printed = cli("verify", tmp_path / "absent", *paths, code=1).out
    assert printed.splitlines()[-1] == f"2 of 4 did not pass: {tmp_path / 'absent'}, {tmp_path / 'b'}"
    outcomes = json.loads(cli("verify", *paths, "--json", code=1).out)
    assert [each["path"] for each in outcomes] == list(map(str, paths))
    assert outcomes[0] == {"path": str(paths[0])} | json.loads(cli("verify", paths[0], "--json").out)
