"""A copy of the code, to be changed as a later release would change it."""

import shutil
import subprocess
import sys

from tests.support.paths import ROOT


class Later:
    def __init__(self, folder):
        self.folder = folder
        for name in ("harness", "pinned_models", "tests/support"):
            shutil.copytree(ROOT / name, folder / name)
        (folder / "tests" / "__init__.py").touch()  # Or the checkout's own package would be imported.

    def replace(self, name, old, new):
        text = (self.folder / name).read_text("utf-8")
        assert old in text
        (self.folder / name).write_text(text.replace(old, new, 1), "utf-8")

    def append(self, name, text):
        with (self.folder / name).open("a", encoding="utf-8") as stream:
            stream.write(text)

    def python(self, *arguments):
        done = subprocess.run([sys.executable, *map(str, arguments)], cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def bundle(self):
        rows = "[row(n, 'a b', 'a c') for n in range(12)]"
        self.python("-c", f"from tests.support.bundles import *; made_up({rows}, 'later')")
        self.python("-m", "harness", "verify", "later")
        return self.folder / "later"
