"""What the tests of listening share."""

import hashlib
import json
import re

import soundfile

from tests.conftest import keep_rows, write_manifest

IDS = ("plain", "number", "hyphen", "curly")
SYSTEMS = {"old-system": "generated", "new-system": "quieter"}


def add_system(data, folder, gain):
    (data / folder).mkdir()
    for name in IDS:
        samples, rate = soundfile.read(data / "generated" / f"{name}.wav")
        soundfile.write(data / folder / f"{name}.wav", samples * gain, rate)


def with_two_systems(data):
    keep_rows(data, *IDS)
    add_system(data, "quieter", 0.5)
    write_manifest(data, systems=SYSTEMS)
    return data


def hash_of(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def data_in(page_path):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page_path.read_text("utf-8"))[1])


def playing(page, side="first"):
    """The hash of the file that a player holds."""
    return page.get_attribute(f"#{side}", "src")[6:-4]


def saved_by(page, path=None):
    with page.expect_download() as download:
        page.keyboard.press("s")
    if path:
        download.value.save_as(path)
    return json.loads(download.value.path().read_bytes())


def take_test(browser, address, choose, path):
    """`choose` gives the key to press in the trial that the page shows, or None to pass it over."""
    page = browser.new_page()
    page.goto(address)
    for _ in range(int(page.get_attribute("#done", "max"))):
        if key := choose(page):
            page.keyboard.press(key)
        page.keyboard.press("n")
    saved = saved_by(page, path)
    page.close()
    return saved
