"""The model store. A file gets its name here only once it is whole and has a pinned hash."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from harness.bundle.pins import HUGGING_FACE, Pin, all_pins
from harness.download import DownloadFailed
from harness.errors import BadInput, CheckFailed, OutOfReach, listing
from harness.files import sha256_file
from harness.installation import home
from harness.models.store.hub_pins import folder_name
from harness.models.store.origins import address_of, fetch_from_origin, other_tools_caches
from harness.models.threads import OUR_THREADS
from harness.progress import QUIET, Progress


class Wanted(NamedTuple):
    """One file of a pin."""

    pin: Pin
    name: str

    @property
    def accepted(self) -> dict[str, int]:
        return self.pin.files[self.name].accepted

    @property
    def sha256(self) -> str:
        return self.pin.files[self.name].sha256


class FilesOutOfReach(OutOfReach):
    def __init__(self, message: str, models: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.models = list(models)


def pin_named(name: str) -> Pin:
    if name not in all_pins():
        raise BadInput(
            f"No model is pinned as {name}. The pins are: {', '.join(all_pins())}. "
            "Give a model from Hugging Face as hf:OWNER/NAME, or as hf:FOLDER."
        )
    return all_pins()[name]


def every_file(pins: Iterable[Pin]) -> list[Wanted]:
    return [Wanted(pin, name) for pin in pins for name in pin.files]


class LocalFiles:
    """Files are found by content, since browsers rename them and several models share file names."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self.by_size: dict[int, list[Path]] = defaultdict(list)
        for folder in folders:
            for path in sorted(folder.rglob("*")):
                if os.path.isfile(path) and os.access(path, os.R_OK):  # noqa: PTH113
                    self.by_size[path.stat().st_size].append(path)

    @classmethod
    def given(cls, folder: Path) -> "LocalFiles":
        if not folder.is_dir():
            raise BadInput(f"{folder}: no such folder. Give --from the folder that holds the downloaded files.")
        return cls([folder])

    def find(self, file: Wanted) -> Path | None:
        for digest, size in file.accepted.items():
            for path in self.by_size.get(size, []):
                if sha256_file(path) == digest:
                    return path
        return None

    def why_not_found(self, file: Wanted) -> Exception:
        namesakes = [path for paths in self.by_size.values() for path in paths if path.name == file.name]
        if len(namesakes) > 1:
            namesakes = [path for path in namesakes if path.parent.name == file.pin.name]
        if not namesakes:
            return DownloadFailed("the folder has no file with its hash")
        return CheckFailed(
            f"{namesakes[0]} is not the {file.name} of {file.pin.name}: pinned {file.sha256}, "
            f"found {sha256_file(namesakes[0])}. Download it again from {address_of(*file)}"
        )


