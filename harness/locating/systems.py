"""The option --system: NAME=FOLDER, repeated for each take, or NAME=SET=FOLDER for one set's."""

import itertools
import os
from collections.abc import Collection, Sequence
from pathlib import Path

from harness.errors import BadInput

SYSTEM = "{system}"
RECORDINGS = {"@reference": "reference", "@source": "source"}


def parse_system_folders(written: Sequence[str], folder_is_optional: bool = False) -> dict[str, list[str]]:
    """Each system's folders and patterns, in the order given."""
    systems: dict[str, list[str]] = {}
    for text in written:
        name, equals, folder = (part.strip(" ") for part in text.partition("="))
        if SYSTEM in text and (not equals or "/" in name):  # Each folder gives its system's name.
            name = SYSTEM
            folder = text
        if SYSTEM in folder and SYSTEM not in name:
            raise BadInput(f"--system {text}: with {SYSTEM}, give the pattern alone, or put {SYSTEM} in the name too.")
        may_stand_alone = folder_is_optional and not equals
        if not name or not (folder or may_stand_alone):
            raise BadInput(f"--system {text}: write it as NAME=FOLDER. Quote a pattern that has a *.")
        folders = systems.setdefault(name, [])
        if folder:
            folders.append("=".join(at_home(part) for part in folder.split("=", 1)))
        if len(folders) > 1 and any(each in RECORDINGS for each in folders):
            raise BadInput(f"--system {text}: the list's own recordings have one take, so give {name} once.")
    return systems


def at_home(path: str) -> str:
    """A shell leaves `~` alone after NAME=."""
    return os.path.expanduser(path)  # noqa: PTH111


def folders_in_set(folders: Sequence[str], set_name: str | None, set_names: Collection[str]) -> list[str]:
    """Those that were given for this set or, if there are none, those that were given for every set."""
    prefix = f"{set_name}="
    own = [folder.removeprefix(prefix) for folder in folders if set_name and folder.startswith(prefix)]
    return own or without_sets(folders, set_names)


def without_sets(folders: Sequence[str], set_names: Collection[str]) -> list[str]:
    prefixes = tuple(f"{name}=" for name in set_names)
    return [folder for folder in folders if not folder.startswith(prefixes)]


def start_of_given(folders: Sequence[str], data: Path) -> Path:
    """Where the command line's relative folders start: at the data folder, unless they are only in the current one."""
    fixed_parts = []
    for folder in folders:
        set_name, equals, in_set = folder.partition("=")
        pattern = in_set if equals and "/" not in set_name else folder
        parts = itertools.takewhile(lambda part: "*" not in part and "{" not in part, Path(pattern).parts)
        if not (pattern.startswith("@") or Path(pattern).is_absolute()):
            fixed_parts.append(Path(*parts))
    is_only_here = [part.is_dir() and not (data / part).exists() for part in fixed_parts]
    return Path.cwd() if is_only_here and all(is_only_here) else data
