import subprocess
import sys
import sysconfig

from tests.support.paths import ROOT


def output_of(*command, cwd=None, code=0):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


def installed(folder, requirement):
    """The other packages come from this environment; installing 6 GB again would test only pip."""
    output_of(sys.executable, "-m", "venv", "--without-pip", folder)
    (next(folder.glob("lib/*/site-packages")) / "others.pth").write_text(sysconfig.get_path("purelib"))
    pip = [folder / "bin" / "python", "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    output_of(*pip, requirement, cwd=folder)
    assert str(folder) in output_of(
        folder / "bin" / "python", "-c", "import harness; print(harness.__file__)", cwd=folder
    )
    return folder / "bin" / "speech-harness"


def installed_wheel(folder):
    output_of(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    return installed(folder / "venv", next(folder.glob("*.whl")))
