"""The data folder that the bundles in tests/format_1 were scored from."""

import shutil

from tests.support.paths import ROOT, SAMPLE

FIXTURES = ROOT / "tests" / "format_1"


def lay_out(folder):
    """The system `shifted` has each clip of the sample under the next one's name."""
    shutil.copytree(SAMPLE, folder)
    shutil.copytree(FIXTURES / "inputs", folder, dirs_exist_ok=True)
    for case in ("joined-mp3", "streamed-wav", "upsampled", "wrong-scale"):
        shutil.copytree(ROOT / "tests" / "failing_inputs" / case, folder / case)
    (folder / "shifted").mkdir(exist_ok=True)
    names = ["plain", "number", "hyphen", "curly", "narrowband"]
    for name, other in zip(names, names[1:] + names[:1], strict=True):
        shutil.copy(SAMPLE / "generated" / f"{other}.wav", folder / "shifted" / f"{name}.wav")
    return folder
