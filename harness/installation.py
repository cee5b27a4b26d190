"""Where this installation keeps things, and what it consists of."""

import json
import os
import subprocess
import sys
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from harness.errors import OutOfReach
from harness.files import PACKAGE, SHIPPED, format_checksums, sha256_bytes, sha256_file

_CODE_SUFFIXES = {".py", ".html", ".css", ".js", ".yaml", ".sh", ".txt", ".tsv"}


def home() -> Path:
    """The folder of the model store and the cache."""
    if chosen := os.environ.get("SPEECH_HARNESS_HOME"):
        return Path(chosen).expanduser().absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "speech-harness"


def require_whole_install() -> None:
    """`make verify` installs only what reading a bundle takes."""
    if find_spec("torch") is None:
        raise OutOfReach(
            "This needs the models' libraries (about 6 GB), which are not installed here. "
            "In a clone of speech-harness, install them with: pip install ."
        )


def code_files() -> dict[str, Path]:
    """The code and the model pins, by their path in a checkout."""
    code = (
        path
        for path in PACKAGE.rglob("*")
        if path.suffix in _CODE_SUFFIXES and PACKAGE / "_shipped" not in path.parents
    )
    return {
        **{path.relative_to(PACKAGE.parent).as_posix(): path for path in code},
        **{path.relative_to(SHIPPED).as_posix(): path for path in SHIPPED.glob("pinned_models/*.yaml")},
    }


@cache
def code_sha256() -> str:
    hashes = {name: sha256_file(path) for name, path in code_files().items()}
    return sha256_bytes(format_checksums(hashes).encode())


@cache
def package_versions() -> dict[str, str]:
    """Importing setuptools puts its own copies on the path, which must not make this another environment."""
    versions: dict[str, str] = {}
    for distribution in metadata.distributions(path=[folder for folder in sys.path if Path(folder).name != "_vendor"]):
        fields = distribution.metadata
        if "Name" in fields:
            versions.setdefault(fields["Name"].lower().replace("_", "-"), fields["Version"])
    return dict(sorted(versions.items()))


@cache
def commit() -> str | None:
    """The commit that the code came from, ending in `-dirty` if it was edited since."""
    try:
        if (SHIPPED / ".git").exists():
            describe = ["git", "-C", str(SHIPPED), "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
            return subprocess.run(describe, capture_output=True, text=True).stdout.strip() or None
        origin = json.loads(metadata.distribution("speech-harness").read_text("direct_url.json") or "{}")
    except (FileNotFoundError, metadata.PackageNotFoundError):
        return None
    installed_from: str | None = origin.get("vcs_info", {}).get("commit_id")
    return installed_from
