"""Times how long Chromium takes to open a report and draw it, and to search it."""

import argparse
import shutil
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

_DRAWN = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    path = parser.parse_args().report.resolve()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(3):
            page, started = browser.new_page(), time.perf_counter()
            page.goto(path.as_uri())
            page.evaluate(_DRAWN)
            opened = time.perf_counter()
            page.fill("#search", "the")
            page.evaluate(_DRAWN)
            print(f"opened in {opened - started:.2f} s; first search in {time.perf_counter() - opened:.2f} s")
            page.close()


if __name__ == "__main__":
    main()