class ModelStore:
    def __init__(self, root: Path | None = None, progress: Progress = QUIET) -> None:
        self.root = root or home() / "models"
        self._progress = progress
        self._hashing: dict[Path, Future[str]] = {}

    def path_of(self, pin: Pin, name: str) -> Path:
        if pin.name.startswith(HUGGING_FACE):
            return self.root / folder_name(pin.origin["repository"], pin.revision) / name
        return self.root / pin.name / name

    def start_hashing(self, paths: Iterable[Path]) -> None:
        """In the background, for the next `hashes_of` that asks."""
        threads = ThreadPoolExecutor(thread_name_prefix=OUR_THREADS)
        for path in paths:
            if path not in self._hashing and path.is_file():
                self._hashing[path] = threads.submit(sha256_file, path)
        threads.shutdown(wait=False)

    def hashes_of(self, paths: list[Path]) -> dict[Path, str]:
        """For those that exist."""
        sizes = {path: path.stat().st_size for path in paths if path.is_file()}
        self.start_hashing(sizes)
        hashes = {}
        with self._progress.stage("Verifying models", sum(sizes.values()), "bytes") as advance:
            for path, size in sizes.items():
                hashes[path] = self._hashing.pop(path).result()
                advance(size)
        return hashes

    def missing(self, wanted: Iterable[Wanted]) -> list[Wanted]:
        return [file for file in wanted if not self.path_of(*file).is_file()]

    def verify(self, wanted: list[Wanted]) -> dict[Path, str]:
        """The hash of each of these files that is stored."""
        hashes = self._hashes(wanted)
        if damaged := self._damaged(wanted, hashes):
            paths = [self.path_of(*file) for file in damaged]
            lines = (f"{p}: pinned {file.sha256}, found {hashes[p]}" for file, p in zip(damaged, paths, strict=True))
            repair = f"speech-harness models fetch {' '.join(sorted({file.pin.name for file in damaged}))}"
            raise CheckFailed(f"Model files differ from their pins:{listing(lines)}\nRepair them with: {repair}")
        return hashes

    def provide(self, wanted: list[Wanted]) -> dict[Path, str]:
        """Verify the files that are stored, and fetch the rest. Returns each one's hash."""
        return self.verify(wanted) | self._fetch_all(self.missing(wanted), None)

    def fetch(self, wanted: list[Wanted], folder: Path | None = None) -> None:
        """Fetch missing files and replace damaged ones, from their origins or from a folder."""
        given = None if folder is None else LocalFiles.given(folder)
        self._fetch_all(self.missing(wanted) + self._damaged(wanted, self._hashes(wanted)), given)

    def _hashes(self, wanted: list[Wanted]) -> dict[Path, str]:
        return self.hashes_of([self.path_of(*file) for file in wanted])

    def _damaged(self, wanted: list[Wanted], hashes: dict[Path, str]) -> list[Wanted]:
        return [file for file in wanted if hashes.get(self.path_of(*file), file.sha256) not in file.accepted]

    def _fetch_all(self, wanted: list[Wanted], given: LocalFiles | None) -> dict[Path, str]:
        own_folders = [self.root / name for name in all_pins()]  # An `hf:` model may have a pin's weights.
        local = given or LocalFiles([*own_folders, *other_tools_caches()] if wanted else ())
        hashes: dict[Path, str] = {}
        failed: list[tuple[Wanted, str]] = []
        for file in wanted:
            copy = local.find(file)
            earlier = next((cause for other, cause in failed if other.pin is file.pin), None)
            try:
                if copy is None and given:
                    raise given.why_not_found(file)
                if copy is None and earlier:  # One origin serves the whole pin, so do not wait for it again.
                    raise DownloadFailed(earlier)
                hashes[self.path_of(*file)] = self._fetch(file, copy)
            except DownloadFailed as cause:
                failed.append((file, str(cause)))
        if failed:
            lines = (f"{file.pin.name}/{file.name}: {cause}\n    from: {address_of(*file)}" for file, cause in failed)
            models = list(dict.fromkeys(file.pin.name for file, _ in failed))
            raise FilesOutOfReach(
                f"These model files are out of reach:{listing(lines)}\n"
                "Download them some other way into a folder DIR (a subfolder for each model), then run:\n"
                f"  speech-harness models fetch {' '.join(models)} --from DIR",
                models,
            )
        return hashes

    def _fetch(self, file: Wanted, copy: Path | None) -> str:
        target, partial = self.path_of(*file), self.root / ".partial" / file.sha256
        partial.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(partial.with_suffix(".lock")):
            if target.is_file() and (digest := sha256_file(target)) in file.accepted:  # Another run got here first.
                return digest
            resumed = partial.exists()
            digest = self._obtain(file, copy, partial)
            if digest not in file.accepted and resumed:  # The earlier part may be the bad one.
                partial.unlink()
                digest = self._obtain(file, copy, partial)
            if digest not in file.accepted:
                partial.unlink()
                raise CheckFailed(
                    f"{address_of(*file)} is not the pinned file: pinned {file.sha256}, received {digest}. "
                    f"Try again, or supply it with: speech-harness models fetch {file.pin.name} --from DIR"
                )
            with partial.open("rb+") as stream:
                os.fsync(stream.fileno())
            target.parent.mkdir(parents=True, exist_ok=True)
            partial.replace(target)
        return digest

    def _obtain(self, file: Wanted, copy: Path | None, target: Path) -> str:
        if copy is None:
            fetch_from_origin(*file, target, self._progress)
        else:
            shutil.copyfile(copy, target)
        return sha256_file(target)


def pins_in(folder: Path, pins: Iterable[Pin]) -> list[Pin]:
    """Those for which the folder has a file of the weights' size."""
    sizes = LocalFiles.given(folder).by_size
    if found := [pin for pin in pins if pin.files[pin.weights].size in sizes]:
        return found
    raise OutOfReach(f"{folder} holds no pinned weights. Name the model, to see which files it needs.")
