import shutil

import pytest

from harness.inputs import audio
from harness.inputs.input_files import inspect_file
from harness.inputs.inspection_cache import InspectionCache


def through_the_cache(paths):
    with InspectionCache() as cache:
        return [cache.inspect(path.name, path) for path in paths]


def test_a_file_is_decoded_once_and_known_by_its_content(data, fresh_home, monkeypatch):
    paths = sorted(data.glob("generated/*.wav"))
    through_the_cache(paths)
    shutil.copy(paths[1], paths[0])
    decoded = [inspect_file(path.name, path) for path in paths]
    monkeypatch.setattr(audio, "decode", pytest.fail)
    assert through_the_cache(paths) == decoded


def test_a_damaged_entry_and_a_faulty_file_are_decoded_again(data, fresh_home):
    (data / "generated" / "plain.wav").write_bytes(b"RIFF")
    paths = sorted(data.glob("generated/*.wav"))
    first = through_the_cache(paths)
    (stored,) = fresh_home.glob("cache/inputs-*/*")
    stored.write_bytes(b"\xff\n" + stored.read_bytes().replace(b'"rate": 8000', b'"rate": 9000')[:-40])
    assert through_the_cache(paths) == first


@pytest.mark.parametrize("flags", [(), ("same-as-prompt",)])
def test_flags_are_found_once(fresh_home, flags):
    for find in (lambda: flags, pytest.fail):
        with InspectionCache() as cache:
            assert cache.flags("audio=1 prompt=2", find) == flags
