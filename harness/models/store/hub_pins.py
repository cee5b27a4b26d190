"""Pins for Hugging Face models that the user names. Each is made on first use, and then kept in the store."""

import re
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import quote

from filelock import FileLock

from harness.bundle.pins import HUGGING_FACE, Pin, PinnedFile
from harness.download import DownloadFailed
from harness.errors import BadInput, OutOfReach
from harness.files import sha256_file
from harness.installation import home
from harness.models.store.hub import download_from_hub, endpoint, hub_requests
from harness.models.store.transformers_layout import layout_of

REPOSITORY = re.compile(r"[A-Za-z0-9][\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)
COMMIT = re.compile(r"[0-9a-f]{40}")
_REVISION = r"\w[\w./-]{0,99}"
HUB_MODEL = re.compile(f"{HUGGING_FACE}(?P<repository>{REPOSITORY.pattern})(@(?P<revision>{_REVISION}))?", re.ASCII)

_DEFAULT_BRANCH = "main"
PIN_FILE = "speech-harness-pin.json"
_TIMEOUT_SECONDS = 60


def folder_name(repository: str, commit: str) -> Path:
    """From the top of the store."""
    return Path("hf", repository, commit)


def stored_hub_pins() -> dict[str, Pin]:
    paths = sorted(_store().glob(f"hf/*/*/*/{PIN_FILE}"))
    return {pin.name: pin for pin in map(_read_pin, paths)}


def hub_pin(written: str, ask_again: bool = False) -> Pin:
    """A branch or tag stays at the commit that it had on first use, unless `ask_again`."""
    match = HUB_MODEL.fullmatch(written)
    if not match:
        raise BadInput(f"{written}: give a model on the Hugging Face Hub as hf:OWNER/NAME or hf:OWNER/NAME@REVISION.")
    repository, revision = match["repository"], match["revision"] or _DEFAULT_BRANCH
    remembered = _store() / folder_name(repository, "refs") / quote(revision, safe="")
    commit = remembered.read_text() if remembered.is_file() and not ask_again else revision
    stored = _store() / folder_name(repository, commit) / PIN_FILE
    if COMMIT.fullmatch(commit) and stored.is_file():
        return _read_pin(stored)
    try:
        pin = _pin_from_hub(repository, commit)
    except DownloadFailed as cause:
        raise OutOfReach(
            f"{written} is out of reach on the Hugging Face Hub: {cause}. Check the name and the revision, "
            "or download the model some other way and give its folder, as in --model asr=hf:FOLDER."
        ) from None
    if pin.revision != revision:
        _write_whole(remembered, pin.revision)
    return pin


def _store() -> Path:
    return home() / "models"


def _read_pin(path: Path) -> Pin:
    try:
        return Pin.model_validate_json(path.read_bytes())
    except ValueError:
        raise OutOfReach(f"{path} is damaged. Delete it, and the model is pinned again from the Hub.") from None


def _pin_from_hub(repository: str, revision: str) -> Pin:
    from huggingface_hub import HfApi

    with hub_requests():
        info = HfApi(endpoint()).model_info(
            repository, revision=revision, files_metadata=True, timeout=_TIMEOUT_SECONDS
        )
    commit = info.sha or ""
    if not COMMIT.fullmatch(commit) or (COMMIT.fullmatch(revision) and commit != revision):
        raise DownloadFailed("the server did not answer with the commit that was asked for")
    folder = _store() / folder_name(repository, commit)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if not (folder / PIN_FILE).is_file():  # Otherwise another run, or another name for the commit, came first.
            _write_whole(folder / PIN_FILE, _new_pin(repository, info, folder).model_dump_json(indent=2))
    return _read_pin(folder / PIN_FILE)


def _new_pin(repository: str, info: Any, folder: Path) -> Pin:
    """Only the small files are fetched now. The Hub states the weights' hashes, which hold when they are fetched."""
    listed = {file.rfilename: file for file in info.siblings or ()}
    fetched: dict[str, Path] = {}

    def local_copy(name: str) -> Path:
        if name not in fetched:
            download_from_hub(repository, info.sha, name, folder / name, advance=lambda amount: None)
            fetched[name] = folder / name
        return fetched[name]

    layout = layout_of(f"{HUGGING_FACE}{repository}", listed, local_copy)
    files = {}
    for name in (*layout.weights, *layout.side_files):
        if name in layout.weights and (stated := listed[name].lfs):
            files[name] = PinnedFile(size=stated.size, sha256=stated.sha256)
        else:
            files[name] = PinnedFile(size=local_copy(name).stat().st_size, sha256=sha256_file(local_copy(name)))
    return Pin(
        name=f"{HUGGING_FACE}{repository}@{info.sha}",
        architecture=layout.architecture,
        origin={"kind": "hub", "repository": repository},
        revision=info.sha,
        licence=str((info.card_data and info.card_data.get("license")) or "not stated"),
        licence_note="As its model card states.",
        hashes_from="public records",
        weights=layout.weights[0],
        files=files,
    )


def _write_whole(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(8)}")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)
