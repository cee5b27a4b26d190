import pytest

from harness import api
from tests.support.format_1 import FIXTURES


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.zip")), ids=lambda path: path.stem)
def test_every_fixture_verifies(path):
    assert api.verify(path, [FIXTURES / ("fixture.pub" if path.stem == "bundle" else "protocols.pub")]).passed
