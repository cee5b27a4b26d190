"""What every released bundle and snapshot must still satisfy."""

import json

from harness import api
from harness.bundle.archive import read_archive
from tests.support.snapshot import snapshot


def assert_opens_whole(path, may_be_unchecked=("prompts",)):
    verification = api.verify(path, [path.with_name("fixture.pub")])
    unchecked = {check.name for check in verification.checks if check.outcome != "ok"}
    assert (verification.passed, unchecked - set(may_be_unchecked)) == (True, {"truth"})
    bundle, files = api.load(path), read_archive(path).files
    stored_rows = [json.loads(line) for line in files["rows.jsonl"].splitlines()]
    assert [row.model_dump(mode="json") for row in bundle.rows] == stored_rows
    assert bundle.results.model_dump(mode="json") == json.loads(files["results.json"])
    for form in ("markdown", "latex", "csv", "rows-csv", "methods"):
        assert bundle.id in api.export(bundle, form)


def assert_rules_have_only_grown(folder):
    today, changed = snapshot(), []
    for name, released in json.loads((folder / "snapshot.json").read_bytes()).items():
        found = today.get(name)
        if (found[: len(released)] if isinstance(found, list) else found) != released:
            changed.append(name)
    assert changed == [], "See 'Correct what was released' in docs/architecture.md."
