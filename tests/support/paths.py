import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "sample"
KNOWN = ROOT / "tests" / "known_answers"
SHARED_DATA = ROOT.parent / "shared" / "data"


def known(name):
    return json.loads((KNOWN / name).read_bytes())


def shared(name):
    """Other people's files, which are not part of the project."""
    if not (SHARED_DATA / name).exists():
        pytest.skip(f"needs {name} in ../shared/data")
    return SHARED_DATA / name
